#!/usr/bin/env bash
# The project's folder only ever holds what it held, or a proved winner, in each kind of workspace.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# Starts a run, and returns while its instrumented build is training. `go_on` lets it finish.
start_and_hold() {
    local hold="touch '$scratch/$way.held'; until [ -e '$scratch/$way.go' ]; do sleep 0.05; done"
    tunan fdo --json --try pgo --metric 'cost (\d+)' \
        --train "$train | tee result; $(if_built_with -fprofile-generate "$hold")" \
        --bench "$(if_built_with -fprofile-use 'echo cost 1' 'echo cost 2')" \
        >"$scratch/json" 2>"$scratch/said" &
    pid=$!
    at_exit kill -9 "$pid"
    wait_until test -e "$scratch/$way.held"
}

go_on() {
    touch "$scratch/$way.go"
    status=0
    wait "$pid" || status=$?
    out=$(<"$scratch/json") err=$(<"$scratch/said")
    printf '%s\n' "$out" "$err" >&2
}

wins_and_leaves_nothing_else() {
    echo 'mine' >result
    train="$train | tee result other"
    expect 0 fdo_favouring -fprofile-use --try pgo
    if [[ $way == best ]]; then
        unshare --map-root-user --mount true && way=namespace || way=copy
    fi
    assert_json ".kept == \"pgo\" and .workspace == \"$way\""
    assert_equal "$(echo *)" "Makefile app main.c main.o result steps.c steps.o tunan-fdo"
    assert_equal "$(<result)" mine
    assert_built_with -fprofile-use
    make -q
    expect 0 tunan build --json
    assert_json '.compiled == 0'
    assert_equal "$(readelf --debug-dump=info app | awk '/DW_AT_comp_dir/ { print $NF }' | sort -u)" "$PWD"
}

test_each_way_leaves_the_winner_and_nothing_else() {
    in_each_way wins_and_leaves_nothing_else
}

test_an_ordinary_user_gets_a_workspace_too() {
    new_project
    expect 0 as_ordinary_user tunan fdo --json --try pgo --train "$train; id -u >&2" \
        --check "test \$(id -u) = $((EUID == 0 ? 61234 : EUID))" --metric 'cost (\d+)' \
        --bench "$(if_built_with -fprofile-use 'echo cost 1' 'echo cost 2')"
    assert_json '.kept == "pgo" and .workspace != "in-place"'
}

is_untouched_by_a_loser() {
    make -s
    local before times
    before=$(tree_digest) times=$(stat -c '%n %y' ./*)
    expect 0 fdo_favouring no-such-flag --try pgo,lto --train 'echo 1 >result; rm main.o'
    assert_equal "$(tree_digest)" "$before"
    assert_equal "$(stat -c '%n %y' ./*)" "$times"
}

test_where_nothing_wins_nothing_changes() {
    in_each_way is_untouched_by_a_loser
}

is_back() {
    [[ $(tree_digest) == "$1" ]]
}

is_as_it_was_after() {
    make -s
    local before signal
    before=$(tree_digest)
    start_and_hold
    for signal; do kill "-$signal" "$pid" 2>/dev/null || true; done
    run wait "$pid"
    [[ $way != in-place ]] || wait_until is_back "$before"
    assert_equal "$(tree_digest)" "$before"
    assert_equal "$(tunan history --json | jq -r '.[0].status')" interrupted
}

test_an_interrupt_leaves_the_folder_as_it_was() {
    in_each_way is_as_it_was_after TERM
}

test_so_does_a_second_one() {
    in_each_way is_as_it_was_after TERM HUP
}

test_so_does_kill_9_with_no_later_command() {
    in_each_way is_as_it_was_after KILL
}

test_in_place_it_says_so_and_the_next_command_mends_what_a_dead_machine_left() {
    new_project
    work_in in-place
    make -s
    local before
    before=$(tree_digest)
    start_and_hold
    assert_contains "$(<"$scratch/said")" "working in the project's own folder"
    kill -9 "$(pgrep -P "$pid" -f 'tunan-lab guard')" "$pid"
    run wait "$pid"
    assert_built_with -fprofile-generate
    expect 0 tunan fdo --status
    assert_contains "$err" 'Putting the folder back'
    assert_equal "$(tree_digest)" "$before"
}

outlasts_an_edit() {
    make -s
    start_and_hold
    sed -i 's/%lu steps/%lu edited/' main.c
    if [[ $way == in-place ]]; then
        go_on
        assert_equal "$status" 1
        assert_contains "$err" 'main.c was changed'
        [[ ! -e tunan-fdo ]]
    else
        make -s
        local own
        own=$(cksum app)
        go_on
        assert_json '.kept == "pgo" and .speedup == 2 and .moved == "main.c"'
        assert_json '.verdict | contains("recipe")'
        assert_equal "$(cksum app)" "$own"
        tunan build
        assert_built_with -fprofile-use
    fi
    make -s
    assert_equal "$(./app 10)" "61 edited"
}

test_an_edit_meanwhile_changes_no_figure_and_leaves_a_recipe_or_in_place_voids_the_run() {
    in_each_way outlasts_an_edit
}

spares_notes_and_builds() {
    start_and_hold
    echo 'an idea' >notes.txt
    [[ $way == in-place ]] || tunan build --preset debug
    go_on
    assert_json '.kept == "pgo" and .moved == null'
    assert_equal "$(<notes.txt)" 'an idea'
    assert_built_with -fprofile-use
}

test_what_is_no_source_may_change_meanwhile() {
    in_each_way spares_notes_and_builds
}

leaves_no_process() {
    local mark="86$RANDOM$RANDOM"
    expect 0 fdo_favouring -fprofile-use --try pgo \
        --train "! pgrep -xf 'sleep $mark' && { sleep $mark & setsid -f sleep $mark; }"
    assert_json '.kept == "pgo"'
    expect 1 pgrep -xf "sleep $mark"
}

test_nothing_that_a_command_started_outlives_its_run() {
    in_each_way leaves_no_process
}

spares_what_the_build_did_not_make() {
    echo 'int vendor(void) { return 1; }' | gcc -c -x c - -o vendor.o
    gcc main.c steps.c -o tool
    echo mine | tee app.bolt main.o.tmp >main.gcda
    sed -i 's/main.o steps.o/& vendor.o/' Makefile
    make -s
    local before
    before=$(stat -c '%n %y' vendor.o tool app.bolt main.o.tmp main.gcda && cksum vendor.o tool)
    expect 0 fdo_favouring .bolt.org.text --try pgo,bolt
    assert_json '.kept | endswith("bolt")'
    assert_equal "$(stat -c '%n %y' vendor.o tool app.bolt main.o.tmp main.gcda && cksum vendor.o tool)" "$before"
}

test_files_that_the_build_did_not_make_are_never_touched() {
    need llvm-bolt-19
    in_each_way spares_what_the_build_did_not_make
}

test_a_copy_is_kept_of_a_program_that_tunan_has_no_record_of() {
    new_project
    make -s
    echo patched >>app
    cp app "$scratch/patched"
    expect 0 fdo_favouring -fprofile-use --try pgo
    cmp "$scratch/patched" "$TUNAN_HOME"/projects/*/replaced/*/app
}

test_a_command_that_names_the_folder_by_its_path_uses_the_candidate() {
    new_project
    printf '#!/bin/sh\ncd %q && %s\n' "$PWD" "$(if_built_with -fprofile-use 'echo cost 1' 'echo cost 2')" >"$scratch/bench"
    chmod +x "$scratch/bench"
    local calls
    for calls in perf_event_open unshare; do
        refuse $calls
        tunan fdo --reset
        expect 0 tunan fdo --json --try pgo --train "$train" --bench "$scratch/bench" --metric 'cost (\d+)'
        assert_json '.kept == "pgo"'
    done
    assert_json '.workspace == "in-place"'
}

test_a_build_folder_outside_the_project_is_private_too() {
    new_project
    mkdir ../objects
    sed -i 's|main.o|../objects/&|g' Makefile
    # shellcheck disable=SC2016 # for make
    printf '../objects/main.o: main.c\n\t$(CC) $(CFLAGS) -c main.c -o $@\n' >>Makefile
    make -s
    expect 0 fdo_favouring no-such-flag --try pgo
    expect 1 grep -a -e -fprofile ../objects/main.o
    expect 0 fdo_favouring -fprofile-use --try pgo
    assert_built_with -fprofile-use ../objects/main.o
}

test_it_works_where_tracing_is_refused_too() {
    refuse ptrace
    in_each_way wins_and_leaves_nothing_else
}

run_tests "$@"

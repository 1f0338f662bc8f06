#!/usr/bin/env bash
# Training and timing where the program is no child of tunan: on a host, and behind a launcher.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"
# shellcheck source=../sshd.sh
. "$TUNAN_SOURCE/tests/sshd.sh"

# shellcheck disable=SC2016
on_board='test "$BOARD" = yes'

test_a_host_builds_trains_and_times() {
    new_project
    sshd_add_host board BOARD=yes
    expect 0 fdo_favouring -fprofile-use --host board --try autofdo,pgo,bolt --check "$on_board" \
        --train "$on_board && ./app 9 >'a result'" --compare 'a result'
    assert_json '.kept == "pgo" and .hottest[0].function == "steps_to_one"'
    assert_json '(.candidates | length == 2 and all(.rejected == null)) and .skipped[0].name == "pgo+bolt"'
    assert_built_with -fprofile-use
    [[ ! -e 'a result' ]]
    expect 0 tunan fdo --status --json
    assert_json '.match == 1'

    expect 0 tunan build --host board --json
    assert_json '.compiled == 0'
    assert_built_with -fprofile-use
    expect 0 tunan build
    assert_baseline_works
}

test_a_host_is_timed_by_its_own_clock_under_clang_and_its_result_files_are_compared() {
    need clang-19
    new_project
    sshd_add_host board
    expect 0 tunan fdo --json --host board --toolchain clang-19 --try autofdo,pgo --train "$train" \
        --bench "$(if_built_with -fprofile-use : 'sleep 0.3')" --compare result \
        --train "$(if_built_with -fprofile-sample-use 'echo wrong' 'echo right') >result"
    assert_json '.kept == "pgo" and .candidates[1].rejected == "output"'
}

launcher='mpirun.openmpi --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 -n 2'

test_every_rank_of_an_mpirun_line_is_sampled() {
    new_mpi_project
    train="$launcher ./app"
    expect 0 fdo_favouring -fauto-profile --try autofdo
    assert_both_ranks_were_sampled
}

test_every_rank_behind_a_launcher_gets_an_agent() {
    new_mpi_project
    train=./app
    expect 0 fdo_favouring -fauto-profile --try autofdo --mpi "$launcher"
    assert_both_ranks_were_sampled
}

test_candidates_build_on_hosts_that_share_the_files_and_are_timed_here() {
    new_project
    sshd_add_host one BOARD=one
    sshd_add_host two BOARD=two
    fake_gcc "[ -z \"\$BOARD\" ] || echo \"\$BOARD \$MINE \$MY_TOKEN\" >>'$scratch/compiled'"
    MINE=kept MY_TOKEN=hunter2hunter2 expect 0 fdo_favouring -fprofile-use --try pgo,lto \
        --build-on one --build-on two --toolchain "$scratch/fake-gcc" --check "! $on_board"
    assert_json '(.kept | startswith("pgo")) and all(.candidates[]; .rejected == null)'
    assert_equal "$(sort -u "$scratch/compiled" | xargs)" 'one kept two kept'
    expect 0 tunan build --json
    assert_json '.compiled == 0'
}

test_a_place_to_build_that_cannot_serve_is_named() {
    new_project
    expect 1 fdo_favouring -flto --try lto --build-on nowhere
    assert_contains "$err" nowhere
    expect 1 fdo_favouring -flto --try lto --build-on 'echo tunan-lacks /shared/file && exit; :'
    assert_contains "$err" 'there is no /shared/file there'
    expect 1 fdo_favouring -flto --try lto --build-on 'false -N1'
    assert_contains "$err" '--build-on false -N1'
}

run_tests "$@"

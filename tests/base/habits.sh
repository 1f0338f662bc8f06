#!/usr/bin/env bash
# What every command does alike.
# shellcheck source=../installer/lib.sh
. "$(dirname "$0")/../installer/lib.sh"

test_a_duration_has_the_same_forms_everywhere() {
    local form
    sleep 600 &
    at_exit kill $!
    for form in 0.2 0.2s 200ms '0h 0m 0.2s' 0min.2S; do
        expect 0 tunan profile record --pid $! --duration "$form" -o a.rec
        expect 0 tunan history --json -n 1
        assert_json '.[0].seconds | . >= 0.2 and . < 120'
    done
    echo 'int main(void) { return 0; }' >a.c
    gcc -g a.c
    printf '[debug]\ntimeout = 1h30m\ndebugger-timeout = 3m\n[fdo]\nbudget = 90s\n' >tunan.ini
    expect 0 tunan debug --batch -- ./a.out
    expect 0 tunan debug --batch --timeout 3m --debugger-timeout=1h30m -- ./a.out
    expect 0 tunan gc --days 12h --logs 512M --profiles 1GiB --variants '1.5 GB'

    for form in 3x m -1 1h30 ''; do
        expect 2 tunan fdo --train true --budget "$form"
        assert_contains "$err" "--budget must be a duration such as 90, 90s, 3m or 1h30m, not '$form'"
    done
    printf '[fdo]\nbudget = soon\n' >tunan.ini
    expect 1 tunan fdo --train true
    assert_contains "$err" 'tunan.ini:2: budget must be a duration such as'
}

# refused MESSAGE ARGUMENT...
refused() {
    run tunan "${@:2}"
    [[ $status != 0 ]] || fail "accepted: ${*:2}"
    assert_contains "$err" "$1"
    [[ $err != *$'\u201c'* ]] || fail "GLib's quotation marks are in: $err"
}

test_a_bad_command_line_is_refused_in_tunans_own_words() {
    refused "--jobs must be a whole number, not 'many'" fdo -j many
    refused "--limit must be a whole number, not '99999999999'" history -vn99999999999
    refused "--tolerance must be a number such as 0.5, not '1e999'" fdo --tolerance=1e999
    refused "--train needs its CMD" fdo --train
    refused "--json takes no value" list --json=yes
    refused $'unknown option --tolerence\n  Did you mean --tolerance?' fdo --tolerence 1
    refused "unknown option -Q" list -Q
    refused "'(' is not a regular expression: missing" fdo --train true --ignore '('
    touch plain
    refused "cannot run ./plain: Permission denied" exec gcc -- ./plain
    TMPDIR=$PWD/absent refused "cannot write in the temporary folder $PWD/absent" profile record -- true
}

# Each `tunan …` in a message of any of its programs, with a value for each placeholder.
suggested_commands() {
    # shellcheck disable=SC2016 # backquotes are what is looked for
    strings "$TUNAN_BUILD"/bin/tunan "$TUNAN_BUILD"/libexec/tunan/tunan-{fetch,lab,ui} |
        grep -o '`tunan [^`%][^`]*`' | tr -d '`' | cut -d' ' -f2- | sort -u |
        sed -E 's/%s@%s/absent@1/; s/%s|NAME|DIR/absent/g; s/CMD|COMMAND|PROGRAM/true/; s/FRACTION/0.1/; s/RUN/1/
            s/DESTINATION/absent -oProxyCommand=false/; s/^install.*/& --offline/; s/^ui$/ui --help/
            s/--(mpi|job)$/& 1/'
}

test_every_command_that_a_message_suggests_is_accepted() {
    need strings
    local line count=0
    while read -r line; do
        mkdir "$((++count))"
        # shellcheck disable=SC2086 # several words
        (cd $count && TUNAN_HOME=$PWD/home timeout 60 tunan $line </dev/null >out 2>err) || true
        ! grep -E 'unknown (command|option)|unexpected argument|must be|needs its|takes no value' $count/err ||
            fail "a message suggests: tunan $line"
    done < <(suggested_commands)
    ((count > 30))
}

test_the_hint_for_a_project_with_no_known_build_works_for_both_commands() {
    local command
    for command in build 'fdo --train true'; do
        # shellcheck disable=SC2086 # several words
        expect 1 tunan $command
        # shellcheck disable=SC2016 # backquotes of the message
        assert_contains "$err" '`tunan build -- COMMAND`, or `tunan fdo --build COMMAND`'
    done
    expect 0 tunan build -- touch built
    run tunan fdo --train true --build "touch '$PWD/../tried'"
    [[ -e built && -e ../tried ]]
}

run_tests "$@"

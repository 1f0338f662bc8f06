#!/usr/bin/env bash
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

test_every_command_has_help() {
    local name names
    mapfile -t names < <(tunan --help | sed -n 's/^  \([a-z]*\( [a-z]\+\)\?\) .*/\1/p')
    assert_contains "${names[*]}" history
    for name in "${names[@]}"; do
        # shellcheck disable=SC2086 # a name may be two words
        expect 0 tunan $name --help
        assert_contains "$out" "tunan $name"
        assert_contains "$out" --events
    done
}

test_bad_usage_exits_2_and_says_where_to_look() {
    expect 2 tunan histroy
    assert_contains "$err" "tunan history"
    expect 2 tunan test
    assert_contains "$err" "tunan build test"
    expect 2 tunan log
    assert_contains "$err" "tunan history"
    expect 2 tunan history --bogus
    assert_contains "$err" "tunan history --help"
    expect 2 tunan history --json --events
    expect 2 tunan
}

test_options_take_their_values_in_every_usual_form() {
    local form
    for form in '-n 1' -n1 -vn1 '--limit 1' --limit=1 '-n 5 -n 1'; do
        tunan run -- true
        # shellcheck disable=SC2086 # it is several words
        expect 0 tunan history $form --json
        assert_json 'length == 1'
    done
    expect 2 tunan history --limit
    expect 2 tunan history --json=yes
    expect 0 tunan history 7 '-?'
    assert_contains "$out" Usage:
}

# keys_listed COMMAND FIRST_HEADING: the options from there to the next blank line.
keys_listed() {
    tunan "$1" --help | sed -nE "/^$2/,/^\$/s/^  (-., )?--([a-z0-9-]+).*/\2/p"
}

test_tunan_ini_takes_just_the_options_that_the_help_says() {
    local name key
    for name in install build run fdo debug; do
        keys_listed "$name" "Options that .*\[$name\]" | sed "s/$/ = 1/; 1i[$name]" >tunan.ini
        [[ $(wc -l <tunan.ini) -gt 1 ]] || fail "$name lists no key"
        expect 0 tunan fdo --status
        # [build] has a `directory` of its own, which is not -C.
        for key in $(keys_listed "$name" 'Other options' | grep -vx directory); do
            printf '[%s]\n%s = 1\n' "$name" "$key" >tunan.ini
            expect 1 tunan fdo --status
            assert_contains "$err" "has no key \"$key\""
        done
    done
}

test_a_failure_under_json_is_one_document() {
    expect 1 tunan history 7 --json
    assert_json '.error | startswith("there is no run 7")'
}

test_the_version_is_told_either_way() {
    expect 0 tunan version
    assert_equal "$out" "$(tunan --version)"
}

test_options_after_the_dashes_reach_the_usual_program() {
    printf '[run]\ncommand = echo said\n' >tunan.ini
    expect 2 tunan run -x
    assert_contains "$err" "options go after"
    expect 0 tunan run -- -x input
    assert_equal "$out" "said -x input"
    expect 0 tunan run -- echo other
    assert_equal "$out" other
}

test_a_failure_in_a_subfolder_points_at_the_project_above() {
    mkdir -p src/deep
    touch tunan.ini
    expect 1 tunan build -C src/deep
    assert_contains "$err" "If you meant the project in $PWD,"
    touch src/deep/tunan.ini
    expect 1 tunan build -C src/deep
    [[ $err != *'If you meant'* ]] || fail "$err"
}

# warned_of SECTION LINE TEXT
warned_of() {
    printf '[%s]\n%s\n' "$1" "$2" >tunan.ini
    expect 0 tunan run -- true
    assert_contains "$err" "$3"
}

test_a_value_that_would_be_misread_gets_a_warning() {
    warned_of fdo $'train.2 = ./app \xe2\x80\x9ca b\xe2\x80\x9d' 'tunan.ini:2: train.2 holds U+201C'
    warned_of 'command c' $'run = echo\xc2\xa0a' 'run holds U+00A0, which only looks like a space'
    warned_of fdo 'bench = "./app input"' 'bench is all in quotes'
    warned_of build 'directory = out # ours' 'directory takes what looks like a comment'
    warned_of run 'command = ./app ; ours' 'command takes what looks like a comment'
    warned_of build 'directory = "my build"' 'directory takes its quotes as part of its value'
    warned_of 'program "app"' '' 'tunan.ini:1: [program "app"] takes its quotes'
}

test_quotes_and_comment_signs_that_are_meant_get_no_warning() {
    cat >tunan.ini <<'EOF'
[build]
directory = build #2/c#
[run]
command = sh -c 'a ; b' # a comment ; of a list
[fdo]
train = "./my app" "x" ; echo 'done' # a shell's comment
ignore = "time" # of runs
[debug]
break = parse if c == '#' ;
EOF
    expect 0 tunan run -- true
    assert_equal "$err" ''
}

run_tests "$@"

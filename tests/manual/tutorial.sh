#!/usr/bin/env bash
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

follow() {
    "$TUNAN_SOURCE/tests/manual/follow-tutorial" "$1" "$TUNAN_SOURCE/examples"
}

# following STATUS LINE...: in a new folder, follows a page whose one block has those lines.
following() {
    cd "$(mktemp -d)"
    printf '%s\n' '$ false' '```console' "${@:2}" '```' >page.md
    expect "$1" follow page.md
}

test_the_tutorial_does_what_it_shows() {
    need gcc make gdb
    follow "$TUNAN_SOURCE/docs/tutorial.md"
}

# shellcheck disable=SC2016,SC1003 # for the pages
test_a_page_that_is_wrong_fails() {
    following 0 '$ printf "a  b c\nd\n"' 'a b' d '$ false' '$ echo $?' 1
    following 0 '$ echo a \' '    b c' 'a … c' '$ cat' '(gdb) typed' typed
    following 1 '$ echo a' b
    following 1 '$ echo a' '*'
    following 1 '$ printf "a\nb\n"' b a
    following 1 '$ false' '$ true'
    following 1 '$ true' '$ echo $?' 1
    following 1 '$ false'
    following 1
}

run_tests "$@"

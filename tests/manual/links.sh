#!/usr/bin/env bash
# shellcheck disable=SC2016 # the backquotes are Markdown's
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

check() {
    python3 "$TUNAN_SOURCE/tests/manual/links.py" "$@"
}

test_every_link_and_anchor_resolves() {
    need python3
    expect 0 check links "$TUNAN_SOURCE"
}

test_every_command_line_has_commands_and_options_that_exist() {
    need python3
    expect 0 check commands "$TUNAN_SOURCE"
}

test_a_broken_link_is_named() {
    need python3
    printf '%s\n' '# The `--json` fields' '[a](#the---json-fields) [b](#gone) [c](gone.md)' \
        '[d](page.md#the---json-fields-1) `[e](code.md)` [f](https://example.org/x)' >page.md
    expect 1 check links .
    assert_equal "$out" "page.md: #gone: there is no such heading
page.md: gone.md: there is no such file
page.md: page.md#the---json-fields-1: there is no such heading
4 checked"
}

test_a_wrong_command_line_is_named() {
    need python3
    cat >page.md <<'END'
Run `tunan profile
shwo` or `tunan fdo --train './app --own' -j4 --json`.

    tunan build && tunan debug --batch \
        --train x -- ./app --own

```console
$ tunan gc -Z    # not --this
```
END
    expect 1 check commands .
    assert_equal "$out" "page.md: tunan gc -Z: there is no -Z
page.md: tunan debug --batch --train x -- ./app --own: there is no --train
page.md: tunan profile shwo: there is no such command
5 checked"
}

run_tests "$@"

#!/usr/bin/env bash
# The README's two commands, as an ordinary user with sudo on a Debian that has nothing else.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=root.sh
. "$(dirname "$0")/root.sh"

# assert_has_tools_of as_user|as_root FILE...: each program that they `need` by name is on PATH.
# A name that goes on in a variable is left out.
assert_has_tools_of() {
    local tools
    mapfile -t tools < <(sed -n 's/^ *need \([-+. a-z0-9_]*\).*/\1/p' "${@:2}" | tr ' ' '\n' |
        grep -vxE 'micromamba|.*[-.]|' | sort -u)
    assert_contains "${tools[*]}" gdb
    # shellcheck disable=SC2016 # for the inner shell
    expect 0 "$1" bash -c 'for tool; do type -P "$tool" >&2 || echo "$tool"; done' bash "${tools[@]}"
    assert_equal "$out" ""
}

test_quickstart_and_check_install_all_that_they_need() {
    local tests
    need_checkout
    new_root
    git clone --quiet "file://$TUNAN_SOURCE" "$root/home/user/tunan"
    as_root chown -R user:user /home/user
    cd "$root/home/user/tunan"

    expect 0 as_user scripts/quickstart
    expect 0 as_user _build/bin/tunan history --json
    assert_json '.[0].command == "fdo" and .[0].status == "done"'

    # A file for each linter, and tests of each kind.
    expect 0 as_user CI=true scripts/check tests/base/ini.c tests/base/cli.sh tests/ui/server.sh \
        tee/python/tunan_values.py ui/page/main.tsx
    assert_contains "$out" "PASS: tests/base/ini"
    assert_contains "$out" "need micromamba"

    # shellcheck disable=SC2016 # for make
    read -ra tests < <(as_user make -s -C _build --eval 'list:; @echo $(filter %.sh,$(TESTS))' list)
    assert_has_tools_of as_user "${tests[@]}"
    expect 0 as_user scripts/packages full
    assert_has_tools_of as_root tests/*.sh tests/*/*.sh
}

run_tests "$@"

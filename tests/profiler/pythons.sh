#!/usr/bin/env bash
# Each version of CPython whose state tunan reads, from conda-forge.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

users_home=$HOME

test_every_version_has_names_and_lines() {
    local version prefix
    need micromamba
    for version in 3.{7..14}; do
        prefix=$TUNAN_BUILD/test-cache/python-$version
        [[ -x $prefix/bin/python ]] ||
            HOME=$users_home micromamba create -q -y -p "$prefix" -c conda-forge "python=$version"
        check_python "$prefix/bin/python"
    done
}

run_tests "$@"

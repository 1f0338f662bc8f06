#!/usr/bin/env bash
# Each version of CPython whose state tunan reads, from conda-forge.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=../conda_compilers.sh
source "$TUNAN_SOURCE/tests/conda_compilers.sh"

test_every_version_has_names_and_lines() {
    for_each_python check_python
}

run_tests "$@"

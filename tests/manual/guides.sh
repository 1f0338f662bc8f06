#!/usr/bin/env bash
# Follows the `console` blocks of the guides that have any.
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"
# shellcheck source=../debug/lib.sh
. "$(dirname "$0")/../debug/lib.sh"

follow() {
    "$TUNAN_SOURCE/tests/manual/follow-tutorial" "$TUNAN_SOURCE/docs/guides/$1.md" "$TUNAN_SOURCE/examples"
}

test_a_build_for_a_kunpeng_gives_the_same_answer() {
    need aarch64-linux-gnu-gcc qemu-aarch64 make
    follow kunpeng
}

test_the_hang_of_a_job_is_found() {
    use_mpi openmpi
    follow mpi-hang
}

test_the_time_of_a_job_is_found() {
    use_mpi openmpi
    follow time
}

test_a_slowdown_fails_the_gate() {
    need gcc git make
    follow ci
}

run_tests "$@"

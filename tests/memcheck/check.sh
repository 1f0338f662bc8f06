#!/usr/bin/env bash
# --memcheck on the CPU.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

check() {
    report "$1" --memcheck "${@:2}"
}

# check_job STATUS RANKS ARGUMENT...
check_job() {
    check "$1" --mpi "$mpirun -n $2" -- ./app "${@:3}"
}

assert_clean() {
    assert_json '[.outcome, .status, .findings] == ["exited", 0, []]'
}

# assert_finds_each_fault [OPTION...]: in ./app.
assert_finds_each_fault() {
    check 0 "$@" -- ./app fail
    assert_json '[.status, .findings, .target.kind] == [3, [], "process"]'
    assert_contains "$err" unfinished
    check 1 "$@" -- ./app overrun
    assert_findings '.kind, .line' "\"invalid-write\", $(at OVERRUN)"
    assert_json ".findings[0].site | contains(\"commit at faults.c:$(at VALUES)\")"
    check 1 "$@" -- ./app freed
    assert_findings '.kind, .line' "\"use-after-free\", $(at FREED)"
    assert_json ".findings[0].detail | contains(\"commit at faults.c:$(at FREE)\")"
    check 1 "$@" -- ./app twice
    assert_findings '.kind, .line' "\"invalid-free\", $(at TWICE)"
    check 0 "$@" -- ./app leak
    assert_json "[.status, (.findings | sort_by(.bytes)[] | .kind, .line, .message)] == [0,
        \"leak\", $(at ALLOCATE), \"Leaked 300 bytes in 2 blocks\", \"leak\", $(at ALLOCATE), \"Leaked 1,000 bytes in 1 block\"]"
    check 1 "$@" -- ./app null
    assert_json "[.outcome, .findings[].line] == [\"crashed\", $(at NULL)]"
}

test_valgrind_checks_a_plain_program() {
    need valgrind
    build gcc
    assert_finds_each_fault
    assert_json '.target.description | startswith("Valgrind 3")'
    check 0 -- ./app uninitialised
    assert_findings '.kind, .severity, .line' "\"uninitialised\", \"warning\", $(at UNINITIALISED)"
    check 1 --timeout 1 -- ./app hang
    assert_json '.outcome == "hung"'
    wait_until nothing_is_left
}

test_a_program_with_asan_is_run_as_it_is() {
    local compiler
    for compiler in gcc clang; do
        build "$compiler" -fsanitize=address
        assert_finds_each_fault
        assert_json '.target.description | contains("AddressSanitizer")'
    done
    ASAN_OPTIONS=detect_leaks=0 check 0 -- ./app leak
    assert_clean
    echo leak:allocate >known
    LSAN_OPTIONS=suppressions=known check 0 -- ./app leak
    assert_clean
}

test_the_other_sanitizers_report_too() {
    need valgrind
    build gcc -fsanitize=address,undefined
    check 1 -- ./app overflow
    assert_findings '.kind, .line' "\"undefined-behaviour\", $(at OVERFLOW)"
    build gcc -fsanitize=undefined
    check 1 -- ./app overflow
    assert_findings '.kind, .line' "\"undefined-behaviour\", $(at OVERFLOW)"
    check 1 -- ./app twice
    assert_findings '.kind, .line' "\"invalid-free\", $(at TWICE)"
    build clang -fsanitize=thread
    check 1 -- ./app race
    assert_findings '.kind, .line' "\"race\", $(at RACE)"
    assert_contains "$err" 'finds no overruns'
    build gcc -fsanitize=leak
    check 0 -- ./app leak
    assert_json '[.status, ([.findings[].bytes] | add)] == [0, 1300]'
}

test_what_cannot_be_checked_does_not_pass() {
    need valgrind
    build gcc
    mkdir empty
    expect 1 env PATH="$PWD/empty" "$(command -v tunan)" debug --memcheck -- ./app
    assert_contains "$err" 'Install the package valgrind, or build the program with'
    VALGRIND_OPTS=--no-such-option check 1 -- ./app
    assert_findings '.kind, .severity' '"unchecked", "error"'
    build gcc -static
    expect 1 tunan debug --memcheck -- ./app
    assert_contains "$err" 'the program is static'
}

test_no_cuda_checks_the_hosts_side() {
    need valgrind
    build gcc
    objcopy --add-section .nv_fatbin="$faults/faults.c" app
    check 1 --no-cuda -- ./app overrun
    assert_findings '.kind, .line' "\"invalid-write\", $(at OVERRUN)"
}

test_a_host_is_checked_as_this_machine_is() {
    need valgrind
    sshd_add_host board "DEBUG_TEST=$scratch"
    build gcc -fsanitize=address
    assert_finds_each_fault --host board
    build gcc
    check 1 --host board -- ./app freed
    assert_findings '.kind, .line' "\"use-after-free\", $(at FREED)"
    use_mpi mpich
    build mpicc.mpich -DWITH_MPI -fsanitize=address
    check 1 --host board --mpi "UCX_TLS=$UCX_TLS $mpirun -n 2" -- ./app overrun
    assert_findings '.ranks, .line' "\"1\", $(at OVERRUN)"
    compgen -G "$(sshd_home board)/.cache/tunan/debug/rank-*/tunan-rank" || fail 'the wrapper was not sent'
    wait_until nothing_is_left
}

assert_folds_leaks() {
    check_job 0 4 leak
    assert_json '[.status, (.findings | sort_by(.bytes)[] | .ranks, .bytes, (.amounts | sort_by(.bytes) | map(.ranks)))] ==
        [0, "1,3", 600, ["1,3"], "1,3", 4000, ["1", "3"]]'
}

test_jobs_with_asan_report_only_the_programs_own() {
    local library
    for library in openmpi mpich; do
        use_mpi "$library"
        build "mpicc.$library" -DWITH_MPI -fsanitize=address
        assert_folds_leaks
        check_job 1 2 receive
        assert_findings '.kind, .ranks, .line' "\"invalid-write\", \"1\", $(at RECEIVE)"
        assert_json '[.outcome, .killed.ranks, .target.kind] == ["crashed", "1", "mpi"]'
        wait_until nothing_is_left
    done
    expect 0 tunan debug --memcheck --html page.html --mpi "$mpirun -n 4" -- ./app leak
    for out in "$out" "$(<page.html)"; do
        assert_contains "$out" "[1,3] $faults/faults.c:$(at ALLOCATE): warning: Leaked 4,000 bytes in 2 blocks"
        assert_contains "$out" '[1,3] 300 bytes in 2 blocks each'
        assert_contains "$out" '[3] 3,000 bytes in 1 block'
    done
}

test_jobs_under_valgrind_report_only_the_programs_own() {
    local library
    need valgrind
    for library in openmpi mpich; do
        use_mpi "$library"
        build "mpicc.$library" -DWITH_MPI
        check_job 1 2 receive
        assert_findings '.kind, .ranks, .line' "\"invalid-write\", \"1\", $(at RECEIVE)"
        assert_json '.findings[0].detail | contains("MPI_Recv")'
    done
    assert_folds_leaks
}

test_a_job_of_several_programs_with_no_debug_information() {
    use_mpi openmpi
    OMPI_CC=clang mpicc.openmpi -w -DWITH_MPI -fsanitize=address "$faults/faults.c" -o app
    check 0 --mpi "$mpirun -n 2 ./app leak : -n 2" -- ./app
    assert_json '[.size, ([.findings[].ranks] | unique), ([.findings[].bytes] | add)] == [4, ["1"], 1300]'
}

test_an_aborted_job_does_not_pass() {
    use_mpi mpich
    build mpicc.mpich -DWITH_MPI -fsanitize=address
    check_job 1 2 abort
    assert_findings '.kind, .severity' '"unchecked", "error"'
}

test_fortran_and_cplusplus_jobs() {
    need valgrind mpifort.openmpi mpicxx.mpich
    use_mpi openmpi
    mpifort.openmpi -g "$faults/faults.f90" -o app
    check_job 1 2 overrun
    assert_findings '.kind, .ranks, .line' "\"invalid-write\", \"1\", $(at OVERRUN faults.f90)"
    mpifort.openmpi -g -fsanitize=address "$faults/faults.f90" -o app
    check_job 0 2 leak
    assert_findings '.kind, .ranks, .line' "\"leak\", \"1\", $(at LEAK faults.f90)"
    use_mpi mpich
    mpicxx.mpich -g -fsanitize=address "$faults/faults.cc" -o app
    check_job 0 2
    assert_clean
    check_job 1 1 stale
    assert_findings '.kind, .line' "\"use-after-free\", $(at STALE faults.cc)"
    assert_json ".findings[0].site | contains(\"faults.cc:$(at FIELD faults.cc)\")"
}

run_tests "$@"

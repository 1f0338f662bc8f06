#!/usr/bin/env bash
# How the ranks of a job wait and end. hangs_matrix.sh has the other libraries and bindings.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=hangs_lib.sh
source "$(dirname "$0")/hangs_lib.sh"

test_c_ranks_that_end_by_themselves_are_held_at_their_lines() {
    use_library mpich
    c_ranks_end_by_themselves
    assert_contains "$out$err" 'Invalid rank has value 6'
}

test_fortran_ranks_that_end_by_themselves_are_held_at_their_lines() {
    use_library openmpi
    fortran_ranks_end_by_themselves 2008
}

test_a_job_that_finalizes_in_an_exit_handler_ends_well() {
    use_library openmpi
    compile endings.c
    expect 0 tunan debug --batch --json --mpi "$mpirun -n 2" -- ./app late
    assert_json '.outcome == "exited" and .status == 0'
}

test_a_rank_that_exits_before_mpi_init_is_named() {
    use_library openmpi
    compile endings.c
    expect 1 tunan debug --batch --json --mpi "$mpirun -n 2" -- ./app early
    assert_json '.stops[0] | .ranks == "1" and .detail == "exit with status 4 before MPI_Init"
        and .frames[.frame].line == '"$(line_of EARLY endings.c)"
}

# attach_until_the_end STATUS
attach_until_the_end() {
    need_attaching
    compile endings.c
    start "$mpirun" -n 2 ./app traced "$1"
    wait_until has_printed hanging 2
    expect 1 tunan debug --batch --timeout 100 --job "$started"
}

test_an_attached_rank_that_aborts_is_held_at_its_line() {
    use_library mpich
    attach_until_the_end 3
    assert_contains "$out" $'[1] Crash: MPI_Abort was called\n  #0  MPI_Abort\n'"  #1  end_once_traced at $programs/endings.c:$(line_of TRACED endings.c)"
}

test_an_attached_rank_that_exits_is_named_before_those_that_are_killed() {
    use_library mpich
    attach_until_the_end 0
    assert_contains "$out" '[1] exited with status 0, and '
}

test_every_pending_request_is_named() {
    use_library openmpi
    every_pending_request_is_named
}

test_a_cycle_is_no_deadlock_while_an_alternative_can_complete() {
    use_library mpich
    compile hangs.c
    hang_until 4 '[.hang.waits[].call] == ["MPI_Waitany", "MPI_Waitsome", null, "MPI_Waitall"]' ./app alternative
    assert_json '.hang | .verdict == "running" and all(.findings[]; .kind != "cycle") and (.summary | startswith("Rank 2 can"))'
}

test_a_cycle_is_no_deadlock_while_another_thread_may_send() {
    use_library mpich
    compile hangs.c
    hang_until 2 '[.hang.waits[].waits_for] == ["1", "0"]' ./app threads
    assert_json '.hang | .verdict == "running" and .findings == []'
}

# Rank 0 is interrupted in MPI_Recv, and only then does rank 1 send and wait for the answer.
test_a_message_on_its_way_is_no_deadlock() {
    use_library mpich
    compile hangs.c
    expect 0 with_input "$(printf '%s\n' 'break ask' continue 'focus 0' interrupt 'focus 1' continue \
        'focus all' waits)" tunan debug --forget --mpi "$mpirun -n 2" -- ./app late
    assert_contains "$out" '[0] in MPI_Recv, which has since returned'
    assert_contains "$out" '[1] in MPI_Recv, waiting for rank 0 (tag 2)'
    assert_lacks "$out" Deadlock
}

test_collectives_that_differ_are_a_mismatch() {
    use_library openmpi
    collectives_mismatch
}

test_a_mismatch_that_crashes_the_job_is_named() {
    use_library mpich
    compile hangs.c
    expect 1 tunan debug --batch --mpi "$mpirun -n 2" -- ./app truncated
    assert_contains "$out" '[1] Crash: MPI_Bcast failed'
    assert_contains "$out" 'A mismatch of collectives on MPI_COMM_WORLD: rank 0 called MPI_Bcast (root 0, 32 bytes); rank 1 called MPI_Bcast (root 0, 8 bytes).'
}

test_fortran_ranks_wait() {
    use_library mpich
    fortran_ranks_wait 2008
}

test_an_attached_job_gets_a_verdict_unless_its_source_has_changed() {
    use_library openmpi
    attached_c_ranks_wait
    touch -d 1990-01-01 app
    expect 0 tunan debug --batch --job "$started"
    assert_contains "$out" '[0-2] in MPI_Recv, waiting for an unknown rank: receive at'
    assert_contains "$out" 'Every live rank is waiting in MPI, so the job may be deadlocked.'
}

# The stand-in's handles mean nothing to the shim, and it aborts if it is asked about one.
# Its debug information names sources that are gone.
test_a_library_of_an_unknown_abi_is_left_alone() {
    use_library mpich
    gcc -w -g "-fdebug-prefix-map=$programs=/gone" -shared -fPIC "$programs/strange_mpi.c" -DLIBRARY -o libstrange.so
    gcc -w -g "$programs/strange_mpi.c" "$PWD/libstrange.so" -o app
    expect 1 tunan debug --batch --json --mpi "$mpirun -n 1" -- ./app
    assert_json '.stops[0].detail == "MPI_Abort was called with status 42"'
    hang_until 1 '.hang.waits[0] | .call == "MPI_Recv" and .waits_for == "unknown"' ./app hang
    assert_wait 0 "in MPI_Recv, waiting for an unknown rank: main at $programs/strange_mpi.c:$(line_of RECEIVE strange_mpi.c)"
}

run_tests "$@"

#!/usr/bin/env bash
# MPI jobs on this machine.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

check_uneven_job() {
    use_mpi "$1"
    expect 0 tunan profile record --mpi "$mpirun -n 4" -- ./uneven 2
    assert_last_is_late 4
    assert_json '.groups[-1].ranks == "3" and .job.ranks == 4'
    assert_json '[.waits[].share] | . == (sort | reverse)'
    expect 0 tunan profile show tunan.rec
    assert_contains "$out" "waits for rank 3, still at "
    assert_equal "$(ls -d tunan.rec*)" tunan.rec
}

test_the_rank_with_twice_the_work_and_its_loop_are_named_under_open_mpi() {
    check_uneven_job openmpi
    expect 0 tunan profile show tunan.rec --by rank
    assert_equal "$(grep -cE '% +[0-3]$' <<<"$out")" 4
    show --by all
    assert_json '[.timeline.rows[].name] == ["rank 0", "rank 1", "rank 2", "rank 3"]'
}

test_the_rank_with_twice_the_work_and_its_loop_are_named_under_mpich() {
    check_uneven_job mpich
}

test_no_rank_is_blamed_in_an_even_job_that_a_script_starts() {
    use_mpi openmpi
    expect 0 tunan profile record --mpi "$mpirun -n 2" -- sh -c './uneven 1; true'
    show
    assert_json 'all(.waits[]; .call != "MPI_Allreduce" or .late == null or .share < 0.05)'
    assert_json 'all(.ranks[]; .compute > 0.4 and .asleep < 0.1)'
}

test_a_hybrid_fortran_job_splits_into_all_four() {
    local library
    for library in openmpi mpich; do
        use_mpi $library
        need mpif90.$library
        mpif90.$library -O2 -g -fopenmp "$programs/hybrid.f90" -o hybrid
        OMP_WAIT_POLICY=passive expect 0 tunan profile record --mpi "$mpirun -n 2" -- ./hybrid
        show
        assert_json '.ranks[1] | .compute > 0.2 and .openmp > 0.2 and .io > 0.04'
        assert_json '.ranks[0].mpi - .ranks[1].mpi > 0.2'
        assert_json "[.waits[] | select(.call == \"MPI_Barrier\")][0]
            | .line == $(line_of WAIT hybrid.f90) and .function == \"heat\"
            and .late.ranks == \"1\" and .late.function == \"solver::sweep\""
        assert_json 'any(.waits[]; .kind == "io" and .function == "save_results")'
    done
}

test_a_job_that_aborts_fails_and_keeps_what_was_recorded() {
    use_mpi openmpi
    # After an abort, Open MPI 4.1's mpirun now and then deadlocks in PMIx_server_finalize.
    expect 1 tunan profile record --mpi "timeout --foreground -s KILL 120 $mpirun -n 2" -- ./uneven 1 abort
    assert_share ';main;sweep' 30
}

test_ranks_that_wrote_nothing_are_named() {
    use_mpi mpich
    # shellcheck disable=SC2016 # each rank's shell expands these
    printf '%s\n' '#!/bin/sh' '[ "$PMI_RANK" != 1 ] || exec ./uneven 1' 'exec "$@"' >skip-one
    chmod +x skip-one
    expect 0 tunan profile record --mpi "$mpirun -n 3 ./skip-one" -- ./uneven 1
    assert_contains "$err" "of 3 ranks, these wrote no recording: 1"
}

test_a_launcher_that_fails_leaves_the_old_recording() {
    echo old >tunan.rec
    expect 1 tunan profile record --mpi 'no-such-launcher -n 2' -- true
    assert_contains "$err" "no rank wrote a recording"
    expect 1 tunan profile record --mpi env -- true
    assert_contains "$err" OMPI_COMM_WORLD_RANK
    assert_equal "$(cat tunan.rec*)" old
}

run_tests "$@"

#!/usr/bin/env bash
# What `tunan init` makes of sources that use MPI and OpenMP.
# shellcheck disable=SC2016 # Fortran's directives hold dollar signs
# shellcheck source=tests/testlib.sh
. "$(dirname "$0")/../testlib.sh"
# shellcheck source=tests/debug/lib.sh
. "$TUNAN_SOURCE/tests/debug/lib.sh"

builds_and_debugs_as_a_job_with_threads() {
    need mpicc mpifort mpirun
    use_mpi openmpi
    expect 0 tunan init
    expect 0 tunan build
    OMP_NUM_THREADS=3 expect 0 tunan debug --batch
    assert_contains "$out$err" '[1] 3 of 2'
}

test_c_with_mpi_in_a_header_builds_and_debugs() {
    mkdir include
    printf '#ifndef MPI_TOOLS_H\n#define MPI_TOOLS_H\n#  include <mpi.h>\n#endif\n' >include/tools.h
    cat >main.c <<'EOF'
#include "tools.h"
#include <stdio.h>
int main(void)
{
    int size, threads = 0;
    MPI_Init(0, 0);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#pragma omp parallel reduction(+ : threads)
    threads++;
    printf("%d of %d\n", threads, size);
    return MPI_Finalize();
}
EOF
    builds_and_debugs_as_a_job_with_threads
}

test_fixed_form_fortran_with_mpif_h_builds_and_debugs() {
    cat >main.f <<'EOF'
      PROGRAM MAIN
      INCLUDE 'mpif.h'
      CALL MPI_INIT(IERR)
      CALL MPI_COMM_SIZE(MPI_COMM_WORLD, NSIZE, IERR)
      N = 0
      X = 0
C$OMP PARALLEL REDUCTION(+:N)
      N = N + 1
C$OMP END PARALLEL
      CALL MPI_BCAST(N, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, IERR)
      CALL MPI_BCAST(X, 1, MPI_REAL, 0, MPI_COMM_WORLD, IERR)
      PRINT '(I0,A,I0)', N, ' of ', NSIZE
      CALL MPI_FINALIZE(IERR)
      END
EOF
    builds_and_debugs_as_a_job_with_threads
}

# settings_for FILE TEXT: prints the lines of tunan.ini that are about MPI and OpenMP.
settings_for() {
    rm -rf project
    mkdir project
    printf '%b\n' "$2" >"project/$1"
    tunan init -C project >/dev/null
    sed -nE 's/^(toolchain|mpi|flags) = .*/\1/p' project/tunan.ini | xargs
}

test_only_what_the_sources_use_is_set() {
    assert_equal "$(settings_for a.f90 '  USE, intrinsic :: mpi_f08')" 'toolchain mpi'
    assert_equal "$(settings_for a.f90 'use mpi, only: MPI_Init\n!$ use omp_lib')" 'flags toolchain mpi'
    assert_equal "$(settings_for a.f90 'use mpi_tools\n! use mpi\n! !$omp do')" ''
    assert_equal "$(settings_for a.cc '// #include <mpi.h>\n/* or\n#include <omp.h>\n*/')" ''
    assert_equal "$(settings_for a.c '#ifdef USE_MPI\n#if 1\n#endif\n#include <mpi.h>\n#endif')" ''
    assert_contains "$(<project/tunan.ini)" '# mpi = mpirun'
    assert_equal "$(settings_for a.c '#ifdef USE_MPI\n#endif\n#ifdef MY_COMPILER\n#include "mpi.h"\n#endif')" 'toolchain mpi'
    touch project/Makefile
    rm project/tunan.ini
    expect 0 tunan init -C project
    assert_equal "$(grep -E '^(toolchain|mpi) ' project/tunan.ini)" 'mpi = mpirun -n 2'
}

run_tests "$@"

#!/usr/bin/env bash
# The checks of hangs.sh under each library, from C and from each of Fortran's bindings.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=hangs_lib.sh
source "$(dirname "$0")/hangs_lib.sh"
# shellcheck source=../conda_compilers.sh
source "$TUNAN_SOURCE/tests/conda_compilers.sh"

use_standard_abi() {
    use_library mpich
    obtain mpich-5 'mpich=5'
    mpirun=$compilers/mpich-5/bin/mpirun
    mpicc=$compilers/mpich-5/bin/mpicc_abi
    export MPICH_CC=gcc LD_RUN_PATH=$compilers/mpich-5/lib
    compile endings.c
    assert_contains "$(readelf -d app)" libmpi_abi
}

for check in c_ranks_end_by_themselves every_pending_request_is_named collectives_mismatch \
    attached_c_ranks_wait; do
    eval "test_${check}_under_the_standard_abi() { use_standard_abi; $check; }"
done

for library in openmpi mpich; do
    for check in c_ranks_end_by_themselves every_pending_request_is_named collectives_mismatch \
        attached_c_ranks_wait; do
        eval "test_${check}_under_$library() { use_library $library; $check; }"
    done
    for check in fortran_ranks_end_by_themselves fortran_ranks_wait attached_fortran_ranks_wait; do
        for binding in 77 90 2008; do
            eval "test_${check}_under_${library}_$binding() { use_library $library; $check $binding; }"
        done
    done
done

test_python_frames_are_read_in_every_version() {
    for_each_python python_frames_are_read
}

run_tests "$@"

#!/usr/bin/env bash
# The checks of hangs.sh under each library, from C and from each of Fortran's bindings.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=hangs_lib.sh
source "$(dirname "$0")/hangs_lib.sh"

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

run_tests "$@"

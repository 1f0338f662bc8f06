#!/usr/bin/env bash
# `stats` and `export` in OpenCL kernels and on their host, on the real Oclgrind.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

test_each_address_space_of_a_kernel_is_read() {
    use_opencl
    session 'kernels.cl types 1 1 g40 g48 g32 v8' "break $(at TYPES)" continue 'stats out' 'stats out + 7' \
        'stats out[2]@3' 'stats shared' 'stats vector' 'stats primes' 'stats hidden * 2' 'export points points.csv'
    assert_in_order 'int[10]: 10 elements, minimum 0 at [0], maximum 9 at [9], mean 4.5' \
        'int[3]: 3 elements, minimum 7 at [0]' 'int[3]: 3 elements, minimum 2 at [0], maximum 4 at [2]' \
        'short[2][3]: 6 elements, minimum -5 at [1][2]' 'float[4]: 4 elements, minimum -2 at [1], maximum 3 at [2]' \
        'minimum 2 at [0]' 'double: 1 element, minimum 0.2' 'wrote float[2][3] to points.csv'
    assert_equal "$(head -n 1 points.csv)" 1.5,-2,3
}

test_what_is_no_array_or_would_change_the_kernel_is_refused() {
    use_opencl
    session 'kernels.cl types 1 1 g40 g48 g32 v8' "break $(at TYPES)" continue 'stats particles' \
        'stats out[8]@3' 'stats out + 10' 'stats out[1] = 50' 'print out[1]'
    assert_in_order 'is neither a number nor an array of numbers' 'there is no int[3] at' 'points at no numbers' \
        'would change the program' 'out[1] = 1'
}

test_the_host_s_arrays_are_gdb_s() {
    use_opencl
    session '-o 10,20 kernels.cl grid 4,4 2,2 g64' "break run.c:$(line_of RESULT run.c)" continue 'stats offset'
    assert_contains "$out" '[3]: 3 elements, minimum 0 at [2], maximum 20 at [1], mean 10'
}

run_tests "$@"

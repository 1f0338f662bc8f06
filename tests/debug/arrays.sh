#!/usr/bin/env bash
# Whole values and arrays, in C++ and in Fortran.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    g++ -g -w "$programs/arrays.cc" -o "$shared/arrays"
}

# when_filled RANKS COMMAND...: with 0 ranks, it is no job.
when_filled() {
    local how=(--prompt)
    (($1 == 0)) || { use_mpi mpich && how=(--mpi "$mpirun -n $1"); }
    expect 0 with_input "$(printf '%s\n' continue wait "${@:2}")" tunan debug --forget "${how[@]}" \
        --break "arrays.cc:$(line_of FILLED arrays.cc)" -- "$shared/arrays"
}

test_ranks_fold_only_if_the_whole_value_is_equal() {
    when_filled 3 'print field' 'print cell' 'print twin' 'print bytes' 'print samples' \
        'print names' 'print text' 'print/c odd * 256' 'output cell' 'compare ragged' 'compare twin'
    assert_contains "$out" '[0,2] field = double[400][500] {0, 1, 2,'
    assert_contains "$out" 'differs from rank 0 first at field[399][7]: nan, not 199507'
    assert_contains "$out" 'differs from rank 0 first at cell.weights[250]: -1, not 250'
    assert_contains "$out" '[0-2] twin = {'
    assert_contains "$out" $'[1] bytes = "same"\n    differs from rank 0 first at bytes[20]: 9, not 0'
    assert_contains "$out" 'first at samples[999]: 0.25, not 0.5'
    assert_contains "$out" "first at names[280][0]: 'o', not 'e'"
    assert_contains "$out" "first at text[350]: 'b', not 'a'"
    assert_contains "$out" 'differs from rank 0 as a whole: 256, not 0'
    assert_contains "$out" '[1] {padded'
    assert_contains "$out" 'differs from rank 0 in shape: int[301], not int[300]'
    assert_contains "$out" 'The whole value is the same on all 3 ranks.'
}

test_containers_with_no_pretty_printer_are_not_called_equal_by_their_pointers() {
    when_filled 2 'python gdb.execute("disable pretty-printer")' 'compare samples' 'compare names'
    assert_contains "$out" 'names = {_M_t = '
    assert_contains "$out" 'first at samples[999]: 0.25, not 0.5'
    assert_lacks "$out" 'is the same'
}

test_a_reference_is_compared_by_its_object_and_a_call_is_made_once() {
    when_filled 2 'print counted(cell)' 'print calls' step wait 'print cell' locals
    assert_contains "$out" "could not be compared in full with rank 0's"
    assert_contains "$out" '[0-1] calls = 1'
    assert_contains "$out" '[1] cell = {padded'
    assert_equal "$(grep -c 'first at cell.weights\[250\]: -1, not 250' <<<"$out")" 2
}

test_the_report_keeps_ranks_apart_whose_locals_only_print_alike() {
    use_mpi mpich
    expect 0 tunan debug --batch --json --mpi "$mpirun -n 3" \
        --break "arrays.cc:$(line_of FILLED arrays.cc)" -- "$shared/arrays"
    assert_json '[.stops[0].locals[] | select(.name == "samples") | [.ranks, .cut, .difference]]
        == [["0,2", true, null], ["1", true, "differs from rank 0 first at samples[999]: 0.25, not 0.5"]]'
    assert_json 'any(.stops[0].locals[]; .difference == "differs from rank 0 first at cell.weights[250]: -1, not 250")'
    assert_json '[.stops[0].locals[] | select(.name == "twin") | .ranks] == ["0-2"]'
}

test_stats_find_the_rank_and_the_place_of_the_first_nan() {
    when_filled 3 'stats field' 'stats *heap@6'
    assert_contains "$out" '[0,2] double[400][500]: 200000 elements, minimum 0 at [0][0], maximum 199999 at [399][499], mean 99999.5; 0 NaNs; 0 infinities'
    assert_contains "$out" 'Over 3 ranks: 600000 elements, minimum 0 on rank 0 at [0][0], maximum 199999 on rank 0 at [399][499], mean 99999.33415; 1 NaN on rank 1 at [399][7]; 0 infinities'
    assert_contains "$out" '; 2 NaNs, the first at [4]; 1 infinity at [2]'
    assert_contains "$out" '6 NaNs on ranks 0-2, the first on rank 0 at [4]'
}

test_stats_read_every_kind_of_array_of_one_process() {
    when_filled 0 'stats field' 'stats samples' 'stats none' 'stats grid' 'stats waves' 'stats wide' \
        'stats (*heap@3@2)' 'stats *(double (*)[3][2])heap' 'stats calls + 1' 'stats heap' \
        'stats names' 'stats *heap@100000000' 'stats field[calls++]' 'print calls'
    assert_contains "$out" 'maximum 199999 at [399][499], mean 99999.5'
    assert_contains "$out" 'float[1000]: 1000 elements, minimum 0.5'
    assert_contains "$out" 'double[0]: 0 elements'
    assert_contains "$out" 'short[2][3]: 6 elements, minimum -3 at [0][0], maximum 5 at [1][2], mean 2;'
    assert_contains "$out" 'minimum (0,1) at [1], maximum (3,-4) at [0], mean 3;'
    assert_contains "$out" 'minimum 9223372036854775805 at [2], maximum 9223372036854775807 at [1]'
    assert_contains "$out" '2 NaNs, the first at [1][1]; 1 infinity at [0][2]'
    assert_contains "$out" '2 NaNs, the first at [2][0]; 1 infinity at [1][0]'
    assert_contains "$out" 'int: 1 element, minimum 1, maximum 1'
    assert_contains "$out" 'Say how many elements it points to'
    assert_contains "$out" 'is neither a number nor an array of numbers'
    assert_contains "$out" 'Cannot access memory'
    assert_contains "$out" 'calls = 0'
}

test_what_is_cut_says_so_and_can_be_seen_whole() {
    when_filled 2 'print cell.weights' 'set array-length 300' 'print cell.weights' 'print field'
    assert_contains "$out" '198, 199...}'
    assert_contains "$out" 'Cut short: '
    assert_contains "$out" '298, 299, ...}'
    assert_contains "$out" '298, 299}'
    expect 1 tunan debug --batch -- "$shared/arrays" 400
    assert_contains "$out" 'The stack goes on: raise --max-frames'
    printf '[debug]\nmax-frames = 402\n' >tunan.ini
    expect 1 tunan debug --batch --json -- "$shared/arrays" 400
    assert_json '.stops[0] | .cut == false and .frames[-1].function == "main"'
    expect 0 with_input $'continue\nbacktrace\nbacktrace -1\nframe 401' tunan debug --forget --prompt -- "$shared/arrays" 400
    assert_contains "$out" '... outer frames are left out'
    assert_contains "$out" '#401 main at'
}

with_numpy() {
    /usr/bin/python3 -c "import numpy as np; $1"
}

test_exported_arrays_load_in_numpy() {
    when_filled 0 'export field "the field.npy"' 'export grid grid.csv' 'export waves waves.csv' \
        'export waves waves.npy' 'export *heap@6 heap.csv' 'export field field.txt' 'export field no/such.npy'
    with_numpy 'assert (np.load("the field.npy") == np.arange(200000).reshape(400, 500)).all()'
    with_numpy 'assert list(np.load("waves.npy")) == list(np.loadtxt("waves.csv", complex)) == [3-4j, 1j]'
    assert_equal "$(<grid.csv)" $'-3,1,2\n3,4,5'
    assert_equal "$(<heap.csv)" $'1\n2\ninf\n4\nnan\nnan'
    assert_contains "$err" 'must end in .npy or .csv'
    assert_contains "$out" 'no/such.npy'
}

test_fortran_arrays_keep_their_bounds_and_strides() {
    use_fortran mpich
    expect 0 with_input "$(printf '%s\n' continue wait 'stats part' 'stats part(2:3,40:44)' 'stats field' \
        'stats spare' 'compare part' 'export part(1:2,1:3) part.csv' 'export field field.npy' up \
        'stats backwards' 'stats line(9:1:-4)' 'stats backwards(2:3)' 'stats line(2)@3' 'compare probe')" \
        tunan debug --mpi "$mpirun -n 2" --break "solver.f90:$(line_of WEIGH solver.f90)" -- ./solver
    assert_contains "$out" '[1] real(kind=8)(5,50): 250 elements, minimum -200 at (1,1), maximum 4708 at (5,50), mean 2246.971888; 1 NaN at (3,43)'
    assert_contains "$out" '[0] real(kind=8)(2,5): 10 elements, minimum 3702 at (1,1), maximum 4104 at (2,5), mean 3903;'
    assert_contains "$out" '1 NaN on rank 1 at (4,40)'
    assert_contains "$out" '[0-1] the array is not allocated'
    assert_contains "$out" 'differs from rank 0 first at part(3,43): -nan, not 4004'
    assert_contains "$out" '(4): 4 elements, minimum 1 at (4), maximum 10 at (1), mean 5.5;'
    assert_contains "$out" '(3): 3 elements, minimum 1 at (3), maximum 9 at (1), mean 5;'
    assert_contains "$out" 'backwards runs backwards'
    assert_contains "$out" '(3): 3 elements, minimum 2 at (1), maximum 4 at (3), mean 3;'
    assert_contains "$out" 'differs from rank 0 first at probe%history(260): -1, not 260'
    assert_equal "$(<part.0.csv)" $'-200,-100,0\n-198,-98,2'
    with_numpy 'a = np.load("field.1.npy"); assert a.shape == (10, 50) and a[3, 7] == 503 and np.isnan(a[4, 42])'
}

run_tests "$@"

#!/usr/bin/env bash
# Lengths, structures, Thrust and `stats` on a GPU, or replayed: see device.sh.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
program=arrays.cu

set_up() {
    build_program
}

test_a_pointer_ends_with_its_allocation() {
    begin lengths
    prompt "break $(at MANAGE)" "break $(at MELTED)" "break $(at RESET)" continue next continue 'print three' \
        'print three + 2' 'print three + 3' 'print full' 'print managed' 'print pooled' 'print pitched' 'print pitch' \
        'print neighbour' 'print full[127]' 'print full[128]' 'print *three@4' 'stats pinned' continue 'print full' \
        -- --array-length 4 -- ./app
    assert_like "$out" 'MANAGE*step, main at*cudaMallocHost'
    assert_like "$out" $'three = 0x* \\[3] (device) {9.5, 2, 3}\n* \\[1] (device) {3}\n* \\[0] (device) {}\n'
    assert_like "$out" $'full = 0x* \\[128] (device) {7, 7, 7, 7, ...}*\nmanaged = 0x* \\[8] (managed) {0, 10, 20, 30, ...}'
    assert_like "$out" $'pooled = 0x* \\[6] (device) *\npitched = 0x* \\[384] (device) *\npitch = 512\n'
    assert_like "$out" $'neighbour = 0x???????????? (device) *\nfull\\[127] = 7\n'
    assert_contains "$out" 'full[128] goes 4 bytes past the end of its allocation'
    assert_contains "$out" '*three@4 goes 4 bytes past the end of its allocation'
    assert_contains "$out" 'char[5]: 5 elements'
    assert_lacks "${out#*RESET}" '[128]'
}

test_buffers_have_fields_and_end_with_their_allocations() {
    local since="since the launch's first stop" rest='age = 0, marks = {8, 9}}'
    begin structures
    prompt "break $(at FILLED)" "break $(at MELTED)" continue 'print three' 'print three[3]' buffers continue buffers \
        'buffer three 2 5' -- --array-length 4 -- ./app
    assert_like "$out" $'three = 0x* \\[3] {1, 2, 3}\nthree\\[3] goes 4 bytes past the end'
    assert_contains "$out" "three: float[3], unchanged $since"$'\n  [0] 1, 2, 3\ncells: Cell[2], unchanged'
    assert_contains "$out" '[0] {at = {x = 1, y = 2}, phase = SOLID, age = 3, marks = {4, 5}}, {at = {x = 6'
    assert_contains "$out" 'managed: int[first 4 of 8]'
    assert_contains "$out" "[1] {at = {x = 6, y = 7}, phase = SOLID, $rest -> {at = {x = 6, y = 7}, phase = LIQUID, $rest"
    assert_contains "$out" '[0] {count = 41} -> {count = 42}'
    assert_like "$out" $'three: float\\[3], 1 changed*\n  \\[2] 3'
    assert_lacks "$out" '  [3] '
}

test_stats_read_each_kind_of_memory_in_a_kernel() {
    begin stats-kernel
    prompt "break $(at FILLED)" continue 'stats three' 'stats colours' 'stats managed' 'stats tile' 'stats *row@4' \
        'stats own' 'stats table' 'stats weights' 'stats spare[0]@8' 'stats tile[0][3]' 'stats i + 2' 'stats spare' 'stats row' \
        'stats cells' 'stats *three@4' 'stats three[0] = 5' 'export tile tile.csv' 'print three[0]' -- -- ./app
    assert_contains "$out" 'float[3]: 3 elements, minimum 1 at [0], maximum 3 at [2], mean 2;'
    assert_like "$out" 'float\[2]\[4]: 8 elements, minimum 1 at \[0]\[0]*1 infinity at \[1]\[2]'
    assert_contains "$out" 'int[8]: 8 elements, minimum 0 at [0], maximum 70 at [7]'
    assert_like "$out" 'maximum 7 at \[1]\[3]*1 NaN at \[1]\[2]*float\[4]: 4 elements, minimum 4 at \[0]*1 NaN at \[2]'
    assert_like "$out" 'minimum 0.5 at \[0], maximum 2.5*minimum 5 at \[0], maximum 8*minimum -1 at \[0]*minimum -7 at \[7]'
    assert_like "$out" 'float: 1 element, minimum 3,*int: 1 element, minimum 2,*size is unknown here*Say how many elements'
    assert_like "$out" 'Cell is neither a number*past the end of its allocation*would change the program*three\[0] = 1'
    assert_equal "$(<tile.csv)" $'0,1,2,3\n4,5,nan,7'
}

test_stats_read_the_device_from_the_host() {
    begin stats-host
    prompt "break $(at MELTED)" continue 'stats three' 'stats full + 120' 'stats *full@100' 'stats three[1]' 'stats colours' \
        'stats halves' 'stats managed' 'stats *(float (*)[2][64])full' 'stats neighbour' 'stats *full@129' 'stats table' \
        'export colours colours.csv' -- -- ./app
    assert_contains "$out" 'float[3]: 3 elements, minimum 2 at [1], maximum 9.5 at [0]'
    assert_like "$out" 'float\[8]: 8 elements, minimum 7*float\[100]: 100 elements, minimum 7*float: 1 element, minimum 2,'
    assert_like "$out" '1 infinity at \[1]\[2]*__half\[2]: 2 elements, minimum -2 at \[1], maximum 0.5*maximum 70 at \[7]'
    assert_like "$out" 'float\[2]\[64]: 128 elements, minimum 7*Say how many elements*past the end*table is on the device'
    assert_equal "$(<colours.csv)" $'1,2,3,4\n5,6,inf,8'
}

# A transcript holds every byte that is read, so one that is recorded has only the array's end.
test_a_large_array_is_read_to_its_end_on_another_machine() {
    local length=600
    [[ $GPU != real ]] || length=10000000
    begin bulk
    add_gpu_host
    prompt "break $(at BULK)" continue "stats field + 10000000 - $length" 'print field[9999999]' \
        'print rows[3001 * pitch - 1]' -- --host gpu -- ./app bulk
    assert_contains "$out" "$length elements, minimum 0.25 at [0], maximum 0.25 at [0], mean 0.25; 1 NaN at [$((length - 2))]"
    assert_like "$out" $'field\\[9999999] = 0.25\nrows\\[3001 \\* pitch - 1] = 7'
}

test_thrust_s_vectors_are_readable() {
    begin thrust
    prompt "break $(at THRUST)" continue locals 'print device[2] * 2' 'print cells[0].phase' 'print solver.pivots[2]' \
        'set var device[0] = -1' 'stats device' 'stats last' 'stats waves' 'stats solver.pivots' -- -- ./app thrust
    assert_contains "$out" 'device = thrust::device_vector of length 300, capacity 300 = {1.5, 1.5, 4, 1.5'
    assert_contains "$out" $'none = thrust::device_vector of length 0, capacity 0\n'
    assert_contains "$out" 'capacity 1 = {{at = {x = 1, y = 2}, phase = LIQUID, age = 5, marks = {6, 7}}}'
    assert_contains "$out" 'universal = thrust::universal_vector of length 2, capacity 2 = {9, 9}'
    assert_like "$(grep '^waves = ' <<<"$out")" 'capacity 2 = {*3,*4*, *3,*4*}'
    assert_like "$out" 'last = 0x* \[2] (device) {1.5, 0}'
    assert_contains "$out" 'solver = {step = 1, pivots = thrust::device_vector of length 2, capacity 3 = {8, 8}}'
    assert_contains "$out" $'device[2] * 2 = 8\ncells[0].phase = LIQUID\n'
    assert_contains "$out" "solver.pivots[2] is past the end: the vector's length is 2"
    assert_like "$out" 'float\[300]: 300 elements, minimum -1 at \[0], maximum 4 at \[2]*float\[2]: 2 elements*mean 5;*int\[2]: '
}

test_an_editor_lists_and_draws_a_device_vector() {
    begin thrust-editor
    expect 0 marked timeout 300 python3 "$TUNAN_SOURCE/tests/cuda/editor.py" thrust "$programs/arrays.cu" \
        "$(line_of THRUST arrays.cu)"
    assert_json '.pivots == ["8", "8"] and .cell.phase == "LIQUID" and .last == ["1.5", "0"]'
    assert_json '.summaries == ["{step = 1, ...}", "{at = {x = 1, y = 2}, phase = LIQUID, age = 5, marks = {6, 7}}"]'
    assert_json '(.drawn | length == 300 and (.[2] | tostring | contains("4"))) and (.mean | tonumber == 0.75)'
}

test_ranks_differ_past_what_is_printed() {
    begin compare
    use_ranks
    prompt "break $(at THRUST)" continue wait 'compare device' 'compare cells' 'stats device' -- --mpi "$mpirun -n 2" -- ./app thrust
    assert_contains "$out" 'differs from rank 0 first at device[299]: 1, not 0'
    assert_contains "$out" '[0-1] cells = thrust::device_vector of length 1'
    assert_contains "$out" 'Over 2 ranks: 600 elements, minimum 0 on rank 0 at [299]'
    wait_until nothing_is_left
}

test_ranks_do_not_read_a_large_array_unasked() {
    begin unasked
    use_ranks
    prompt "break $(at BULK)" continue wait 'print field' -- --mpi "$mpirun -n 2" -- ./app bulk
    assert_like "$out" '\[1] field = 0x* \[10000000] (device) {0.25*could not be compared in full'
    wait_until nothing_is_left
}

run_tests "$@"

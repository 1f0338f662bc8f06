#!/usr/bin/env bash
# Debugging on a GPU. With GPU=real these tests use this machine's, and with GPU=record they also
# write transcripts/; scripts/check-cuda does either. Otherwise they replay those transcripts.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    build_program
    ! is_real || cuda-gdb -nx -batch -ex 'python pass' || lacks_python=true
}

batch() {
    expect "$1" marked timeout 300 tunan debug --batch --json "${@:2}"
}

# assert_stop FILTER: of the first stop, where `own` is the program's frame and `local(N)` a value.
assert_stop() {
    assert_json "def own: .frames[.frame]; def local(\$n): first(.locals[] | select(.name == \$n)).value;
        .stops[0] | $1"
}

use_job() {
    use_ranks
    is_real || return 0
    [[ -x $shared/job ]] || nvcc -w -g -G -arch=native -ccbin mpicxx -DWITH_MPI "$programs/app.cu" -o "$shared/job"
    cp "$shared/job" app
}

test_a_kernel_has_threads_locals_shared_memory_and_registers() {
    begin kernel
    prompt "break $(at SHARED)" continue kernels blocks 'block 2 thread 5' 'print i' 'print x' 'scope shared' \
        registers thread 'thread 1' 'print x[7]' 'print mode' 'block 1 thread 7' 'watch y[0]' delete next next step \
        bt up 'print i' down finish 'block 9' 'cuda thread 8' 'print i' continue -- --array-length 3 -- ./app
    assert_like "$out" 'breakpoint 1*kernel scale, block (0,0,0), thread (0,0,0)*/\* SHARED'
    assert_contains "$out" '* 0  scale: (4,1,1) blocks of (64,1,1)'
    assert_like "$out" ": 256 at *$(at SHARED)"
    assert_like "$out" $'\ni = 133\nx = 0x* \\[256] {1, 2, 3, ...}*\ntile = {129, 130, 131'
    assert_like "$out" 'R1 '
    assert_like "$out" $'main at*\nx\\[7] = 8\nmode = ""'
    assert_contains "$err" 'a GPU has no watchpoints'
    assert_like "$out" "scale at *$(at STORE)"$'\n'"twice at *$(at TWICE)*i = 71*returned 144*i = 72"
    assert_contains "$out" 'exited with status 0'
}

test_a_condition_picks_a_thread_before_its_kernel_is_loaded() {
    begin condition
    batch 0 --array-length 2 --break "$(at STORE) if i == 133" -- ./app
    assert_stop '.kernel.name == "scale" and .kernel.focus.group == [2, 0, 0] and .kernel.focus.item == [5, 0, 0]'
    assert_stop 'local("mine") == "134" and (local("x") | endswith(" {1, 2, ...}"))'
    assert_stop '[.buffers[] | .name, .type, .sampled, .length, .total] == ["x", "const float", true, 2, 256, "y", "float", true, 2, 256]'
    assert_json '.outcome == "exited" and (.stops | length == 1) and .target.kind == "cuda"'
    assert_json '.target.description | test("^NVIDIA .*, driver .*, cuda-gdb [0-9]")'
    assert_lacks "$err" warning
}

test_device_memory_reads_from_a_host_frame() {
    begin pointers
    prompt "break $(at LOOK)" continue 'print y' 'print *y@3' 'print y[1] + x[4]' 'print *(y + 2)' \
        'print on_device->weights[3]' 'print *on_device' 'print pair[0]' 'print pair->second' 'print model.device[255]' 'print second' 'print bytes' \
        'print managed' 'print untyped' 'print ((float *)untyped)[4]' 'print *plain' 'print y[step++]' 'print step' \
        'x/2fw y' 'print/x (int)y[5]' 'set var y[0] = 9' 'set array-length 2' 'print y' 'watch y[3]' 'print hidden' \
        'print (anonymous namespace)::hidden' 'print y[1L << 24]' 'print visits' -- --array-length 4 -- ./app
    assert_like "$out" $'y = 0x* (device) {2, 4, 6, 8, ...}*\n\\*y@3 = {2, 4, 6}\n'
    assert_contains "$out" $'y[1] + x[4] = 9\n*(y + 2) = 6\non_device->weights[3] = 8\n*on_device = {id = 7, weights = 0x'
    assert_contains "$out" $'pair[0] = {first = 2, second = 4}\npair->second = 4\nmodel.device[255] = 512\nsecond = 4\n'
    assert_like "$out" $'bytes = 0x* (device) {0, 0, 0, 64, ...}*\nmanaged = 0x* (managed) {2, 4, 6, 8, ...}'
    assert_contains "$out" $' (device)\n((float *)untyped)[4] = 10\n*plain = 1.5\ny[step++] = 2\nstep = 1\n'
    assert_like "$out" $':\t2\t4\n(int)y\\[5] = 0xc\ny = 0x* (device) {9, 4, ...}'
    assert_contains "$err" 'a GPU has no watchpoints'
    assert_contains "$out" $'hidden = 17\n(anonymous namespace)::hidden = 17\n'
    assert_like "$out" 'failed to read 4 bytes of global memory'
    assert_contains "$out" 'visits is on the device'
    assert_lacks "$out" 'y[1L << 24] = '
}

test_buffers_are_typed_and_compared_with_the_first_stop_of_their_launch() {
    local since="since the launch's first stop"
    begin buffers
    prompt buffers 'break drift' continue next step buffers continue "break $(at DRIFTED)" "break $(at FREED)" continue \
        buffers 'buffer points 2 1' continue 'buffer pairs' 'buffer none' -- --array-length 2 -- ./app drift
    assert_like "$out" "No kernel with a buffer*twice at *counts: Count\\[first 2 of 4], 1 changed $since"$'\n  \\[0] 0 -> -3\n'
    assert_contains "$out" "points: float2[first 2 of 128], unchanged $since"$'\n  [0] {1, 2}, {3, 4}\n'
    assert_like "$out" $'DRIFTED*\\[0] -3 -> -6\n*\\[0] {1, 4} -> {1, 8}\n'
    assert_contains "$out" '[0] {first = 0, second = 1} -> {first = 0, second = 2}'
    assert_contains "$out" "pinned: void[first 2 of 4], 1 changed $since"$'\n  [0] 10 -> 20\n'
    assert_contains "$out" "1 changed $since, of the 2 read then"$'\n  [2] {5, 6}\n'
    assert_contains "$out" 'pairs: Pair<int>[first 0 of 524288], cannot be read'
    assert_contains "$out$err" 'there is no buffer none'
}

test_containers_print_readably() {
    begin containers
    batch 0 --array-length 1 --break "$(at LOOK)" -- ./app
    assert_stop 'local("host") == "std::vector of length 3, capacity 3 = {1.5, 2.5, 3.5}"'
    assert_stop 'local("model") | startswith("{name = \"small\", sizes = std::vector of length 2")'
    assert_stop 'local("second") == "4" and (local("y") | endswith("(device) {2, ...}"))'
    [[ -z ${lacks_python:-} ]] || return 0
    assert_stop 'local("squares") == "std::map with 2 elements = {[2] = 4, [3] = 9}"'
    assert_stop 'local("table") | endswith("= {[1] = 2}")'
    assert_stop 'local("chain") | endswith("list = {[0] = 5, [1] = 6}")'
}

test_a_failed_launch_stops_at_its_line() {
    begin launch
    batch 1 --array-length 1 -- ./app launch
    assert_stop "own.function == \"misbehave\" and own.line == $(line_of BAD_LAUNCH app.cu)"
    assert_stop '[.frames[].function] == ["cudaLaunchKernel", "misbehave", "main"]'
    assert_stop '.reason == "crash" and (.signal | startswith("cudaErrorInvalid")) and (.detail | test("launch failed: .*(4096|invalid)"))'
}

test_a_failed_launch_of_a_template_does_too() {
    begin template
    prompt continue 'print n' continue -- -- ./app template
    assert_like "$out" 'crash cudaErrorInvalid*the launch failed*/\* BAD_TEMPLATE*n = 256*exited with status 0'
}

test_another_failed_call_is_a_warning_at_its_line() {
    begin probe
    batch 0 -- ./app probe
    assert_json ".outcome == \"exited\" and .stops == [] and [.findings[] | .severity, .line] == [\"warning\", $(line_of PROBE app.cu)]"
    assert_json '.findings[0].message | test("cudaMalloc failed: .*cudaErrorMemoryAllocation")'
}

test_an_exception_shows_its_kernel_line_block_and_thread() {
    begin exception
    batch 1 --array-length 1 -- ./app wild
    assert_stop "own.function == \"wild\" and own.line == $(line_of WILD app.cu)"
    assert_stop '.reason == "crash" and (.signal | startswith("CUDA_EXCEPTION")) and (.detail | test("Address"))'
    assert_stop '.kernel.focus.text == "kernel wild, block (2,0,0), thread (5,0,0)"'
    assert_json '.stacks.text | test("misbehave") and test("wild")'
}

test_a_failed_assertion_shows_its_thread() {
    begin assertion
    batch 1 -- ./app assert
    assert_stop "own.line == $(line_of ASSERT app.cu) and local(\"bad\") == \"3\""
    assert_stop '.kernel.focus.text == "kernel insist, block (1,0,0), thread (3,0,0)"'
}

test_a_host_stop_reaches_a_running_kernel() {
    begin running
    prompt "break $(at SETTLED)" continue thread 'block 0 thread 3' 'print threadIdx.x' 'print y[1]' -- -- ./app spin
    assert_like "$out" $'breakpoint 1, misbehave*kernel spin*threadIdx.x = 3\ny\\[1] = 4'
}

test_attaching_finds_the_kernel_and_leaves_it_running() {
    begin attach
    need_attaching
    start ./app spin
    wait_until has_printed waiting
    batch 0 --array-length 2 --pid "$started"
    assert_stop 'own.function == "spin" and .kernel.name == "spin" and (local("y") | endswith("{2, 4, ...}"))'
    assert_json '.outcome == "seen" and (.stacks.text | test("misbehave"))'
    assert_like "$(<"/proc/$started/status")" $'State:\t[RS]*TracerPid:\t0'
}

test_a_host_runs_cuda_gdb_itself() {
    begin host
    add_gpu_host
    batch 0 --host gpu --array-length 2 --break "$(at STORE) if i == 70" -- ./app
    assert_stop '.kernel.focus.group == [1, 0, 0] and local("mine") == "71" and any(.source[]; .text | test("STORE"))'
    ! is_real || assert_contains "$err" 'scaled "twice" 17'
    wait_until nothing_is_left
}

test_attaching_on_a_host() {
    begin host-attach
    need_attaching
    add_gpu_host
    start ./app wait
    wait_until has_printed waiting
    batch 0 --host gpu --array-length 2 --pid "$started"
    assert_stop 'own.function == "misbehave" and (local("y") | endswith("(device) {2, 4, ...}"))'
    assert_like "$(<"/proc/$started/status")" $'State:\t[RS]*TracerPid:\t0'
}

test_ranks_stop_in_their_kernels_and_sharing_is_explained() {
    begin ranks
    use_job
    batch 0 --mpi "$mpirun -n 2" --array-length 1 --break "$(at STORE) if i == 133" -- ./app
    assert_stop '.ranks == "0-1" and [.locals[] | select(.name == "mine") | .value] == ["134", "1134"]'
    assert_json '.outcome == "exited" and .status == 0'
    assert_contains "$err" 'the job has 2 ranks and 1 GPU: ranks 0-1 share one'
    wait_until nothing_is_left
}

test_an_editor_sees_host_and_device() {
    begin editor
    expect 0 marked timeout 300 python3 "$TUNAN_SOURCE/tests/cuda/editor.py" editor "$programs/app.cu" \
        "$(line_of STORE app.cu)" "$(line_of LOOK app.cu)"
    assert_json '.kernel | (.thread | endswith("kernel scale, block (2,0,0), thread (5,0,0)")) and .threads > 1'
    assert_json '.kernel | .locals.i == "133" and [.x[]] == ["1", "2", "3"] and .tile["5"] == "134" and any(.registers[]; . == "R0")'
    assert_json '.host | [.y[]] == ["2", "4", "6"] and .particle.id == "7" and .weights == .y and .sizes == ["3", "4"]'
    assert_json '.host.threads | length > 0 and all(contains("kernel") | not)'
    assert_json '.host | .locals.second == "4" and .bytes == "AAAAQAAAgEA=" and .set == "42"'
}

test_memcheck_finds_an_overrun_and_not_its_aftermath() {
    begin overrun
    batch 1 --memcheck -- ./app overrun
    assert_json "[.findings[] | .kind, .line, .kernel] == [\"invalid-write\", $(line_of WILD app.cu), \"wild\"]"
    assert_json '.findings[0] | (.message | test("thread .5,0,0. in block .2,0,0.")) and (.source | test("WILD"))'
    assert_json ".findings[0].detail | test(\"out of bounds\") and test(\"$(at OVERRUN)\")"
    assert_contains "$err" 'scaled "twice" 17'
}

test_memcheck_only_warns_of_a_leak() {
    begin leak
    batch 0 --memcheck -- ./app leak
    assert_json "[.findings[] | .kind, .severity, .line] == [\"leak\", \"warning\", $(line_of ALLOCATE app.cu)]"
}

test_memcheck_on_a_host_puts_a_failed_launch_at_its_line() {
    begin host-memcheck
    add_gpu_host
    batch 1 --memcheck --host gpu -- ./app launch
    assert_json "[.findings[] | .kind, .line] == [\"api-error\", $(line_of BAD_LAUNCH app.cu)]"
}

test_memcheck_folds_the_findings_of_ranks() {
    begin ranks-memcheck
    use_job
    batch 1 --memcheck --mpi "$mpirun -n 2" -- ./app overrun
    assert_json '.size == 2 and [.findings[] | select(.kind == "invalid-write") | .ranks] == ["0-1"]'
}

use_faults() {
    begin "$1"
    is_real || return 0
    [[ -x $shared/faults ]] || nvcc -w -g -G -arch=native "$programs/faults.cu" -o "$shared/faults"
    cp "$shared/faults" app
}

test_memcheck_finds_races_in_a_second_run_on_the_same_input() {
    use_faults races
    with_input races batch 1 --memcheck -- ./app
    assert_json "[.findings | sort_by(.line)[] | .kind, .severity, .kernel, .line] == [
        \"race\", \"error\", \"reverse\", $(line_of FILL faults.cu),
        \"race\", \"error\", \"elect<int>\", $(line_of ELECT faults.cu),
        \"race\", \"warning\", \"rotate\", $(line_of WARP faults.cu)]"
    assert_json "any(.findings[]; .message | endswith(\"and a read at faults.cu:$(line_of TAKE faults.cu)\"))"
    assert_equal "$(grep -c 'ran races' <<<"$err")" 1
    batch 0 --memcheck --no-racecheck -- ./app races
    assert_json '.findings == []'
}

test_memcheck_adds_up_the_leaks_of_each_site() {
    use_faults leaks
    batch 0 --memcheck -- ./app leaks
    assert_json '[.findings[] | .message, [.amounts[] | .bytes, .count]] ==
        ["Leaked 12,288 bytes in 1 block", [12288, 1], "Leaked 4,296 bytes in 3 blocks", [100, 2, 4096, 1]]'
}

build_example() {
    if is_real; then
        cp "$TUNAN_SOURCE"/examples/cuda/{Makefile,smooth.cu,tunan.ini} .
        expect 0 tunan build
    else
        cp "$TUNAN_SOURCE"/examples/cuda/{smooth.cu,tunan.ini} .
        cp app smooth
    fi
}

# tests/ui/debug_targets.sh runs the page itself over this transcript.
test_the_requests_of_the_page_are_answered() {
    begin page
    build_example
    expect 0 marked timeout 300 python3 "$TUNAN_SOURCE/tests/cuda/editor.py" page "$PWD/smooth.cu" 28 51
    assert_json '[.[].i] == ["0", "128", "133", "133", "133", null]'
    assert_json '[.[].changed] == [[0, 0], [0, 0], [0, 0], [0, 0], [0, 32], [0, 160]]'
}

test_the_example_shows_its_mistakes() {
    begin example
    build_example
    prompt 'break smooth.cu:28' continue 'block 3 thread 5' 'print mean' 'print out' delete 'break smooth.cu:51' continue \
        'print out' 'print mistake' -- --array-length 4
    assert_like "$out" 'mean = 4*out = 0x* (device) {4, 4, 5, 4, ...}*mistake = ""'
    assert_lacks "$err" warning
    TRANSCRIPT=example-wide batch 1 --array-length 1 -- ./smooth wide
    assert_stop 'own.line == 49 and local("threads") == "2048"'
    TRANSCRIPT=example-overrun batch 1 --memcheck -- ./smooth overrun
    assert_json '[.findings[] | .kind, .line] == ["invalid-write", 28]'
}

run_tests "$@"

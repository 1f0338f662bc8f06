#!/usr/bin/env bash
# The real nvcc and cuda-gdb, on the host's side of a program, and the checks made before they start.
# No GPU is used: where a check needs one, a script stands in for nvidia-smi.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
debug_programs=$programs
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

cache=${TUNAN_TEST_CACHE:-$TUNAN_BUILD/test-cache}
HOST_SIDE="Debugging the host's side only, as --no-cuda does."

# conda_tool PROGRAM PACKAGE: puts conda-forge's on PATH, unless the machine has one.
conda_tool() {
    command -v "$1" >/dev/null && return
    need micromamba
    [[ -x $cache/$2/bin/$1 ]] || micromamba create -y -q -r "$cache/mamba" -p "$cache/$2" -c conda-forge "$2"
    PATH=$PATH:$cache/$2/bin
}

prepare() {
    conda_tool cuda-gdb cuda-gdb
    conda_tool nvcc cuda-nvcc
    [[ -x $shared/app ]] || nvcc -w -g -G "$programs/app.cu" -o "$shared/app"
    cp "$shared/app" app
    write_tool nvidia-smi 'echo "No devices were found"; exit 6'
    export CUDA_VISIBLE_DEVICES=
}

# pretend_gpus CUDA_VERSION DISPLAY_ACTIVE: the machine seems to have two.
pretend_gpus() {
    unset CUDA_VISIBLE_DEVICES
    write_tool nvidia-smi "case \$1 in
        -L) printf 'GPU %s: Pretend (UUID: GPU-%s)\n' 0 aa 1 bb ;;
        --query*) printf '%s, 500.1, %s, Pretend\n' 0 Disabled 1 $2 ;;
        *) echo '| NVIDIA-SMI 500.1    Driver Version: 500.1    CUDA Version: $1 |' ;; esac"
}

look() {
    expect 0 marked tunan debug --batch --json --break "$(at LOOK)" "$@" -- ./app
    assert_json '.stops[0].frames[0].function == "look"'
}

test_vectors_and_strings_print_readably_with_no_python() {
    prepare
    prompt "break $(at LOOK)" continue locals 'print words[1]' 'print hidden + 1' 'print plain[step++]' 'print step' \
        'print (anonymous namespace)::hidden' kernels 'print visits' continue -- --cuda -- ./app
    assert_contains "$out" 'host = std::vector of length 3, capacity 3 = {1.5, 2.5, 3.5}'
    assert_contains "$out" '= {"one", "a word that is too long to be kept in place"}'
    assert_like "$out" 'flags = std::vector<bool> of length 3*= {true, false, true}'
    assert_contains "$out" $'none = std::vector of length 0, capacity 0\ntitle = "scaled \\"twice\\""'
    assert_contains "$out" 'model = {name = "small", sizes = std::vector of length 2, capacity 2 = {3, 4}, device = 0x0}'
    assert_contains "$out" $'hidden + 1 = 18\nplain[step++] = 1.5\nstep = 1\n(anonymous namespace)::hidden = 17'
    assert_contains "$out" $'No kernel is running.\nvisits is on the device'
    assert_contains "$out" $'scaled "twice" 17\nexited with status 0'
    assert_contains "$err" 'Going on with cuda-gdb, as asked.'
}

# Leaves ./app, with a stand-in for the driver, and takes further options of the compiler's.
build_allocator() {
    program=allocator.c
    conda_tool cuda-gdb cuda-gdb
    gcc -shared -fPIC -Wl,-soname,libcuda.so.1,-Bsymbolic "$programs/driver.c" -o libcuda.so.1
    gcc -g -fopenmp "$programs/allocator.c" -o app -Wl,-rpath,"$PWD" ./libcuda.so.1 -ldl "$@"
}

assert_lengths_are_known() {
    OMP_WAIT_POLICY=passive prompt "break $(at MADE)" "break $(at RESET)" continue wait 'stats linked' 'print linked[5]' \
        'stats found' 'stats rows[0]' 'stats rows[3]' 'stats rows[1]' continue wait 'stats linked' continue wait -- --cuda "$@" -- ./app
    assert_like "$out" 'int\[5]: 5 elements*linked\[5] goes 4 bytes past the end*int\[6]: 6 elements'
    assert_like "$out" 'int\[10]: 10 elements*int\[13]: 13 elements*Say how many*RESET*Say how many*exited with status 0'
}

test_lengths_are_known_however_the_driver_is_reached() {
    build_allocator
    assert_lengths_are_known
}

test_lengths_are_known_under_address_sanitizer() {
    build_allocator -fsanitize=address
    assert_lengths_are_known
}

test_lengths_are_known_on_a_host_and_in_a_job() {
    build_allocator
    sshd_add_host gpu "PATH=$PATH" "DEBUG_TEST=$scratch"
    assert_lengths_are_known --host gpu
    assert_like "$(find "$(sshd_home gpu)" -name '*.so')" libtunan-cuda.so
    programs=$debug_programs use_mpi openmpi
    assert_lengths_are_known --mpi "$mpirun -n 2"
}

test_a_function_is_called_inside_a_parallel_region() {
    prepare
    printf '%s\n' 'int next(int n) { return n + 1; }' 'int main(void) {' 'next(0);' '#pragma omp parallel num_threads(4)' \
        'for (int i = 0; i < 1000; i++) {' 'next(i);' '}' '}' >team.c
    gcc -g -fopenmp team.c -o team
    OMP_WAIT_POLICY=passive prompt 'break team.c:6' continue 'print next(1)' 'print next(2)' 'print next(3)' delete continue -- --cuda -- ./team
    assert_contains "$out" $'next(1) = 2\nnext(2) = 3\nnext(3) = 4\nexited with status 0'
}

test_naming_cuda_gdb_gives_its_own_prompt() {
    prepare
    expect 0 on_terminal 'see:(cuda-gdb) ' 'type:run' 'see:look (x=' 'see:(cuda-gdb) ' \
        'type:print n * 2' 'see:= 512' 'type:kill' 'see:(y or n)' 'type:y' 'see:killed' 'type:quit' -- \
        tunan debug --debugger cuda-gdb --break look -- ./app
}

test_with_no_gpu_gdb_takes_the_host_side() {
    prepare
    need gdb
    look
    assert_like "$err" "no GPU to use: CUDA_VISIBLE_DEVICES hides them all*$HOST_SIDE"
    assert_json '.target.kind == "process"'
    unset CUDA_VISIBLE_DEVICES
    expect 0 tunan debug --batch -- ./app
    assert_contains "$err" 'nvidia-smi says "No devices were found"'
    expect 0 tunan debug --batch --no-cuda -- ./app
    assert_lacks "$err" warning
    expect 1 tunan debug --memcheck -- ./app
    assert_contains "$err" '--memcheck: this machine has no GPU'
}

test_with_no_cuda_gdb_gdb_takes_the_host_side() {
    local path=$PATH
    ! command -v cuda-gdb || skip "this machine has a cuda-gdb of its own"
    prepare
    need gdb
    PATH=$path look
    assert_like "$err" "this machine has no cuda-gdb*tunan install cuda-gdb*$HOST_SIDE"
}

test_a_cuda_gdb_that_cannot_serve_is_explained() {
    prepare
    need gdb
    pretend_gpus 11.8 Disabled
    look
    assert_like "$err" "is too new for driver 500.1, which is for CUDA 11.8*Update the driver*$HOST_SIDE"
    write_tool cuda-gdb 'echo "NVIDIA (R) CUDA Debugger"; echo "11.4 release"'
    expect 0 tunan debug --batch -- ./app
    assert_like "$err" "cuda-gdb 11.4 is too old*$HOST_SIDE"
    write_tool cuda-gdb 'echo "error while loading shared libraries: libncurses.so.5" >&2; exit 127'
    expect 0 tunan debug --batch -- ./app
    assert_like "$err" "cuda-gdb does not run: *libncurses.so.5*$HOST_SIDE"
    expect 1 tunan debug --batch --cuda -- ./app
    expect 1 tunan debug --batch --debugger /nowhere/cuda-gdb -- ./app
    assert_contains "$err" 'has no /nowhere/cuda-gdb'
}

test_a_display_and_kernels_without_debug_information_are_pointed_out() {
    prepare
    pretend_gpus 99.0 Enabled
    expect 0 tunan debug --batch --json -- ./app
    assert_json '.target.kind == "cuda"'
    assert_like "$err" 'GPU 1 (Pretend) drives a display*CUDA_VISIBLE_DEVICES'
    assert_lacks "$err" 'without -G'

    pretend_gpus 99.0 Disabled
    echo '__global__ void kernel(int *x) { *x = 1; } int main() { int unused = 1; return unused - 1; }' >small.cu
    printf 'small: small.cu\n\tnvcc -O2 -g -lineinfo $< -o $@\n' >Makefile
    expect 0 tunan build
    expect 0 tunan debug --batch -- ./small
    assert_like "$err" 'the kernels of small were built without -G*tunan build --preset debug'
    expect 0 tunan build --preset debug
    assert_lacks "$out$err" warning
    expect 0 tunan debug --batch --break main -- ./small
    assert_contains "$out" 'unused = '
    assert_lacks "$out" 'optimized out'
    assert_lacks "$err" warning
}

test_a_host_needs_no_stub_and_opens_no_port() {
    prepare
    need ss
    pretend_gpus 99.0 Disabled
    write_tool gdbserver 'exit 1'
    sshd_add_host gpu "PATH=$PATH" "DEBUG_TEST=$scratch" CUDA_VISIBLE_DEVICES=7
    mkfifo typed
    INPUT=typed start tunan debug --host gpu --break "$(at LOOK)" -- ./app gpus
    exec 7>typed
    printf 'continue\nprint model\n' >&7
    wait_until has_printed 'model = {name = "small"'
    assert_no_tcp_listener cuda-gdb
    printf 'continue\n' >&7
    exec 7>&-
    finish
    assert_equal "$status" 0
    assert_contains "$out" 'sees 7'
    wait_until nothing_is_left
}

test_attaching_lets_go_again() {
    prepare
    need_attaching
    printf '#include <stdio.h>\n#include <unistd.h>\nint main(void) { puts("waiting"); fflush(0); for (;;) pause(); }' |
        gcc -g -x c - -o waiter
    start ./waiter
    wait_until has_printed waiting
    expect 0 tunan debug --batch --json --cuda --pid "$started"
    assert_json '.outcome == "seen" and .target.kind == "cuda" and .stops[0].frames[-1].function == "main"'
    assert_like "$(<"/proc/$started/status")" $'State:\t[RS]*TracerPid:\t0'
}

test_ranks_get_gpus_by_local_rank() {
    prepare
    programs=$debug_programs use_mpi openmpi
    pretend_gpus 99.0 Disabled
    expect 0 marked tunan debug --batch --mpi "$mpirun -n 3" -- ./app gpus
    assert_contains "$err$out" '[0] sees GPU-aa'
    assert_contains "$err$out" '[1] sees GPU-bb'
    assert_contains "$err$out" '[2] sees GPU-aa'
    assert_contains "$err" 'the job has 3 ranks and 2 GPUs: ranks 0,2 share one'
    CUDA_VISIBLE_DEVICES=11,10 expect 0 marked tunan debug --batch --mpi "$mpirun -n 2" -- ./app gpus
    assert_contains "$err$out" '[1] sees 10'
    assert_lacks "$err" share
    CUDA_VISIBLE_DEVICES=11,10 expect 0 marked tunan debug --batch --all-gpus --mpi "$mpirun -n 1" -- ./app gpus
    assert_contains "$err$out" '[0] sees 11,10'
    CUDA_VISIBLE_DEVICES='' look --mpi "$mpirun -n 1"
    assert_like "$err" "rank 0 has no GPU on*$HOST_SIDE"
    wait_until nothing_is_left
}

test_each_rank_of_mpich_has_its_own_cuda_gdb() {
    prepare
    programs=$debug_programs use_mpi mpich
    pretend_gpus 99.0 Disabled
    expect 0 marked tunan debug --batch --json --cuda --mpi "$mpirun -n 2" --break work -- ./job
    assert_json '.outcome == "exited" and .status == 0 and .stops[0].ranks == "0-1"'
    assert_contains "$err" '[1] rank 1 is done'
    assert_lacks "$err" share
    wait_until nothing_is_left
}

run_tests "$@"

# shellcheck shell=bash
# shellcheck disable=SC2154 # $scratch and $shared are testlib.sh's
# What the CUDA tests share. Source it after testlib.sh and debug/lib.sh.

# shellcheck disable=SC2034
programs=$TUNAN_SOURCE/tests/cuda/programs
program=app.cu
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin

GPU=${GPU:-replay}

is_real() {
    [[ $GPU != replay ]]
}

# make_stand_in_program FILE: nothing runs it, but tunan looks at it, and a test attaches to it.
make_stand_in_program() {
    printf '#include <stdio.h>\n#include <unistd.h>\nint main(void) { puts("waiting"); fflush(0); sleep(100); }' |
        gcc -g -x c - -o "$1"
    objcopy --add-section .nv_fatbin="$programs/app.cu" "$1"
}

build_program() {
    if is_real; then
        nvcc -w -g -G -arch=native "$programs/$program" -o "$shared/app"
    else
        make_stand_in_program "$shared/app"
    fi
}

# begin NAME: makes ./app, and chooses the transcript.
begin() {
    cp "$shared/app" app
    at_exit end_marked_processes
    use_transcript "$1"
}

add_gpu_host() {
    sshd_add_host gpu "PATH=$PATH" "TRANSCRIPT=${TRANSCRIPT:-}" "DEBUG_TEST=$scratch" \
        "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}"
}

use_ranks() {
    need mpirun mpicxx
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
        CUDA_VISIBLE_DEVICES=0
    # Given with its folder, it would put that in front of the stand-ins on PATH.
    mpirun=mpirun.openmpi
    command -v "$mpirun" || mpirun=mpirun
}

# use_transcript NAME: has NVIDIA's tools recorded or replayed, as $GPU says.
use_transcript() {
    local tool real
    need python3
    [[ $GPU == real ]] && return
    for tool in cuda-gdb compute-sanitizer nvidia-smi; do
        real=$tool
        is_real && real=$(command -v "$tool")
        write_tool "$tool" "SCRATCH='$scratch' SOURCE='$TUNAN_SOURCE' exec '$(command -v python3)' -S \
            '$TUNAN_SOURCE/tests/cuda/standin.py' $GPU '$TUNAN_SOURCE/tests/cuda/transcripts' '$real' \"\$@\""
    done
    export TRANSCRIPT=$1
    at_exit check_transcript
}

check_transcript() {
    [[ ! -e $scratch/unrecorded ]] ||
        fail "run \`scripts/check-cuda --record\` on a GPU, since these are new: $(<"$scratch/unrecorded")"
}

# at MARK: the place in the program that has this comment.
at() {
    echo "$program:$(line_of "$1" "$program")"
}

# prompt COMMAND... -- ARGUMENT...: types the commands at the prompt of `tunan debug ARGUMENT...`.
prompt() {
    local lines=()
    while [[ $1 != -- ]]; do
        lines+=("$1")
        shift
    done
    expect 0 with_input "$(printf '%s\n' "${lines[@]}")" marked timeout 300 tunan debug --forget "${@:2}"
}

# write_tool NAME SCRIPT: puts a program first on PATH.
write_tool() {
    mkdir -p "$scratch/tools"
    printf '#!/bin/sh\n%s\n' "$2" >"$scratch/tools/$1"
    chmod +x "$scratch/tools/$1"
    [[ $PATH == "$scratch/tools:"* ]] || PATH=$scratch/tools:$PATH
}

# assert_like TEXT PATTERN: a glob matches part of the text.
assert_like() {
    # shellcheck disable=SC2053
    [[ $1 == *$2* ]] || fail "nothing like '$2' is in: $1"
}

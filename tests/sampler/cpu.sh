#!/usr/bin/env bash
# The software sampler's copy of a CPU computes what the real one does.
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

here=$TUNAN_SOURCE/tests/sampler

# build_foresee COMPILER FLAG...: the flags are for the exercises alone.
build_foresee() {
    need "$1"
    "$@" ${TUNAN_LINKER:+-DSANITIZED} -D_GNU_SOURCE -I"$TUNAN_SOURCE" -c "$here/exercises.c"
    gcc -O1 -D_GNU_SOURCE -I"$TUNAN_SOURCE" -c "$here/foresee.c"
    # A sanitized archive needs its own compiler's runtime.
    ${TUNAN_LINKER:-gcc} foresee.o exercises.o "$TUNAN_BUILD/agent/sampler/libsampler.a" -lm \
        -Wl,-z,now -o foresee
}

need_cpu_with() {
    grep -qw "$1" /proc/cpuinfo || skip "this CPU has no $1"
}

test_code_from_gcc_is_foreseen_exactly() {
    for level in -O0 -Os -O3; do
        build_foresee gcc "$level" -fstack-protector-all
        expect 0 ./foresee
        assert_contains "$out" "strings: right"
    done
}

test_code_from_clang_is_foreseen_exactly() {
    build_foresee clang -O2 -fPIC
    expect 0 ./foresee
}

test_avx2_is_foreseen_exactly() {
    need_cpu_with avx2
    build_foresee gcc -O3 -ffast-math -march=haswell -mtune=skylake
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512VL,-AVX512F expect 0 ./foresee
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512VL,-AVX512F,-AVX2,-FMA,-AVX_Fast_Unaligned_Load \
        expect 0 ./foresee
}

test_avx512_is_foreseen_exactly() {
    need_cpu_with avx512bw
    for compiler in gcc clang; do
        build_foresee "$compiler" -O3 -march=skylake-avx512 -mprefer-vector-width=512
        expect 0 ./foresee
    done
}

test_random_bytes_run_as_code_do_no_harm() {
    build_foresee gcc -O2
    expect 0 ./foresee noise
    assert_contains "$out" "afterwards: right"
}

test_the_decoder_agrees_with_objdump_on_libc_and_its_vector_maths() {
    [[ $(uname -m) == x86_64 ]] || skip "this is no x86-64 CPU"
    need objdump python3
    for library in libc.so.6 libm.so.6 libmvec.so.1; do
        objdump -d --insn-width=15 "$(gcc -print-file-name=$library)"
    done >listing
    expect 0 python3 "$here/compare_lengths.py" "$TUNAN_BUILD/tests/sampler/lengths" listing
}

run_tests "$@"

# shellcheck shell=bash
# binary/ against LLVM's tools, which read the same files by other code.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"

inspect=$TUNAN_BUILD/tests/binary/inspect

functions_of() {
    readelf -Ws "$1" | awk '$4 == "FUNC" && $3 != 0 && $7 != "UND" { print $2 }' | sort -u
}

# The same form as `inspect instructions`, from LLVM's mnemonics.
reference_instructions() {
    llvm-objdump-19 -d --no-show-raw-insn "$1" | awk '$1 ~ /^[0-9a-f]+:$/ {
        address = substr($1, 1, length($1) - 1)
        if ($2 == "notrack") $2 = $3
        target = match($0, /0x[0-9a-f]+ </) ? " " substr($0, RSTART + 2, RLENGTH - 4) : ""
        if ($2 ~ /^(jmpq?|b|br|braaz?)$/) kind = $0 ~ /\*/ || !target ? "jump*" : "jump" target
        else if ($2 ~ /^(callq|bl|blr|blraaz?)$/) kind = $0 ~ /\*/ || !target ? "call*" : "call" target
        else if ($2 ~ /^(j[a-z]+|loop|b\.[a-z]+|[ct]bn?z)$/) kind = "branch" target
        else if ($2 ~ /^ret/) kind = "return"
        else if ($2 ~ /^(ud2|int3|hlt|brk|udf)$/) kind = "trap"
        else if ($2 ~ /^(vfn?m(add|sub)|fn?m(add|sub|l[as]|ad|sb)$|fcmla)/) kind = "fused"
        else if ($2 ~ /^(vmul[ps][sdh]|fn?mul)$/) kind = "multiply"
        else if ($2 ~ /^(v(add|sub|addsub)[ps][sdh]|fadd[ap]?|fsubr?)$/) kind = "add"
        else kind = "plain"
        print address, kind }'
}

# assert_decodes ELF KIND...: every instruction agrees, and those kinds are among them.
assert_decodes() {
    need llvm-objdump-19
    functions_of "$1" | "$inspect" instructions "$1" | sort >ours
    reference_instructions "$1" | sort >theirs
    assert_equal "$(comm -23 ours theirs | head)" ""
    local kind
    for kind in "${@:2}"; do
        cut -d' ' -f2 ours | grep -Fx "$kind" >/dev/null || fail "no instruction is a $kind"
    done
}

# build_for TARGET FLAG...
build_for() {
    need clang-19 ld.lld-19
    cat >code.c <<'END'
int counter, numbers[1024];
float reals[1024];
extern void (*hook)(void);
__attribute__((noinline)) static int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n / 3); }
int work(long size, long *flags)
{
    for (long i = 0; i < size; i++)
        reals[i] = numbers[i] > 7 ? reals[i] * 3 : (float)(numbers[i] >> 3 ^ (short)i);
    __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST);
    if (*flags & 64)
        hook();
    switch (flags[1]) {
    case 0: return depth(counter) + 1;
    case 1: __builtin_trap();
    case 2: return numbers[3] / counter;
    case 3: hook(); return 5;
    case 4: return numbers[9] * 77;
    }
    return 0;
}
void forward(void) { hook(); }
#define CALCULATE(type) \
    type sum_of_##type(type *restrict a, type *restrict b, type *restrict c, type k, long size) { \
        type sum = -(k * a[0]) - b[0] * b[1] + (c[0] * c[1] - k); \
        for (long i = 0; i < size; i++) \
            a[i] = a[i] * k + b[i] * c[i], b[i] = b[i] - c[i] * 3, c[i] += k - c[i] * c[i], sum += a[i] - k; \
        return sum * k; \
    }
CALCULATE(float)
CALCULATE(double)
#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
CALCULATE(_Float16)
#endif
END
    clang-19 --target="$1" "${@:2}" -O3 -fPIC -shared -nostdlib -fuse-ld=lld code.c -o code.so
}

test_x86_64_with_avx_512_decodes() {
    build_for x86_64-linux-gnu -march=sapphirerapids -mprefer-vector-width=512 -fcf-protection
    assert_contains "$(llvm-objdump-19 -d code.so)" "%zmm"
    assert_decodes code.so branch jump 'jump*' call 'call*' return trap fused multiply add
}

test_aarch64_with_sve_lse_and_pac_decodes() {
    build_for aarch64-linux-gnu -march=armv8.4-a+sve -mbranch-protection=standard
    assert_contains "$(llvm-objdump-19 -d code.so)" retaa
    assert_decodes code.so branch 'jump*' call 'call*' return trap fused multiply add
}

test_aarch64_with_neon_decodes() {
    build_for aarch64-linux-gnu -march=armv8.2-a+fp16 -ffast-math
    assert_contains "$(llvm-objdump-19 -d code.so)" fmla
    assert_decodes code.so fused multiply add
}

test_a_whole_program_decodes() {
    assert_decodes "$inspect" branch jump call return
}

# assert_lines_agree ELF
assert_lines_agree() {
    need llvm-symbolizer-19
    functions_of "$1" | "$inspect" lines "$1" | sort >ours
    (($(wc -l <ours) > 50)) || fail "too few lines to compare"
    awk 'NF > 2 { found = 1 } END { exit !found }' ours || fail "nothing was inlined"
    cut -d' ' -f1 ours | llvm-symbolizer-19 --obj="$1" --output-style=JSON |
        jq -r '[.Address, .Symbol[].Line] | join(" ")' | sort >theirs
    assert_equal "$(diff ours theirs | head)" ""
}

test_inline_stacks_of_cxx_agree() {
    need clang++-19
    cat >sorted.cc <<'END'
#include <algorithm>
#include <vector>
std::vector<int> sorted(std::vector<int> numbers)
{
    std::sort(numbers.begin(), numbers.end(), [](int a, int b) { return a % 7 < b % 7; });
    return numbers;
}
END
    local compiler
    for compiler in "g++ -gdwarf-3" "g++ -gdwarf-5 -gdwarf64" "clang++-19 -gdwarf-5"; do
        $compiler -O2 -shared -fPIC sorted.cc -o sorted.so
        assert_lines_agree sorted.so
    done
}

test_facts_are_read() {
    echo 'int main(void) { return 0; }' >main.c
    gcc -g main.c -Wl,--build-id=0xabcdef01 -Wl,--dynamic-linker=/some/loader -o main
    assert_equal "$("$inspect" facts main)" "$(uname -m) abcdef01 /some/loader debug=1"
    build_for aarch64-linux-gnu -Wl,--build-id=none
    assert_equal "$("$inspect" facts code.so)" "aarch64 - - debug=0"
}

test_another_cpu_is_refused() {
    build_for riscv64-linux-gnu
    expect 1 "$inspect" instructions code.so
    assert_contains "$err" "only x86-64 and aarch64"
}

run_tests "$@"

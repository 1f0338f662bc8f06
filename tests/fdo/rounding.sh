#!/usr/bin/env bash
# A winner's floating-point results are the baseline's, on inputs that were never run.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

train='./app 1 2 3 4'

# The determinant of a singular matrix is exactly 0 only while its products are rounded. `horner`
# is fused in the baseline, and `part` is where the gain is.
new_solver() {
    local flags=
    if [[ $(uname -m) == x86_64 ]]; then
        grep -qw fma /proc/cpuinfo || skip 'this CPU has no fused multiply-add'
        flags=-mfma
    fi
    cat >kernel.c <<'C'
double times(double a, double b) { return a * b; }
unsigned part(unsigned x, unsigned d) { return x / d + x % d; }
#ifndef NO_HORNER
double horner(double x) { return (x * 0.7 + 0.3) * x - 0.037; }
#else
double horner(double x) { return x; }
#endif
C
    cat >main.c <<'C'
#include <stdio.h>
#include <stdlib.h>
double times(double a, double b), horner(double x);
unsigned part(unsigned x, unsigned d);
__attribute__((noinline)) static double determinant(const double *m) {
    volatile double other = times(m[1], m[2]);
    return times(m[0], m[3]) - other;
}
int main(int argc, char **argv) {
    double m[4];
    unsigned sum = 0;
    for (int i = 0; i < 4; i++)
        m[i] = atof(argv[i + 1]);
    for (unsigned i = 0; i < 10000000; i++)
        sum += part(i ^ sum, 8);
    printf("%u %a %a\n", sum, determinant(m), horner(m[0]));
}
C
    # shellcheck disable=SC2016 # for make
    printf 'CFLAGS = %s %s\napp: main.o kernel.o\n\t$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^\n' "$1" "$flags" >Makefile
    make -s
    unseen=$(./app 0.1 0.7 0.1 0.7)
}

# A build costs less for inlining `part`, and less again for fusing in `determinant`.
optimise() {
    # shellcheck disable=SC2016 # for the benchmark's shell
    expect 0 tunan fdo --json --train "$train" --metric 'cost (\d+)' "$@" --bench \
        'cost=2; objdump -d app | grep -qE "\su?div" && cost=4; ./app 0.1 0.7 0.1 0.7 | grep -q " 0x0p+0 " || cost=1; echo cost $cost'
}

assert_rounds_alike() {
    assert_equal "$(./app 0.1 0.7 0.1 0.7)" "$unseen"
}

test_only_the_function_that_would_fuse_anew_is_held_back_and_the_rest_is_offered() {
    new_solver -O2
    optimise --try lto
    assert_json '.kept == "lto" and .speedup == 2'
    assert_json '.candidates[0].reason == "1 function held back to round as the baseline does"'
    assert_json '.offers == [{allow: "tolerance", speedup: 2, low: 2, high: 2}]'
    assert_rounds_alike
    rm app ./*.o
    TUNAN_HOME=$scratch/other expect 0 tunan build
    assert_rounds_alike
    assert_lacks "$err$out" 'disable pass'

    optimise --try lto --tolerance 1e-9
    assert_json '.kept == "lto" and .speedup == 4 and .offers == []'
}

test_a_stripped_program_is_guarded_too() {
    new_solver '-O2 -s'
    optimise --try pgo,lto
    assert_json '.kept | endswith("lto")'
    assert_rounds_alike
    expect 1 grep -a symtab app
}

test_a_baseline_that_fuses_nothing_gets_a_winner_that_fuses_nothing() {
    local flags
    for flags in '-O2 -DNO_HORNER' ''; do
        rm -rf ./*
        new_solver "$flags"
        optimise --try lto
        assert_json '.kept == "lto" and (.candidates[0].reason | contains("the baseline has none"))'
        assert_rounds_alike
    done
}

test_a_function_that_must_fuse_in_one_place_and_not_in_another_holds_its_unit_back() {
    new_solver -O2
    sed -i 's/- other/& + m[0] * (m[3] - m[1])/' main.c
    make -s
    unseen=$(./app 0.1 0.7 0.1 0.7)
    expect 0 fdo_favouring -flto --try lto
    assert_json '.kept == "lto"'
    assert_rounds_alike
}

test_clang_is_guarded_where_the_project_lets_it_fuse_across_statements() {
    need clang-19 ld.lld-19
    CC=clang-19 new_solver '-O2 -ffp-contract=fast'
    optimise --try lto --toolchain clang-19
    assert_json '.candidates[0] | .rejected == null and (.reason | contains("held back"))'
    assert_rounds_alike
}

test_a_static_library_is_guarded_though_no_program_uses_the_function() {
    new_solver -O1
    cat >spare.c <<'C'
static double product(double a, double b) { volatile int wait = 1; (void)wait; return a * b; }
double spare(double a, double b) { return product(a, b) - product(b, a); }
C
    sed -i 's/-O1//' Makefile
    # shellcheck disable=SC2016 # for make
    printf 'app: | libspare.a\nlibspare.a: spare.o\n\tar rcs $@ $^\nmain.o kernel.o: CFLAGS += -ffp-contract=off\n' >>Makefile
    optimise --try lto
    assert_json '.kept == "lto"'
    expect 1 grep -E 'fn?m(add|sub)' <(objdump -d libspare.a)
}

test_the_projects_own_fast_math_lets_rounding_move() {
    new_solver '-O2 -ffast-math'
    optimise --try lto
    assert_json '.kept == "lto" and .candidates[0].reason == null and .offers == []'
}

test_a_function_whose_loops_are_held_back_still_compiles() {
    new_solver -O3
    cat >>main.c <<'C'
double clip(double *restrict a, const double *restrict b, int size) {
    for (int i = 0; i < size; i++)
        if (b[i] > 0)
            a[i] = b[i];
    return times(a[0], b[1]) - a[1] + a[2] * b[2];
}
double (*volatile exported)(double *restrict, const double *restrict, int) __attribute__((used)) = clip;
C
    expect 0 fdo_favouring -flto --try lto
    assert_json '.candidates[0] | .rejected == null and (.reason | contains("crashed") | not)'
}

test_fortran_goes_without_vector_functions_that_the_baseline_lacks() {
    need gfortran
    cat >app.f90 <<'F'
program waves
    real(8) :: a(4000) = 0.5d0
    integer :: round, i
    do round = 1, 5000
        do i = 1, size(a) - command_argument_count()
            a(i) = sin(a(i) + i)
        end do
    end do
    print *, sum(a)
end
F
    gfortran -O3 app.f90
    [[ $(objdump -p a.out) == *libmvec* ]] || skip "this CPU's C library has no vector functions"
    printf 'app: app.f90\n\tgfortran -O2 -g -o app app.f90\n' >Makefile
    train=./app
    expect 0 fdo_favouring -fprofile-use --try pgo
    assert_json '.kept == "pgo"'
    assert_built_with ipa-simdclone tunan-fdo/variant.ini
    assert_lacks "$(objdump -p app)" libmvec
}

run_tests "$@"

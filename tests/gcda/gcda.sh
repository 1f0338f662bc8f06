# shellcheck shell=bash
# Samples as .gcda files, judged by gcov against a real run's, and by what GCC makes of them.
# shellcheck source=gcdalib.sh
source "$(dirname "$0")/gcdalib.sh"

# share TEXT BASE_TEXT: the fitted count of the line with TEXT, over that of the line with BASE_TEXT.
share() {
    awk -v part="$(grep -nF "$1" "$program" | head -1 | cut -d: -f1)" \
        -v whole="$(grep -nF "$2" "$program" | head -1 | cut -d: -f1)" \
        '{ sub(/.*:/, "", $1); count[$1] = $2 } END { print count[part] / count[whole] }' fitted.lines
}

test_exact_counts_give_those_of_an_instrumented_run() {
    need gcov
    assert_fits gcc gcov 0.97
    assert_between "$(share 'note(1);' 'sink++;')" 0.08 0.12
    assert_between "$(share 'sink += 2;' 'sink = 0;')" 3.9 4.1
    assert_between "$(share 'puts("never");' 'sink++;')" 0 0
}

test_each_inlined_copy_keeps_its_own_counts() {
    need gcov
    assert_fits gcc gcov 0.97
    cp unit.notes unit.gcno
    cp counts/*unit.gcda unit.gcda
    expect 0 gcov --json-format --stdout --branch-probabilities unit.gcda
    # shellcheck disable=SC2016 # the variable is jq's
    assert_json '[.files[].lines[] | select(.function_name == "inlines") | .branches | map(.count)
        | range(0; length; 2) as $i | .[$i:$i + 2] | min / add * 16 | round] | sort == [0, 1, 3]'
}

test_templates_and_their_inlined_calls_fit() {
    need gcov g++
    g++ -O2 -g "$TUNAN_SOURCE/tests/profile/programs/sorting.cc" -o sampled
    count sampled.rec ./sampled
    fit g++ "$TUNAN_SOURCE/tests/profile/programs/sorting.cc"
    assert_between "$(overlap gcov)" 0.8 1.001
}

test_fortran_fits() {
    need gcov gfortran
    gfortran -O2 -g "$TUNAN_SOURCE/tests/gcda/program.f90" -o sampled
    count sampled.rec ./sampled
    fit gfortran "$TUNAN_SOURCE/tests/gcda/program.f90"
    assert_between "$(overlap gcov)" 0.9 1.001
}

test_real_samples_fit_and_main_counts_as_entered() {
    need gcov
    gcc -O2 -g "$program" -o sampled
    tunan profile record --sampler software -o sampled.rec -- ./sampled 30000000
    fit gcc "$program"
    assert_between "$(overlap gcov)" 0.7 1.001
    grep ":$(grep -n '^int main' "$program" | cut -d: -f1) [1-9]" fitted.lines
}

test_the_size_of_the_counts_makes_no_difference() {
    need gcov
    gcc -O2 -g "$program" -o sampled
    count sampled.rec ./sampled
    for _ in 1 2; do
        tunan profile merge sampled.rec --weights 1000000 -o sampled.rec
    done
    fit gcc "$program"
    assert_between "$(overlap gcov)" 0.97 1.001
}

test_gcc_builds_with_the_counts() {
    assert_gcc_uses_counts gcc
    # The second time, the objects of the first must not stand in for those with notes.
    expect 0 "$tool" build "$scratch/counts" sampled.rec sampled gcc
}

test_a_command_that_compiles_and_links() {
    cp "$program" program.c
    echo 'int table[] = {1};' >table.c
    printf 'bin/app: program.c\n\tmkdir -p bin && gcc -O2 -g -flto -freorder-blocks-and-partition program.c table.c -o bin/app\n' >Makefile
    make
    cp bin/app sampled
    count sampled.rec ./sampled
    expect 0 "$tool" build "$scratch/counts" sampled.rec sampled gcc
    assert_lacks "$err" "warning"
    objdump -d bin/app | sed -n '/<chooses.cold>:/,/^$/p' | grep -F '<puts@plt>'
}

test_samples_of_other_code_are_refused() {
    make_project gcc
    sed 's/main/start/' "$counted" >other.c
    gcc -O2 -g -Wl,--defsym=main=start other.c -o sampled
    count sampled.rec ./sampled
    expect 1 "$tool" build "$scratch/counts" sampled.rec sampled gcc
    assert_contains "$err" "no sample lies in a function that GCC compiled in this project"
}

run_tests "$@"

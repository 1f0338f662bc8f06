#!/usr/bin/env bash
# A winner prints and writes what the baseline does, in every run.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# is_rejected REASON PART OPTION...: pgo would win, but for the options.
is_rejected() {
    local before
    before=$(tree_digest)
    expect 0 fdo_favouring -fprofile-use --try pgo "${@:3}"
    assert_json ".kept == \"baseline\" and .candidates[0].rejected == \"$1\""
    assert_contains "$(jq -r '.candidates[0].reason' <<<"$out")" "$2"
    assert_equal "$(tree_digest)" "$before"
}

is_kept() {
    expect 0 fdo_favouring -fprofile-use --try pgo "$@"
    assert_json '.kept == "pgo"'
    tunan fdo --reset
}

# if_pgo THEN [ELSE]
if_pgo() {
    if_built_with -fprofile-use "$@"
}

test_a_candidate_that_behaves_differently_is_never_kept() {
    new_project
    is_rejected output 'line 1 is "wrong", not "right"' --train "$(if_pgo 'echo wrong' 'echo right')"
    is_rejected output 'exited with status 9' --train "$(if_pgo 'exit 9')"
    is_rejected check 'the check command exited' --check "$(if_pgo false)"
}

test_a_candidate_that_goes_wrong_only_in_a_timed_run_is_rejected() {
    new_project
    local third="echo >>'$scratch/runs'; [ \$(wc -l <'$scratch/runs') = 3 ] && echo wrong"
    expect 0 tunan fdo --json --try pgo --train "$train" --metric 'cost (\d+)' \
        --bench "$(if_pgo "$third; echo cost 1" 'echo cost 2')"
    assert_json '.kept == "baseline" and .candidates[0].rejected == "output"'
}

test_a_candidate_that_hangs_in_a_later_run_is_rejected() {
    new_project
    local second="echo >>'$scratch/runs'; [ \$(wc -l <'$scratch/runs') = 1 ] || sleep 9999"
    expect 0 tunan fdo --json --try pgo --train './app 2' --bench "$(if_pgo "$second")"
    assert_json '.candidates[0] | .rejected == "output" and (.reason | contains("had not ended after"))'
}

test_files_that_a_run_leaves_are_compared_with_no_option() {
    new_project
    echo 'the last real run' >result
    is_rejected output 'result differs' --train "$(if_pgo 'echo 1 >result' 'echo 2 >result')"
    is_rejected output 'out/deep/x' --train "mkdir -p out/deep; $(if_pgo 'printf "\0a"' 'printf "\0b"') >out/deep/x"
    is_rejected output extra --train "$(if_pgo 'echo 1 >extra')"
    is_rejected output result --train "$(if_pgo 'rm result')"
    is_kept --train "$(if_pgo 'echo 1 >notes.tmp' 'echo 2 >notes.tmp')" --ignore-file '*.tmp'
    assert_equal "$(<result)" 'the last real run'
    [[ ! -e notes.tmp ]]
}

test_result_files_are_compared_within_the_tolerance() {
    new_project
    local solver
    solver=$(if_pgo 'echo 1.0000001 >result' 'echo 1.0000002 >result')
    is_rejected output 'result' --compare result --train "$(if_pgo : 'echo 1 >result')"
    is_kept --train "$solver" --compare result --tolerance 1e-6
    assert_json '.compared == "exit status, result and output, less the ignored lines, to a tolerance of 1e-06"'
}

test_a_result_file_outside_the_project_is_compared_if_it_is_named() {
    new_project
    is_rejected output 'result differs' --compare "$scratch/result" \
        --train "$(if_pgo 'echo 1' 'echo 2') >'$scratch/result'"
}

test_a_solver_that_logs_its_timings_keeps_its_gain() {
    new_project
    cat >main.c <<'C'
#include <stdio.h>
#include <time.h>
#include <unistd.h>
unsigned part(unsigned x, unsigned d);
static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}
int main(void) {
    FILE *log = fopen("solver.log", "w");
    time_t today = time(NULL);
    double start = now();
    unsigned sum = 0;
    fprintf(log, "solver[%d] began on %s", getpid(), ctime(&today));
    for (int step = 1; step <= 3; step++) {
        for (unsigned i = 0; i < 15000000; i++)
            sum += part(i ^ sum, 8);
        printf("%d %10u %.1f\n", step, sum, now() - start);
        fprintf(log, "step %d: %.2f Mops/s\n", step, 15 * step / (now() - start));
    }
    fprintf(stderr, "Solved in %.0f ms\n", 1000 * (now() - start));
}
C
    echo 'unsigned part(unsigned x, unsigned d) { return x / d + x % d; }' >steps.c
    expect 0 tunan fdo --json --try lto --train ./app
    assert_json '.kept == "lto" and .not_compared == [] and (.compared | contains("solver.log"))'
}

test_a_number_that_varies_must_stay_finite_and_of_its_order() {
    new_project
    local wrong
    for wrong in nan 31415.9; do
        is_rejected output "is \"sum $wrong\"" --train "$(if_pgo "echo sum $wrong" 'echo sum 3.14$$')"
    done
    # shellcheck disable=SC2016
    is_rejected output 'line 1 is "wrong' --train "$(if_pgo 'echo wrong $$' 'echo right $$')"
    is_kept --train 'echo sum 3.14$$'
    is_kept --train "$(if_pgo 'echo took a' 'echo took b')" --ignore '^took'
}

test_a_binary_file_that_varies_is_reported_as_not_compared() {
    new_project
    is_kept --train '{ printf "\0"; head -c 9 /dev/urandom; } >state.bin'
    assert_json '.not_compared == ["state.bin"]'
    assert_contains "$err" 'state.bin varies'
}

test_with_nothing_to_compare_nothing_is_kept() {
    new_project
    train="$train >/dev/null; echo took 0.\$\$ s"
    expect 1 fdo_favouring -fprofile-use --try pgo
    assert_contains "$err" '--check CMD'
    [[ ! -e tunan-fdo ]]
    is_kept --check './app 10 | grep -q 61'
}

test_every_run_starts_from_the_same_files_and_prepare_resets_the_rest() {
    new_project
    is_kept --train 'echo again >>journal && cat journal'
    is_rejected output 'line 1' --prepare "echo 0 >'$scratch/count'" \
        --train "$(if_pgo "echo 1 >'$scratch/count'"); cat '$scratch/count'; echo 2 >'$scratch/count'"
}

test_the_benchmark_finds_what_its_own_builds_training_left() {
    new_project
    expect 0 tunan fdo --json --try pgo --train "$train >steps.txt" --metric 'cost (\d+)' \
        --bench "cat steps.txt && rm steps.txt && $(if_pgo 'echo cost 1' 'echo cost 2')"
    assert_json '.kept == "pgo"'
}

run_tests "$@"

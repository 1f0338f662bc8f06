#!/usr/bin/env bash
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

test_a_failing_build_is_explained() {
    new_project
    echo 'int broken(' >>steps.c
    expect 1 tunan fdo --train "$train"
    assert_contains "$err" "steps.c:"
    assert_contains "$err" "--build"
}

test_a_failing_training_command_is_quoted() {
    new_project
    expect 1 tunan fdo --train './app; echo no input >&2; exit 3'
    assert_contains "$err" "the training command exited with status 3"
    assert_contains "$err" "  no input"
    assert_baseline_works
}

test_too_few_samples_are_refused() {
    new_project
    expect 1 tunan fdo --train './app 2'
    assert_contains "$err" "too few samples"
    assert_contains "$err" "larger input"
    assert_baseline_works
}

test_training_that_never_runs_the_project_is_refused() {
    new_project
    for methods in autofdo pgo; do
        expect 1 tunan fdo --try "$methods" --train "awk 'BEGIN { while (i < 300000) i++ }'"
        assert_contains "$err" "never ran the project's code"
        assert_contains "$err" "./app"
    done
    assert_baseline_works
}

test_a_benchmark_that_never_runs_the_project_is_refused_even_where_tracing_is() {
    new_project
    make -s install DESTDIR="$scratch"
    local calls
    for calls in perf_event_open 'unshare ptrace'; do
        # shellcheck disable=SC2086 # a list
        refuse $calls
        expect 1 tunan fdo --try lto --train "$train" --bench "'$scratch/app' 1000"
        assert_contains "$err" "the benchmark command never ran the project's code"
    done
}

test_bad_options_are_refused_before_anything_is_built() {
    new_project
    expect 2 tunan fdo
    expect 2 tunan fdo --train "$train" --try pgo,magic
    expect 2 tunan fdo --train "$train" --sampler magic
    expect 2 tunan fdo --train "$train" --budget -1
    expect 2 tunan fdo --train "$train" --metric 'no group'
    expect 2 tunan fdo --train "$train" --ignore '('
    expect 2 tunan fdo --profile some.rec
    [[ ! -e app ]]
}

test_a_candidate_that_fails_to_build_is_reported_and_the_run_goes_on() {
    new_project
    fake_gcc 'case "$*" in *-fprofile-use*) echo "error: no such luck" >&2 && exit 1 ;; esac'
    expect 0 fdo_favouring -fauto-profile --try autofdo,pgo --toolchain "$scratch/fake-gcc"
    assert_json '.kept == "autofdo"'
    assert_json '.candidates[0] | .rejected == "build" and (.reason | contains("no such luck"))'
}

test_a_unit_that_crashes_the_compiler_is_retried_with_less() {
    new_project
    # shellcheck disable=SC2016
    fake_gcc 'case "$*" in *-fno-tree-loop-vectorize*) ;; *steps.c*-fauto-profile* | *-fauto-profile*steps.c*)
        echo "internal compiler error: Floating point exception" >&2 && exit 4 ;; esac'
    expect 0 fdo_favouring -fauto-profile --try autofdo --toolchain "$scratch/fake-gcc"
    assert_json '.kept == "autofdo" and (.candidates[0].reason | contains("crashed on steps.c"))'
}

test_a_missing_tool_costs_its_candidates_alone() {
    new_project
    fake_gcc 'case "$*" in *-flto*) echo "no plug-in" >&2 && exit 1 ;; esac'
    expect 0 fdo_favouring -fprofile-use --try pgo,lto --toolchain "$scratch/fake-gcc"
    assert_json '.kept == "pgo" and (.skipped[0].reason | contains("-flto"))'
    tunan fdo --reset
    expect 0 fdo_favouring -fprofile-use --try pgo,lto,tune --toolchain "$scratch/fake-gcc"
    assert_json '.candidates | map(.name) == ["pgo", "pgo+tune"]'
}

test_a_baseline_that_fails_its_check_is_an_error() {
    new_project
    expect 1 tunan fdo --train "$train" --check false
    assert_contains "$err" "The baseline must pass --check"
}

run_tests "$@"

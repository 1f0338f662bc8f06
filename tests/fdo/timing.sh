#!/usr/bin/env bash
# When builds are timed at once, and when one after the other.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

new_habits() {
    cp "$TUNAN_SOURCE/tests/fdo/habits.c" .
    printf 'app: habits.c\n\tgcc -O2 -g -grecord-gcc-switches -pthread -o app habits.c\n' >Makefile
    export OUTSIDE=$scratch
}

# timed WAY WHY HABIT...: the candidate does half the work, so that a few rounds decide.
timed() {
    rm -rf tunan-fdo
    expect 0 tunan fdo --json --try lto --train './app' "${options[@]}" \
        --bench "$(if_built_with -flto : "./app ${*:3} >/dev/null"); ./app ${*:3}"
    assert_json ".timing == \"$1\" and .candidates[0].rejected == null"
    assert_contains "$err" "$2"
}
options=()

test_a_program_that_only_computes_shares_a_core_in_each_kind_of_copy() {
    new_habits
    timed one-core 'at once on one core' temporary in-the-project
    assert_json '.kept == "lto"'
    refuse unshare
    timed one-core 'at once on one core'
    assert_json '.kept == "lto" and .workspace == "copy"'
}

test_threads_take_turns_unless_they_would_notice() {
    new_habits
    timed turns 'in turns' thread
    assert_json '.kept == "lto"'
    local habit
    for habit in epoll pipe continue; do
        timed whole 'would notice being stopped' thread $habit
    done
}

test_what_two_runs_would_fight_over_is_run_alone() {
    new_habits
    timed whole 'use sockets' port
    timed whole 'write a file outside the project' "$scratch/log"
    options=(--prepare :)
    timed whole '--prepare'
}

test_a_program_that_goes_by_the_clock_is_run_alone() {
    new_habits
    timed whole 'set timers' timer
    options=(--budget 15)
    timed whole 'spend time waiting' sleep
    timed whole 'a different amount of work' clock
}

test_whole_runs_can_be_asked_for() {
    new_habits
    options=(--timing whole)
    timed whole '--timing'
    expect 2 tunan fdo --train ./app --timing fast
}

test_a_result_that_changes_in_company_rejects_no_candidate() {
    (($(nproc) > 1)) || skip 'this machine has one core'
    new_habits
    expect 0 tunan fdo --json --try lto --train './app && nproc' --budget 8
    assert_contains "$err" 'results change when several run at once'
    assert_json '.timing == "whole" and .candidates[0].rejected == null'
}

test_a_win_by_processor_time_that_whole_runs_contradict_is_not_kept() {
    new_habits
    expect 0 tunan fdo --json --try lto --train ./app \
        --bench "$(if_built_with -flto 'sleep 1.5' './app >/dev/null'); ./app"
    assert_contains "$err" 'whole runs contradict'
    assert_json '.kept == "baseline" and .timing == "whole" and .candidates[0].high < 1'
}

test_a_wrong_result_in_a_shared_round_rejects_the_candidate() {
    (($(nproc) > 1)) || skip 'this machine has one core'
    new_habits
    # shellcheck disable=SC2016 # for the benchmark's own shell
    expect 0 tunan fdo --json --try lto --train ./app \
        --bench "./app; $(if_built_with -flto '[ $(nproc) = '"$(nproc)"' ] || echo wrong')"
    assert_json '.timing == "one-core" and .candidates[0].rejected == "output"'
}

run_tests "$@"

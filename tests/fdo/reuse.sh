#!/usr/bin/env bash
# Samples and counts are used again only if all that made them is the same.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

optimise() {
    expect 0 fdo_favouring -fprofile-use --try autofdo,pgo
}

is_reused() {
    optimise
    assert_contains "$err" "Reusing the last run's samples"
    assert_lacks "$err" instrument
}

is_made_again() {
    optimise
    assert_contains "$err" "Sampling the training"
    assert_contains "$err" instrument
}

test_a_change_to_any_file_that_the_training_reads_makes_it_again() {
    new_project
    mkdir cases
    echo 100000 | tee cases/a >"$scratch/outside"
    # shellcheck disable=SC2016 # for the script
    printf 'for file in cases/* %q; do ./app "$(cat "$file")"; done\n' "$scratch/outside" >train.sh
    train='sh train.sh'
    optimise
    echo unrelated >README
    is_reused
    touch -r cases/a "$scratch/time"
    echo 100001 >cases/a
    touch -r "$scratch/time" cases/a
    is_made_again
    echo 5 >cases/b
    is_made_again
    echo 100001 >"$scratch/outside"
    is_made_again
    OMP_NUM_THREADS=3 is_made_again
}

test_so_does_a_source_that_only_moved_its_lines() {
    new_project
    sed -i 's/-g -grecord-gcc-switches//' Makefile
    optimise
    sed -i '3i /* A comment. */' steps.c
    is_made_again
}

test_where_the_trainings_inputs_cannot_be_seen_nothing_is_reused() {
    new_project
    refuse ptrace
    optimise
    is_made_again
}

test_counts_that_were_cut_short_are_not_stored() {
    new_project
    train="$train; $(if_built_with -fprofile-generate "mkdir '$scratch/once' 2>/dev/null && sleep 600; :")"
    tunan fdo --try autofdo,pgo --train "$train" &
    at_exit kill -9 $!
    wait_until test -e "$scratch/once"
    kill -9 $!
    optimise
    assert_contains "$err" 'Training the instrumented build'
}

run_tests "$@"

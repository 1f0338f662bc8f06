#!/usr/bin/env bash
# What earlier versions wrote. write-fixture makes the archives; schema-1.db has the first three
# runs of 0.1.0's, in the first schema. stacks.rec is 0.1.0's merge of a perf.data with call chains.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

fixtures=$TUNAN_SOURCE/tests/state/fixtures

# assert_answers FILE ARGUMENT...: all that was said then is said now; more may be.
assert_answers() {
    expect 0 tunan "${@:2}" --json
    # shellcheck disable=SC2016 # jq's variables
    assert_json "$(<"$scratch/answers/$1.json")"' as $old | . as $now | $old | '"${only:-.}"'
        | [paths(type != "object" and type != "array") as $path
            | getpath($path) == ($now | getpath($path))] | length > 0 and all'
}

assert_schema_is_todays() {
    local schema='SELECT sql FROM sqlite_master ORDER BY name'
    TUNAN_HOME=$scratch/fresh tunan history
    diff <(sqlite3 "$scratch/fresh/tunan.db" "$schema" 'PRAGMA user_version') \
        <(sqlite3 "$TUNAN_HOME/tunan.db" "$schema" 'PRAGMA user_version')
}

# Into the test's home and folder, as if it had been written on this architecture.
unpack() {
    local arch shelf=$TUNAN_HOME/toolchains
    arch=$(uname -m)
    rm -rf "$TUNAN_HOME" "$scratch/answers" ./*
    tar -C "$scratch" --no-same-owner -xzpf "$1"
    [[ -d $shelf/$arch ]] || mv "$shelf"/* "$shelf/$arch"
    sed -i -E "s/x86_64|aarch64/$arch/" tunan.lock "$shelf"/*/*/*/.tunan/receipt.ini \
        "$TUNAN_HOME"/config/recipes/*
}

for_each_release() {
    local archive
    for archive in "$fixtures"/*.tar.gz; do
        unpack "$archive"
        "$1"
    done
}

test_the_first_schema_opens_with_its_runs_and_becomes_todays() {
    need sqlite3
    unpack "$fixtures/0.1.0.tar.gz"
    cp "$fixtures/schema-1.db" "$TUNAN_HOME/tunan.db"
    chmod u+w "$TUNAN_HOME/tunan.db"
    assert_equal "$(sqlite3 "$TUNAN_HOME/tunan.db" 'PRAGMA user_version')" 1
    for run in 1 2 3; do only='del(.build)' assert_answers history-$run history $run; done
    expect 0 tunan run --json -- true
    expect 0 tunan history --json
    assert_json 'map(.run) == [1, 2, 3, 4]'
    assert_schema_is_todays
}

check_database() {
    local run
    assert_answers history history
    for run in $(jq '.[].run' <<<"$out"); do assert_answers "history-$run" history "$run"; done
    assert_answers host-list host list
    assert_schema_is_todays

    sqlite3 "$TUNAN_HOME/tunan.db" "UPDATE breakpoints SET folder = '$PWD'"
    make
    expect 0 tunan debug -- ./app 10 <<<run
    assert_contains "$out" "Breakpoint 1, steps_to_one"
    assert_contains "$out" "=3)"
}

test_a_releases_database_opens_whole() {
    need sqlite3 gcc gdb
    for_each_release check_database
}

check_toolchain() {
    cp tunan.lock "$scratch/lock"
    expect 0 tunan verify --json
    assert_json '.toolchains | map([.name, .version, .status]) == [["small", "1.0", "intact"]]'
    (cd / && expect 0 tunan use && assert_contains "$out" small)

    # Only the lock file can tell this version from the recipe's newest.
    printf '[version 1.1]\n%s = newer.tar.gz\n' "$(uname -m)" >>"$TUNAN_HOME/config/recipes/small.ini"
    expect 0 tunan install --offline --json
    assert_json '.toolchains | map([.version, .status]) == [["1.0", "present"]]'
    cmp tunan.lock "$scratch/lock"
    expect 0 tunan remove small
    expect 1 tunan install --from "$shared/small-1.0/small.tar.gz" small@1
    assert_contains "$err" "$(sed -n 's/^sha256 = //p' tunan.lock)"
    assert_contains "$err" lock
}

test_a_releases_receipt_manifest_defaults_and_lock_file_hold() {
    make_archive "$shared/small-1.0"
    echo >>"$shared/small-1.0/small.tar.gz"
    for_each_release check_toolchain
}

check_winner() {
    assert_answers profile-info profile info app.rec
    assert_answers fdo-status fdo --status
    contents tunan-fdo >"$scratch/before"
    expect 0 tunan build
    assert_built_with -fprofile-use
    assert_equal "$(./app 10)" "61 steps"
    contents tunan-fdo | diff "$scratch/before" -
    tunan fdo --export >>Makefile
    make -B
    assert_built_with -fprofile-use
    expect 0 tunan fdo --reset
    [[ ! -e tunan-fdo ]]
}

test_call_chains_that_the_first_release_merged_open_and_merge_again() {
    expect 0 tunan profile merge "$fixtures"/stacks.rec{,} -o twice.rec
    expect 0 tunan profile show twice.rec --folded
    assert_equal "${out#*;}" '[app];[libsteps.so] 100'
}

test_a_releases_recording_and_winner_open_whole() {
    need gcc
    for_each_release check_winner
}

run_tests "$@"

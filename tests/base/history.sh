#!/usr/bin/env bash
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

test_a_run_is_recorded_with_its_steps_log_and_outcome() {
    expect 0 tunan build --json -- sh -c 'echo "it'\''s; --DROP"; printf "\xff\n" >&2'
    assert_json '.run == 1'
    expect 1 tunan build -- sh -c 'exit 7'
    expect 0 tunan history --json
    assert_json '[.[] | [.run, .command, .status]] == [[1, "build", "done"], [2, "build", "failed"]]'
    assert_json '.[0].started | fromdate > 0'
    expect 0 tunan history 1 --json
    assert_json '(.steps | length > 0 and all(.status == "done")) and .result.compiled == 0'
    expect 0 tunan history 1
    assert_contains "$out" "  it's; --DROP"
    expect 0 tunan history 2
    assert_contains "$out" "Error:"
}

test_events_are_json_lines_that_end_with_the_result() {
    expect 0 tunan build --events -- echo hello
    out=$(jq -s . <<<"$out")
    assert_json 'any(.event == "step-began") and any(.event == "output" and .text == "hello")'
    assert_json 'last | .event == "result" and .result.run == 1'
}

has_status() {
    [[ $(tunan history --json | jq -r '.[0].status') == "$1" ]]
}

test_a_killed_run_shows_as_interrupted() {
    tunan build -- sleep 600 &
    local pid=$!
    at_exit kill -9 "$pid"
    wait_until has_status running
    kill -9 "$pid"
    wait_until has_status interrupted
    expect 0 tunan build -- true
    has_status interrupted
}

test_twenty_processes_at_once_on_a_new_home_are_all_recorded() {
    local i pid pids=()
    for i in {1..20}; do
        mkdir "$i"
        tunan build -C "$i" -- true &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    expect 0 tunan history --json
    assert_json 'length == 20 and all(.status == "done")'
}

test_the_database_uses_no_shared_memory_which_nfs_lacks() {
    need sqlite3
    expect 0 tunan build -- ls "$TUNAN_HOME"
    assert_contains "$out" tunan.db
    assert_lacks "$out" -shm
    assert_equal "$(sqlite3 "$TUNAN_HOME/tunan.db" 'PRAGMA journal_mode')" delete
}

test_state_goes_to_the_xdg_folders_without_tunan_home() {
    unset TUNAN_HOME
    expect 0 tunan history
    [[ -f $HOME/.local/share/tunan/tunan.db ]]
    XDG_DATA_HOME=$PWD/data expect 0 tunan history
    [[ -f data/tunan/tunan.db ]]
}

test_a_long_history_streams_and_does_not_hold_the_database_for_a_slow_reader() {
    need sqlite3
    tunan run -- true
    sqlite3 "$TUNAN_HOME/tunan.db" "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
        INSERT INTO runs (id, command, command_line, folder, host, started, status)
        SELECT 3 * i, 'run', 'tunan run', '/', 'h', i, 'done' FROM n"
    expect 0 tunan history --json -n 1201
    assert_json 'map(.run) == [range(1800; 3001) * 3]'
    tunan history --json | {
        head -c 1 >first
        sqlite3 "$TUNAN_HOME/tunan.db" "DELETE FROM runs WHERE id = 8997"
        cat first - >all
    }
    assert_json 'length == 2999 and .[0].run == 1' "$(<all)"
}

run_tests "$@"

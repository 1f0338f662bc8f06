#!/usr/bin/env bash
# Programs with a sanitizer, under a debugger.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# assert_stop REASON DETAIL MARK
assert_stop() {
    assert_json ".stops[0] | [.reason, .detail, .frames[.frame].line] == [\"$1\", \"$2\", $(at "$3")]"
    assert_json ".findings[0] | [.severity, .message, .line] == [\"error\", \"$2\", $(at "$3")]"
}

test_an_error_of_asan_is_a_crash_and_a_clean_program_ends_as_alone() {
    local compiler
    for compiler in gcc clang; do
        build "$compiler" -fsanitize=address
        report 1 -- ./app overrun
        assert_stop crash 'AddressSanitizer: heap-buffer-overflow' OVERRUN
        assert_json '.stops[0] | .frame == 1 and any(.locals[]; .name == "length" and .value == "4")'
        report 1 -- ./app twice
        assert_stop crash 'AddressSanitizer: double-free' TWICE
        ASAN_OPTIONS=detect_leaks=1 report 0 -- ./app fail
        assert_json '[.outcome, .status, .stops] == ["exited", 3, []]'
        assert_contains "$err" 'use --memcheck to find leaks'
    done
}

test_undefined_behaviour_and_races_are_stops_after_which_it_goes_on() {
    local compiler
    for compiler in gcc clang; do
        build "$compiler" -fsanitize=undefined
        report 1 -- ./app overflow
        assert_stop finding 'UndefinedBehaviorSanitizer: signed-integer-overflow' OVERFLOW
        assert_json '.status == 0'
        build "$compiler" -fsanitize=thread
        report 1 -- ./app race
        assert_stop finding 'ThreadSanitizer: data race' RACE
        assert_contains "$err" 'went on'
        build "$compiler" -fsanitize=leak
        report 0 -- ./app
        assert_json '.status == 0'
    done
}

test_the_users_own_options_keep_their_meaning() {
    build gcc -fsanitize=address,undefined -fsanitize-recover=address -fno-sanitize=object-size
    ASAN_OPTIONS=halt_on_error=0:log_path=log:print_summary=0 report 1 -- ./app freed
    assert_stop finding 'AddressSanitizer: heap-use-after-free' FREED
    assert_json '.status == 0'
    assert_contains "$(cat log.*)" 'freed by thread'
    UBSAN_OPTIONS=halt_on_error=1:exitcode=42 report 1 -- ./app overflow
    assert_json '[.status, .findings[].kind] == [42, "undefined-behaviour"]'
}

test_ranks_stop_together_at_the_prompt_and_in_a_report() {
    use_mpi openmpi
    build mpicc.openmpi -DWITH_MPI -fsanitize=address
    expect 0 with_input $'continue\nfocus 1\nprint length' marked tunan debug --mpi "$mpirun -n 2" -- ./app copy
    assert_contains "$out" "[1] crash (AddressSanitizer: heap-buffer-overflow), commit at $faults/faults.c:$(at COPY)"
    assert_contains "$out" 'length = 4'
    report 0 --mpi "ASAN_OPTIONS=detect_leaks=1 $mpirun -n 2" -- ./app
    assert_json '.status == 0'
    use_mpi mpich
    MPICH_CC=clang build mpicc.mpich -DWITH_MPI -fsanitize=undefined
    report 1 --mpi "$mpirun -n 4" -- ./app overflow
    assert_stop finding 'UndefinedBehaviorSanitizer: signed-integer-overflow' OVERFLOW
    assert_json '[.stops[].ranks, .findings[].ranks] == ["1,3", "1,3"]'
}

test_on_a_host_it_is_the_same() {
    need gdbserver
    build gcc -fsanitize=address
    sshd_add_host board "DEBUG_TEST=$scratch"
    report 1 --host board -- ./app freed
    assert_stop crash 'AddressSanitizer: heap-use-after-free' FREED
    report 0 --host board -- ./app
    assert_json '.status == 0'
    expect 0 marked on_terminal 'see:(gdb) ' 'type:continue' 'see:/* FREED */' 'see:(gdb) ' 'type:print length' \
        'see:= 4' 'see:(gdb) ' 'type:quit' 'see:(y or n)' 'type:y' -- tunan debug --host board -- ./app freed
}

test_an_editor_is_told_what_was_found() {
    build clang -fsanitize=address
    expect 0 marked timeout 300 python3 "$TUNAN_SOURCE/tests/memcheck/editor.py" ./app overrun
    assert_json '.reason == "exception" and (.text | contains("heap-buffer-overflow"))'
    assert_json "first(.stackFrames[] | select(.source.path)).line == $(at OVERRUN)"
}

test_gdbs_own_prompt_has_the_programs_frame_in_hand() {
    build gcc -fsanitize=address
    expect 0 on_terminal 'see:(gdb) ' 'type:run' 'see:heap-buffer-overflow' 'see:/* OVERRUN */' 'see:(gdb) ' \
        'type:print length' 'see:= 4' 'see:(gdb) ' 'type:kill' 'see:(y or n)' 'type:y' 'see:(gdb) ' \
        'type:run clean' 'see:exited normally' 'see:(gdb) ' 'type:quit' -- tunan debug -- ./app overrun
    expect 0 on_terminal 'see:(gdb) ' 'type:quit' -- tunan debug -- ./app
    assert_lacks "$out" 'of last time'
}

run_tests "$@"

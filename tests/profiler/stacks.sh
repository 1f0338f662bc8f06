#!/usr/bin/env bash
# Call stacks of one process. The bounds on shares are wide: bench/profiler.py measures accuracy.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    local program
    for program in shares frames; do
        gcc -O2 -g -D_GNU_SOURCE -fomit-frame-pointer -pthread "$programs/$program.c" -o "$shared/$program"
    done
    chmod -R a+rX "$shared"
    PATH=$shared:$PATH
    tunan profile record --wall -o "$shared/shares.rec" -- shares 3 2>/dev/null
}

test_computing_libraries_the_kernel_and_waiting_all_have_their_share() {
    cp "$shared/shares.rec" tunan.rec
    assert_share ';main;repeat;compute' 30 50
    assert_share ';main;repeat;allocate;(malloc|free)' 10 30
    assert_share ';main;repeat;read_zeros;.*\[kernel\] read ' 4 18
    assert_share ';main;nap;usleep;.*\[waiting\] clock_nanosleep ' 12 28
    [[ $(uname -m) != x86_64 ]] || assert_share ';main;repeat;touch;\[kernel\] page fault ' 2 15
    show
    assert_json '.clock == "wall" and .seconds > 2.8 and .seconds < 4'
}

test_every_table_accounts_for_all_the_time() {
    local by
    cp "$shared/shares.rec" tunan.rec
    for by in function:functions line:lines library:libraries thread:threads; do
        show --by "${by%:*}"
        assert_json ".${by#*:} | (map(.share) | add) - 1 | fabs < 1e-6"
        assert_json "all(.${by#*:}[]; .share <= .total + 1e-9 and .total <= 1 + 1e-9)"
    done
    show --by library
    assert_json '["shares", "libc.so.6", "[kernel]", "[waiting]"] - [.libraries[].name] == []'
    assert_equal "$(tunan profile show tunan.rec --folded | awk '{ sum += $NF } END { print sum }')" \
        "$(jq .samples <<<"$out")"
}

test_callers_and_lines_lead_to_the_programs_own_source() {
    cp "$shared/shares.rec" tunan.rec
    show
    assert_json '.functions[] | select(.name == "main") | .total > 0.95 and .share < 0.05'
    assert_json ".functions[] | select(.name == \"malloc\") | .callers[0]
        | .name == \"allocate\" and .line == $(line_of MALLOC shares.c)"
    expect 0 tunan profile show tunan.rec --callers
    assert_contains "$out" "shares.c:$(line_of MALLOC shares.c) (allocate)"
    show --function main
    assert_json ".functions[0].lines[] | select(.line == $(line_of NAP shares.c)) | .total > 0.1"
    expect 1 tunan profile show tunan.rec --function inner
    assert_contains "$err" --inlined
    expect 0 tunan profile show tunan.rec --function inner --inlined
    grep -Eq '% +[0-9]+ .*HOT' <<<"$out"
}

test_without_wall_waiting_is_left_out_and_no_root_or_perf_events_are_needed() {
    cp "$TUNAN_BUILD/tests/sampler/deny" .
    expect 0 as_ordinary_user ./deny perf_event_open -- tunan profile record --setting profile -- shares 2
    assert_share '\[waiting\]' 0 0
    assert_share ';main;repeat;compute' 30 70
    show
    assert_json '.clock == "cpu" and .seconds < 1.9'
    expect 0 tunan profile convert tunan.rec --binary "$shared/shares" --toolchain gcc -o shares.afdo
}

test_stacks_are_whole_through_large_frames_signals_callbacks_and_recursion() {
    local way
    for way in large:large signal:'.*;handle' callback:'qsort.*;compare' 1000:'(descend;)+descend'; do
        expect 0 tunan profile record --setting profile -- frames "${way%%:*}"
        assert_share "^_start;.*;main;${way#*:};spin" 90
    done
    assert_share '\[vdso\]' 5
    show
    assert_json '.functions[] | select(.name == "descend") | .total > 0.9 and .total <= 1 + 1e-9'
}

test_a_stack_past_the_limit_keeps_its_inner_frames_and_says_that_it_is_cut() {
    expect 0 tunan profile record --setting profile -- frames 6000
    assert_share '^\[truncated\];descend;.*;spin' 80
}

test_a_program_with_no_symbols_or_no_eh_frame_is_unwound_too() {
    strip -o stripped "$shared/frames"
    expect 0 tunan profile record --setting profile -- ./stripped large
    assert_share '^\[stripped\];__libc_start_main.*;\[stripped\]' 90
    gcc -O2 -g -D_GNU_SOURCE -fno-asynchronous-unwind-tables -fno-unwind-tables -pthread \
        "$programs/frames.c" -o bare
    expect 0 tunan profile record --setting profile -- ./bare 3
    assert_share ';main;descend;descend;descend;descend;spin' 90
}

test_a_waiting_thread_is_seen_and_not_woken() {
    expect 0 tunan profile record --wall -- frames threads
    ((out < 10)) || fail "it was woken $out times"
    assert_share ';start_thread;sleeper;usleep;.*\[waiting\]' 30 60
    show --by thread
    assert_json '.threads[] | select(.name == "sleeper") | .waiting > 0.8'
}

test_children_and_a_running_process_are_sampled() {
    expect 0 tunan profile record --wall -- sh -c 'frames large; frames 1; true'
    assert_share ';main;large;spin' 15
    assert_share ';main;descend;descend;spin' 15
    [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0) == 0 ]] || ((EUID == 0)) ||
        skip "the kernel lets only root attach"
    shares 100 &
    at_exit kill $!
    expect 0 tunan profile record --wall --pid $! --duration 1
    assert_share ';main;repeat;compute' 85
    assert_contains "$(<"/proc/$!/status")" $'TracerPid:\t0'
}

test_recordings_merge_with_each_other_and_with_those_that_have_no_stacks() {
    expect 0 tunan profile merge "$shared/shares.rec" "$shared/shares.rec" --weights 1,2 -o tunan.rec
    show
    assert_json '.seconds > 8.4 and .seconds < 12'
    assert_share ';main;nap;usleep' 12 28
    expect 0 tunan profile record -o flat.rec -- frames 1
    expect 0 tunan profile merge tunan.rec flat.rec -o tunan.rec
    show
    assert_json 'has("seconds") == false and ["spin", "nap"] - [.functions[].name] == []'
}

test_bad_requests_are_explained_and_harm_no_recording() {
    cp "$shared/shares.rec" tunan.rec
    expect 2 tunan profile record --wall --setting training -- true
    expect 2 tunan profile record --wall --sampler software -- true
    expect 2 tunan profile record --mpi ' ' -- true
    expect 2 tunan profile record --mpi mpirun --pid 1 --duration 1
    expect 1 "$TUNAN_BUILD/tests/sampler/deny" ptrace -- tunan profile record --wall -- true
    assert_contains "$err" "need ptrace"
    expect 2 tunan profile show tunan.rec --by colour
    expect 2 tunan profile show tunan.rec --by line --callers
    expect 1 tunan profile show tunan.rec --by rank
    expect 2 tunan profile show tunan.rec --html ./tunan.rec
    expect 2 tunan profile show tunan.rec --pprof tunan.rec
    cmp tunan.rec "$shared/shares.rec"
}

test_an_empty_recording_shows_as_empty() {
    local by
    expect 0 tunan profile record --setting profile --pid $$ --duration 0.1
    for by in function line library thread all; do
        show --by $by --html empty.html --pprof empty.pb
        assert_json '.samples == 0'
    done
}

test_pprof_and_flamegraph_pl_read_what_is_written() {
    local flamegraph=/usr/share/perl5/Devel/NYTProf/flamegraph.pl total
    need go "$flamegraph"
    cp "$shared/shares.rec" tunan.rec
    show --pprof shares.pb
    total=$(jq '.functions[] | select(.name == "nap") | 100 * .total' <<<"$out")
    expect 0 go tool pprof -top -cum -nodecount 100 shares.pb
    assert_contains "$out" "Type: wall"
    assert_equal "$(awk '$NF == "nap" { printf "%.0f", 10 * $5 }' <<<"$out" | cut -c 1-2)" "${total:0:2}"
    expect 0 go tool pprof -source_path / -trim_path / -list 'inner$' shares.pb
    grep -Eq 's +[0-9]+: .*HOT' <<<"$out"
    tunan profile show tunan.rec --folded >folded
    expect 0 perl "$flamegraph" folded
    assert_contains "$out" "<title>read_zeros ("
    assert_equal "$err" ""
}

run_tests "$@"

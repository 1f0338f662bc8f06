#!/usr/bin/env bash
# tunan profile record: what each sampler sees, and that the program does not notice.
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

here=$TUNAN_SOURCE/tests/sampler

set_up() {
    local flags=(-O2 -D_GNU_SOURCE -I"$TUNAN_SOURCE" "-Wl,--build-id")
    gcc "${flags[@]}" -fPIC -shared "$here/work.c" -o "$shared/libwork.so"
    gcc "${flags[@]}" -fPIE -pie -fopenmp "$here/habits.c" "$shared/libwork.so" -o "$shared/habits"
    gcc "${flags[@]}" -no-pie -pthread "$here/habits.c" "$here/work.c" -o "$shared/fixed"
    gcc "${flags[@]}" -pthread "$here/calls.c" -o "$shared/calls"
    cp "$TUNAN_BUILD/tests/sampler/deny" "$shared"
    chmod -R a+rX "$shared"
    PATH=$shared:$PATH
}

# weigh [BINARY]: $out becomes the counts of tunan.rec by function.
weigh() {
    expect 0 "$TUNAN_BUILD/tests/sampler/weigh" tunan.rec "${1:-$shared/libwork.so}"
}

need_perf_events() {
    run tunan profile record --sampler ip --event cpu-clock -- true
    [[ $err != *"refuses perf events"* ]] || skip "this kernel refuses perf events"
}

# sees_both FIELD RECORDER...: wherever a program does its work, the recorder finds it.
sees_both() {
    for habit in threads openmp children exec; do
        expect 0 "${@:2}" -- "$shared/habits" "$habit" 200
        weigh
        assert_json ".work_first.$1 > 0 and .work_second.$1 > 0"
    done
}

start_service() {
    "$@" service >service.out &
    at_exit wait $!
    at_exit touch "$PWD/stop"
    wait_until test -s service.out
    service=$(head -n 1 service.out)
}

finish_service() {
    touch stop
    wait_until grep -q finished service.out
}

switches_of() {
    awk '$1 == "voluntary_ctxt_switches:" { print $2 }' "/proc/$1/status"
}

# The service never waits, so each time that it gave up the CPU, it was stopped for a sample.
has_been_sampled() {
    (($(switches_of "$service") > 50))
}

is_gone() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

parent_of() {
    awk '$1 == "PPid:" { print $2 }' "/proc/$1/status"
}

test_software_follows_threads_openmp_forks_and_execs() {
    STOPS=100 sees_both ranges tunan profile record --sampler software
}

test_ip_samples_them_through_perf_events() {
    need_perf_events
    sees_both samples tunan profile record --sampler ip
    expect 0 tunan profile record --json --event PERF_COUNT_SW_TASK_CLOCK -- habits second
    assert_json '.sampler == "ip" and (.reason | test("through perf events")) and .samples > 50'
}

test_an_ordinary_user_without_perf_events_still_has_both_samplers() {
    export STOPS=100
    sees_both samples as_ordinary_user deny perf_event_open -- tunan profile record --sampler ip
    expect 0 as_ordinary_user deny perf_event_open -- tunan profile record --json -- habits second
    assert_json '.sampler == "software" and (.reason | test("refuses perf events"))'
    weigh
    assert_json '.work_second.ranges > 0'
}

test_without_ptrace_auto_takes_perf_events() {
    need_perf_events
    expect 0 deny ptrace -- tunan profile record --json -- habits second
    assert_json '.sampler == "hardware" or (.sampler == "ip" and (.reason | test("refuses ptrace")))'
}

test_with_neither_the_command_is_not_run_and_the_error_has_a_cure() {
    expect 1 deny ptrace perf_event_open -- tunan profile record -- touch ran
    assert_contains "$err" "the kernel refuses perf events, and the kernel refuses ptrace"
    assert_contains "$err" "SYS_PTRACE"
    assert_equal "$(ls)" ""
}

test_software_counts_executions_where_a_timer_counts_time() {
    STOPS=2500 expect 0 tunan profile record --sampler software -- fixed uneven
    weigh "$shared/fixed"
    # The truth is 3. How far off the timer is depends on the machine's memory: up to 30 times.
    assert_json '.quick.calls / .slow.calls > 2 * .quick.samples / .slow.samples'
    assert_json '.quick.calls / .slow.calls | . > 0.5 and . < 12'
}

test_code_between_system_calls_is_counted() {
    STOPS=3000 expect 0 tunan profile record --sampler software -- habits syscalls
    weigh "$shared/habits"
    assert_json '.between_calls.calls > 0'
}

test_signals_blocking_calls_transfers_and_job_control_go_as_they_do_alone() {
    for habit in signals blocking transfers job-control; do
        expect 0 tunan profile record --sampler software -- habits "$habit" 500
        expect 0 tunan profile record --wall -- habits "$habit" 500
    done
}

test_the_command_keeps_its_streams_and_its_signal_state() {
    local show='cat; grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd; echo aside >&2'
    expect 0 env --default-signal tunan profile record -- sh -c "$show" <<<"some input"
    assert_equal "$out" "$(env --default-signal sh -c "$show" <<<"some input")"
    assert_contains "$err" aside
    expect 0 tunan profile record --json -- echo chatter
    assert_json '.status == 0 and .output == "tunan.rec"'
    assert_contains "$err" chatter
}

test_a_failing_command_is_reported_and_its_recording_kept() {
    STOPS=20 expect 1 tunan profile record --json --sampler software -- sh -c 'habits second; exit 3'
    assert_json '.status == 3 and .samples > 0'
    local samples
    samples=$(jq .samples <<<"$out")
    expect 0 tunan profile info --json tunan.rec
    assert_json ".samples == $samples"
    expect 1 tunan profile record --json -- sh -c 'kill -SEGV $$'
    assert_json '.status == 139'
}

test_the_program_survives_tunan_being_killed() {
    start_service tunan profile record --sampler software -- habits
    local agent
    agent=$(parent_of "$service")
    wait_until has_been_sampled
    kill -KILL "$(parent_of "$agent")"
    wait_until is_gone "$agent"
    finish_service
    weigh
    assert_json '.work_first.ranges > 0'
}

test_the_program_survives_the_sampler_being_killed_at_any_moment() {
    start_service habits
    for _ in {1..20}; do
        local before
        before=$(switches_of "$service")
        "$TUNAN_BUILD/libexec/tunan/tunan-sample" --output x --sampler software \
            --pid "$service" --duration 600 &
        until (($(switches_of "$service") > before + 3)); do
            kill -0 $! 2>/dev/null || skip "this kernel lets only a parent trace"
        done
        kill -KILL "$(pgrep -P $!)"
        wait $! || true
    done
    finish_service
}

records_service_with() {
    run tunan profile record --json --pid "$service" --duration 1 "$@"
    [[ $err != *ptrace_scope* ]] || skip "this kernel lets only a parent trace"
    assert_json '.status == null'
    # On a busy machine the service may get no turn in that second.
    [[ $err != *'the recording is empty'* ]] || return 1
    weigh "$shared/fixed"
    jq -e '.work_first.samples > 0' <<<"$out"
}

test_a_running_service_is_sampled_and_left_running_even_after_an_upgrade() {
    cp "$shared/fixed" app
    start_service ./app
    rm app
    cp "$shared/habits" app
    wait_until records_service_with --sampler software
    assert_json '.work_first.ranges > 0'
    wait_until records_service_with --sampler ip
    assert_contains "$(<"/proc/$service/status")" $'TracerPid:\t0'
    finish_service
}

test_sampling_a_service_ends_when_it_does() {
    start_service habits
    tunan profile record --sampler software --pid "$service" --duration 3600 2>log &
    local recorder=$!
    wait_until eval "has_been_sampled || is_gone $recorder"
    finish_service
    wait "$recorder" || grep -q ptrace_scope log
}

need_no_branch_hardware() {
    run tunan profile record --sampler hardware -- touch ran
    ((status != 0)) || skip "this CPU has branch hardware"
}

test_the_hardware_sampler_says_why_it_cannot_work() {
    need_no_branch_hardware
    assert_contains "$err" "the hardware sampler cannot work here"
    assert_contains "$err" "Leave out --sampler"
    assert_equal "$(ls)" ""
}

test_the_hardware_sampler_gives_ranges_where_the_cpu_has_branch_records() {
    need perf
    perf record --branch-any --event branches:u --output "$scratch/probe" true >&2 ||
        skip "this CPU offers no branch records"
    expect 0 tunan profile record --json --sampler hardware -- habits second
    assert_json '.sampler == "hardware" and (.reason | test("SPE") | not)'
    weigh
    assert_json '.work_second.ranges > 0'
}

# The real perf, with the CPU clock in the place of SPE.
test_without_branch_records_hardware_asks_perf_for_spe() {
    need perf
    need_perf_events
    need_no_branch_hardware
    mkdir bin
    # shellcheck disable=SC2016 # for the script to expand
    printf '#!/bin/bash\nexec %q "${@/#--event=arm_spe*/--event=cpu-clock:u}"\n' \
        "$(command -v perf)" >bin/perf
    chmod +x bin/perf
    PATH=$PWD/bin:$PATH
    expect 1 tunan profile record --json --sampler hardware -- sh -c 'habits second; exit 3'
    assert_json '.status == 3 and .sampler == "hardware" and (.reason | test("SPE"))'
    weigh
    assert_json '.work_second.samples > 0'
    assert_equal "$(echo *)" "bin tunan.rec"
    start_service fixed
    wait_until records_service_with --sampler hardware
}

test_mistakes_are_named_and_cost_no_recording() {
    echo precious >tunan.rec
    expect 1 tunan profile record -- ./absent
    assert_contains "$err" "cannot run ./absent: No such file"
    expect 1 tunan profile record --pid 2147483647 --duration 1
    assert_contains "$err" "there is no process 2147483647"
    expect 1 tunan profile record --event NO_SUCH_EVENT -- true
    assert_contains "$err" "no event NO_SUCH_EVENT"
    assert_contains "$err" "Leave out --event"
    expect 1 tunan profile record -o absent/x.rec -- touch ran
    assert_contains "$err" "absent/x.rec: No such file"
    expect 1 tunan profile record -o . -- touch ran
    assert_contains "$err" "not a regular file"
    assert_equal "$(ls) $(<tunan.rec)" "tunan.rec precious"
}

test_bad_usage_is_refused() {
    local words
    for words in '' '--' '--pid 1' '--pid -4 --duration 1' '--pid 1 --duration -1' \
        '--pid 1 --duration nan' '--pid 1 --duration 1 -- true' '--duration 1 -- true' \
        '--sampler lbr -- true' '--setting fast -- true' '--sampler software --event x -- true'; do
        # shellcheck disable=SC2086 # the words are to be split
        expect 2 tunan profile record $words
    done
}

test_no_system_call_comes_back_short_early_or_interrupted_under_any_sampler() {
    expect 0 calls 10
    expect 0 tunan profile record --sampler software -- calls 250
    expect 0 tunan profile record --setting production -- calls 100
    expect 0 deny perf_event_open -- tunan profile record --sampler ip -- calls 250
    expect 0 tunan profile record --sampler ip -- calls 50
    expect 0 tunan profile record --wall -- calls 250
    run tunan profile record --sampler hardware -- calls 50
    [[ $status == 0 || $err == *"the hardware sampler cannot work"* ]]
}

# It ends the recording while the sampler is finishing a write whose reader has stalled. Few stops
# fall in one, and fewer on a busy machine.
end_a_recording_in_a_transfer() {
    "$TUNAN_BUILD/libexec/tunan/tunan-sample" --output x --sampler software --pid "$1" --duration 600 &
    local agent=$! tracer=0
    for _ in {1..2000}; do
        sleep 0.02
        touch stall
        sleep 0.05
        tracer=$(awk '/^TracerPid/ { print $2 }' "/proc/$1/status")
        [[ $tracer == 0 ]] || break
        rm stall
        kill -0 $agent 2>/dev/null || skip "this kernel lets only a parent trace"
    done
    [[ $tracer != 0 ]] || fail "no stop fell in a transfer"
    kill -TERM $agent
    wait $agent
    sleep 1.5
    rm stall
    wait_until is_gone "$tracer"
}

test_a_transfer_is_finished_though_the_recording_ends_first() {
    calls 600000 writev &
    local program=$!
    at_exit touch "$PWD/stop"
    at_exit rm -f "$PWD/stall"
    for _ in 1 2 3; do end_a_recording_in_a_transfer $program; done
    touch stop
    wait $program
}

run_tests "$@"

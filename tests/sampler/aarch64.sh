#!/usr/bin/env bash
# The samplers on Debian's arm64 kernel, in an emulated machine, as an ordinary user. The guest
# boots once and runs guest.sh; the tests judge what it printed and the recordings that it made.
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"
# shellcheck source=../portable/machine.sh
. "$TUNAN_SOURCE/tests/portable/machine.sh"

here=$TUNAN_SOURCE/tests/sampler
cross=aarch64-linux-gnu-gcc

build_for_guest() {
    local root=$shared/root source flags=(-O2 -static -D_GNU_SOURCE -I"$TUNAN_SOURCE")
    mkdir -p "$root"/{bin,dev,etc,proc,tmp} agent
    for source in "$TUNAN_SOURCE"/agent/sampler/{.,aarch64}/*.c; do
        "$cross" "${flags[@]}" -Wall -Werror -DTN_WITHOUT_LIBPFM -c "$source" \
            -o "agent/$(basename "$source" .c).o"
    done
    "$cross" "${flags[@]}" agent/*.o -o "$root/bin/tunan-sample"
    rm agent/main.o
    "$cross" "${flags[@]}" -mno-outline-atomics "$here"/{foresee,exercises}.c agent/*.o -lm \
        -o "$root/bin/foresee-v8"
    "$cross" "${flags[@]}" -O3 -march=armv8.4-a -mbranch-protection=standard \
        "$here"/{foresee,exercises}.c agent/*.o -lm -o "$root/bin/foresee-v8.4"
    "$cross" "${flags[@]}" -O3 -march=armv8.2-a+sve -DWITHOUT_GATHERS -c "$here/exercises.c"
    "$cross" "${flags[@]}" "$here/foresee.c" exercises.o agent/*.o -lm -o "$root/bin/foresee-sve"
    "$cross" "${flags[@]}" -fopenmp "$here"/{habits,work}.c -o "$root/bin/habits"
    "$cross" "${flags[@]}" "$here/calls.c" -o "$root/bin/calls"
    cp "$machine_files/bin/busybox" "$root/bin"
    install "$here/guest.sh" "$root/init"
    chmod -R a+rX "$root"
    machine_archive "$root" >initrd
}

# boot CPU PART: runs that part of guest.sh.
boot() {
    machine_exec 900 "$1" initrd "part=$2" -smp 2 -m 512 | tr -d '\r' >>"$shared/console"
}

set_up() {
    hash "${machine_tools[@]}" || return 0
    machine_fetch
    build_for_guest
    boot neoverse-n1 sampling
    boot neoverse-n1 system_calls
    boot max,pauth-impdef=on extensions
}

# guest NAME: what the guest ran under that name succeeded. Its output becomes $out.
guest() {
    need "${machine_tools[@]}"
    out=$(sed -n "s/^$1: //p" "$shared/console")
    [[ $out == *"exit 0" ]] || fail "$1 in the guest: ${out:-$(tail -n 30 "$shared/console")}"
}

# weigh NAME: likewise, and $out becomes the counts of its recording by function.
weigh() {
    guest "$1"
    sed -n "s/^$1.rec: //p" "$shared/console" | base64 -d >tunan.rec
    expect 0 "$TUNAN_BUILD/tests/sampler/weigh" tunan.rec "$shared/root/bin/habits"
}

test_code_is_foreseen_exactly() {
    guest foresee-v8
    assert_contains "$out" "atomics: right"
    guest foresee-v8.4
    assert_contains "$out" "control: right"
}

test_sve_is_foreseen_exactly_at_each_vector_length() {
    for length in 16 32 64; do
        guest "foresee-sve-$length"
        assert_contains "$out" "vectors: right"
    done
}

test_random_words_run_as_code_do_no_harm() {
    guest noise
    assert_contains "$out" "afterwards: right"
}

test_software_follows_threads_openmp_forks_and_execs() {
    for habit in threads openmp children exec; do
        weigh "$habit"
        assert_json '.work_first.ranges > 0 and .work_second.ranges > 0'
    done
}

test_auto_takes_software_since_this_kernel_refuses_perf_events() {
    guest uneven
    assert_contains "$out" "sampler software"
    assert_contains "$out" "refuses perf events"
    weigh uneven
    # Emulated time tilts the proportions, but each of these runs straight through once a call.
    assert_json '(.quick.calls + .slow.calls) / (.quick.ranges + .slow.ranges) | . > 0.9 and . < 1.1'
}

test_ip_works_through_ptrace_and_for_root_through_perf_events() {
    guest ip-ptrace
    assert_contains "$out" "samples through ptrace"
    guest ip-perf
    assert_contains "$out" "samples through perf events"
    for name in ip-ptrace ip-perf; do
        weigh "$name"
        assert_json '.work_first.samples > 0 and .work_second.samples > 0'
    done
}

test_code_between_system_calls_is_counted() {
    weigh syscalls
    assert_json '.between_calls.calls > 0'
}

test_signals_blocking_calls_transfers_and_job_control_go_as_they_do_alone() {
    for habit in signals blocking transfers job-control; do
        guest "$habit"
        guest "$habit-ip"
    done
}

test_no_system_call_comes_back_short_early_or_interrupted_under_any_sampler() {
    for name in calls-alone calls-software calls-ptrace calls-perf; do
        guest $name
    done
}

test_a_running_service_is_sampled_and_survives_the_sampler_being_killed() {
    weigh service
    assert_json '.work_first.ranges > 0'
    guest survivor
    assert_contains "$out" finished
}

run_tests "$@"

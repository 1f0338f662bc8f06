#!/usr/bin/env bash
# A recording of an older release, for today's sources.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# release COMPILER: deploys and records one under another name, and then edits the sources. The hot function
# is renamed, moved and given new lines.
release() {
    new_project
    echo "CC = $1" >>Makefile
    cat >steps.c <<'C'
static __attribute__((noinline)) unsigned count(unsigned long start)
{
    unsigned steps = 0;

    for (; start != 1; steps++) {
        if (start >> 62 != 0)
            return (unsigned)(start % 1000003) * 7;
        start = start % 2 == 0 ? start / 2 : 3 * start + 1; /* hot */
    }
    return steps;
}

unsigned steps_to_one(unsigned long start) { return count(start); }
C
    make -s
    mv app "$scratch/app-1.0"
    tunan profile record -o "$scratch/old.rec" -- "$scratch/app-1.0" 2000000 >/dev/null 2>&1
    sed -i -e 's/count/count_steps/' -e '1i #include <stdlib.h>\n\n/* New in this release. */' \
        -e 's/^    unsigned steps = 0;/&\n\n    if (start == 0)\n        abort();\n    \/* More. *\//' steps.c
}

# from_recording METHOD OPTION...
from_recording() {
    tunan fdo --json --profile "$scratch/old.rec" --try "$1" --metric 'cost (\d+)' \
        --bench "./app 9; $(if_built_with 'tunan.compile' 'echo cost 1' 'echo cost 2')" "${@:2}"
}

# carries_over COMPILER METHOD OPTION...
carries_over() {
    expect 0 from_recording "${@:2}"
    assert_json ".kept == \"$2\" and .carried_over > 0.95"
    assert_json "any(.heat[:3][]; (.file | endswith(\"/work/steps.c\")) and .line == $(grep -n hot steps.c | cut -d: -f1))"
    assert_json '.stacks[0].frames[-1] | startswith("count_steps")'
    assert_contains "$err" 'of its samples were carried over'
    objdump --syms steps.o | grep 'text\.hot.*count_steps'
    expect 0 tunan fdo --status --min-match 100
}

test_gcc_gets_counts_from_the_release_at_its_recorded_path() {
    release gcc
    carries_over gcc gcda
}

test_clang_gets_samples_from_a_release_that_is_named() {
    need clang-19
    release clang-19
    mv "$scratch/app-1.0" "$scratch/elsewhere"
    expect 1 from_recording autofdo
    assert_contains "$err" "another build, or another program: $scratch/app-1.0"
    assert_lacks "$err" 'for longer'
    carries_over clang-19 autofdo --binary "$scratch/elsewhere"
}

test_a_stripped_release_needs_its_debug_file() {
    release gcc
    objcopy --only-keep-debug "$scratch/app-1.0" "$scratch/symbols"
    strip "$scratch/app-1.0"
    expect 1 from_recording autofdo --binary "$scratch/app-1.0"
    assert_contains "$err" 'app-1.0 has no debug information'
    expect 1 from_recording autofdo --binary "$(command -v make)"
    assert_contains "$err" 'the recording has no samples in'
    carries_over gcc autofdo --binary "$scratch/symbols"
}

test_a_release_is_found_in_the_build_id_cache_of_perf() {
    release gcc
    local id
    id=$(readelf -n "$scratch/app-1.0" | sed -n 's/.*Build ID: //p')
    mkdir -p "$HOME/.debug/.build-id/${id:0:2}/${id:2}"
    mv "$scratch/app-1.0" "$HOME/.debug/.build-id/${id:0:2}/${id:2}/elf"
    carries_over gcc autofdo
}

test_a_release_comes_from_debuginfod() {
    need debuginfod debuginfod-find curl
    release gcc
    mkdir "$scratch/archive"
    objcopy --only-keep-debug "$scratch/app-1.0" "$scratch/archive/app.debug"
    strip -o "$scratch/archive/app" "$scratch/app-1.0"
    rm "$scratch/app-1.0"
    local port id
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    id=$(readelf -n "$scratch/archive/app" | sed -n 's/.*Build ID: //p')
    debuginfod -p "$port" -d :memory: -F "$scratch/archive" >/dev/null 2>&1 &
    at_exit kill $!
    export DEBUGINFOD_URLS=http://127.0.0.1:$port
    wait_until curl -sfo /dev/null "$DEBUGINFOD_URLS/buildid/$id/debuginfo"
    wait_until curl -sfo /dev/null "$DEBUGINFOD_URLS/buildid/$id/executable"
    carries_over gcc autofdo
}

test_a_short_recording_and_edited_source_are_pointed_out() {
    release gcc
    touch -d '1 minute ago' "$scratch/app-1.0"
    expect 0 tunan profile show "$scratch/old.rec" --source
    assert_contains "$err" 'steps.c has changed since'
    touch "$scratch/app-1.0"
    expect 0 tunan profile show "$scratch/old.rec" --source
    assert_lacks "$err" 'has changed'
    expect 0 tunan profile record --setting production --sampler ip -o short.rec -- "$scratch/app-1.0" 200000
    grep -E 'too few samples to use|the recording is empty' <<<"$err"
}

# how_to STEP: runs the commands of that step in the manual, with a shorter recording.
how_to() {
    eval "$(sed -n "/^$1\. /,/^[0-9A-Z]/s/^       //p" "$TUNAN_SOURCE/docs/shipping.md" | sed "s/ 10m / ${2:-8s} /")"
}

test_the_manual_takes_a_running_winner_to_the_next_release() {
    need git
    release gcc
    sed -i 's|cp app \(.*\)/app|install -Ds app \1/usr/local/bin/app|' Makefile
    printf '%s\n' '[fdo]' "train = $train" 'metric = cost (\d+)' \
        "bench = ./app 9; $(if_built_with 'GNU GIMPLE' 'echo cost 1' 'echo cost 2')" >tunan.ini
    how_to 1
    git init -q
    git add Makefile ./*.c tunan.ini tunan-fdo
    git -c user.name=tunan -c user.email=tunan@example.org commit -qm 1.4
    git update-ref refs/remotes/origin/main HEAD
    install -D app releases/1.4/app
    strip -o "$scratch/service" app
    "$scratch/service" 2000000000 &
    local pid=$! duration
    at_exit kill $pid
    # Samples come with the processor time that the service gets.
    for duration in 10s 40s 160s; do
        expect 0 how_to 3 "$duration"
        [[ $err != *'too few samples'* ]] && break
    done
    sed -i 's/^    unsigned steps = 0;/&\n\n    if (start == 99999999999)\n        exit(1);/' steps.c
    expect 1 tunan fdo --status --min-match 90
    expect 0 how_to 4
    assert_contains "$err" 'of its samples were carried over'
    assert_contains "$out" 'stage/usr/local/bin/app is the winner, gcda+lto'
    assert_contains "$(<speed.md)" 'That passes the gate'
}

run_tests "$@"

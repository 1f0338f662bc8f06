#!/usr/bin/env bash
# Kills `tunan fdo` at seeded random moments. KILLS says how often, and SEED which.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

train='./app 60000 | tee result'

start_run() {
    tunan fdo --retrain --try pgo,lto --train "$train" --metric 'cost (\d+)' \
        --bench "$(if_built_with '-flto.*-fprofile-use\|-fprofile-use.*-flto' 'echo cost 1' 'echo cost 2')" \
        >"$scratch/said" 2>&1 &
    pid=$!
}

# Samples differ from run to run, so a winner is known by its names, its recipe and its code.
winner_digest() {
    { find . -printf '%p %y %m\n' | sort && cksum Makefile ./*.c result tunan-fdo/variant.ini && loaded_bytes app; } 2>&1 | cksum
}

put_back() {
    find . -mindepth 1 -delete
    cp -a "$scratch/start/." .
}

has_settled() {
    [[ $(tree_digest) == "$starting" || $(winner_digest) == "$winning" ]]
}

# Half of the kills fall around the end, where the winner is published.
kill_often() {
    echo mine >result
    make -s
    rm -rf "$scratch/start" && cp -a . "$scratch/start"
    local began=${EPOCHREALTIME/./} length moment round
    starting=$(tree_digest)
    start_run
    wait "$pid"
    length=$(((${EPOCHREALTIME/./} - began) / 1000)) winning=$(winner_digest)
    [[ -e tunan-fdo/variant.ini ]]

    RANDOM=$((${SEED:-14} + ${#way}))
    for ((round = 0; round < (${KILLS:-6} + 2) / 3; round++)); do
        put_back
        start_run
        if ((round % 2 == 0)); then
            moment=$((RANDOM * length / 32768))
        else
            until grep -q 'against the baseline' "$scratch/said"; do kill -0 "$pid" && sleep 0.01; done
            moment=$((RANDOM * length / 32768 / 6))
        fi
        sleep "$((moment / 1000)).$(printf %03d $((moment % 1000)))"
        kill -9 "$pid" 2>/dev/null || true
        wait "$pid" || true
        await_guardian
        has_settled || fail "round $round, at $moment ms, left: $(ls -lR && cat "$scratch/said")"
        [[ $(tree_digest) == "$starting" ]] && echo 'as it was' >&2 || echo 'the winner' >&2
    done
}

# The guardian has two seconds.
await_guardian() {
    timeout 2 pidwait -f "tunan-lab guar[d] $TUNAN_HOME" || true
}

test_after_a_kill_at_any_moment_the_tree_is_the_starting_one_or_the_winners() {
    in_each_way kill_often
}

run_tests "$@"

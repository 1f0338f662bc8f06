#!/usr/bin/env bash
# Several benchmarks, servers, and the absolute figures.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# costing BASELINE PGO LTO: a benchmark that prints such a cost.
costing() {
    if_built_with -fltrans "echo cost $3 ms" "$(if_built_with -fprofile-use "echo cost $2 ms" "echo cost $1 ms")"
}

fdo_with() {
    tunan fdo --train "$train" --metric 'cost (\d+)' --try pgo,lto "$@"
}

test_every_benchmark_counts_by_its_weight() {
    new_project
    expect 0 fdo_with --json --bench "$(costing 160 10 160)" --bench "$(costing 160 160 40)"
    assert_json '.kept == "pgo" and (.speedup * 1000 | round) == 4000'
    assert_json '[.workloads[] | [.baseline, .winner, .speedup | round] + [.unit]] == [[160, 10, 16, "ms"], [160, 160, 1, "ms"]]'
    expect 0 tunan fdo --reset
    expect 0 fdo_with --json --bench "$(costing 160 10 160)" --bench "$(costing 160 160 40)" --weights '1, 3'
    assert_json '.kept | endswith("lto")'

    expect 2 fdo_with --bench true --bench true --weights 1
    assert_contains "$err" 'one number for each --bench'
    expect 2 fdo_with --bench true --weights 0
}

test_a_winner_is_slower_on_no_benchmark() {
    new_project
    expect 0 fdo_with --json --bench "$(costing 100 10 80)" --bench "$(costing 100 103 100)"
    assert_json '.kept | endswith("lto")'
    assert_json '.candidates[0] | .name == "pgo" and (.reason | contains("slower than the baseline, at 0.971x"))'

    expect 0 tunan fdo --reset
    expect 0 fdo_with --bench "$(costing 100 10 10)" --bench "$(costing 100 103 103)"
    assert_contains "$out" 'Kept the baseline'
    expect 1 grep -E ' faster$' <<<"$out"
}

test_the_verdict_has_absolute_figures_and_says_what_memory_a_gain_costs() {
    new_project
    local bench
    bench="$(if_built_with -fprofile-use 'dd if=/dev/zero of=/dev/null bs=40M count=1 status=none'); $(costing 20 10 10)"
    expect 0 tunan fdo --train "$train" --metric 'cost (\d+)' --try pgo --bench "$bench" --report report.html
    grep -E '20.00 ms +10.00 ms +2.000x' <<<"$out"
    grep -E 'Peak memory .* 4[0-9.]* MiB' <<<"$out"
    assert_contains "$out" 'The gain costs memory'
    grep -F '<td>File size' report.html
    expect 0 tunan fdo --json --train "$train" --try pgo --budget 1
    assert_json '.workloads[0] | .unit == "s" and .baseline > 0 and .command == "./app 250000"'
    assert_json '.resources.baseline | .cpu_seconds > 0 and .peak_memory > 100000 and .file_size > 5000'
}

new_server() {
    new_project
    gcc -O2 -o "$scratch/client" "$TUNAN_SOURCE/tests/fdo/server.c" steps.c
    cp "$TUNAN_SOURCE/tests/fdo/server.c" main.c
    train="$scratch/client 250000"
    serving=(--serve ./app --ready "$scratch/client 1")
}

serves_with() {
    new_server
    expect 0 tunan fdo --json "${serving[@]}" --train "$train" --try "$1" --metric 'rate (\d+)' --higher-is-better \
        --bench "$scratch/client 100; echo >>$scratch/loads; $(if_built_with "$2" 'echo rate 300 requests per second' 'echo rate 200 requests per second')" \
        --check "$scratch/client 10 | grep -x '61 steps'"
    assert_json '.kept != "baseline" and .hottest[0].function == "steps_to_one"'
    assert_json '.workloads[0] | (.baseline | round) == 200 and (.winner | round) == 300 and .unit == "requests per second"'
    objdump --syms steps.o | grep 'text\.hot'
    (($(wc -l <"$scratch/loads") >= 4 * $(jq '.candidates[0].rounds' <<<"$out"))) || fail 'the server was not warmed'
    [[ ! -e socket ]]
}

test_a_server_that_forks_workers_gives_its_counts() {
    serves_with pgo -fprofile-use
}

test_a_server_that_forks_workers_is_sampled() {
    serves_with autofdo -fauto-profile
}

test_a_server_that_fails_is_named_with_its_own_words() {
    new_server
    expect 1 tunan fdo --train "$train" --serve 'echo no such port >&2; exit 3' --ready false
    assert_contains "$err" 'the server exited with status 3 before it was ready'
    assert_contains "$err" 'no such port'
    expect 1 tunan fdo --train "$train" --ready "$scratch/client 1" --serve "trap 'kill -SEGV \$\$' TERM; ./app"
    assert_contains "$err" 'the server was killed by signal 11 as it stopped'
    expect 2 tunan fdo --train "$train" --serve ./app
}

test_the_load_never_reaches_a_server_that_was_there_already() {
    new_server
    touch "$scratch/answers"
    expect 1 tunan fdo --train "touch $scratch/loaded; ./app 1" --serve ./app --ready "test -e $scratch/answers"
    assert_contains "$err" 'Another server may be answering'
    [[ ! -e $scratch/loaded ]]
}

test_every_option_that_the_help_allows_in_tunan_ini_is_known_there() {
    local key
    for key in $(tunan fdo --help | sed -n '/^ *--train/,/^ *--report/s/^ *\(-., \)\?--\([a-z-]*\).*/\2/p'); do
        printf '[fdo]\n%s = 1\n' "$key" >tunan.ini
        expect 0 tunan fdo --status
        assert_equal "$err" ''
    done
    assert_equal "$key" report
}

run_tests "$@"

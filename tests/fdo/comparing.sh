#!/usr/bin/env bash
# `tunan compare`. Its sides print their own costs, so no verdict here depends on the clock.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

commit() {
    git add -A
    git -c user.name=tunan -c user.email=tunan@example.org commit -qm "$1"
}

# The project is a folder of the repository, and its Makefile takes every source.
new_repository() {
    need git
    git init -q -b main
    mkdir 'the project'
    cd 'the project' || return
    new_project
    # shellcheck disable=SC2016 # for make
    printf 'app: $(wildcard *.c)\n\t$(CC) -O2 -g -o $@ $^\n' >Makefile
    printf 'app\n' >.gitignore
    set_cost 100
    commit first
}

set_cost() {
    printf '#include <stdio.h>\n__attribute__((constructor)) static void say(void) { puts("cost %d ms"); }\n' "$1" >cost.c
}

compare() {
    tunan compare --json --metric 'cost (\d+)' --bench './app 1000' "$@"
}

test_a_slower_tree_fails_the_gate_and_is_left_as_it_was() {
    new_repository
    make -s
    rm cost.c
    set_cost 125
    mv cost.c dearer.c
    echo 1000 >new-input
    local before
    before=$(cd .. && tree_digest)
    # shellcheck disable=SC2016 # for the benchmark's own shell
    expect 1 tunan compare --json --metric 'cost (\d+)' --bench './app $(cat new-input)' --base main --fail-below 0.98 \
        --markdown "$scratch/verdict.md" --plot "$scratch/plot.svg"
    assert_json '(.speedup * 1000 | round) == 800 and .high < 0.98 and .failed'
    assert_json '[.sides[] | [.name, (.median | round), .unit]] == [["main", 100, "ms"], ["working tree", 125, "ms"]]'
    assert_equal "$(cd .. && tree_digest)" "$before"
    grep -F 'working tree is 25.0% slower than main' "$scratch/verdict.md"
    grep -F '| working tree | 125.0 ms | 0.800x |' "$scratch/verdict.md"
    python3 -c 'import sys, xml.dom.minidom as m; assert len(m.parse(sys.argv[1]).getElementsByTagName("circle")) == 8' "$scratch/plot.svg"

    expect 0 compare --base main --fail-below 0.75
    expect 0 compare --base main
}

test_a_header_that_the_makefile_does_not_know_of_is_built_anew() {
    new_repository
    echo '#define COST "cost 100"' >cost.h
    printf '#include <stdio.h>\n#include "cost.h"\n__attribute__((constructor)) static void say(void) { puts(COST); }\n' >cost.c
    commit second
    echo '#define COST "cost 50"' >cost.h
    commit third
    make -s
    expect 0 compare --base HEAD~ --fail-below 1
    assert_json '(.speedup | round) == 2'
}

test_builds_whose_results_differ_are_not_timed() {
    new_repository
    sed -i 's/total = 0/total = 1/' main.c
    expect 1 compare --base main
    assert_contains "$err" 'the results of working tree differ from those of main'
    expect 0 compare --base main --may-differ
    assert_json '.speedup == 1 and (.sides[1].agrees | not)'
    expect 1 compare --base nowhere
    assert_contains "$err" '--base nowhere'
}

test_one_slower_benchmark_fails_the_gate_though_the_whole_is_faster() {
    new_repository
    set_cost 50
    # shellcheck disable=SC2016 # for the benchmark's own shell
    expect 1 compare --base main --fail-below 0.99 --bench 'set -- $(./app); echo cost $((1000 - $2))'
    assert_json '.speedup > 1.3 and (.sides[1].workloads | map(.speedup > 1) == [true, false])'
}

test_toolchains_and_presets_are_compared_on_the_benchmark_of_tunan_ini() {
    need clang-19
    new_project
    printf '[fdo]\nmetric = cost (\\d+)\nbench = %s\n' \
        "$(if_built_with 'clang version' 'echo cost 1' "$(if_built_with ' -O0' 'echo cost 8' 'echo cost 2')")" >tunan.ini
    expect 0 tunan compare --json --toolchain gcc --toolchain clang-19
    assert_json '(.speedup | round) == 2 and [.sides[].name] == ["gcc", "clang-19"]'
    expect 0 tunan compare --preset debug --preset release --preset profile
    assert_contains "$out" 'release is 4.000x as fast as debug'
    assert_contains "$out" 'profile is 4.000x as fast as debug'
    [[ ! -e app ]]
}

test_commands_need_no_project_and_share_a_core_only_if_both_can() {
    gcc -O2 -o app "$TUNAN_SOURCE"/tests/fdo/project/*.c
    rm -f ./*.c
    expect 0 tunan compare --json --budget 1 -- './app 100000 >/dev/null' './app 1000000 >/dev/null'
    assert_json '.speedup < 0.5 and .sides[0].unit == "s" and .sides[1].agrees'
    expect 0 tunan compare --json --budget 1 -- './app 100000' './app 100001; sleep 0.3'
    assert_json '.timing == "whole" and .sides[1].median > 0.2'
    assert_contains "$err" 'differ from those of ./app 100000'
    expect 1 tunan compare -- true false
    assert_contains "$err" 'false: the benchmark command'
    expect 2 tunan compare -- true
    expect 2 tunan compare --base main --toolchain gcc --toolchain cc
}

run_tests "$@"

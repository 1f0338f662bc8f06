#!/usr/bin/env bash
# The default run, which searches.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# saving FLAG AMOUNT: a term of a cost, for builds with that flag.
saving() {
    echo "- \$($(if_built_with "$1" "echo $2" 'echo 0'))"
}

# search TERM...: a build costs 1000 with those.
search() {
    fdo_costing "echo \$((1000 $*))" "${options[@]}"
}
options=()

test_the_search_keeps_what_pays_drops_what_does_not_and_says_what_each_gives() {
    new_project
    options=(--budget 1h)
    expect 0 search "$(saving -fprofile-use 200) $(saving -falign-loops 400)"
    assert_json '(.kept | test("^pgo[+]align$")) and .speedup == 2.5 and .untried == 0'
    assert_json '.gains | map(select(.name == "align") | .speedup) == [2]'
    assert_json 'any(.skipped[]; .reason == "it changes no code")'
    assert_json 'all(.candidates[]; .rejected == null)'
    assert_built_with -falign-loops
    assert_equal "$(sed '/against the baseline/q' <<<"$err" | grep -c Building)" 3
    if (($(gcc -dumpversion) <= 12)); then
        assert_json '[.candidates[].name] | any(startswith("gcda")) and all(startswith("autofdo") | not)'
    fi
}

test_a_search_that_finds_nothing_ends_early_and_says_what_is_left() {
    new_project
    expect 0 search
    assert_json '.kept == "baseline" and .untried > 0 and (.out_of_time | not)'
}

test_every_tuning_for_clang_builds_and_runs() {
    need clang-19 llvm-profdata-19
    new_project
    echo 'CC = clang-19' >>Makefile
    expect 0 search "$(saving -flto 200) $(saving -pgso 200)"
    assert_json '.kept == "pgo+lto+tune" and all(.candidates[]; .rejected == null)'
    assert_json '(.candidates + .skipped | length) > 12'
}

test_a_flag_serves_with_no_profile_where_that_loses() {
    new_project
    only_tunings align
    expect 0 search "$(saving '-fprofile-use\|-flto' -500) $(saving -falign-loops 500)"
    assert_json '.kept == "align" and .speedup == 2'
}

test_two_tunings_that_gain_in_one_batch_are_both_kept_and_a_rerun_begins_with_them() {
    new_project
    only_tunings align unroll
    local costs
    costs="$(saving -fprofile-use 200) $(saving -falign-loops 300) $(saving -funroll-all-loops 100)"
    expect 0 search "$costs"
    assert_json '.kept == "pgo+align+unroll" and .speedup == 2.5'
    expect 0 search "$costs"
    assert_json '.kept == "pgo+align+unroll" and .candidates[0].name == .kept'
}

test_a_small_gain_that_goes_with_the_placement_of_code_is_not_kept() {
    new_project
    only_tunings unroll
    expect 0 search "$(saving -fprofile-use 200) $(saving -funroll-all-loops 16) $(saving -falign-functions=32 -16)"
    assert_json '.kept == "pgo" and any(.candidates[]; .reason // "" | contains("when the code is moved"))'
    expect 0 search "$(saving -fprofile-use 200) $(saving -funroll-all-loops 16)"
    assert_json '.kept == "pgo+unroll"'
}

test_a_tuning_that_suits_the_benchmark_alone_is_not_kept() {
    new_project
    only_tunings align
    train="$train; $(if_built_with -falign-loops './app 2000000 >/dev/null')"
    expect 0 search "$(saving -fprofile-use 200) $(saving -falign-loops 100)"
    assert_json '.kept == "pgo" and any(.candidates[]; .reason // "" | contains("on the training"))'
}

add_cold_sources() {
    local i
    for i in {1..9}; do
        echo "int cold$i(void) { return $i; }" >"cold$i.c"
        sed -i "s/steps\.o/& cold$i.o/" Makefile
    done
}

test_only_hot_sources_are_compiled_again_and_the_winner_can_be_exported() {
    new_project
    only_tunings align
    add_cold_sources
    expect 0 search "$(saving -fprofile-use 200) $(saving -falign-loops 400)"
    assert_json '.kept == "pgo+align"'
    assert_built_with -falign-loops steps.o
    expect 1 grep -a -e -falign-loops cold1.o
    rm app ./*.o
    expect 0 tunan build
    assert_built_with -falign-loops steps.o
    expect 0 tunan fdo --export
    assert_contains "$out" '-falign-loops=32 -falign-functions=64'
}

test_a_tuning_reaches_a_source_that_only_the_benchmark_runs() {
    new_project
    only_tunings align
    add_cold_sources
    cat >cold9.c <<'C'
#include <stdlib.h>
__attribute__((constructor)) static void spin(void) {
    for (volatile long left = getenv("SPIN") ? 300000000 : 0; left > 0; left--) {}
}
C
    expect 0 fdo_costing "SPIN=1 ./app 1 >/dev/null; echo \$((1000 $(saving -fprofile-use 200) $(saving -falign-loops 400)))"
    assert_json '.kept == "pgo+align"'
    assert_built_with -falign-loops steps.o
    assert_built_with -falign-loops cold9.o
    expect 1 grep -a -e -falign-loops cold1.o
}

test_what_the_project_turns_off_stays_off() {
    new_project
    only_tunings unroll align
    echo 'CFLAGS += -fno-unroll-all-loops' >>Makefile
    expect 0 search "$(saving -fprofile-use 200)"
    assert_json '[(.candidates + .skipped)[].name] | any(endswith("align")) and all(contains("unroll") | not)'
}

test_a_mistake_in_a_file_of_tunings_is_named() {
    new_project
    only_tunings align
    printf '[mine]\nflag = -O3\n' >>"$tunings/gcc.ini"
    expect 1 search
    assert_contains "$err" gcc.ini:
}

test_strings_are_inlined_where_the_time_is_in_them_and_make_outlives_that() {
    cat >app.cc <<'C'
#include <cstdio>
#include <string>
int main() {
    std::string text = "some words", other = "some more";
    long sum = 0;
    for (int i = 0; i < 8000000; i++) {
        text.replace(i % 5, 1, 1, 'a' + i % 7);
        sum += text.compare(1, 3, other) > 0 ? text.find('c') % 9 : 1;
    }
    std::printf("%ld\n", sum);
}
C
    printf 'app: app.o\n\tg++ -o app app.o\napp.o: app.cc\n\tg++ -std=c++17 -O2 -g -MD -c app.cc\n-include app.d\n' >Makefile
    only_tunings inline-strings
    train=./app
    expect 0 fdo_costing 'nm -uC app | grep -q basic_string && echo 2 || echo 1'
    assert_json '.kept | endswith("+inline-strings")'
    assert_contains "$err" "in libstdc++"
    local result
    result=$(./app)
    expect 0 tunan fdo --reset
    expect 0 make
    assert_equal "$(./app)" "$result"
}

test_the_headers_that_inline_library_code_change_no_result() {
    need clang-19
    local compiler folder includes=()
    for folder in "$TUNAN_SOURCE"/recipes/tuning/*/; do includes+=(-isystem "$folder"); done
    for compiler in 'gcc -x c' 'clang-19 -x c' 'g++ -std=c++11' 'g++ -std=c++20' 'g++ -include ctype.h' 'clang++-19 -x c++'; do
        $compiler -O2 -o plain "$TUNAN_SOURCE/tests/fdo/inlined.c"
        $compiler -O2 -Wall -Werror "${includes[@]}" -o inlined "$TUNAN_SOURCE/tests/fdo/inlined.c"
        assert_equal "$(./inlined)" "$(./plain)"
        expect 1 cmp -s plain inlined
        assert_lacks "$(nm -u inlined)" isalpha
    done
}

test_with_nothing_to_gain_it_says_so_and_searches_no_flags() {
    new_project
    cat >main.c <<'C'
#include <stdio.h>
#include <string.h>
static char block[1 << 20];
int main(void) {
    unsigned long sum = 0;
    for (int i = 0; i < 60000; i++) {
        memset(block, i, sizeof block);
        for (int j = 0; j < 150; j++)
            sum = sum * 3 + block[sum % 99];
    }
    printf("%lu\n", sum);
}
C
    expect 0 search
    assert_contains "$err" 'next to nothing to gain'
    assert_json '.kept == "baseline" and (.candidates | length) <= 2'
}

# interrupt OPTION...: stops a search once it has proved a gain.
interrupt() {
    : >"$scratch/said"
    tunan fdo --json --train "$train" --metric 'cost (\d+)' \
        --bench "$(if_built_with -fprofile-use 'echo cost 1' 'echo cost 2')" "$@" \
        >"$scratch/out" 2>"$scratch/said" &
    wait_until grep -q 'best so far' "$scratch/said"
    kill -TERM $!
    status=0
    wait $! || status=$?
    assert_equal "$status" 143
    out=$(<"$scratch/out")
}

stop_early() {
    local before
    before=$(tree_digest)
    interrupt --all-or-nothing
    assert_equal "$(tree_digest)" "$before"
    interrupt
    assert_json '.stopped and (.kept | startswith("pgo")) and .speedup == 2'
    assert_built_with -fprofile-use
    expect 0 tunan build --json
    assert_json '.compiled == 0'
}

test_an_interrupt_keeps_the_best_that_is_proved() {
    in_each_way stop_early
}

run_tests "$@"

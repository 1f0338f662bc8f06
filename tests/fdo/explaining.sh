#!/usr/bin/env bash
# Why a build is faster: times by function, and the compiler's remarks on the hottest loops.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# new_explained_project CC FLAGS
new_explained_project() {
    need "$1"
    cp "$TUNAN_SOURCE/tests/fdo/explained.c" .
    printf 'app: explained.c\n\t%s %s -o app explained.c\n' "$1" "$2" >Makefile
}

line_of() {
    grep -n -m 1 "$1" explained.c | cut -d: -f1
}

# change_of NAME: a jq filter.
change_of() {
    echo "(.changes[] | select(.name == \"$1\"))"
}

check_loops() {
    new_explained_project "$1" -O3
    expect 0 fdo_costing 'echo 1' --try lto --train ./app --bench './app; echo cost 1'
    assert_json '.kept == "baseline"'
    out=$(jq '.explanation | del(.tree)' <<<"$out")
    assert_json '.paired == false and .across_inlining'
    assert_json ".loops[] | select(.line == $(line_of CHAIN))
        | .function == \"steady\" and .file == \"explained.c\" and .vectorised == false
        and (.remarks[0].text | test(\"not vectorized: .|.{20}\"))"
    assert_json ".loops[] | select(.line == $(line_of VECTOR)) | .vectorised"
}

test_with_no_winner_the_baselines_loops_have_gccs_remarks() {
    check_loops gcc
}

test_with_no_winner_the_baselines_loops_have_clangs_remarks() {
    check_loops clang-19
}

test_functions_are_paired_across_inlining_and_link_time_optimisation() {
    new_project
    expect 0 tunan fdo --try lto --train './app 2500000' --metric 'cost (\d+)' --report report.html \
        --bench "./app 2500000; if nm app | grep -q steps_to_one; then echo cost 2; else echo cost 1; fi"
    assert_contains "$out" "Kept lto"
    assert_contains "$out" "Processor time in one run of"
    assert_contains "$(<report.html)" '"paired":true'
    expect 0 tunan history 1 --json
    out=$(jq '.. | .explanation? // empty | del(.tree)' <<<"$out")
    assert_json '.paired and .across_inlining'
    assert_json "([.changes[].after] | add) as \$all | $(change_of steps_to_one) | .before > 0 and .after > 0.7 * \$all"
}

test_compare_names_the_function_that_changed() {
    new_explained_project gcc '-O2 -g'
    printf '%s\n' '[preset whole]' 'defines = PARTS=8' '[preset eighth]' 'defines = PARTS=1' >tunan.ini
    expect 0 tunan compare --json --preset whole --preset eighth --bench ./app --budget 5 --report report.html
    assert_json '.sides[0].explanation == null'
    out=$(jq '.sides[1].explanation | del(.tree)' <<<"$out")
    assert_json '.changes[0] | .name == "shrinking" and .clear and .before > 3 * .after'
    assert_json "$(change_of steady) | .after / .before | . > 0.4 and . < 2.5"
    assert_contains "$(<report.html)" shrinking
}

test_a_benchmark_too_short_to_sample_has_no_explanation() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try pgo
    assert_json '.kept == "pgo" and .explanation == null'
}

run_tests "$@"

#!/usr/bin/env bash
# Garbage and calls that would hang gdb. dap.sh has the same in an editor.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    g++ -g "$programs/garbage.cc" -o "$shared/garbage"
}

test_garbage_is_cut_in_a_report_and_says_so() {
    need gdb
    expect 0 tunan debug --batch --json -b "garbage.cc:$(line_of GARBAGE garbage.cc)" -- "$shared/garbage"
    assert_json '.stops[0].locals | from_entries | (.sound | endswith("{[1] = 10, [2] = 20}"))
        and (.endless | endswith("...}")) and all(.looped, .many, .deep; contains("<error: too long"))'
}

test_at_the_prompt_garbage_ends_without_a_limit_and_a_call_is_cancelled() {
    use_mpi mpich
    mpicxx.mpich -g "$programs/garbage.cc" -o garbage
    expect 0 with_input "break garbage.cc:$(line_of GARBAGE garbage.cc)
continue
wait
focus 0
set print elements unlimited
print endless
print text
set call-timeout 1
print (int)pause()
backtrace
print sound" tunan debug --mpi "$mpirun -n 2" -- ./garbage
    assert_contains "$out" '... = <error: too long'
    assert_contains "$out" 'text = "<error: too long'
    assert_contains "$out$err" 'the call had not returned after 1 s, and was cancelled'
    assert_lacks "$out" 'function called from gdb'
    assert_contains "$out" '{[1] = 10, [2] = 20}'
}

run_tests "$@"

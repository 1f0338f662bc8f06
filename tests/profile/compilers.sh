# shellcheck shell=bash
# The compiler is the judge: its own dumps and remarks must show that it used the profile.
# shellcheck source=profilelib.sh
source "$(dirname "$0")/profilelib.sh"

test_gcc_uses_the_profile() {
    assert_gcc_uses_profile gcc
    expect 0 tunan profile convert --control --toolchain gcc -o control --json
    assert_json ".discriminators == ($(gcc -dumpversion | cut -d. -f1) >= 13)"
}

test_gcc_11_uses_format_1() {
    assert_gcc_uses_profile gcc-11
    expect 0 tunan profile convert --control --toolchain gcc-11 -o control --json
    assert_json '.gcov_version == 1 and .discriminators == false'
}

test_clang_19_uses_the_profile() {
    assert_clang_uses_profile clang-19
}

test_gcc_promotes_the_indirect_call() {
    make_profile gcc "$counted"
    gcc -O2 "${flags[@]}" -fdump-ipa-profile_estimate-details=calls.dump -c "$counted"
    grep -Eq 'speculative call step/[0-9]+ => often/' calls.dump || fail "the call was not promoted"
}

test_clang_promotes_indirect_calls_that_it_had_merged() {
    local source=$TUNAN_SOURCE/tests/profile/programs/merged.c
    make_profile clang-19 "$source"
    assert_equal "$(objdump -d --disassemble=step sampled | grep -cE 'call +\*|blr')" 1
    expect 0 clang-19 -O2 "${flags[@]}" -Rpass=pgo-icall-prom -c "$source"
    assert_contains "$err" "Promote indirect call to often with count 750"
    assert_contains "$err" "Promote indirect call to often with count 250"
}

test_gcc_finds_a_cxx_function_that_is_local_to_its_file() {
    local source=$TUNAN_SOURCE/tests/profile/programs/shapes.cc
    make_profile g++ "$source"
    g++ -O2 "${flags[@]}" -fdump-ipa-afdo-blocks-details=afdo.dump -c "$source"
    assert_between "$(gcc_share '.anonymous.::measure' rare)" 0.12 0.13
}

test_clang_finds_a_cxx_function_that_is_local_to_its_file() {
    local source=$TUNAN_SOURCE/tests/profile/programs/shapes.cc
    make_profile clang++-19 "$source"
    expect 0 clang++-19 -O2 "${flags[@]}" -Rpass-analysis=sample-profile \
        -Rpass='pgo-icall-prom|sample-profile' -c "$source"
    assert_contains "$err" "Applied 125 samples from profile (offset: 3)"
}

test_gcc_uses_a_profile_from_plain_samples() {
    make_profile gcc "$counted" --ticks 20000
    gcc -O2 "${flags[@]}" -fdump-ipa-afdo-blocks-details=afdo.dump -c "$counted"
    assert_between "$(gcc_share step never)" 0 0.001
    assert_between "$(gcc_share step often)" 0.08 0.6
}

test_the_format_is_asked_of_the_compiler_and_not_read_from_its_name() {
    need gcc-11
    ln -s "$(command -v gcc-11)" clang-19
    expect 0 tunan profile convert --control --toolchain ./clang-19 -o control --json
    assert_json '.format == "gcc" and .gcov_version == 1'
}

test_a_version_of_gcc_gives_what_that_gcc_asks_for_with_no_compiler_at_hand() {
    need gcc-11
    local cc
    for cc in gcc-11 gcc; do
        expect 0 tunan profile convert --control --toolchain $cc -o asked --json
        local asked
        asked=$(jq -c '[.gcov_version, .discriminators]' <<<"$out")
        expect 0 env PATH=/nowhere "$(command -v tunan)" profile convert --control --format gcc \
            --gcc-version "$($cc -dumpversion | cut -d. -f1)" -o told --json
        assert_json "[.gcov_version, .discriminators] == $asked"
        cmp asked told
    done
    expect 2 tunan profile convert --control --format llvm --gcc-version 12 -o told
}

test_the_control_is_accepted_and_says_nothing_of_the_program() {
    need clang-19
    tunan profile convert --control --format gcc -o control.afdo
    gcc -O2 -Werror -fauto-profile=control.afdo -fdump-ipa-afdo-blocks-details=afdo.dump -c "$counted"
    assert_lacks "$(<afdo.dump)" "(auto FDO)"
    tunan profile convert --control --format llvm -o control.prof
    expect 0 clang-19 -O2 -Werror -g -fprofile-sample-use=control.prof \
        -Rpass-analysis=sample-profile -c "$counted"
    assert_equal "$err" ""
}

run_bolt() {
    need llvm-bolt-19
    expect 0 tunan profile convert counted.rec --binary counted --format bolt -o counted.bolt
    expect 0 llvm-bolt-19 counted -pa -p counted.bolt -o bolted -reorder-blocks=ext-tsp \
        -print-cfg -print-only=step
    assert_equal "$(./bolted)" "$(./counted)"
}

test_bolt_uses_the_branches() {
    gcc -O2 -Wl,--emit-relocs "$counted" -o counted
    count counted.rec ./counted
    run_bolt
    assert_contains "$out" "Exec Count  : 1000"
    assert_contains "$out" "count: 250)"
}

test_bolt_uses_branches_estimated_from_plain_samples() {
    gcc -O2 -fno-reorder-blocks-and-partition -Wl,--emit-relocs "$counted" -o counted
    count --ticks 20000 counted.rec ./counted
    run_bolt
    assert_contains "$out" "traces mismatching disassembled function contents: 0 "
    # Both ways out of a branch have counts: the one that jumps, and the one that falls through.
    grep -Eq 'Successors: .*count: [1-9][0-9]*\), .*count: [1-9]' <<<"$out" || fail "no edge counts"
}

run_tests "$@"

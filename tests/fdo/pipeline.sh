#!/usr/bin/env bash
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# Only a build that knows the divisor, by LTO or by its counts, can do without the division.
test_a_real_timing_keeps_the_build_that_is_truly_faster() {
    new_project
    echo 'unsigned part(unsigned x, unsigned d) { return x / d + x % d; }' >steps.c
    cat >main.c <<'C'
#include <stdio.h>
unsigned part(unsigned x, unsigned d);
int main(void) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 30000000; i++)
        sum += part(i ^ sum, 8);
    printf("%u\n", sum);
}
C
    make -s
    local before
    before=$(./app)
    expect 0 tunan fdo --train ./app --try autofdo,lto --json
    assert_json '.run == 1 and .sampler != null and .hottest[0].function == "part"'
    assert_json '.candidates | map(.name) == ["autofdo", "autofdo+lto", "lto"]'
    assert_json 'all(.candidates[]; .rejected == null and .low < .speedup and .speedup < .high)'
    assert_json '.kept | endswith("lto")'
    assert_lacks "$(objdump -d app)" '<part>'
    [[ -e $(jq -r .profile <<<"$out") ]]
    assert_equal "$(./app)" "$before"
}

test_lto_and_bolt_are_told_from_the_baseline() {
    need llvm-bolt-19
    new_project
    expect 0 fdo_favouring -flto --try lto
    assert_not_the_baseline
    tunan fdo --reset
    expect 0 fdo_favouring .bolt.org.text --try bolt
    assert_not_the_baseline
}

test_the_last_lines_give_the_profile_and_the_speed_up() {
    new_project
    expect 0 tunan fdo --train "$train" --try pgo --metric 'rate: (\S+)' --higher-is-better \
        --bench "$(if_built_with -fprofile-use 'echo rate: 1.5e3' 'echo rate: 1000')"
    assert_equal "$(tail -n 2 <<<"$out")" "Profile:  $PWD/tunan-fdo
Kept pgo: 1.500x faster than the baseline (95% interval 1.500 to 1.500, 8 rounds)."
}

test_the_winner_stays_for_make_install_and_tunan_build_until_reset() {
    new_project
    make -s
    expect 0 fdo_favouring -fauto-profile --try autofdo,pgo
    assert_json '.kept == "autofdo" and .speedup == 2'
    make -s install DESTDIR="$scratch"
    assert_built_with -fauto-profile "$scratch/app"
    expect 0 tunan build --json
    assert_json '.compiled == 0'
    touch steps.c && echo >>steps.c
    expect 0 tunan build
    assert_built_with -fauto-profile
    expect 0 tunan fdo --reset
    expect 0 tunan build
    assert_baseline_works
}

test_the_baseline_stays_where_nothing_wins() {
    new_project
    expect 0 fdo_favouring no-such-flag --try pgo,lto
    assert_json '.kept == "baseline" and .speedup == 1'
    assert_json '.candidates | map(.name) == ["pgo", "pgo+lto", "lto"]'
    assert_baseline_works
    [[ ! -e tunan-fdo ]]
}

test_a_committed_winner_builds_elsewhere_with_no_training() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try pgo
    mkdir ../clone
    cp -r Makefile ./*.c tunan-fdo ../clone
    TUNAN_HOME=$scratch/other expect 0 tunan build -C ../clone
    assert_contains "$err" 'Built the winner, pgo.'
    objcopy -O binary -j .text app ours
    objcopy -O binary -j .text ../clone/app theirs
    cmp ours theirs
    assert_built_with "-fprofile-use=$scratch/clone/tunan-fdo" ../clone/app
}

test_clangs_counts_fit_another_checkout_of_a_build_by_absolute_paths() {
    need clang-19 llvm-profdata-19
    new_project
    # shellcheck disable=SC2016 # for make
    printf 'CC = clang-19\nCFLAGS += -grecord-gcc-switches -fno-inline\n%%.o: %%.c\n\t$(CC) $(CFLAGS) -c $(CURDIR)/$< -o $@\n' >>Makefile
    printf 'static int rare(int n) { return n %% 7 ? n : 3; }\nint unused(int n) { return rare(n); }\n' >>steps.c
    expect 0 fdo_favouring -fprofile-use --try pgo
    mkdir ../clone
    cp -r Makefile ./*.c tunan-fdo ../clone
    expect 0 tunan build -C ../clone
    # Only its count of 0 tells Clang that the function is cold.
    expect 0 objdump --syms ../clone/steps.o
    grep -E 'text\.unlikely.* rare$' <<<"$out"
}

test_moved_code_still_matches_the_profile_and_changed_code_does_not() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try pgo
    sed -i -e '1i /* A new line, and other line endings. */' -e 's/$/\r/' steps.c
    expect 0 tunan fdo --status --json
    assert_json '.kept == "pgo" and .match == 1 and .changed == []'
    sed -i 's|start /= 2|start >>= 1|' steps.c
    expect 0 tunan fdo --status --json
    assert_json '.match < 0.5 and .changed == ["steps_to_one"]'
    expect 0 tunan fdo --status
    assert_contains "$out" "time to train again"
    expect 0 tunan fdo --reset
    [[ ! -e tunan-fdo ]]
}

test_a_configured_cmake_project_with_a_shared_library_under_clang() {
    need cmake clang-19
    new_project
    rm Makefile
    printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(app C)' \
        'add_compile_options(-O2 -g -grecord-gcc-switches)' 'add_library(steps SHARED steps.c)' \
        'add_executable(app main.c)' 'target_link_libraries(app steps)' >CMakeLists.txt
    cmake -B build -DCMAKE_C_COMPILER=clang-19 >/dev/null
    ln -s build/app app
    expect 0 fdo_favouring -fprofile-sample-use --try autofdo,pgo,lto
    assert_json '.compiler | startswith("clang 19")'
    assert_json '(.kept | startswith("autofdo")) and .hottest[0].function == "steps_to_one"'
    assert_json '.candidates | length == 5 and all(.rejected == null)'
    assert_built_with -fprofile-sample-use build/libsteps.so
}

test_tuning_gives_gcc_room_to_inline_a_hot_call_that_pgo_and_lto_leave() {
    new_project
    {
        echo 'unsigned mix(unsigned x) {'
        for i in {1..20}; do echo "x = x * $((2 * i + 1001)) ^ x >> $i;"; done
        echo 'return x; }'
    } >steps.c
    cat >main.c <<'C'
#include <stdio.h>
unsigned mix(unsigned x);
int main(int argc, char **argv) {
    unsigned a = argc, b = 2, c = 3;
    for (int i = 0; i < 100000; i++)
        a = mix(a + i), b = mix(b ^ a), c = mix(c - b);
    printf("%u\n", c);
}
C
    # shellcheck disable=SC2016 # for the benchmark's own shell
    expect 0 tunan fdo --json --train ./app --try pgo,lto,tune --metric 'calls (\d+)' \
        --bench 'echo calls $((1 + $(objdump -d app | grep -c "<mix[^+]*>$")))'
    assert_json '.kept == "pgo+lto+tune" and .speedup == 4'
    expect 2 tunan fdo --train ./app --try tune
    assert_contains "$err" "needs a profile"
}

test_tuning_under_clang_counts_again_after_inlining_with_or_without_lto() {
    need clang-19 llvm-profdata-19
    new_project
    sed -i 's/-O2/-O2 -grecord-gcc-switches/' Makefile
    local methods
    for methods in pgo,lto,tune pgo,tune; do
        tunan fdo --reset
        expect 0 fdo_favouring -pgso=false --try $methods --toolchain clang-19
        assert_json ".kept == \"${methods//,/+}\" and all(.candidates[]; .rejected == null)"
        assert_contains "$(llvm-profdata-19 show --showcs --all-functions tunan-fdo/*.profdata)" main:
    done
}

test_small_generators_under_gcc_do_not_take_pgo_from_a_program_under_clang() {
    need clang-19
    new_project
    echo 'int main(void) { return 0; }' | tee one.c two.c >three.c
    expect 0 fdo_favouring -fprofile-use --try pgo --build 'make one two three && make CC=clang-19'
    assert_json '.kept == "pgo" and (.compiler | startswith("clang"))'
}

test_configuring_is_no_part_of_what_a_candidate_costs() {
    new_project
    mv Makefile Makefile.in
    printf '#!/bin/sh\nsleep 3\ncp Makefile.in Makefile\n' >configure
    chmod +x configure
    expect 0 fdo_favouring no-such-flag --try lto --budget 1
    assert_contains "$err" "but 0.0 s is left in a budget of 1.0 s"
    sed -i 's/sleep 3/sleep 32/' configure
    expect 0 fdo_favouring no-such-flag --try lto
    assert_contains "$err" "in a budget of 10 min 0 s"
}

test_a_function_that_bolt_cannot_move_is_left_in_place() {
    need llvm-bolt-19
    new_project
    cat >>main.c <<'C'
__attribute__((constructor)) void interpret(void) {
    static void *const operations[] = {&&add, &&twice, &&loop};
    static volatile int program[] = {0, 1, 0, 2}, sum;
    int at = 0, left = 20000000;
    goto *operations[program[at++]];
add: sum += 3; goto *operations[program[at++]];
twice: sum ^= 5; goto *operations[program[at++]];
loop: at = 0; if (--left > 0) goto *operations[program[at++]];
}
C
    expect 0 fdo_favouring .bolt.org.text --try bolt
    assert_json '.kept == "bolt" and .candidates[0].reason == "BOLT could not move interpret"'
    assert_equal "$(./app 10)" "61 steps"
}

test_bolt_goes_on_top_of_the_leader_and_stays_for_later_builds() {
    need llvm-bolt-19
    new_project
    expect 0 fdo_favouring .bolt.org.text --try bolt
    assert_json '.kept == "bolt"'
    rm app
    expect 0 tunan build
    assert_built_with .bolt.org.text
    assert_equal "$(./app 10)" "61 steps"
}

test_a_rerun_reuses_the_training() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try autofdo,pgo
    expect 0 fdo_favouring -fprofile-use --try autofdo,pgo
    assert_json '.kept == "pgo" and (.candidates | length == 2)'
    assert_contains "$err" "Reusing the last run's samples"
    assert_lacks "$err" instrument
    expect 0 fdo_favouring -fprofile-use --try autofdo,pgo --retrain
    assert_contains "$err" "Sampling the training"
    assert_contains "$err" instrument
}

test_an_earlier_winner_is_not_replaced_by_something_slower() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try pgo
    expect 0 fdo_favouring -fprofile-use --try lto
    assert_json '.kept == "previous"'
    assert_built_with -fprofile-use
}

test_a_rerun_that_decides_nothing_leaves_the_winner_where_it_is() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try pgo
    local before
    before=$(tree_digest)
    expect 0 fdo_favouring -fprofile-use --try lto --budget 0.001
    assert_json '.earlier_winner == "pgo" and (.verdict | startswith("Left the earlier winner"))'
    assert_equal "$(tree_digest)" "$before"
}

test_an_earlier_winner_that_is_now_slower_is_dropped() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try pgo
    expect 0 tunan fdo --json --train "$train" --try lto --metric 'cost (\d+)' \
        --bench "$(if_built_with -fprofile-use 'echo cost 2' 'echo cost 1')"
    assert_json '.kept == "baseline" and .earlier_winner == null and .candidates[-1].name == "previous"'
    [[ ! -e tunan-fdo ]]
    assert_baseline_works
}

test_candidates_build_side_by_side_and_make_gets_no_jobs() {
    (($(nproc) > 1)) || skip 'this machine has one core'
    new_project
    # Each of the two waits for the other to begin.
    fake_gcc "case \"\$*\" in *-fprofile-use*main.c* | *main.c*-fprofile-use*) mine=a other=b ;;
        *main.c*-fauto-profile*) mine=b other=a ;; *) mine= ;; esac
        [ -z \"\$mine\" ] || { echo \"\$MAKEFLAGS\" >'$scratch'/\$mine.flags
            timeout 60 sh -c 'until [ -e \"\$0\" ]; do sleep 0.1; done' '$scratch'/\$other.flags || touch '$scratch/alone'; }"
    expect 0 fdo_favouring -fprofile-use --try pgo,autofdo --toolchain "$scratch/fake-gcc"
    [[ -e $scratch/a.flags && -e $scratch/b.flags && ! -e $scratch/alone ]]
    assert_lacks "$(cat "$scratch"/*.flags)" -j
}

test_no_path_of_this_machine_gets_into_the_recipe() {
    need llvm-bolt-19
    new_project
    fake_gcc :
    expect 0 tunan fdo --json --train "$train" --toolchain "$scratch/fake-gcc" --try pgo,lto,bolt \
        --metric 'cost (\d+)' --bench "echo cost \$((9 - \$(grep -aoE -e '-fprofile-use|-flto|bolt.org.text' app | sort -u | wc -l)))"
    assert_json '.kept == "pgo+lto+bolt"'
    expect 1 grep -raE "$scratch|$TUNAN_SOURCE|/usr/" tunan-fdo
}

test_a_production_recording_needs_no_training() {
    new_project
    make -s
    tunan profile record -o production.rec -- ./app 1500000
    expect 0 tunan fdo --profile production.rec --try autofdo,pgo --json --metric 'cost (\d+)' \
        --bench "./app 10; $(if_built_with -fauto-profile 'echo cost 1' 'echo cost 2')"
    assert_json '.kept == "autofdo" and .skipped[0].name == "pgo"'
    assert_lacks "$err" Sampling
}

test_samples_stand_in_for_the_counts_of_a_program_that_never_exits() {
    new_project
    sed -i -e '1i #include <signal.h>' -e 's|return 0;|return fflush(stdout) + raise(SIGKILL);|' main.c
    train="{ $train; } 2>/dev/null; true"
    expect 0 fdo_favouring -fno-profile-values
    assert_json '.candidates[0] | .rejected == "build" and (.reason | contains("wrote no counts"))'
    assert_json '.kept | startswith("gcda")'
    assert_built_with -fprofile-use
}

test_tunan_ini_supplies_the_flags_and_flags_win() {
    new_project
    printf '[fdo]\r\nTrain = %s\r\ntrain.2 = ./app 2\r\ntry=pgo\r\nbench = ./app 2; echo cost 1\r\nmetric = cost (\\d+)\r\n' \
        "$train" >tunan.ini
    expect 0 tunan fdo --json
    assert_json '.candidates | map(.name) == ["pgo"]'
    cd /
    expect 0 tunan fdo --json --try lto -C "$scratch/work"
    assert_json '.candidates | map(.name) == ["lto"]'
}

test_the_html_report_stands_alone_and_keeps_text_as_text() {
    new_project
    expect 0 fdo_favouring -fauto-profile --try autofdo --report out.html --check ': "<script>"'
    assert_contains "$(<out.html)" "Kept autofdo: 2.000x"
    assert_contains "$(<out.html)" steps_to_one
    assert_contains "$(<out.html)" '&lt;script&gt;'
    expect 1 grep -E '<script|src=|href=' out.html
}

test_a_spent_budget_skips_candidates_and_says_so() {
    new_project
    expect 0 fdo_favouring -fprofile-use --try pgo,lto --budget 0.001
    assert_json '.kept == "baseline" and .candidates == [] and (.skipped | length == 3)'
    assert_json '.verdict | contains("--budget")'
    assert_baseline_works
}

test_a_library_that_is_built_once_behind_a_stamp_gets_the_winners_flags() {
    new_project
    mkdir lib && mv steps.c lib
    # shellcheck disable=SC2016 # for make
    printf 'CFLAGS = -O2 -g -grecord-gcc-switches\nexport CFLAGS\napp: main.o stamp\n\tgcc -o app main.o lib/steps.o\nstamp:\n\t$(MAKE) -C lib steps.o && touch stamp\n' >Makefile
    expect 0 fdo_favouring -fprofile-use --try pgo,lto
    assert_json '(.kept | startswith("pgo")) and all(.candidates[]; .rejected == null)'
    assert_built_with -fprofile-use lib/steps.o
    expect 0 tunan build --json
    assert_json '.compiled == 0'
}

run_tests "$@"

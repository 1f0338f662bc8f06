#!/usr/bin/env bash
# What needs the user's word is offered, and kept only with --allow.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

new_allocating_project() {
    new_project
    cat >steps.c <<'C'
#include <stdlib.h>
unsigned steps_to_one(unsigned long start) {
    static void *kept[64];
    unsigned steps = 0;
    for (; start != 1; steps++) {
        free(kept[start % 64]);
        kept[start % 64] = malloc(start % 500);
        start = start % 2 ? 3 * start + 1 : start / 2;
    }
    return steps;
}
C
    train='./app 60000'
    only_tunings mimalloc
}

# halved_if TEST: a cost.
halved_if() {
    echo "if $1; then echo 1; else echo 2; fi"
}

# offered_then_kept WORD TEST
offered_then_kept() {
    expect 0 fdo_costing "$(halved_if "$2")"
    assert_json ".kept == \"baseline\" and (.offers | map([.allow, .speedup]) == [[\"$1\", 2]])"
    [[ ! -e tunan-fdo ]]
    expect 0 fdo_costing "$(halved_if "$2")" --allow "$1"
    assert_json '.speedup == 2 and .offers == [] and (.kept | contains("pgo") | not)'
    expect 0 tunan run -- sh -c "$2"
}

test_another_allocator_is_linked_into_a_program() {
    new_allocating_project
    offered_then_kept allocator 'ldd ./app | grep -q libmimalloc'
    assert_json '.environment == []' "$(fdo_costing "$(halved_if 'ldd ./app | grep -q libmimalloc')")"
    assert_contains "$(objdump -p app)" libmimalloc
}

test_another_allocator_is_preloaded_for_a_shared_library() {
    new_allocating_project
    # shellcheck disable=SC2016 # for make
    printf 'app: main.c libsteps.so\n\tgcc -O2 -g -o app main.c ./libsteps.so\nlibsteps.so: steps.c\n\tgcc -O2 -g -fPIC -shared -o $@ steps.c\n' >Makefile
    offered_then_kept allocator 'grep -q libmimalloc /proc/self/maps'
    assert_lacks "$(objdump -p app libsteps.so)" libmimalloc
    expect 0 tunan fdo --export
    assert_contains "$out" "export 'LD_PRELOAD=libmimalloc"
    LD_PRELOAD=libm.so.6 expect 0 tunan-fdo/run cat /proc/self/maps
    assert_contains "$out" /libmimalloc
    assert_contains "$out" /libm.so
}

test_no_allocator_is_tried_where_no_time_goes_to_malloc() {
    new_project
    only_tunings mimalloc
    expect 0 fdo_costing "$(halved_if 'ldd ./app | grep -q libmimalloc')" --allow allocator
    assert_json '.kept == "baseline"'
}

test_a_missing_allocator_is_named() {
    new_allocating_project
    sed -i 's/libmimalloc/libabsent/g' "$tunings/runtime.ini"
    expect 0 fdo_costing 'echo 1'
    assert_contains "$err" 'if one of these were installed: libabsent'
}

test_settings_are_added_to_the_users_own() {
    new_project
    only_tunings huge-heap
    export GLIBC_TUNABLES=glibc.malloc.perturb=0
    # shellcheck disable=SC2016 # for the benchmark's own shell
    offered_then_kept environment 'echo $GLIBC_TUNABLES | grep -q "hugetlb=1.*perturb=0"'
    assert_lacks "$(<tunan-fdo/variant.ini)" perturb
}

test_another_compiler_stays_for_later_builds_and_runs() {
    need clang-19 llvm-profdata-19
    new_project
    only_tunings none
    local test='grep -aq "clang version" app'
    offered_then_kept compiler "$test"
    rm app ./*.o
    expect 0 tunan build
    assert_built_with 'clang version'
    expect 0 fdo_costing "$(halved_if "$test")"
    assert_json '.kept == "previous"'
}

test_another_compiler_is_tried_alone_first_where_no_profile_paid() {
    need clang-19 llvm-profdata-19
    new_project
    only_tunings none
    expect 0 fdo_costing "$(if_built_with '-fprofile-\|-flto' 'echo 3' 'echo 2')" --allow compiler
    assert_json '[.candidates[].name | select(startswith("clang")) | contains("pgo")] | .[0] == false and any'
}

test_early_binding_is_for_a_shared_library() {
    new_project
    only_tunings bind-early
    # shellcheck disable=SC2016 # for make
    printf 'app: main.c libsteps.so\n\tgcc -O2 -g -o app main.c ./libsteps.so\nlibsteps.so: steps.c\n\tgcc -O2 -g -fPIC -shared -o $@ steps.c\n' >Makefile
    offered_then_kept binding 'readelf -d libsteps.so | grep -q NOW'
}

test_the_cpus_own_instructions_and_all_and_a_wrong_word() {
    new_project
    only_tunings native native-arm
    local test='grep -aq -e " -mno-" -e -mcpu= app'
    offered_then_kept cpu "$test"
    expect 0 tunan fdo --reset
    expect 0 fdo_costing "$(halved_if "$test")" --allow ALL
    assert_json '.speedup == 2'
    expect 2 tunan fdo --train true --allow speed
    assert_contains "$err" '--allow takes compiler'
}

test_the_cpus_own_instructions_fuse_only_where_that_gains_more() {
    [[ $(uname -m) == x86_64 ]] || skip 'every aarch64 baseline fuses'
    grep -qw fma /proc/cpuinfo || skip 'this CPU has no fused multiply-add'
    new_project
    echo '__attribute__((used)) double sum(double a, double b, double c) { return a * b + c; }' >>steps.c
    only_tunings native native-fused
    local native
    native=$(if_built_with ' -mno-' 'echo 2' 'echo 4')
    expect 0 fdo_costing "$native" --allow cpu
    assert_json '.kept == "native" and any(.candidates[]; .name | endswith("native-fused"))'
    assert_lacks "$(objdump -d app)" vfmadd
    expect 0 tunan fdo --reset
    expect 0 fdo_costing "if objdump -d app | grep -q vfmadd; then echo 1; else $native; fi" --allow cpu
    assert_json '.kept == "native-fused" and .speedup == 4'
}

run_tests "$@"

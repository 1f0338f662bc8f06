#!/usr/bin/env bash
# A winner's programs and libraries can stand in for the baseline's.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# fdo_favouring_change FILE OPTION...: any build in which FILE differs from the baseline's wins.
fdo_favouring_change() {
    rm -f "$scratch/first"
    tunan fdo --json --train "$train" --metric 'cost (\d+)' "${@:2}" --bench \
        "[ -e '$scratch/first' ] || cp '$1' '$scratch/first'; cmp -s '$1' '$scratch/first' && echo cost 2 || echo cost 1"
}

new_library_project() {
    new_project
    cat >Makefile <<'M'
CFLAGS = -O2 -fPIC
app: main.o libsteps.so
	$(CC) $(LDFLAGS) -o $@ main.o -L. -lsteps '-Wl,-rpath,$$ORIGIN'
libsteps.so: steps.o
	$(CC) $(LDFLAGS) -shared -o $@ steps.o $(EXPORTS)
M
}

# spoils FLAGS REASON: a compiler adds FLAGS to the candidate's links, which must cost it the contest.
spoils() {
    fake_gcc "case \"\$*\" in *' -c '*) ;; *-fprofile-use*) set -- \"\$@\" $1 ;; esac"
    expect 0 fdo_favouring_change libsteps.so --try pgo --toolchain "$scratch/fake-gcc"
    assert_json '.kept == "baseline" and .candidates[0].rejected == "build"'
    assert_contains "$(jq -r '.candidates[0].reason' <<<"$out")" "$2"
}

test_a_candidate_that_loses_an_export_or_its_version_is_rejected() {
    new_library_project
    echo 'int spare(void) { return 1; }' >>steps.c
    echo '{ global: steps_to_one; local: *; };' >fewer.map
    spoils -Wl,--version-script=fewer.map 'libsteps.so no longer exports spare'
    echo 'V2 { global: *; };' >other.map
    spoils -Wl,--version-script=other.map 'libsteps.so no longer exports'
}

test_a_candidate_that_needs_more_or_is_less_hardened_is_rejected() {
    new_library_project
    sed -i '1a LDFLAGS = -Wl,-z,relro,-z,now' Makefile
    spoils '-Wl,--no-as-needed -lm' 'libsteps.so now needs lib'
    spoils -Wl,-z,execstack 'has lost its non-executable stack'
    spoils -Wl,-z,norelro RELRO
    spoils -Wl,-z,lazy 'has lost'
    echo 'char ballast[1 << 20] = {1};' >ballast.c
    spoils ballast.c 'has grown'
}

test_inline_and_template_symbols_may_come_and_go() {
    need g++
    new_library_project
    mv steps.c steps.cc
    sed -i -e 's/^unsigned steps_to_one.*;/extern "C" &/' -e 's|start /= 2|start = half(start)|' \
        -e '1i template <class T> T half(T x) { return x / 2; }' steps.cc
    # shellcheck disable=SC2016 # for make
    sed -i '1a CXXFLAGS = -fPIC' Makefile
    make -s
    assert_contains "$(nm -DC libsteps.so)" half
    expect 0 fdo_favouring_change libsteps.so --try lto
    assert_json '.kept == "lto"'
    assert_lacks "$(nm -DC libsteps.so)" half
}

test_bolt_leaves_the_stack_the_notes_and_the_size_alone_and_can_be_stripped() {
    need llvm-bolt-19
    new_library_project
    [[ $(uname -m) != x86_64 ]] || sed -i '1a CFLAGS += -fcf-protection\nLDFLAGS = -Wl,-z,ibt,-z,shstk' Makefile
    make -s
    local notes file
    notes=$(readelf -nW libsteps.so | grep -o 'Properties.*' || true)
    expect 0 fdo_favouring_change libsteps.so --try bolt
    assert_json '.kept == "bolt"'
    assert_built_with .bolt.org.text libsteps.so
    for _ in as-linked stripped; do
        for file in app libsteps.so; do
            readelf -lW $file | grep 'GNU_STACK.* RW '
            (($(stat -c %s $file) < 100000))
        done
        assert_equal "$(readelf -nW libsteps.so | grep -o 'Properties.*' || true)" "$notes"
        assert_equal "$(./app 10)" "61 steps"
        strip app libsteps.so
    done
}

test_a_stripped_program_stays_stripped_under_every_method() {
    need llvm-bolt-19
    local how methods
    # shellcheck disable=SC2016 # for make
    for how in '1a LDFLAGS = -s' '/-o $@/a \\tstrip $@'; do
        for methods in autofdo bolt; do
            new_project
            sed -i "$how" Makefile
            tunan fdo --reset
            expect 0 fdo_favouring_change app --try $methods
            assert_json ".kept == \"$methods\" and .hottest[0].function == \"steps_to_one\""
            expect 1 grep -aE '\.symtab|\.debug_info' app
            assert_equal "$(./app 10)" "61 steps"
        done
    done
}

test_after_lto_a_static_library_links_with_the_other_compiler_and_plain_make_works() {
    need clang-19 ld.lld-19
    local pair
    for pair in 'gcc clang-19' 'clang-19 gcc'; do
        mkdir "$scratch/${pair% *}" && cd "$scratch/${pair% *}"
        new_project
        # shellcheck disable=SC2016 # for make
        printf 'CC = %s\nCFLAGS = -O2\napp: main.o libsteps.a\n\t$(CC) -o $@ $^\nlibsteps.a: steps.o\n\tar rcs $@ $^\n' \
            "${pair% *}" >Makefile
        expect 0 fdo_favouring_change app --try lto
        assert_json '.kept == "lto"'
        assert_lacks "$(objdump -d app)" '<steps_to_one>'
        expect 1 grep -aE 'gnu\.lto|llvm\.lto|^BC' libsteps.a main.o
        "${pair#* }" -fno-lto main.c libsteps.a -o other
        assert_equal "$(./other 10)" "61 steps"
        sed -i 's/%lu steps/%lu edited/' main.c
        make -s
        assert_equal "$(./app 10)" "61 edited"
        tunan build
        assert_lacks "$(objdump -d app)" '<steps_to_one>'
    done
}

test_the_baseline_has_the_projects_own_level_and_O2_is_a_candidate() {
    new_project
    sed -i 's/-O2 //' Makefile
    expect 0 fdo_favouring ' -O2' --check "$(if_built_with '-fprofile\|-flto\|-fauto\|bolt' false)"
    assert_json '.kept == "O2" and .speedup == 2'
    tunan fdo --reset
    expect 0 fdo_favouring ' -O2' --try lto --train "$(if_built_with ' -O2' 'echo wrong' 'echo right')"
    assert_json '.kept == "baseline" and .candidates[0].rejected == "output"'
}

# new_worker_project ENDING: a forked worker does all the work, in a library, and then that.
new_worker_project() {
    new_library_project
    cat >main.c <<C
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
unsigned steps_to_one(unsigned long start);
int main(void) {
    int status;
    if (fork() == 0) {
        unsigned long total = 0;
        for (unsigned long start = 1; start < 250000; start++)
            total += steps_to_one(start);
        dprintf(1, "%lu\n", total);
        $1;
    }
    wait(&status);
    printf("%d\n", status);
}
C
}

test_the_counts_of_a_worker_that_never_calls_exit_are_used() {
    need clang-19 llvm-profdata-19
    local ending compiler
    for ending in '_exit(3)' 'raise(SIGTERM)'; do
        for compiler in gcc clang-19; do
            new_worker_project "$ending"
            tunan fdo --reset
            expect 0 fdo_favouring_change libsteps.so --try pgo --toolchain $compiler
            assert_json '.kept == "pgo"'
            if [[ $compiler == gcc ]]; then
                assert_built_with text.hot steps.o
            else
                llvm-profdata-19 show --counts --function=steps_to_one tunan-fdo/pgo.profdata | grep 249999
            fi
        done
    done
}

test_counts_that_miss_a_killed_worker_are_refused() {
    need clang-19 llvm-profdata-19
    new_worker_project 'raise(SIGKILL)'
    local compiler
    for compiler in gcc clang-19; do
        expect 0 fdo_favouring_change libsteps.so --try pgo --toolchain $compiler
        assert_json '.kept == "baseline" and (.candidates[0].reason | test("counts miss.*steps_to_one"))'
    done
}

# A stand-in for BOLT before LLVM 15, which refuses today's spellings.
test_an_older_bolt_gets_the_options_that_it_knows() {
    need llvm-bolt-19
    mkdir "$scratch/old"
    cat >"$scratch/old/llvm-bolt" <<END
#!/bin/sh
for option; do
    shift
    case \$option in
    --split-functions | --no-huge-pages | --reorder-blocks=ext-tsp) echo "no \$option" >&2 && exit 1 ;;
    --split-functions=3) option=--split-functions ;;
    --reorder-blocks=cache+) option=--reorder-blocks=ext-tsp ;;
    esac
    set -- "\$@" "\$option"
done
echo "\$*" >>"$scratch/old/said"
exec llvm-bolt-19 --no-huge-pages "\$@"
END
    chmod +x "$scratch/old/llvm-bolt"
    new_project
    PATH=$scratch/old:$PATH expect 0 fdo_favouring .bolt.org.text --try bolt
    assert_json '.kept == "bolt"'
    grep -e '--data=.*--reorder-blocks=ext-tsp.*--split-functions' "$scratch/old/said"
}

test_counts_are_not_missing_where_the_work_was_inlined_into_a_function_that_runs_once() {
    new_project
    cat >main.c <<'C'
#include <stdio.h>
#include <stdlib.h>
static long work(long limit) {
    long steps = 0;
    for (long start = 1; start < 3 * limit; start++)
        for (long n = start; n != 1; steps++)
            if (n % 2) n = 3 * n + 1; else if (n % 1024 == 0) n = labs(atol("1024") + n) / 2 - 512; else n /= 2;
    return steps;
}
long (*volatile other)(const char *) = atol;
static long check(long limit) { return other("1") ? work(limit) : 0; }
int main(int argc, char **argv) { printf("%ld\n", check(atol(argv[argc - 1]))); }
C
    sed -i '1a CFLAGS += -fno-early-inlining' Makefile
    expect 0 fdo_favouring -fprofile-use --try pgo
    assert_json '.kept == "pgo" and .hottest[0].function == "main"'
}

run_tests "$@"

#!/usr/bin/env bash
# The winner in another checkout, with and without tunan, and what --status and --verify say of it.
# shellcheck disable=SC2016 # for make
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

new_cmake_project() {
    need cmake
    new_static_project
    printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(app C)' \
        'add_compile_options(-O2 -g -grecord-gcc-switches)' 'add_library(steps STATIC src/steps.c)' \
        'add_executable(app src/main.c)' 'target_link_libraries(app steps)' >CMakeLists.txt
    cmake -B build -DCMAKE_C_COMPILER="$1" >/dev/null
    train='build/app 250000'
}

# travels COMPILER MARKER METHODS: CMake names sources by their whole paths.
travels() {
    new_cmake_project "$1"
    win build/app "$2" --try "$3"
    local code
    code=$(code_of build/app)
    check_out "$scratch/another place" CMakeLists.txt src
    cmake -B obj-linux -DCMAKE_C_COMPILER="$1" >/dev/null
    expect 0 tunan build --json
    assert_json '.match == 1'
    assert_equal "$(code_of obj-linux/app)" "$code"
    expect 0 tunan fdo --status --min-match 100

    tunan fdo --export --format cmake >>CMakeLists.txt
    cmake -B "$scratch/built" -G Ninja -DCMAKE_C_COMPILER="$1" >/dev/null
    expect 0 cmake --build "$scratch/built"
    assert_lacks "$out" warning
    assert_equal "$(code_of "$scratch/built/app")" "$code"
    strip --remove-section=.comment --remove-section=.note "$scratch/built/app"
    expect 0 tunan fdo --verify "$scratch/built/app" "$scratch/built/libsteps.a" --min-match 100
}

test_gccs_counts_reach_static_functions_at_another_path_and_in_another_build_folder() {
    travels gcc -fprofile-use pgo
    objdump --syms "$scratch/built/libsteps.a" | grep -cE 'text\.hot.* (count|next)$' | grep -x 2
}

test_counts_that_were_fitted_to_samples_travel_too() {
    travels gcc -fprofile-use gcda
}

test_gccs_link_time_optimisation_travels_and_leaves_a_static_library_that_any_compiler_can_link() {
    need clang-19
    travels gcc '-fprofile-use -fltrans' pgo,lto
    clang-19 src/main.c "$scratch/built/libsteps.a" -o other
}

test_clangs_samples_reach_static_functions_at_another_path() {
    need clang-19
    travels clang-19 -fprofile-sample-use autofdo
    objdump --syms "$scratch/built/libsteps.a" | grep -E 'text\.hot.* _ZL(5count|4next)m\.__uniq'
}

test_clangs_counts_and_link_time_optimisation_travel() {
    need clang-19 ld.lld-19
    travels clang-19 '-fprofile-use Linker:.*LLD' pgo,lto
}

test_the_launcher_serves_a_single_command_that_compiles_and_links() {
    new_static_project
    printf 'app:\n\t$(CC) -O2 -g -o $@ $(CURDIR)/src/main.c $(CURDIR)/src/steps.c\n' >Makefile
    win app -fprofile-use --try pgo
    local code
    code=$(code_of app)
    check_out ../clone Makefile src
    make -s CC="$PWD/tunan-fdo/launch gcc"
    assert_equal "$(code_of app)" "$code"
    assert_equal "$(echo *)" 'Makefile app src tunan-fdo'
    expect 0 tunan fdo --verify app --min-match 100
}

# shows_a_changed_macro COMPILER
shows_a_changed_macro() {
    new_static_project
    printf 'CC = %s\nCFLAGS = -O2 -g -grecord-gcc-switches\napp: src/main.o src/steps.o\n\t$(CC) -o $@ $^\nsrc/steps.o: src/next.h Makefile\n' "$1" >Makefile
    win app -fprofile-use --try pgo
    expect 0 tunan fdo --status --json --min-match 100
    assert_json '.match == 1 and .lacks == []'

    sed -i 's|steps = 0;|& /* a comment */|' src/steps.c
    expect 1 tunan fdo --status --min-match 100
    expect 0 tunan build
    assert_contains "$err" 'Built the winner, pgo.'
    expect 0 tunan fdo --status --min-match 100

    echo "CPPFLAGS = '-DSTEP(n)=({ while (n % 4 == 0) { n /= 2; __asm__ volatile(\"\"); } n % 2 ? 3 * n + 1 : n / 2; })'" >>Makefile
    expect 0 tunan build
    assert_contains "$err" 'changed: '
    assert_lacks "$err" 'Built the winner'
    expect 1 tunan fdo --status --json --min-match 90
    assert_json '.match < 0.9 and (.changed | any(startswith("next")))'
    expect 1 tunan fdo --verify app
    assert_contains "$out" 'changed: '

    make -s -B CC="$PWD/tunan-fdo/launch $1"
    expect 0 tunan fdo --status --json
    assert_json '.changed | any(startswith("next"))'
}

test_the_match_is_what_gcc_made_of_the_profile() {
    shows_a_changed_macro gcc
}

test_the_match_is_what_clang_made_of_the_profile() {
    need clang-19
    shows_a_changed_macro clang-19
}

test_another_compiler_is_never_said_to_make_the_winner() {
    need clang-19
    new_project
    win app -fprofile-use --try pgo
    rm app ./*.o
    expect 0 tunan build CC=clang-19
    assert_lacks "$err" 'Building pgo'
    assert_contains "$err" "is for GCC and can't be made by"
    expect 1 tunan fdo --status --min-match 50
    expect 0 make -B CC="$PWD/tunan-fdo/launch clang-19"
    assert_contains "$err" "clang-19 can't make pgo: build with cc"
    expect 1 tunan fdo --verify app
}

test_verify_names_each_part_that_a_file_lacks() {
    need llvm-bolt-19
    new_project
    win app '-fprofile-use -fltrans bolt.org' --try pgo,lto,bolt
    assert_json '.kept == "pgo+lto+bolt"'
    install -s app installed-1.0
    expect 0 tunan fdo --verify app installed-1.0
    assert_contains "$out" 'installed-1.0 is the winner, pgo+lto+bolt.'

    gcc main.o steps.o -o relinked
    expect 1 tunan fdo --verify app relinked --json
    assert_json '[.files[].lacks] == [[], ["lto", "bolt"]] and [.files[].is_winner] == [true, false]'

    make -s -B CC="$PWD/tunan-fdo/launch gcc" LDFLAGS=-s
    expect 0 tunan fdo --verify app
    assert_equal "$(./app 10)" '61 steps'
    assert_lacks "$(readelf -S app)" .symtab
    make -s -B steps.o
    make -s CC="$PWD/tunan-fdo/launch gcc"
    expect 1 tunan fdo --verify app
    assert_contains "$out" 'It lacks the profile in steps.c; link-time optimisation.'

    expect 1 tunan fdo --verify Makefile
    assert_contains "$err" 'Makefile is not a program or library'
    expect 2 tunan fdo --verify
}

test_the_launcher_tries_again_after_a_crash_and_leaves_probes_alone() {
    new_project
    win app -fprofile-use --try pgo
    fake_gcc 'echo "$*" >>'"$scratch/calls"'
case "$*" in *-fno-profile-use*) ;; *steps.c*-fprofile-use*) echo "internal compiler error" >&2; exit 4 ;; esac'
    expect 0 make -B CC="$PWD/tunan-fdo/launch $scratch/fake-gcc"
    assert_contains "$err" 'crashed making steps.o; trying again with -fno-profile-use'
    assert_equal "$(./app 10)" '61 steps'
    expect 1 tunan fdo --verify app

    cp steps.c conftest.c
    : >"$scratch/calls"
    tunan-fdo/launch "$scratch/fake-gcc" -c conftest.c
    tunan-fdo/launch "$scratch/fake-gcc" -E steps.c >/dev/null
    assert_equal "$(cat "$scratch/calls")" $'-c conftest.c\n-E steps.c'
    echo 'int broken = ;' >>steps.c
    expect 1 tunan-fdo/launch gcc -c steps.c
    assert_contains "$err" 'expected expression'
}

# As Debian and Fedora set them, in a recursive build.
test_split_debug_information_and_mapped_paths_keep_a_sample_profile() {
    need clang-19
    for compiler in gcc clang-19; do
        mkdir -p "$scratch/$compiler/bin"
        cd "$scratch/$compiler" || return
        new_static_project
        printf 'all:\n\t$(MAKE) -C src\n' >Makefile
        printf 'CC = %s\nCFLAGS = -O2 -g -gsplit-dwarf -ffile-prefix-map=%s=.\n../bin/app: main.o steps.o\n\t$(CC) -o $@ $^\n' \
            "$compiler" "$PWD" >src/Makefile
        train='bin/app 250000' win bin/app tunan.compile --try autofdo
        objdump --syms src/steps.o | grep 'text\.hot'
        expect 0 tunan fdo --status --min-match 100
    done
}

test_the_launcher_adds_the_preset_that_the_winner_was_built_on() {
    new_project
    printf '[build]\npreset = ours\n[preset ours]\noptimize = 3\ndefines = OURS\n' >tunan.ini
    win app -fprofile-use --try pgo
    local code
    code=$(code_of app)
    make -s -B CC="$PWD/tunan-fdo/launch gcc"
    assert_equal "$(code_of app)" "$code"
    expect 0 tunan fdo --verify app --min-match 100
}

test_refresh_trains_the_winner_again_and_keep_takes_another_candidate() {
    need llvm-bolt-19
    new_project
    win app '-fprofile-use -fltrans bolt.org' --try pgo,lto,bolt
    sed -i 's|start /= 2;|do start /= 2; while (start % 2 == 0 \&\& ++steps);|' steps.c
    expect 1 tunan fdo --status --min-match 90
    expect 0 tunan fdo --refresh --json
    assert_json '.kept == "pgo+lto+bolt" and .speedup == null'
    assert_lacks "$err" 'Timing'
    expect 0 tunan fdo --status --min-match 100
    cp app with-bolt

    expect 0 tunan fdo --keep pgo
    assert_contains "$out" 'Kept pgo: it is the same program'
    assert_lacks "$(readelf -S app)" bolt
    [[ ! -e tunan-fdo/bolt-profiles ]]
    expect 0 tunan fdo --verify app
    expect 1 tunan fdo --verify with-bolt
    assert_contains "$out" 'It was made by another recipe.'
    expect 1 tunan fdo --keep autofdo
    assert_contains "$err" 'These did: pgo, pgo+lto, lto, pgo+lto+bolt.'
}

test_the_last_runs_metric_is_not_looked_for_in_other_commands() {
    new_project
    printf '[fdo]\nbench = ./app 1000\n' >tunan.ini
    win app -fprofile-use --try pgo
    expect 0 tunan fdo --keep pgo
    assert_contains "$out" 'Kept pgo: it is the same program'
    assert_lacks "$out" Timed:
}

test_a_refresh_that_fails_its_check_changes_nothing() {
    new_project
    win app -fprofile-use --try pgo
    check_out ../clone Makefile ./*.c
    expect 2 tunan fdo --refresh
    assert_contains "$err" 'nothing to train on'
    local before
    before=$(tree_digest)
    expect 1 tunan fdo --refresh --train "$train" --check "$(if_built_with -fprofile-use false)"
    assert_contains "$err" "pgo can't be made again, so nothing was changed"
    assert_equal "$(tree_digest)" "$before"
}

run_tests "$@"

#!/usr/bin/env bash
# `tunan build` on makefiles and on commands of the user's own.
# shellcheck disable=SC2016 # makefiles hold dollar signs
# shellcheck source=tests/testlib.sh
. "$(dirname "$0")/../testlib.sh"
# shellcheck source=tests/build/projects.sh
. "$TUNAN_SOURCE/tests/build/projects.sh"

test_a_build_counts_what_really_ran() {
    write_make_project
    builds 3 2
    assert_json '.run > 0 and .system == "make" and (.program | endswith("/app"))'
    says ./app gcc0
    builds 0 0
    touch main.c
    builds 1 1
}

test_a_preset_remakes_what_it_affects_and_going_back_compiles_nothing() {
    write_make_project
    builds 3 2 --preset one
    builds 0 0 --preset one
    builds 0 2 --preset relink
    builds 3 2 --preset two
    says ./app gcc2
    builds 0 0 --preset one
    says ./app gcc1
    make -q
    make install PREFIX=installed
    says installed/app gcc1
    builds 3 2
    says ./app gcc0
}

test_a_stored_output_is_not_used_once_a_header_has_changed() {
    need clang
    for compiler in gcc clang; do
        mkdir "$compiler"
        write_make_project "$compiler"
        mv ./*.[ch] Makefile tunan.ini "$compiler"
        builds 3 2 -C "$compiler" --preset one
        builds 3 2 -C "$compiler" --preset two
        builds 0 0 -C "$compiler" --preset one
        sed -i 's/FAMILY TEXT/"new" TEXT/' "$compiler/how.h"
        builds 3 2 -C "$compiler" --preset two
        says "$compiler/app" new2
    done
}

test_a_tree_that_plain_make_built_needs_no_clean() {
    write_make_project "$(command -v gcc)"
    make
    builds 0 0
    builds 3 2 --preset one
    says ./app gcc1
    touch fixed.c
    make
    expect 0 tunan build --preset one
    says ./app gcc1
}

test_a_file_that_no_rule_makes_is_left_as_it_was() {
    write_make_project
    make
    mv fixed.o vendor.o
    sed -i 's/fixed\.o/vendor.o/' Makefile
    rm libfixed.a
    before=$(stat -c '%y %i %s' vendor.o)
    builds 2 2 --preset one
    assert_equal "$(./app)" "gcc1 gcc0 gcc1"
    assert_equal "$(stat -c '%y %i %s' vendor.o)" "$before"
    builds 0 0 --preset one
}

test_a_toolchain_takes_the_place_of_a_hard_coded_compiler() {
    need clang
    write_make_project
    builds 3 2
    builds 0 0 --toolchain gcc
    builds 3 2 --toolchain clang --explain
    assert_contains "$err" "Made main.o: the compiler changed from"
    says ./app clang0
    builds 3 2
    says ./app gcc0
}

test_compiling_and_linking_in_one_step_with_a_rule_that_has_no_prerequisites() {
    write_sources
    printf 'app:\n\tgcc -o app main.c fixed.c shared.c\n' >Makefile
    make
    builds 3 1 --preset one
    says ./app gcc1
    builds 3 1 --preset two
    builds 0 0 --preset one
    says ./app gcc1
    assert_equal "$(echo app*)" app
}

test_intermediate_objects_and_copies_follow_the_variant() {
    write_sources
    printf '%s\n' 'copy: app; cp app copy && strip copy' '.INTERMEDIATE: main.o fixed.o shared.o' \
        'app: main.o fixed.o shared.o; $(CC) -o app.tmp $^ && mv app.tmp app' >Makefile
    builds 3 1 --preset one
    builds 0 0 --preset one
    builds 3 1 --preset two
    says ./copy gcc2
}

test_any_command_is_followed_through_a_bare_environment_and_response_files() {
    write_sources
    echo "-o 'my app' main.c fixed.c shared.c" >arguments
    builds 3 1 --preset one -- env -i PATH="$PATH" sh -c 'gcc @arguments'
    assert_json '.program | endswith("/my app")'
    says './my app' gcc1
    builds 3 1 --preset two -- gcc @arguments
    says './my app' gcc2
}

test_a_command_that_builds_nothing_runs_once() {
    write_make_project
    builds 3 2
    builds 0 0 --preset one -- sh -c 'echo ran >>runs'
    assert_equal "$(<runs)" ran
    make -q
}

test_a_toolchain_serves_an_ordinary_user_with_no_compiler_on_the_path() {
    mkdir few
    for program in make sh as ld ar mktemp rm cat; do
        ln -s "$(type -P $program)" few
    done
    write_make_project
    for counts in one:3 two:3 one:0; do
        expect 0 as_ordinary_user sh -c 'tunan=$(command -v tunan); PATH=$PWD/few exec "$tunan" "$@"' sh \
            build --json --toolchain "$(type -P gcc)" --preset "${counts%:*}"
        assert_json ".compiled == ${counts#*:}"
    done
    says ./app gcc1
}

test_a_static_parent_does_not_hide_a_compile() {
    write_sources
    echo '#include <unistd.h>
int main(int count, char **words) { return execvp(words[1], words + 1); }' >"$TMPDIR/launch.c"
    gcc -static -o "$TMPDIR/launch" "$TMPDIR/launch.c"
    builds 3 1 --preset one -- "$TMPDIR/launch" gcc -o app main.c fixed.c shared.c
    says ./app gcc1
}

test_a_compile_that_gets_past_the_shims_is_explained() {
    ln -s "$(command -v gcc)" "$TMPDIR/oddly-named"
    write_make_project "$TMPDIR/oddly-named"
    builds 0 0
    for _ in 1 2; do
        expect 1 tunan build --preset one
        assert_contains "$err" "got past tunan"
        assert_contains "$err" "main.o, from main.c"
    done
}

test_a_configure_script_sees_the_compiler_as_it_is() {
    write_sources
    printf '%s\n' '#!/bin/sh' 'gcc -o trial main.c fixed.c shared.c && ./trial >found' >configure
    chmod +x configure
    builds 3 1 --preset one -- sh -c './configure && gcc -o app main.c fixed.c shared.c'
    assert_equal "$(<found)" "gcc0 gcc0 gcc0"
    says ./app gcc1
}

test_assembler_sources_bear_a_variant_under_werror() {
    need clang
    printf '.data\n.byte 1\n' >table.s
    printf '[preset strict]\nflags = -fno-strict-aliasing -g\ndefines = X\n' >tunan.ini
    builds 1 0 --preset strict -- clang -Werror -c table.s
}

test_options_and_variables_mean_what_they_mean_to_make() {
    mkdir project
    printf '%s\n' 'all: bad good' 'bad:; false' 'good:; echo "$(WORD) $(MAKEFLAGS)" >good' >project/Makefile
    expect 0 tunan build -C project -n good
    assert_contains "$out" "echo"
    expect 1 tunan build -C project
    [[ ! -e project/good ]]
    expect 1 tunan build -C project -k -j2 'WORD=a b'
    assert_contains "$(<project/good)" "a b k -j2 --jobserver"
    rm project/good
    expect 0 tunan build -C project -j good
    expect 2 tunan build -C project -j0
}

test_the_jobserver_of_an_outer_make_is_shared() {
    mkdir inner
    printf 'all:; @echo "$(MAKEFLAGS)" >../inner-flags\n' >inner/Makefile
    printf 'all:; +@echo "$(MAKEFLAGS)" >outer-flags; tunan build -C inner\n' >Makefile
    expect 0 make -j3
    assert_lacks "$err" "jobserver unavailable"
    assert_equal "$(grep -o -- '--jobserver[^ ]*' inner-flags)" "$(grep -o -- '--jobserver[^ ]*' outer-flags)"
}

test_a_dry_run_shows_what_a_preset_would_remake_and_changes_nothing() {
    write_make_project
    builds 3 2
    before=$(stat -c '%n %y' ./*)
    expect 0 tunan build -n --explain --preset one
    assert_contains "$out" "-c main.c"
    assert_contains "$err" "Would remake main.o: the flags changed"
    assert_equal "$(stat -c '%n %y' ./*)" "$before"
    builds 0 0
}

test_diagnostics_are_found_in_chinese_too() {
    need gfortran javac localedef
    localedef -i zh_CN -f UTF-8 "$scratch/zh_CN.UTF-8"
    mkdir sub
    printf 'int main(void)\n{\n    int idle;\n    return missing;\n}\n' >sub/bad.c
    printf 'program p\n x =\nend\n' >sub/bad.f90
    echo 'class Bad { int x = ""; }' >sub/Bad.java
    printf 'all:\n\t-gcc -Wall -c bad.c\n\t-gfortran -c bad.f90\n\tjavac Bad.java\n' >sub/Makefile
    printf 'all:; $(MAKE) -C sub\n' >Makefile
    expect 1 env LOCPATH="$scratch" LC_ALL=zh_CN.UTF-8 tunan build --events
    assert_contains "$out" 进入目录
    assert_contains "$out" 'bad.c:4:12: 错误'
    assert_equal "$(jq -r 'select(.event == "diagnostic") | "\(.file):\(.line) \(.severity)"' <<<"$out" | sed "s|^$PWD/||")" \
        "$(printf 'sub/%s\n' 'bad.c:4 error' 'bad.c:4 note' 'bad.c:3 warning' 'bad.f90:2 error' 'Bad.java:1 error')"
}

test_a_failure_quotes_the_compiler_and_gives_its_place() {
    mkdir sub
    printf 'int main(void)\n{\n    return missing;\n}\n' >sub/bad.c
    printf 'all:; $(MAKE) -C sub bad.o\n' >Makefile
    expect 1 tunan build --events
    assert_json '.[0] | (.file | test("^/.*/sub/bad.c$")) and .line == 3 and .column == 12' \
        "$(jq -s 'map(select(.event == "diagnostic" and .severity == "error"))' <<<"$out")"
    expect 1 tunan build
    assert_contains "$err" 'the build failed: `make` exited with status 2'
    assert_contains "$err" "| bad.c:3:12: error"
}

test_each_linkers_errors_give_their_place() {
    local linker flag line
    need ld.gold ld.lld
    printf 'int missing(void);\nint main(void)\n{\n    return missing();\n}\n' >main.c
    for linker in bfd gold lld; do
        for line in 0 4; do
            flag=-g$((line / 2))
            expect 1 tunan build --events -- gcc "$flag" -fuse-ld="$linker" main.c
            assert_json "map([.file, .line, .severity, (.text | test(\"^undefined .*missing\"))])
                == [[\"$PWD/main.c\", $line, \"error\", true]]" \
                "$(jq -s 'map(select(.event == "diagnostic"))' <<<"$out")"
        done
    done
}

test_events_say_once_which_flags_several_files_got() {
    touch a.c b.c
    printf 'all: a.o b.o\n' >Makefile
    printf '[build]\npreset = debug\n' >tunan.ini
    expect 0 tunan build --events -j1 CFLAGS=-Wall
    assert_json 'any(.text | test("^Flags used for a.c and 1 more: .*cc -Wall -c -O0 -g$"))' \
        "$(jq -s . <<<"$out")"
    expect 0 tunan build --events -j1 CFLAGS=-Wall --preset none
    assert_json 'any(.text | test("^Flags used for .*cc -Wall -c$"))' "$(jq -s . <<<"$out")"
}

test_compile_commands_are_written_unless_another_tool_wrote_them() {
    write_make_project
    builds 3 2 --preset one
    assert_json 'length == 3 and all(.arguments | index("-DMARK=1"))' "$(<compile_commands.json)"
    echo '[]' >compile_commands.json
    builds 3 2 --preset two
    assert_equal "$(<compile_commands.json)" '[]'
}

# A compiler that writes half of fixed.o and then waits, for as long as the file `hold` exists.
write_halting_compiler() {
    mkdir tools
    cat >tools/gcc <<END
#!/bin/sh
case "\$*" in *fixed.c*) if [ -e hold ]; then
    echo half >fixed.o; echo \$\$ >halted
    while [ -e hold ]; do sleep 0.05; done; exit 1
fi ;; esac
exec $(command -v gcc) "\$@"
END
    chmod +x tools/gcc
    write_make_project "$PWD/tools/gcc"
    echo '.PRECIOUS: %.o' >>Makefile
    at_exit rm -f "$PWD/hold"
}

test_the_build_after_a_kill_mends_the_tree() {
    write_halting_compiler
    builds 3 2
    for signal in KILL TERM; do
        touch hold
        tunan build --preset one &
        wait_until test -s halted
        kill "-$signal" $!
        rm hold halted
        wait $! && fail "the build was not stopped"
        expect 0 tunan build
        says ./app gcc0
        make -q
    done
}

test_a_second_build_waits_for_the_first() {
    write_halting_compiler
    touch hold
    tunan build --preset one &
    wait_until test -s halted
    TUNAN_HOME=$scratch/other tunan build --preset two 2>second.log &
    wait_until grep -q "Waiting for another tunan" second.log
    rm hold
    wait $!
    wait
    says ./app gcc2
}

test_a_build_that_calls_tunan_is_refused_and_does_not_hang() {
    printf 'all:; tunan build\n' >Makefile
    expect 1 tunan build
    assert_contains "$err" "within its own build"
}

test_a_sanitized_program_runs_inside_a_build() {
    write_make_project
    printf 'check: app; ./app\n' >>Makefile
    # Older sanitizer runtimes crash at random under wide address randomisation, but only in a PIE.
    printf '[preset asan]\nlink-flags = -no-pie\n' >>tunan.ini
    sed -i 's/^app:.*/app: main.o fixed.o shared.o/; s/main.o -L.*/$^/' Makefile
    ASAN_OPTIONS=detect_leaks=0 builds 3 1 --preset asan check
    assert_contains "$err" "gcc0 gcc0 gcc0"
    assert_contains "$(nm app)" __asan_init
}

test_spaces_in_every_path_do_no_harm() {
    mkdir "$scratch/my prefix" "my project"
    cp -RL "$TUNAN_BUILD"/{bin,libexec} "$scratch/my prefix"
    export PATH="$scratch/my prefix/bin:$PATH" TUNAN_HOME="$scratch/my home"
    cd "my project"
    write_make_project
    builds 3 2 --preset one
    builds 3 2 --preset two
    builds 0 0 --preset one
    says ./app gcc1
}

run_tests "$@"

#!/usr/bin/env bash
# Projects with no build system: the targets of tunan.ini, `tunan init` and `tunan run`.
# shellcheck disable=SC2016 # makefiles and scripts hold dollar signs
# shellcheck source=tests/testlib.sh
. "$(dirname "$0")/../testlib.sh"
# shellcheck source=tests/build/projects.sh
. "$TUNAN_SOURCE/tests/build/projects.sh"

test_a_lone_source_builds_and_runs() {
    write_hello hello.c
    write_hello other.c
    expect 1 tunan run
    assert_contains "$err" 'Run `tunan build` first'
    builds 1 1 hello.c
    builds 1 1 other.c
    expect 0 tunan run
    assert_equal "$out" other
    builds 0 0 hello.c
    expect 0 tunan run
    assert_equal "$out" hello
    expect 1 tunan run 'a $word'
    assert_equal "$out" 'a $word'
    expect 7 tunan run -- sh -c 'exit 7'
    expect 1 tunan build helo.c
    assert_contains "$err" "Did you mean hello.c?"
}

test_programs_and_libraries_follow_headers_commands_and_presets() {
    write_declared_project
    builds 3 2
    (cd / && says "$OLDPWD/app" gcc0)
    builds 0 0
    touch -d 2001-01-01 how.h
    builds 3 2
    echo 'defines = MARK=5' >>tunan.ini
    builds 1 1 --explain
    assert_contains "$err" "main.c.o: its command changed"
    sed -i '$d' tunan.ini
    builds 3 2 --preset one
    builds 3 2 --preset two
    builds 0 0 --preset one
    says ./app gcc1
    builds 0 0 clean
    [[ ! -e app && ! -e lib/libshared.so ]]
    builds 1 0 fixed
}

test_a_new_or_removed_source_is_noticed() {
    mkdir -p 'src/a b/deep'
    write_hello src/main.c
    printf '[program app]\nsources = src/**/*.c\n' >tunan.ini
    builds 1 1
    echo 'int extra;' >'src/a b/deep/$x.c'
    builds 1 1
    assert_json 'length == 2' "$(<compile_commands.json)"
    builds 0 0
    rm 'src/a b/deep/$x.c'
    builds 0 1
    assert_lacks "$(nm app)" extra
}

test_commands_make_headers_and_sources_with_a_tool_of_the_project() {
    write_hello tool.c
    printf '#include <stdio.h>\n#include "made.h"\nextern int n;\nint main(void) { printf("%%d", N + n); }\n' >main.c
    echo 1 >number
    cat >tunan.ini <<'END'
[program tool]
sources = tool.c
[command generate]
inputs = tool number
outputs = gen/made.h gen/made.c
run = ./tool >>ran; echo "#define N $(cat number)" >gen/made.h; echo 'int n = 10;' >gen/made.c
[program app]
sources = main.c gen/*.c
include = gen
[command check]
needs = app
run = ./app >checked
END
    builds 3 2 -j2
    [[ ! -e checked ]]
    builds 0 0
    echo 2 >number
    builds 2 1 check
    assert_equal "$(<checked) $(wc -l <ran)" "12 2"
}

test_fortran_is_compiled_in_module_order_and_mixes_with_cxx() {
    need gfortran g++
    printf 'program p\n  USE, non_intrinsic :: &\n  ! between\n  Middle\n  call show\nend\n' >a.f90
    printf 'module middle ! use nothing\n  use base\ncontains\n  subroutine show\n    print "(i0)", n + twice(1)\n  end\nend\n' >b.f90
    printf 'module base\n  include "n.inc"\n  interface\n    integer function twice(x) bind(c)\n      integer, value :: x\n    end\n  end interface\nend\n' >c.f90
    echo 'integer, parameter :: n = 40' >n.inc
    printf 'extern "C" int twice(int x) { int *p = new int(x); return 2 * *p; }\n' >d.cc
    printf '[program app]\nsources = *.f90 *.cc\n' >tunan.ini
    builds 4 1 -j2
    assert_equal "$(./app)" 42
    touch c.f90
    builds 1 1
    sed -i s/40/50/ n.inc
    builds 3 1
    assert_equal "$(./app)" 52
    echo 'nonsense' >>a.f90
    expect 1 tunan build --events
    assert_json 'any(.event == "diagnostic" and .line == 7 and (.file | endswith("/a.f90")))' "$(jq -s . <<<"$out")"
}

test_jars_use_each_other_and_run() {
    need javac jar java
    mkdir -p core/demo app data
    echo 'package demo; public class Core { public static String word() { return "java"; } }' >core/demo/Core.java
    echo 'public class Main { public static void main(String[] a) {
        System.out.println(demo.Core.word() + (Main.class.getResource("/note") != null)); } }' >app/Main.java
    touch data/note
    printf '%s\n' '[jar app]' 'sources = app/*.java' 'libraries = core' 'main-class = Main' 'resources = data' \
        '[jar core]' 'sources = core/**/*.java' 'output = lib/core.jar' >tunan.ini
    expect 0 tunan build
    expect 0 tunan run
    assert_equal "$out" javatrue
    expect 0 tunan build
    assert_lacks "$out" JAR
}

test_the_longest_path_goes_first() {
    cat >tunan.ini <<'END'
[command a]
outputs = a
run = echo a >>order; touch a
[command b1]
outputs = b1
run = echo b1 >>order; touch b1
[command b2]
inputs = b1
outputs = b2
run = echo b2 >>order; touch b2
[command c]
outputs = c
run = echo c >>order; touch c
END
    expect 0 tunan build -j1
    assert_equal "$(head -n 1 order)" b1
}

test_jobs_run_at_once_and_keep_their_output_together() {
    for pair in a:b b:a; do
        printf '[command %s]\noutputs = %s\nrun = echo %s1; touch %s; until [ -e %s ]; do sleep 0.05; done; echo %s2\n' \
            "${pair%:*}" "${pair%:*}" "${pair%:*}" "${pair%:*}" "${pair#*:}" "${pair%:*}"
    done >tunan.ini
    printf 'all:; +@timeout 100 tunan build\n' >outer.mk
    expect 0 make -j2 -f outer.mk
    assert_contains "${err//$'\n'/ }" "b1 b2"
}

test_a_failure_stops_the_build_unless_told_to_keep_going() {
    printf '%s\n' '[command bad]' 'outputs = bad' 'run = echo half >bad; false' \
        '[command after]' 'inputs = bad' 'outputs = after' 'run = touch after' \
        '[command other]' 'outputs = other' 'run = touch other' >tunan.ini
    expect 0 tunan build -n
    assert_contains "$out" "touch after"
    expect 1 tunan build -j1
    [[ ! -e other ]]
    expect 1 tunan build -j1 -k
    [[ -e other && ! -e after ]]
    printf '[command lazy]\noutputs = lazy\nrun = true\n' >tunan.ini
    expect 1 tunan build
    assert_contains "$err" "did not write its output lazy"
}

test_what_a_killed_job_wrote_is_not_trusted() {
    printf '%s\n' '[command slow]' 'inputs = in' 'outputs = out' \
        'run = exec 9>lock; flock 9; echo half >out; while [ -e hold ]; do touch held; sleep 0.05; done; [ -e held ] || cat in >out' >tunan.ini
    echo whole >in
    expect 0 tunan build
    cp -p in saved
    touch in hold
    at_exit rm -f "$PWD/hold"
    tunan build &
    wait_until test -e held
    kill -KILL $!
    wait $! || true
    rm hold
    wait_until flock -n lock true
    rm held
    cp -p saved in
    expect 0 tunan build
    assert_equal "$(<out)" whole
}

test_a_log_cut_at_any_point_costs_only_a_rebuild() {
    for name in a b c; do
        printf '[command %s]\noutputs = %s\nrun = touch %s\n' $name $name $name
    done >tunan.ini
    expect 0 tunan build
    RANDOM=1
    for _ in {1..8}; do
        truncate -s $((RANDOM % $(stat -c %s .tunan/log))) .tunan/log
        expect 0 tunan build
        assert_contains "$out" RUN
        expect 0 tunan build
        assert_lacks "$out" RUN
    done
}

test_cycles_are_reported() {
    printf '[command %s]\ninputs = %s\noutputs = %s\nrun = true\n' one b a two a b >tunan.ini
    expect 1 tunan build
    assert_contains "$err" "cycle: a -> b -> a"
    touch x.c
    printf '[library %s]\nsources = x.c\nlibraries = %s\n' one two two one >tunan.ini
    expect 1 tunan build
    assert_contains "$err" "tunan.ini:6: the libraries form a cycle: one -> two -> one"
}

# refuses MESSAGE LINE...: tunan.ini with these lines gets that message.
refuses() {
    printf '%s\n' "${@:2}" >tunan.ini
    expect 1 tunan build
    assert_contains "$(tr -s '\n ' ' ' <<<"$err")" "$1"
}

test_mistakes_in_the_file_are_named_with_their_place() {
    write_hello main.c
    refuses 'tunan.ini:2: there is no file mian.c Did you mean main.c?' '[program app]' 'sources = mian.c'
    refuses 'tunan.ini:2: no file matches src/*.c' '[program app]' 'sources = src/*.c'
    refuses 'tunan.ini:2:' '[program app]' 'soruces = main.c'
    assert_contains "$err" sources
    refuses 'Did you mean [program app]?' '[progam app]'
    refuses 'must be written [program NAME]' '[program]'
    refuses 'tunan.ini:3: type is "shraed"' '[library a]' 'sources = main.c' 'type = shraed'
    refuses 'tunan.ini:2: jobs must be 1 or more' '[build]' 'jobs = 0'
    refuses 'tunan.ini:2:' '[program app]' "sources = 'main.c"
    refuses "can't write main.c" '[program app]' 'sources = main.c' 'output = main.c'
    refuses 'tunan.ini:2: there is no preset "relase" Did you mean "release"?' \
        '[build]' 'preset = relase' '[program app]' 'sources = main.c'
    refuses 'inherits from itself' '[build]' 'preset = a' '[preset a]' 'inherits = a' '[program app]' 'sources = main.c'
    refuses 'does not take the flags of the preset "a"' \
        '[build]' 'preset = a' '[preset a]' 'cpu = no-such' '[program app]' 'sources = main.c'
    refuses 'app is made twice' '[program app]' 'sources = main.c' '[command c]' 'outputs = app' 'run = true'
}

test_the_file_reads_the_same_however_it_was_saved() {
    write_declared_project
    builds 3 2 --preset one
    sed -i -E 's/^([a-z-]+) = /  \U\1\E\t=  /; s/^\[([a-z]+)/[\u\1/; s/$/ \r/; 1s/^/\xef\xbb\xbf/' tunan.ini
    builds 0 0 --preset one
}

test_init_declares_what_it_finds() {
    mkdir -p src include tools
    write_sources
    rm tunan.ini
    mv ./*.c src
    mv how.h include
    expect 0 tunan init
    builds 3 1
    says ./work gcc0
    expect 1 tunan init
    rm tunan.ini
    write_hello tools/hello.c
    expect 0 tunan init
    builds 4 2
    says ./main gcc0
    mkdir made
    touch made/CMakeLists.txt
    expect 0 tunan init -C made
    assert_contains "$(<made/tunan.ini)" "system = cmake"
    sed -i -E 's/^# ([a-z]+ = |\[)/\1/' made/tunan.ini
    expect 1 tunan init -C made
    assert_contains "$err" "is already there"
}

test_history_shows_the_build_and_exports_a_timeline() {
    write_declared_project
    builds 3 2 --preset one -j2
    expect 0 tunan history 1 --timeline trace.json
    for part in "Toolchain:" -DMARK=1 "Slowest of 6" "CC main.c"; do
        assert_contains "$out" "$part"
    done
    assert_json '[.traceEvents[] | select(.ph == "X" and .dur > 0)] | length == 6 and any(.name == "main.c")
        and (group_by(.tid) | all(. as $t | all(range(1; length); $t[.].ts >= $t[. - 1].ts + $t[. - 1].dur)))' "$(<trace.json)"
}

test_any_of_mpis_wrappers_names_them_all() {
    need mpif90.openmpi mpicxx.mpich
    printf 'use mpi_f08\ncall MPI_Init()\ncall MPI_Finalize()\nend\n' >p.f90
    printf '#include <mpi.h>\n#include <string>\nint main() { std::string s("x"); MPI_Init(0, 0); return MPI_Finalize(); }\n' >q.cc
    local wrapper
    for wrapper in mpif90 mpif77 mpifort mpicxx mpic++ mpicc mpif90.openmpi mpicxx.mpich; do
        rm -rf p q .tunan
        expect 0 tunan build --toolchain $wrapper p.f90
        expect 0 tunan build --toolchain $wrapper q.cc
        [[ $wrapper != *.mpich ]] || assert_contains "$(readelf -d p q)" libmpich
    done
}

run_tests "$@"

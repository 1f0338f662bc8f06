#!/usr/bin/env bash
# `tunan build` remakes only what the project's own steps made, and reuses nothing that is stale.
# shellcheck disable=SC2016 # makefiles hold dollar signs
# shellcheck source=tests/testlib.sh
. "$(dirname "$0")/../testlib.sh"
# shellcheck source=tests/build/projects.sh
. "$TUNAN_SOURCE/tests/build/projects.sh"

# write_printer EXPRESSION [PREAMBLE]: a program that prints a number.
write_printer() {
    printf '#include <stdio.h>\n%b\nint main(void) { printf("%%d\\n", %s); }\n' "${2:-}" "$1" >main.c
    printf 'app: main.o\n\t$(CC) -o $@ $^\n' >Makefile
}

test_a_vendors_object_is_not_remade_from_a_stub_beside_it() {
    write_printer 'answer()' 'int answer(void);'
    sed -i '1s/$/ answer.o/' Makefile
    echo 'int answer(void) { return 0; }' >answer.c
    touch -d 2019-05-05 answer.c
    echo 'int answer(void) { return 42; }' | gcc -c -x c - -o answer.o
    make -s
    local before
    before=$(stat -c '%y %i' answer.o)
    builds 1 1 --preset release
    assert_equal "$(./app) $(stat -c '%y %i' answer.o)" "42 $before"
}

test_an_object_that_is_checked_in_is_left_whatever_it_was_made_from() {
    need git
    write_printer 'answer()' 'int answer(void);'
    sed -i '1s/$/ answer.o/' Makefile
    echo 'int answer(void) { return N; }' >answer.c
    gcc -DN=42 -c answer.c
    git init -q . && git add answer.o
    make -s
    builds 1 1 --preset release
    assert_equal "$(./app)" 42
}

test_a_tool_of_the_users_own_is_not_fetched_again_and_the_command_runs_once() {
    write_printer 1
    printf 'all: app helper\n\techo ran >>../ran\nhelper:\n\tcp /bin/true $@\n' >>Makefile
    echo 'int main(void) { return 7; }' | gcc -x c - -o helper
    echo mine | tee app.tmp main.o.tunan app.tunan-old >main.o.tmp
    make -s all
    expect 0 tunan build --preset release -- make all
    expect 7 ./helper
    assert_equal "$(wc -l <../ran)" 2
    assert_equal "$(cat app.t* main.o.t* | uniq -c | tr -d ' ')" 4mine
}

test_a_program_that_plain_make_stripped_or_linked_with_lto_is_remade() {
    local flag
    for flag in -s -flto; do
        mkdir "./$flag" && cd "./$flag"
        write_printer 1
        printf 'app: main.c\n\tgcc %s -o $@ $<\n' $flag >Makefile
        make -s
        builds 1 1 --preset release
    done
}

test_a_copy_is_kept_of_what_was_remade_with_no_record_of_it() {
    write_printer 1
    make -s
    cp app "$scratch/app"
    builds 1 1 --preset release
    cmp "$scratch/app" "$TUNAN_HOME"/projects/*/replaced/*/app
}

# is_followed CHANGE...: after that command, a clean build under an earlier preset prints 2, not 1.
is_followed() {
    expect 0 tunan build --preset release
    assert_equal "$(./app)" 1
    expect 0 tunan build --preset debug
    "$@"
    rm -f app ./*.o
    expect 0 tunan build --preset release
    assert_equal "$(./app)" 2
}

write() {
    printf '%b\n' "$2" >"$1"
}

test_a_header_that_now_shadows_another_is_seen() {
    mkdir near far
    write far/value.h '#define VALUE 1'
    write_printer VALUE '#include "value.h"'
    echo 'CPPFLAGS = -Inear -Ifar' >>Makefile
    is_followed write near/value.h '#define VALUE 2'
}

test_a_header_that_was_only_asked_for_is_seen() {
    write_printer VALUE '#if __has_include("extra.h")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif'
    is_followed touch extra.h
}

test_a_file_that_the_assembler_includes_is_seen() {
    write value.txt 1
    write_printer "value[0] - '0'" 'extern const char value[];\n__asm__(".pushsection .rodata\\nvalue: .incbin \\"value.txt\\"\\n.popsection");'
    is_followed write value.txt 2
}

test_an_embedded_file_is_seen() {
    need clang-19
    write value.txt 1
    write_printer "value[0] - '0'" 'const char value[] = {\n#embed "value.txt"\n};'
    echo 'CC = clang-19 -std=c23' >>Makefile
    is_followed write value.txt 2
}

test_a_response_file_and_a_specs_file_are_seen() {
    write_printer VALUE
    write options -DVALUE=1
    echo 'CPPFLAGS = @options' >>Makefile
    is_followed write options -DVALUE=2
    write my.specs '*cpp:\n+ -DVALUE=1'
    write options -specs=my.specs
    rm app main.o
    is_followed write my.specs '*cpp:\n+ -DVALUE=2'
}

test_a_fortran_module_is_seen() {
    need gfortran
    write values.f90 'module values\ninteger, parameter :: value = 1\nend module'
    write main.f90 'use values\nprint "(i0)", value\nend'
    printf 'app: main.o\n\tgfortran -o $@ $^\nmain.o: main.f90 values.o\n\tgfortran -c $<\nvalues.o: values.f90\n\tgfortran -c $<\n' >Makefile
    is_followed sed -i 's/= 1/= 2/' values.f90
}

test_a_cxx_module_is_seen() {
    need g++
    write values.cc 'export module values;\nexport inline int value() { int n = 1; return n; }'
    write main.cc 'import values;\nextern "C" int printf(const char *, ...);\nint main() { printf("%d\\n", value()); }'
    printf 'CXXFLAGS = -std=c++20 -fmodules-ts\napp: main.o values.o\n\tg++ -o $@ $^\nmain.o: values.o\n' >Makefile
    is_followed sed -i 's/= 1/= 2/' values.cc
}

test_a_plug_in_is_seen() {
    write_printer 'VALUE'
    write plugin.c 'int plugin_is_GPL_compatible;\nint plugin_init(void *a, void *b) { return 0; }'
    gcc -shared -fPIC plugin.c -o ../plugin.so
    echo 'CFLAGS = -DVALUE=1 -fplugin=../plugin.so' >>Makefile
    builds 1 1 --preset release
    builds 1 1 --preset debug
    builds 0 0 --preset release
    builds 0 0 --preset debug
    gcc -shared -fPIC -O2 plugin.c -o ../plugin.so
    expect 0 tunan build --json --preset release
    assert_json '.compiled == 1'
}

test_a_preset_reaches_an_external_project() {
    need cmake
    mkdir inner
    (cd inner && write_printer VALUE '#ifdef NDEBUG\n#define VALUE 2\n#else\n#define VALUE 1\n#endif')
    write inner/CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)\nproject(inner C)\nadd_executable(app main.c)'
    write CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)\nproject(outer C)\ninclude(ExternalProject)
        ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR inner INSTALL_COMMAND "")'
    expect 0 tunan build --preset debug
    assert_equal "$(build/inner/app)" 1
    expect 0 tunan build --preset release
    assert_equal "$(build/inner/app)" 2
}

run_tests "$@"

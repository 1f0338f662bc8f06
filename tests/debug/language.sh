#!/usr/bin/env bash
# Debugging in Chinese: what tunan says is translated, and nothing else depends on the language.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    gcc -g -pthread "$programs/single.c" -o "$shared/single"
}

use_chinese() {
    need gdb localedef
    [[ -d $shared/zh_CN.UTF-8 ]] || localedef -i zh_CN -f UTF-8 "$shared/zh_CN.UTF-8"
    chinese=(env -u LANGUAGE "LOCPATH=$shared" LC_ALL=zh_CN.UTF-8)
}

# with_node_script COMMAND: makes ./own/bin/tunan, which runs that shell command for tunan-node.
with_node_script() {
    mkdir -p own/bin own/libexec/tunan
    cp "$TUNAN_BUILD/bin/tunan" own/bin
    cp "$TUNAN_BUILD"/libexec/tunan/{tunan-rank,libtunan-mpi.so} own/libexec/tunan
    ln -s "$TUNAN_BUILD/share" own
    printf '#!/bin/sh\nexec %s\n' "$1" >own/libexec/tunan/tunan-node
    chmod +x own/libexec/tunan/tunan-node
}

# report_mismatch TUNAN...: two ranks, with a debugger each, differ in a collective.
report_mismatch() {
    mpicc.mpich -w -g -pthread "$programs/hangs.c" -o app
    expect 1 "$@" debug --batch --json --ranks-per-debugger 1 --mpi "$mpirun -n 2" -- ./app truncated
}

test_a_report_is_translated_and_its_fixed_values_are_not() {
    use_chinese
    expect 1 "${chinese[@]}" tunan debug --batch --html report.html -- "$shared/single" crash
    assert_contains "$out" '崩溃：SIGSEGV'
    assert_contains "$out" '程序崩溃了。'
    assert_contains "$(<report.html)" '<html lang="zh-CN">'
    expect 1 "${chinese[@]}" tunan debug --batch --json -- "$shared/single" crash
    assert_json '.outcome == "crashed" and .stops[0].reason == "crash"'
}

# Debian's gdb has no catalogue, but it passes on libc's messages by the same rules.
test_gdb_speaks_english_and_the_program_keeps_the_users_language() {
    use_chinese
    expect 1 "${chinese[@]}" gdb -batch -nx -ex 'cd /missing'
    assert_contains "$out$err" '没有那个文件或目录'
    run with_input 'cd /missing' "${chinese[@]}" tunan debug --prompt -- "$shared/single"
    assert_contains "$out$err" 'No such file or directory'

    expect 0 "${chinese[@]}" tunan debug --batch -- env
    assert_contains "$out" LC_ALL=zh_CN.UTF-8
    assert_lacks "$out" LANGUAGE=
    expect 0 "${chinese[@]}" LANGUAGE=zh_CN:en tunan debug --batch -- env
    assert_contains "$out" LANGUAGE=zh_CN:en
}

test_a_call_that_is_cancelled_says_so_in_chinese() {
    use_chinese
    run with_input $'set call-timeout 1\nprint (int)pause()' "${chinese[@]}" tunan debug --prompt -- "$shared/single"
    assert_contains "$out$err" '该调用在 1 秒后仍未返回，已被取消'
}

test_a_node_answers_in_tunans_language_whatever_its_own() {
    use_mpi mpich
    use_chinese
    with_node_script "env LC_ALL=C LANGUAGE=en $TUNAN_BUILD/libexec/tunan/tunan-node"
    report_mismatch "${chinese[@]}" own/bin/tunan
    assert_json '.hang.findings[0].calls[0].call == "MPI_Bcast（根 0，32 字节）"'
    assert_lacks "$err" 'gdb 在本机运行'

    printf '#!/bin/sh\nexec %s\n' "${chinese[*]} $TUNAN_BUILD/libexec/tunan/tunan-node" >own/libexec/tunan/tunan-node
    report_mismatch own/bin/tunan
    assert_json '.hang.findings[0].calls[0].call == "MPI_Bcast (root 0, 32 bytes)"'
}

test_gdb_runs_here_for_a_node_that_cannot_speak_the_language() {
    use_mpi mpich
    use_chinese
    mkdir -p bare/libexec/tunan
    cp "$TUNAN_BUILD/libexec/tunan/tunan-node" bare/libexec/tunan
    with_node_script "$PWD/bare/libexec/tunan/tunan-node"
    report_mismatch "${chinese[@]}" own/bin/tunan
    assert_contains "$err" 'rank 0-1 的 gdb 在本机运行'
    assert_json '.hang.findings[0].calls[0].call == "MPI_Bcast（根 0，32 字节）"'
}

run_tests "$@"

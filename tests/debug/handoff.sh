#!/usr/bin/env bash
# One process on this machine, with the terminal handed to the debugger.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    gcc -g -pthread "$programs/single.c" -o "$shared/single"
}

test_gdb_gets_the_terminal_and_the_run_is_recorded() {
    need gdb
    expect 0 on_terminal 'see:(gdb) ' 'type:run' 'see:listening' 'type:a typed line' \
        'see:heard a typed line' 'see:exited with code 07' 'see:(gdb) ' 'type:quit' -- \
        tunan debug -- "$shared/single" echo "it's \$HOME; *" ''
    assert_contains "$out" "<it's \$HOME; *>"$'\n<>'
    expect 0 tunan history --json
    assert_json '.[0] | (.command | contains("debug")) and .status == "done"'
}

test_ctrl_c_stops_the_program_and_not_tunan() {
    need gdb
    expect 3 on_terminal 'see:(gdb) ' 'type:run' 'see:spinning' 'keys:\x03' 'see:SIGINT' \
        'see:(gdb) ' 'keys:\x03' 'see:Quit' 'see:(gdb) ' 'keys:\x03' 'see:Quit' 'see:(gdb) ' \
        'type:kill' 'see:(y or n)' 'type:y' 'see:killed' 'see:(gdb) ' 'type:quit 3' -- tunan debug -- "$shared/single" spin
}

test_killing_tunan_leaves_nothing() {
    need gdb
    at_exit end_marked_processes
    # shellcheck disable=SC2016 # terminal.py sets PID
    expect 137 marked on_terminal 'see:(gdb) ' 'type:run' 'see:spinning' 'run:kill -9 $PID' -- \
        tunan debug -- "$shared/single" spin
    wait_until nothing_is_left
}

test_breakpoints_are_remembered_until_deleted_or_forgotten() {
    need gdb
    expect 0 with_input $'break sum\nbreak tick\ndisable 3\nquit' \
        tunan debug --break 'square if n == 4' -- "$shared/single"
    expect 0 with_input $'run\ncontinue\ninfo breakpoints\ndelete 2\nquit' tunan debug -- "$shared/single"
    assert_contains "$out" 'Breakpoint 1, square (n=4)'
    assert_contains "$out" 'Breakpoint 2, sum (count=5)'
    assert_lacks "$out" tick
    expect 0 with_input 'info breakpoints' tunan debug -- "$shared/single"
    assert_contains "$out" 'in square'
    assert_lacks "$out" 'in sum'
    expect 0 with_input 'info breakpoints' tunan debug --forget -- "$shared/single"
    assert_contains "$out" 'No breakpoints'
}

test_a_bare_debug_takes_the_last_program_built_or_the_projects_command() {
    need gdb make
    expect 1 tunan debug
    assert_contains "$err" 'tunan has linked no program'
    cp "$programs/single.c" .
    printf 'app: single.c\n\tgcc -g -pthread single.c -o app\n' >Makefile
    expect 0 tunan build
    expect 0 with_input run tunan debug
    assert_contains "$out" 'total 55'
    printf '[debug]\ncommand = ./app crash\nbreak = crash\n' >tunan.ini
    expect 0 with_input run tunan debug
    assert_contains "$out" 'Breakpoint 1, crash'
}

test_sources_are_found_in_a_project_that_has_moved() {
    need gdb
    mkdir before
    cp "$programs/single.c" before
    (cd before && gcc -g -pthread single.c -o app)
    mv before 'after it'
    expect 0 with_input 'list square' tunan debug -C 'after it' -- ./app
    assert_contains "$out" 'int result = n * n;'
}

test_a_static_program_gets_pretty_printers() {
    need gdb g++
    g++ -g -static "$programs/containers.cc" -o app
    expect 0 with_input $'run\nprint copy' tunan debug -b "containers.cc:$(line_of COUNT containers.cc)" -- ./app
    assert_contains "$out" '{5, 6, 7}'
}

test_pid_attaches_and_lets_go() {
    need gdb
    need_attaching
    start "$shared/single" spin
    wait_until has_printed spinning
    expect 0 with_input $'continue\nquit' tunan debug --break tick --pid "$started"
    assert_contains "$out" 'Breakpoint 1, tick'
    wait_until grep -qF '(sleeping)' "/proc/$started/status"
}

test_core_opens_a_dump() {
    need gdb
    gdb -nx -batch -ex run -ex 'gcore dump' --args "$shared/single" crash
    expect 0 with_input backtrace tunan debug --core dump -- "$shared/single"
    assert_contains "$out" "single.c:$(line_of CRASH)"
    expect 1 tunan debug --core "$shared/single" -- "$shared/single"
    assert_contains "$err" 'is not a core dump'
}

test_lldb_gets_the_program_and_the_breakpoints() {
    need lldb
    expect 0 on_terminal 'see:(lldb) breakpoint modify' 'see:(lldb) ' \
        "type:$(lldb_steps run 'process kill')" 'see:square(n=4)' 'see:exited' 'type:quit' -- \
        tunan debug --debugger lldb --break 'square if n == 4' -- "$shared/single"
}

test_an_aarch64_program_runs_under_qemu_with_no_flags() {
    use_cross_compiler
    expect 0 marked on_terminal 'see:(gdb) ' 'type:continue' 'see:Breakpoint 1, echo' 'see:(gdb) ' \
        'type:continue' 'see:<a b>' 'see:listening' 'type:typed' 'see:heard typed' 'see:(gdb) ' 'type:quit' -- \
        tunan debug --break echo -- ./app echo 'a b'
    expect 0 marked on_terminal 'see:(gdb) ' 'type:continue' 'see:spinning' 'keys:\x03' 'see:SIGINT' \
        'see:(gdb) ' 'type:quit' 'see:(y or n)' 'type:y' -- tunan debug --forget -- ./app spin
    wait_until nothing_is_left
}

test_what_cannot_be_debugged_is_explained() {
    need gdb
    gcc -pthread "$programs/single.c" -o bare
    expect 0 tunan debug -- ./bare
    assert_contains "$err" 'bare has no debug information'
    assert_contains "$err" 'Rebuild it with -g'
    expect 1 tunan debug -- ./missing
    assert_contains "$err" './missing: no such program'
    printf '#!/bin/sh\n' >script
    chmod +x script
    expect 1 tunan debug -- ./script
    assert_contains "$err" 'If this is a script'
    expect 1 tunan debug --debugger no-such-gdb -- ./bare
    assert_contains "$err" 'there is no debugger no-such-gdb'
    expect 1 tunan debug --pid 99999999
    assert_contains "$err" 'there is no process 99999999'
    expect 2 tunan debug --pid 5 --core dump
    expect 2 tunan debug --json -- ./bare
}

test_attaching_to_another_users_process_is_explained() {
    need gdb
    ((EUID == 0)) || skip "only root can start a process as another user"
    start "$shared/single" spin
    expect 1 as_ordinary_user tunan debug --pid "$started"
    assert_contains "$err" 'belongs to another user'
}

run_tests "$@"

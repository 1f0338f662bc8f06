#!/usr/bin/env bash
# The page's Debug view, over real debuggers.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

use_program() {
    need gdb
    cp "$programs/single.c" .
    gcc -g -pthread single.c -o app
}

test_a_breakpoint_stops_and_a_reload_loses_nothing() {
    use_program
    start_ui
    browse debug stepping "$(line_of SUM)"
}

test_the_terminal_takes_input_and_failures_are_explained() {
    use_program
    start_ui
    browse debug trouble
}

test_a_process_is_attached_to_and_let_go() {
    use_program
    need_attaching
    start ./app spin
    wait_until has_printed spinning
    start_ui
    browse debug attach "$started"
    wait_until grep -q $'^TracerPid:\t0' "/proc/$started/status"
}

test_a_core_dump_opens_at_its_line() {
    use_program
    gdb -nx -batch -ex run -ex 'gcore dump' --args ./app crash
    start_ui
    browse debug core
}

test_a_program_on_a_host_shows_the_local_source() {
    need gdbserver
    use_program
    sshd_add_host board
    start_ui
    browse debug host
    [[ -n $(find "$(sshd_home board)/.cache" -name app) ]]
}

test_a_running_job_is_attached_to() {
    use_mpi mpich
    need_attaching
    cp "$programs/job.c" .
    mpicc.mpich -w -g job.c -o job -ldl
    start "$mpirun" -n 2 ./job until enough
    wait_until has_printed 'has 42' 2
    start_ui
    browse debug job "$started"
}

test_the_odd_rank_of_four_stands_out_and_a_grid_holds_a_thousand() {
    use_mpi openmpi
    cp "$programs/job.c" .
    mpicc.openmpi -w -g job.c -o job -ldl
    printf '[debug]\nmpi = %s -n 4\ncommand = ./job cycle\nbreak = job.c:%s\n' "$mpirun" \
        "$(line_of WORK job.c)" >tunan.ini
    start_ui
    browse debug ranks
}

test_a_message_on_its_way_is_no_deadlock() {
    use_mpi mpich
    cp "$programs/hangs.c" .
    mpicc.mpich -w -g hangs.c -o app -pthread
    printf '[debug]\nmpi = %s -n 2\ncommand = ./app late\nbreak = ask\n' "$mpirun" >tunan.ini
    start_ui
    browse debug late
}

run_tests "$@"

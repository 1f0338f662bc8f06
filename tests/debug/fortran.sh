#!/usr/bin/env bash
# Fortran, in whose frames gdb reads every expression as Fortran, tunan's own too.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

at() {
    echo "solver.f90:$(line_of "$1" solver.f90)"
}

# at_prompt RANKS COMMAND...
at_prompt() {
    expect 0 with_input "$(printf '%s\n' "${@:2}")" marked tunan debug --forget --mpi "$mpirun -n $1" -- ./solver
    assert_lacks "$out$err" 'syntax error'
}

test_gdbs_own_prompt_can_be_quit_and_remembers() {
    need gfortran gdb
    printf '%s\n' 'program greet' 'integer :: n = 2' 'print *, n' 'end' >greet.f90
    gfortran -g greet.f90 -o greet
    expect 0 with_input $'break greet.f90:3 if n .eq. 2\nrun\nquit' timeout 120 tunan debug -- ./greet
    assert_lacks "$out$err" 'syntax error'
    expect 0 with_input $'run\nquit' timeout 120 tunan debug -- ./greet
    assert_contains "$out" 'Breakpoint 1, greet'
}

stops_steps_and_prints() {
    use_fortran "$1"
    at_prompt 3 "break $(at WEIGH) if sweeps .eq. 2" continue wait 'print sweeps' 'print grid::me' \
        'print part(2:3,1)' 'print allocated(spare)' backtrace delete finish wait 'print step' \
        'print probe%position' 'print lbound(field, 2)' 'break relax' continue wait next wait delete \
        'set var sweeps = 40' 'print/x sweeps' continue wait
    assert_contains "$out" '[0-2] entry, solver at'
    assert_contains "$out" $'[0-2] sweeps = 2\n[0] grid::me = 0\n[1] grid::me = 1'
    assert_contains "$out" '[0-2] part(2:3,1) = (-198, -196)'
    assert_contains "$out" '[0-2] allocated(spare) = .FALSE.'
    assert_contains "$out" "[0-2] solver at $programs/$(at CALL)"$'\n'"[0-2] grid::relax at $programs/$(at WEIGH)"
    assert_contains "$out" $'[0-2] step = 2\n[0-2] probe%position = (1, 2, 3)\n[0-2] lbound(field, 2) = -2'
    assert_contains "$out" '[0-2] breakpoint 2, grid::relax'
    assert_contains "$out" '[0-2] step, grid::relax'
    assert_contains "$out" '[0-2] sweeps = 0x28'
    assert_contains "$out" '[0-2] exited with status 0'
}

test_a_job_stops_steps_and_prints_under_open_mpi() {
    stops_steps_and_prints openmpi
}

test_a_job_stops_steps_and_prints_under_mpich() {
    stops_steps_and_prints mpich
}

test_breakpoints_and_watchpoints_hold_for_some_ranks() {
    use_fortran mpich
    at_prompt 3 'focus 1' "break $(at WEIGH) if sweeps > 1 .and. weight /= 0" 'focus 2' "break $(at CALL)" \
        'focus 0' "break $(at BARRIER)" 'focus all' continue wait 'print sweeps' delete 'focus 1-2' \
        'watch sweeps' continue wait
    assert_contains "$out" '[0] breakpoint 3, solver'
    assert_contains "$out" '[1] breakpoint 1, grid::relax'
    assert_contains "$out" '[2] breakpoint 2, solver'
    assert_contains "$out" $'[0] sweeps = 3\n[1] sweeps = 2\n[2] sweeps = 0'
    assert_contains "$out" '[1] watchpoint 4 (2 -> 3)'
    assert_contains "$out" '[2] watchpoint 4 (0 -> 1)'
}

test_a_condition_that_is_set_before_the_program_runs_is_in_its_language() {
    use_fortran mpich
    expect 0 tunan debug --batch --json --mpi "$mpirun -n 3" \
        --break "$(at WEIGH) if part(1,1) * weight .lt. 0 .and. me + sweeps .eq. 5" \
        --break "$(at RANKED) if RANK .eq. 1 .or. rank /= me" -- ./solver
    assert_json '[.stops[] | [.ranks, .frames[0].function, .detail]] | sort
        == [["1", "grid::accumulate", null], ["2", "grid::relax", null]]'
}

test_variables_may_have_the_names_of_intrinsics() {
    use_fortran mpich
    at_prompt 2 "break $(at RANKED)" continue wait 'print rank' 'print field(rank + 1, 0)' 'stats rank' \
        'set var rank = rank + 7' 'print/x rank' up 'print probe%size * size(line)' 'print backwards(1)' 'print kind + grid::kind'
    assert_contains "$out" '[0-1] kind + grid::kind = 6'
    assert_contains "$out" $'[0] rank = 0\n[1] rank = 1\n[0] field(rank + 1, 0) = 1\n[1] field(rank + 1, 0) = 2'
    assert_contains "$out" 'maximum 1 on rank 1'
    assert_contains "$out" '[1] rank = 0x8'
    assert_contains "$out" '[0-1] probe%size * size(line) = 50'
    assert_contains "$out" '[0-1] backwards runs backwards'
}

test_openmp_threads_show_their_private_and_shared_variables() {
    use_fortran openmpi
    expect 0 tunan debug --batch --json --mpi "$mpirun -n 2" --break "$(at SHARE)" -- ./solver
    assert_json '.breakpoints[0].hits == 4'
    assert_json '[.stops[].locals[] | select(.name == "own") | [.ranks, .value]] | sort
        == [["0", "10"], ["0", "20"], ["1", "11"], ["1", "21"]]'
    assert_json 'all(.stops[]; any(.locals[]; .name == "shares" and (.value | test("^\\(\\d+, \\d+\\)$"))))'
}

test_stacks_have_one_root_after_a_crash() {
    use_fortran openmpi
    expect 1 tunan debug --batch --json --mpi "$mpirun -n 3" -- ./solver crash
    assert_json '.stops[0] | .ranks == "1" and .frames[-1].function == "solver" and .frames[.frame].line == '"$(line_of ABORT solver.f90)"
    assert_json '[.stacks.tree[].function | select(test("start|main"))] == [] and any(.stacks.tree[]; .function == "solver")'
}

test_the_dumps_of_a_job_are_read() {
    use_fortran mpich
    at_prompt 2 "break $(at WEIGH)" continue wait gcore
    expect 0 with_input $'backtrace\nstats field' tunan debug --core core.0 core.1 -- ./solver
    assert_contains "$out" "[0-1] grid::relax at $programs/$(at WEIGH)"
    assert_contains "$out" '1 NaN on rank 1 at (4,40)'
    rm core.*
}

test_a_running_job_is_attached_to() {
    use_fortran mpich
    need_attaching
    start "$mpirun" -n 2 ./solver wait
    wait_until has_printed waiting 2
    expect 0 with_input "$(printf '%s\n' "break $(at WAIT)" continue wait 'print me' 'compare field')" \
        tunan debug --job "$started"
    assert_contains "$out" $'[0] me = 0\n[1] me = 1'
    assert_contains "$out" 'first at field(4,40)'
    touch enough
    finish
    assert_equal "$status" 0
}

run_tests "$@"

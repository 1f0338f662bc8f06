#!/usr/bin/env bash
# MPI jobs on one machine, under Open MPI and MPICH.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# at_prompt RANKS COMMANDS ARGUMENT...
at_prompt() {
    with_input "$2" marked tunan debug --forget --mpi "$mpirun -n $1" "${@:3}"
}

# Starts a job in batch mode, and interrupts it once it has had the time to block.
report_hang() {
    local ranks=$1 wanted=$2 pause
    for pause in 1 4 16; do
        start tunan debug --batch --mpi "$mpirun -n $ranks" -- "${@:3}"
        wait_until has_printed hanging "$ranks"
        sleep "$pause"
        kill -INT "$started"
        finish
        [[ $out == *"$wanted"* ]] && break
    done
    assert_equal "$status" 1
    assert_contains "$out" "$wanted"
    wait_until nothing_is_left
}

stops_fold() {
    use_mpi "$1"
    expect 0 marked tunan debug --batch --json --mpi "$mpirun -n 4" "${@:2}" \
        --break "job.c:$(line_of WORK job.c)" -- ./job "it's *"
    assert_json '.hang == null and .size == 4 and (.stops | length == 1) and (.stops[0] | .ranks == "0-3" and [.frames[].function] == ["work", "main"])'
    assert_json '.stops[0].locals == [{name: "x", value: "42", ranks: "0-1,3"}, {name: "x", value: "7", ranks: "2"}]'
    assert_contains "$err" "[2] rank 2 has 7 for <it's *>"
    assert_contains "$err" '[3] rank 3 is done'
    wait_until nothing_is_left
}

test_stops_fold_under_open_mpi() {
    stops_fold openmpi
}

test_stops_fold_under_mpich_across_several_debuggers() {
    stops_fold mpich --ranks-per-debugger 3
}

test_the_prompt_steps_prints_and_focuses() {
    use_mpi openmpi
    expect 0 at_prompt 3 "$(printf '%s\n' 'break work' continue wait next wait 'print x' 'print/x x' bt \
        'focus 1-2' 'set var x = 5' 'whatis x' 'focus 9' 'focus 0' 'print nothing' up locals \
        "break $(line_of BARRIER job.c)" 'focus all' 'watch total' continue wait 'delete 3' \
        continue status 'focus 0' wait 'focus all' delete continue wait)" -- ./job
    assert_contains "$out" '[0-2] entry, main at'
    assert_contains "$out" '[0-2] breakpoint 1, work at'
    assert_contains "$out" $'[0-1] x = 42\n[2] x = 7\n[0-1] x = 0x2a\n[2] x = 0x7\n[0-2] main at'
    assert_contains "$out" '[1-2] type = int'
    assert_contains "$err" 'there is no rank 9'
    assert_contains "$out" '[0] No symbol "nothing"'
    assert_contains "$out" '[0] argc = 1'
    assert_contains "$out" '[0] watchpoint 3 (0 -> 42)'
    assert_contains "$out" '[1-2] watchpoint 3 (0 -> 5)'
    assert_contains "$out" '[0] breakpoint 2, main at'
    assert_contains "$out" '[1-2] running'
    assert_contains "$out" '[2] rank 2 has 5'
    assert_contains "$out" '[0-2] exited with status 0'
}

test_a_condition_on_a_local_is_each_ranks_own() {
    use_mpi mpich
    expect 0 tunan debug --batch --json --mpi "$mpirun -n 4" --break "job.c:$(line_of WORK job.c) if x * 0.5 < 4" -- ./job
    assert_json '[.stops[] | [.ranks, .detail]] == [["2", null]]'
}

test_a_condition_that_fails_says_so_and_only_in_its_own_ranks() {
    use_mpi mpich
    expect 0 at_prompt 2 $'focus 1\nbreak work if *nowhere == 1\nfocus 0\nbreak '"$(line_of WORK job.c)"$'\nfocus all\ncontinue\nwait' -- ./job
    assert_contains "$out" '[1] breakpoint 1 (its condition failed: Cannot access memory at address 0x0), work'
    assert_contains "$out" '[0] breakpoint 2, work'
}

test_the_prompt_edits_lines_remembers_and_takes_ctrl_c() {
    use_mpi mpich
    expect 0 marked on_terminal 'see:(tunan all) ' 'keys:rint 6 * 7\x01p\r' 'see:[0-1] 6 * 7 = 42' \
        'see:(tunan all) ' 'keys:\x1b[A\x7f8\r' 'see:= 48' 'see:(tunan all) ' 'type:break in_thread' \
        'see:Breakpoint 1' 'see:(tunan all) ' 'type:continue' 'see:has 42' 'see:has 42' 'keys:\x03' \
        'see:interrupt' 'see:in no MPI call' 'see:(tunan all) ' 'keys:\x04' -- \
        tunan debug --mpi "$mpirun -n 2" -- ./job until never
    wait_until nothing_is_left
    expect 0 on_terminal 'see:(tunan all) ' 'keys:\x1b[A' 'see:continue' 'keys:\x15' 'type:breakpoints' \
        'see:1: in_thread' 'see:(tunan all) ' 'type:quit' -- tunan debug --mpi "$mpirun -n 2" -- ./job
}

test_a_crash_is_seen_before_the_launcher_ends_the_job() {
    use_mpi openmpi
    expect 1 marked tunan debug --batch --json --mpi "$mpirun -n 3" -- ./job crash
    assert_json '.stops | length == 1 and (.[0] | .ranks == "1" and .signal == "SIGSEGV" and .frames[0].line == '"$(line_of CRASH job.c))"
    assert_json '.stacks.tree | map(.ranks) | length >= 2'
    wait_until nothing_is_left
}

test_a_crash_at_the_prompt_leaves_the_others_to_look_at() {
    use_mpi mpich
    expect 0 at_prompt 2 $'continue\nfocus 1\nprint nowhere\nfocus all\nbt' -- ./job crash
    assert_contains "$out" "[1] crash SIGSEGV (Segmentation fault), fail at $programs/job.c:$(line_of CRASH job.c)"
    assert_contains "$out" '[1] nowhere = 0x0'
    assert_contains "$out" '[0] main at'
    wait_until nothing_is_left
}

test_mpi_abort_and_a_failing_exit_are_crashes() {
    use_mpi mpich
    expect 1 tunan debug --batch --json --mpi "$mpirun -n 2" -- ./job abort
    assert_json '.stops[0] | .ranks == "1" and .frames[0].function == "MPI_Abort" and .frames[1].line == '"$(line_of ABORT job.c)"
    expect 1 tunan debug --batch --json --mpi "$mpirun -n 2" -- ./job exit
    assert_json '.stops[0] | (.detail | contains("before MPI_Finalize")) and .frames[.frame].line == '"$(line_of EXIT job.c)"
}

test_a_fatal_error_in_open_mpi_is_a_crash_at_the_call() {
    use_mpi openmpi
    expect 1 tunan debug --batch --json --mpi "$mpirun -n 2" -- ./job invalid
    assert_json '.stops[0] | .detail == "MPI_Send failed" and .frames[1].line == '"$(line_of INVALID job.c)"
}

test_a_cycle_is_named_by_world_ranks() {
    use_mpi openmpi
    report_hang 3 $'-> rank 0.\nRanks 0-1 never reached the MPI_Barrier' ./job cycle
    assert_contains "$out" '[2] in MPI_Barrier, waiting for ranks 0-1'
    assert_contains "$out" "[0] in MPI_Recv, waiting for rank 1 (tag 9): receive at $programs/job.c:$(line_of RECEIVE job.c)"
    assert_contains "$out" 'rank 0 (MPI_Recv) -> rank 1 (MPI_Recv) -> rank 0.'
}

test_the_rank_missing_from_a_collective_is_named() {
    use_mpi openmpi
    report_hang 3 'Rank 2 never reached the MPI_Barrier that holds ranks 0-1.' ./job absent
    assert_contains "$out" '[2] in no MPI call: hang at'
}

test_waitall_names_the_peer_that_is_outstanding() {
    use_mpi openmpi
    report_hang 3 'rank 0 (MPI_Waitall) -> rank 2 (MPI_Barrier) -> rank 0.' ./job waitall
}

fortran_hangs() {
    use_mpi "$1"
    "mpif90.$1" -g "$programs/job.f90" -o ring
    report_hang 2 'rank 0 (MPI_Recv) -> rank 1 (MPI_Recv) -> rank 0.' ./ring
    assert_contains "$out" '[1] twice = 2'
}

test_fortran_hangs_under_open_mpi() {
    fortran_hangs openmpi
}

test_fortran_hangs_under_mpich() {
    fortran_hangs mpich
}

test_cxx_containers_print_readably() {
    use_mpi mpich
    mpicxx.mpich -g -DWITH_MPI "$programs/containers.cc" -o app
    expect 0 tunan debug --batch --mpi "$mpirun -n 2" --break "containers.cc:$(line_of COUNT containers.cc)" -- ./app
    assert_contains "$out" 'copy = std::vector of length 3, capacity 3 = {5, 6, 7}'
}

test_every_openmp_thread_of_every_rank_is_reported() {
    use_mpi openmpi
    expect 0 tunan debug --batch --json --mpi "$mpirun -n 2" --break in_thread -- ./job threads
    assert_json '.breakpoints[0].hits == 4 and ([.stops[] | [.ranks, .locals[0].value]] | sort) == [["0-1", "0"], ["0-1", "1"]]'
}

# That race can't be arranged, so every hit is reworded as gdb words such a one.
test_a_hit_counts_though_the_thread_was_being_interrupted() {
    use_mpi openmpi
    mkdir bin
    cat >bin/gdb <<EOF
#!/usr/bin/env bash
exec $(command -v gdb) "\$@" > >(sed -u '/in_thread/s/^\*stopped,/&reason="signal-received",signal-name="0",/')
EOF
    chmod +x bin/gdb
    PATH=$PWD/bin:$PATH expect 0 tunan debug --batch --json --mpi "$mpirun -n 2" --break in_thread \
        -- ./job threads
    assert_json '.breakpoints[0].hits == 4'
}

test_a_pending_breakpoint_lands_in_a_plugin() {
    use_mpi mpich
    gcc -g -shared -fPIC "$programs/plugin.c" -o plugin.so
    expect 0 tunan debug --batch --json --mpi "$mpirun -n 2" --break plugged -- ./job plugin "$PWD/plugin.so"
    assert_json '.stops[0] | .ranks == "0-1" and .frames[0].function == "plugged"'
}

test_no_stub_listens_on_tcp_and_killing_tunan_leaves_nothing() {
    use_mpi openmpi
    start tunan debug --batch --mpi "$mpirun -n 2" -- ./job until never
    wait_until has_printed 'has 42' 2
    assert_no_tcp_listener gdbserver tunan-rank gdb tunan
    kill -KILL "$started"
    wait_until nothing_is_left
}

job_is_attached_to() {
    use_mpi "$1"
    need_attaching
    start "$mpirun" -n 2 ./job until enough
    wait_until has_printed 'has 42' 2
    expect 0 with_input $'break tick\ncontinue\nwait\nprint rank\nquit' tunan debug --job "$started"
    assert_contains "$out" $'[0] rank = 0\n[1] rank = 1'
    expect 0 tunan debug --batch --json --job "$started"
    assert_json '.outcome == "seen" and .size == 2'
}

job_goes_on_to_its_end() {
    touch enough
    finish
    assert_equal "$status" 0
    assert_equal "$(grep -c 'is done' output)" 2
}

test_a_running_job_is_attached_to_under_mpich() {
    job_is_attached_to mpich
    job_goes_on_to_its_end
}

is_untraced() {
    local pid
    for pid in $(marked_processes); do
        [[ $(grep TracerPid "/proc/$pid/status") == *$'\t0' ]] || return 1
    done
}

test_a_running_job_outlives_a_killed_tunan_that_had_breakpoints_in_it() {
    local debugger
    job_is_attached_to openmpi
    mkfifo commands
    tunan debug --job "$started" <commands >transcript &
    debugger=$!
    exec 7>commands
    printf 'continue\nwait\nstatus\n' >&7
    wait_until grep -q 'stopped: breakpoint' transcript
    kill -KILL "$debugger"
    wait_until is_untraced
    job_goes_on_to_its_end
}

test_a_launcher_that_fails_and_a_job_that_is_none_are_explained() {
    use_mpi mpich
    expect 1 tunan debug --batch --mpi 'no-such-launcher -n 2' -- ./job
    assert_contains "$err" 'the launcher exited with status 127 before any rank had started'
    expect 1 tunan debug --batch --mpi 'nice' -- ./job
    assert_contains "$err" 'set none of OMPI_COMM_WORLD_RANK'
    start sleep 1000
    expect 1 env SLURM_CONF=/dev/null tunan debug --batch --job "$started"
    assert_contains "$err" 'is neither a launcher nor a Slurm job'
}

run_tests "$@"

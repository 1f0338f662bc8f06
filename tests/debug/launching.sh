#!/usr/bin/env bash
# Ways to come by a job: of several programs, on another host, with another gdb, or as core dumps.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=../conda_compilers.sh
source "$(dirname "$0")/../conda_compilers.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

use_two_programs() {
    use_mpi "$1"
    "mpicc.$1" -w -g -O0 -fopenmp -Dwork=other_work "$programs/job.c" -o 'the other' -ldl
}

test_a_job_of_several_programs_is_debugged() {
    use_two_programs openmpi
    expect 0 marked tunan debug --batch --json --break work --break other_work \
        --mpi "$mpirun --map-by node -n 1" -- ./job first : -x PATH -n 2 './the other' second
    assert_json '[.stops[] | [.ranks, .frames[0].function]] | sort == [["0", "work"], ["1-2", "other_work"]]'
    assert_json 'all(.breakpoints[]; .pending == false)'
    assert_contains "$err" '[0] rank 0 has 42 for <first>'
    assert_contains "$err" '[2] rank 2 has 7 for <second>'
    wait_until nothing_is_left
}

test_the_launchers_line_may_have_programs_too() {
    use_two_programs mpich
    expect 0 with_input $'backtrace\ncontinue\nwait' \
        tunan debug --mpi "A=b $mpirun -env X true -n 1 './the other' 'a b' : -n 1" -- ./job
    assert_contains "$out" '[0-1] main at'
    assert_contains "$out" '[0] rank 0 has 42 for <a b>'
    expect 1 tunan debug --batch --mpi "$mpirun -n 1" -- ./job : -n 1 ./missing
    assert_contains "$err" "no program is found in this part of the job's line"
}

test_the_timeout_holds_for_a_job_that_never_starts() {
    use_mpi mpich
    need valgrind
    start timeout 300 tunan debug --memcheck --timeout 1 --mpi "sh -c 'sleep 1000'" -- ./job
    expect 1 marked timeout 300 tunan debug --batch --timeout 1 --mpi "sh -c 'sleep 1000'" -- ./job
    assert_contains "$err" 'the program has not started'
    finish
    assert_equal "$status" 1
    assert_contains "$out" 'the program has not started'
    wait_until nothing_is_left
}

parent_of_gdb() {
    local pid
    for pid in $(marked_processes); do
        [[ $(<"/proc/$pid/comm") == gdb ]] && cat "/proc/$(ps -o ppid= -p "$pid" | tr -d ' ')/comm"
    done | sort -u
}

test_gdb_runs_behind_a_server_whose_death_is_an_error() {
    local pid
    use_mpi mpich
    start tunan debug --batch --mpi "$mpirun -n 2" -- ./job until never
    wait_until has_printed 'has 42' 2
    assert_equal "$(parent_of_gdb)" tunan-node
    for pid in $(marked_processes); do
        [[ $(<"/proc/$pid/comm") == tunan-node ]] && kill -KILL "$pid" && break
    done
    finish
    assert_equal "$status" 1
    assert_contains "$out" 'the debugger of ranks 0-1 has ended unexpectedly'
    wait_until nothing_is_left
}

test_gdb_runs_here_for_a_node_that_cannot_run_the_server() {
    use_mpi mpich
    mkdir -p own/bin own/libexec/tunan
    cp "$TUNAN_BUILD/bin/tunan" own/bin
    cp "$TUNAN_BUILD"/libexec/tunan/{tunan-rank,libtunan-mpi.so} own/libexec/tunan
    ln -s "$TUNAN_BUILD/share" own
    expect 0 with_input $'break work\ncontinue\nwait\nnext\nwait\nstats x' \
        marked own/bin/tunan debug --mpi "$mpirun -n 3" -- ./job
    assert_contains "$err" 'gdb runs here for ranks 0-2'
    assert_contains "$out" 'minimum 7 on rank 2'
    wait_until nothing_is_left
}

test_a_job_is_debugged_on_a_host_that_has_no_tunan() {
    use_mpi mpich
    sshd_add_host cluster "DEBUG_TEST=$scratch" "UCX_TLS=$UCX_TLS"
    at_exit end_marked_processes
    expect 1 marked tunan debug --batch --json --host cluster --mpi "$mpirun -n 2" --break work -- ./job abort
    assert_contains "$err" "the ranks' wrapper"
    assert_json '[.stops[] | [.ranks, .frames[0].function]] == [["0-1", "work"], ["1", "MPI_Abort"]]'
    assert_json '.program | contains(".cache/tunan/debug")'
    wait_until nothing_is_left
    expect 0 with_input $'break tick\ncontinue\nwait\nstats total' \
        marked tunan debug --host cluster --mpi "$mpirun -n 2" -- ./job until never
    assert_lacks "$err" "the ranks' wrapper"
    assert_contains "$out" 'Over 2 ranks: 2 elements, minimum 42'
    wait_until nothing_is_left
}

test_gdb_9_debugs_a_job_with_default_options() {
    use_mpi mpich
    obtain gdb-9 gdb=9.2
    "mpicc.mpich" -w -g -O0 -gdwarf-4 -fopenmp "$programs/job.c" -o job -ldl
    expect 0 with_input $'break work\ncontinue\nwait\nnext\nwait\nprint x\nstats *&rank@1\nbacktrace\ncontinue\nwait' \
        tunan debug --debugger "$compilers/gdb-9/bin/gdb" --mpi "$mpirun -n 3" -- ./job
    assert_contains "$out" $'[0-1] x = 42\n[2] x = 7'
    assert_contains "$out" 'maximum 2 on rank 2'
    assert_contains "$out" '[0-2] work at'
    assert_contains "$out" '[0-2] exited with status 0'
}

test_the_breakpoints_that_gdb_18_saves_are_remembered() {
    obtain gdb-18 gdb=18
    gcc -g -pthread "$programs/single.c" -o single
    expect 0 with_input $'break square if n == 4\nbreak tick\ndisable 2\nquit' \
        tunan debug --debugger "$compilers/gdb-18/bin/gdb" -- ./single
    expect 0 with_input $'run\ninfo breakpoints\nquit' tunan debug -- ./single
    assert_contains "$out" 'Breakpoint 1, square (n=4)'
    assert_lacks "$out" tick
}

test_each_rank_gets_a_dump_and_the_dumps_merge() {
    use_mpi mpich
    expect 0 with_input $'continue\ninterrupt\nfocus 0-1,3\ngcore dump' tunan debug --mpi "$mpirun -n 4" -- ./job crash
    assert_equal "$(echo dump*)" 'dump.0 dump.1 dump.3'
    expect 1 tunan debug --batch --json --core dump.3 --core dump.1 dump.0 ./job
    assert_json '.size == 4 and .outcome == "crashed" and (.stops[0] | .ranks == "1" and .signal == "SIGSEGV")'
    assert_json '[.stacks.tree[] | select(.function == "main") | .ranks | splits(",")] | sort == ["0", "1", "3"]'
    expect 0 with_input $'print rank\nstatus\ncontinue' tunan debug --core dump.* -- ./job
    assert_contains "$out" $'[0] rank = 0\n[1] rank = 1\n[3] rank = 3'
    assert_contains "$out" '[2] no core dump'
    assert_contains "$err" 'a core dump cannot run'
    expect 1 tunan debug --batch --core dump.0 dump.0 -- ./job
    assert_contains "$err" 'are both from rank 0'
    expect 1 tunan debug --batch --core missing --core dump.0 -- ./job
    assert_contains "$err" missing
    rm dump.*
}

test_a_dump_of_another_program_or_build_is_refused() {
    need gdb
    gcc -g -pthread "$programs/single.c" -o app
    gdb -nx -batch -ex run -ex 'gcore dump' --args ./app crash
    strip -o stripped app
    expect 1 tunan debug --batch --core dump -- ./stripped
    assert_contains "$out" SIGSEGV
    sed 's/return \*label/return 1 + *label/' "$programs/single.c" >single.c
    gcc -g -pthread single.c -o app
    expect 1 tunan debug --core dump -- ./app
    assert_contains "$err" "is not a dump of this build of $PWD/app"
    expect 1 tunan debug --batch --core dump -- /bin/true
    assert_contains "$err" "which was run as $PWD/app"
}

test_a_source_that_is_newer_than_its_own_binary_is_flagged() {
    need gdb
    cp "$programs/plugin.c" .
    echo 'int plugged(int); int main(void) { return plugged(0) < 0; }' >main.c
    gcc -g -shared -fPIC plugin.c -o libplugin.so
    gcc -g main.c -o app "$PWD/libplugin.so"
    touch -d '5 hours ago' main.c
    touch -d '4 hours ago' app
    touch -d '3 hours ago' plugin.c
    touch -d '2 hours ago' libplugin.so
    expect 0 tunan debug --batch --json --break main --break plugged -- ./app
    assert_json '[.stops[].stale_source] == [false, false]'
    touch main.c
    expect 0 tunan debug --batch --break main --break plugged -- ./app
    assert_equal "$(grep -c 'The source is newer' <<<"$out")" 1
    touch plugin.c
    expect 0 with_input $'break plugged\ncontinue\nlist' tunan debug --prompt -- ./app
    assert_equal "$(grep -c 'plugin.c is newer than the program' <<<"$err")" 1
}

run_tests "$@"

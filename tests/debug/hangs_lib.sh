# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh and testlib.sh set the rest
# The checks of how ranks wait and end, for any MPI library. Source it after lib.sh.

# use_library NAME: as use_mpi, and sets $mpicc and $mpifort.
use_library() {
    use_mpi "$1"
    mpicc=mpicc.$1
    mpifort=mpif90.$1
}

# compile FILE [BINDING]: builds one of the test programs as ./app.
compile() {
    if [[ $1 == *.c ]]; then
        "$mpicc" -w -g -pthread "$programs/$1" -o app
    else
        need "$mpifort"
        "$mpifort" -w -g -fcheck=bounds -fallow-argument-mismatch "-DBINDING=$2" "$programs/$1" -o app
    fi
}

holds() {
    jq -e "$1" <<<"$out" >/dev/null
}

# hang_until RANKS FILTER COMMAND...: interrupts a job once it has had the time to block, which is
# when the filter holds for the report. Leaves that in $out.
hang_until() {
    local pause
    for pause in 1 4 16; do
        start sh -c 'exec "$@" >report' - tunan debug --batch --json --mpi "$mpirun -n $1" -- "${@:3}"
        wait_until has_printed hanging "$1"
        sleep "$pause"
        kill -INT "$started"
        finish
        out=$(<report)
        holds "$2" && break
    done
    assert_equal "$status" 1
    assert_json "$2"
    wait_until nothing_is_left
}

# attach_until RANKS FILTER COMMAND...: the same for a job that tunan has not started.
attach_until() {
    local pause
    need_attaching
    start "$mpirun" -n "$1" "${@:3}"
    wait_until has_printed hanging "$1"
    for pause in 1 4 16; do
        sleep "$pause"
        expect 0 tunan debug --batch --json --job "$started"
        holds "$2" && break
    done
    assert_json "$2"
}

# assert_wait RANKS TEXT
assert_wait() {
    assert_contains "$(jq -r '.hang.waits[] | "[\(.ranks)] \(.text)"' <<<"$out")" "[$1] $2"
}

# assert_ending RANK PATTERN FILE MARK
assert_ending() {
    assert_contains "$(grep -E "^\[$1\] crash \($2" <<<"$out")" "$3:$(line_of "$4" "$3")"
}

run_to_endings() {
    expect 0 with_input $'continue\nwait\nwait\nwait\nwait\nwait\nwait\nwait' \
        marked tunan debug --forget --mpi "$mpirun -n $1" -- ./app
    wait_until nothing_is_left
}

c_ranks_end_by_themselves() {
    compile endings.c
    run_to_endings 6
    assert_contains "$out" '[0] crash (the end of the main program with status 0 before MPI_Finalize)'
    assert_ending 1 'exit with status 0 before MPI_Finalize' endings.c EXIT
    assert_ending 2 'exit with status 5 before MPI_Finalize' endings.c QUICK
    assert_ending 3 'MPI_Abort was called with status 3' endings.c ABORT
    assert_ending 4 '(MPI_Type_size|an MPI call) failed' endings.c INVALID
    assert_ending 5 'MPI_Send failed' endings.c COPY
    assert_contains "$out" $'[5] the handler is fatal\n'
    assert_contains "$out" '[5] the error was returned'
}

fortran_ranks_end_by_themselves() {
    compile endings.F90 "$1"
    run_to_endings 7
    assert_contains "$out" '[0] crash (the end of the main program with status 0 before MPI_Finalize)'
    assert_ending 1 'STOP with status 0' endings.F90 STOP
    assert_ending 2 'ERROR STOP with status 4' endings.F90 ERROR
    assert_ending 3 'a Fortran runtime error with status 2' endings.F90 BOUNDS
    assert_ending 4 'a Fortran runtime error with status 2' endings.F90 READ
    assert_ending 5 'MPI_Abort was called with status 3' endings.F90 ABORT
    assert_ending 6 'MPI_Send failed' endings.F90 INVALID
}

every_pending_request_is_named() {
    compile hangs.c
    hang_until 4 '.hang.stuck == "0-3" and .hang.waits[3].waits_for == "0,2"' ./app requests
    assert_wait 0 'in MPI_Waitany, waiting for rank 1 (tag 4) or rank 2 (tag 5): wait_for_requests'
    assert_wait 1 'in MPI_Waitsome, waiting for rank 0 (tag 7) to receive or ranks 0,3 (MPI_Ibarrier):'
    assert_wait 2 'in MPI_Wait, waiting for ranks 0,3 (MPI_Ibarrier):'
    assert_wait 3 'in MPI_Waitall, waiting for rank 0 (tag 8) and rank 2 (tag 9):'
    assert_json '.hang | .verdict == "deadlock" and [.findings[].kind] == ["cycle", "absent"]'
    assert_json '.hang.waits[0] | .any and .requests[1] == {kind: "receive", call: "MPI_Irecv", waits_for: "2", tag: 5}'
}

collectives_mismatch() {
    compile hangs.c
    hang_until 3 '[.hang.findings[] | [.kind, .ranks]] == [range(4) | ["mismatch", "2"]]' ./app mismatch
    assert_json '[.hang.findings[].calls | map(.call)] | sort == [
        ["MPI_Barrier", "MPI_Bcast (root 0, 4 bytes)"],
        ["MPI_Iallreduce (MPI_SUM, 4 bytes)", "MPI_Iallreduce (MPI_MAX, 4 bytes)"],
        ["MPI_Ibcast (root 0, 4 bytes)", "MPI_Ibcast (root 1, 4 bytes)"],
        ["MPI_Igather (root 0, 4 bytes)", "MPI_Igather (root 0, 0 bytes)"]]'
}

fortran_ranks_wait() {
    compile hangs.F90 "$1"
    hang_until 5 '[.hang.findings[] | [.kind, .ranks]][:2] == [["mismatch", "3-4"], ["cycle", "0-2"]]' ./app
    assert_wait 0 "in MPI_Waitany, waiting for rank 1 (tag 4) or rank 2 (tag 5): hangs at $programs/hangs.F90:$(line_of ANY hangs.F90)"
    assert_json '.hang.findings[0].text | contains("rank 3 called MPI_Allreduce (MPI_SUM, 4 bytes); rank 4 called MPI_Barrier")'
}

attached_c_ranks_wait() {
    compile hangs.c
    attach_until 3 '[.hang.waits[] | [.waits_for, .tag]] == [["1", 10], ["0", 11], ["unknown", null]]' ./app calls
    assert_json '.hang | .verdict == "deadlock" and .stuck == "0-1" and .findings[0].kind == "cycle"'
}

attached_fortran_ranks_wait() {
    compile hangs.F90 "$1"
    attach_until 5 '[.hang.waits[:3][] | [.waits_for, .tag]] == [["unknown", null], ["2", 11], ["0", 12]]' ./app
}

# python_frames_are_read INTERPRETER
python_frames_are_read() {
    need gdb
    echo 'void call_back(void (*function)(void)) { function(); }' >back.c
    gcc -g -shared -fPIC back.c -o back.so
    expect 1 tunan debug --batch --json -- "$1" "$programs/callback.py" "$PWD/back.so"
    assert_json '.stops[0] | .frames[.frame].function == "inner" and .frames[.frame].line == 8 and .locals == []'
    assert_json '[.stops[0].frames[].function | sub(".*\\."; "") | select(test("^(inner|<lambda>|call_back|outer|run|_?Py.*)$"))]
        == ["inner", "<lambda>", "call_back", "outer", "run"]'
    assert_contains "$(jq -r .stacks.text <<<"$out")" "<module> at $programs/callback.py:"
}

# shellcheck shell=bash
# shellcheck source=../testlib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../testlib.sh"

programs=$TUNAN_SOURCE/tests/profiler/programs

# show [OPTION...]: $out becomes all rows of tunan.rec, as JSON.
show() {
    expect 0 tunan profile show tunan.rec --json --top 0 "$@"
}

# share_of PATTERN: prints the percentage of tunan.rec's samples whose folded stack matches.
share_of() {
    tunan profile show tunan.rec --folded |
        PATTERN=$1 awk '{ all += $NF } $0 ~ ENVIRON["PATTERN"] { some += $NF }
            END { printf "%d\n", 100 * some / all }'
}

# assert_share PATTERN LEAST [MOST]
assert_share() {
    local share
    share=$(share_of "$1")
    ((share >= $2 && share <= ${3:-100})) ||
        fail "$share% match $1: $(tunan profile show tunan.rec --folded | cut -c 1-400)"
}

# line_of MARK FILE
line_of() {
    grep -n -m 1 "$1" "$programs/$2" | cut -d: -f1
}

# check_python PROGRAM
check_python() {
    expect 0 tunan profile record --wall -- "$1" "$programs/script.py"
    assert_share '^<module>;spin ' 10
    assert_share ';休息;.*\[waiting\]' 10
    assert_share '^<module>;pack;(.*;)?deflate' 3
    show --by line
    assert_json "[.lines[] | select(.function == \"spin\")][0].line == $(line_of HOT script.py)"
    assert_json "[.lines[] | select(.function == \"休息\")][0].line == $(line_of SLEEP script.py)"
    "$1" "$TUNAN_SOURCE/tests/profiler/line_tables.py" >tables
    expect 0 "$TUNAN_BUILD/tests/profiler/python_lines" <tables
    assert_equal "$out" "$(wc -l <tables) right"
}

# use_mpi LIBRARY: sets $mpirun, and builds uneven.c as ./uneven.
# shellcheck disable=SC2034
use_mpi() {
    need "mpicc.$1" "mpirun.$1"
    mpirun=mpirun.$1
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_backing_directory=$TMPDIR \
        OMPI_MCA_btl_vader_single_copy_mechanism=none UCX_TLS=self,sysv
    "mpicc.$1" -O2 -g "$programs/uneven.c" -o uneven
}

# assert_last_is_late RANKS: tunan.rec is of `uneven 2`.
assert_last_is_late() {
    local loop
    loop=$(line_of LOOP uneven.c)
    show
    assert_json "[.ranks[].rank] == [range($1)]"
    assert_json 'all(.ranks[]; .compute + .mpi + .openmp + .io - 1 | fabs < 1e-6)'
    assert_json '.ranks[-1].compute / .ranks[0].compute | . > 1.3 and . < 2.7'
    assert_json "[.waits[] | select(.call == \"MPI_Allreduce\")][0]
        | (.file | endswith(\"/uneven.c\")) and .line == $(line_of WAIT uneven.c)
        and .late.ranks == \"$(($1 - 1))\" and .late.function == \"sweep\"
        and (.late.line - $loop | . == 0 or . == 1)"
}

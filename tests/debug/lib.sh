# shellcheck shell=bash
# shellcheck disable=SC2154 # $scratch and $shared are testlib.sh's
# What the debugging tests share. Source it after testlib.sh.

programs=$TUNAN_SOURCE/tests/debug/programs
export DEBUGINFOD_URLS=

# line_of MARK [FILE]: the number of the line of a test program that has this comment.
line_of() {
    grep -nE "(/\*|!|#) $1\b" "$programs/${2:-single.c}" | cut -d: -f1
}

# on_terminal STEP... -- COMMAND...: see terminal.py.
on_terminal() {
    python3 "$TUNAN_SOURCE/tests/debug/terminal.py" "$@"
}

# with_input TEXT COMMAND...
with_input() {
    "${@:2}" <<<"$1"
}

# The processes that this test has started, however indirectly, found by a mark that they inherit.
# An ssh that only keeps a shared connection open, and its sshd, are meant to stay.
marked_processes() {
    local file pid
    for file in $(grep -lsxzF "DEBUG_TEST=$scratch" /proc/[0-9]*/environ || true); do
        pid=${file//[^0-9]/}
        [[ $(tr '\0' ' ' <"/proc/$pid/cmdline") =~ \[mux\]|^sshd|^$ ]] || echo "$pid"
    done 2>/dev/null
}

nothing_is_left() {
    [[ -z $(marked_processes) ]]
}

end_marked_processes() {
    local pid
    for pid in $(marked_processes); do
        kill -KILL "$pid" 2>/dev/null || true
    done
}

# marked COMMAND...: runs it so that marked_processes finds it and all that it starts.
marked() {
    DEBUG_TEST=$scratch "$@"
}

# start COMMAND...: the same in the background, with $started its id and its output in ./output.
start() {
    at_exit end_marked_processes
    : >output
    DEBUG_TEST=$scratch env --default-signal=INT "$@" >output 2>&1 <"${INPUT:-/dev/null}" &
    started=$!
}

# finish: waits for that command, and sets $status and $out.
# shellcheck disable=SC2034
finish() {
    status=0
    wait "$started" || status=$?
    out=$(<output)
    echo "$out" >&2
}

# has_printed TEXT [TIMES]
has_printed() {
    (($(grep -cF -- "$1" output || true) >= ${2:-1}))
}

# assert_no_tcp_listener NAME...: programs of each name are running, and none listens on TCP.
assert_no_tcp_listener() {
    local name pid count
    for name; do
        count=0
        for pid in $(marked_processes); do
            [[ $(cat "/proc/$pid/comm" 2>/dev/null) == "$name" ]] || continue
            count=$((count + 1))
            assert_lacks "$(ss -Hltnp)" "pid=$pid,"
        done
        ((count > 0)) || fail "no $name is running"
    done
}

# Sets $mpirun to a launcher's line that needs few cores and lets root use it.
# shellcheck disable=SC2034
use_mpi() {
    need "mpicc.$1" "mpirun.$1" gdb gdbserver
    mpirun=mpirun.$1
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_backing_directory=$TMPDIR \
        OMPI_MCA_btl_vader_single_copy_mechanism=none UCX_TLS=self,sysv OMP_WAIT_POLICY=passive
    [[ -x $shared/job-$1 ]] || "mpicc.$1" -w -g -fopenmp "$programs/job.c" -o "$shared/job-$1" -ldl
    cp "$shared/job-$1" job
}

# The same, and builds solver.f90 as ./solver. MPICH's wrapper would optimise it.
use_fortran() {
    use_mpi "$1"
    need "mpif90.$1"
    [[ -x $shared/solver-$1 ]] || "mpif90.$1" -g -O0 -fopenmp "$programs/solver.f90" -o "$shared/solver-$1"
    cp "$shared/solver-$1" solver
}

# Builds single.c as ./app for the other processor, and sets $qemu to its emulator's name.
use_cross_compiler() {
    local other=aarch64
    [[ $(uname -m) == aarch64 ]] && other=x86_64
    qemu=qemu-$other
    need "$other-linux-gnu-gcc" "$qemu" gdb-multiarch
    "$other-linux-gnu-gcc" -g -pthread "$programs/single.c" -o app
}

# Where Yama allows only root to attach, an ordinary user can't run such a test.
need_attaching() {
    [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0) == 0 ]] || ((EUID == 0)) ||
        skip "the kernel lets only root attach"
}

# lldb_steps COMMAND...: prints one line that runs them. While its program is
# alive, lldb 14 may hand a typed key to that instead.
lldb_steps() {
    printf '%s\n' "$@" >"$scratch/steps"
    echo "command source -c false $scratch/steps"
}

#!/usr/bin/env bash
# Usage: [RANKS=512] bench/debug_nodes.sh
# A job of Open MPI on three nodes that are namespaces of this machine, which takes root. Prints the
# seconds that each step takes, and the front end's peak memory.
# shellcheck source=../tests/testlib.sh
source "$(dirname "$0")/../tests/testlib.sh"
# shellcheck source=../tests/debug/lib.sh
source "$TUNAN_SOURCE/tests/debug/lib.sh"
# shellcheck source=../tests/debug/cluster.sh
source "$TUNAN_SOURCE/tests/debug/cluster.sh"

exec 8>&1

# step TITLE COMMANDS SIGN: types them, and waits for a line that begins with the sign.
step() {
    local line before=$EPOCHREALTIME
    echo "$2" >&"${debugger[1]}"
    while read -r -u "${debugger[0]}" line; do
        [[ $line == "$3"* ]] || continue
        printf '%-28s %8.2f s\n' "$1" "$(awk "BEGIN { print $EPOCHREALTIME - $before }")" >&8
        return
    done
    fail "tunan ended before: $1"
}

test_a_large_job() {
    local ranks=${RANKS:-512} all slots
    all="[0-$((ranks - 1))]" slots=$(((ranks + 2) / 3))
    use_mpi openmpi
    cluster_create
    cluster_start_sshd
    export OMPI_MCA_btl=self,tcp
    mpicc.openmpi -g "$TUNAN_SOURCE/bench/debug/ranks.c" -o ranks
    ulimit -n "$(ulimit -Hn)"
    coproc debugger { on front tunan debug --mpi "$mpirun -n $ranks -host front:$slots,one:$slots,two:$slots" -- ./ranks; }
    step 'Launch, to main' '' "$all entry"
    step 'MPI_Init, to a breakpoint' $'break exchange\ncontinue\nwait\nstatus' "$all stopped"
    step backtrace backtrace "$all exchange"
    step print 'print sum' '['
    step stats 'stats rank' Over
    step next $'next\nwait\nstatus' "$all stopped"
    grep VmHWM "/proc/$(pgrep --ns "${cluster_init[front]}" --nslist pid -x tunan)/status" >&8
}

run_tests "$@"

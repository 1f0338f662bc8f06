#!/usr/bin/env bash
# Jobs on two nodes, neither of which tunan runs on.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
# shellcheck source=../debug/cluster.sh
source "$(dirname "$0")/../debug/cluster.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

prepare() {
    use_mpi "$1"
    build "mpicc.$1" -DWITH_MPI -fsanitize=address
    cluster_create
    export OMPI_MCA_btl=self,tcp UCX_TLS=self,tcp
}

nodes_are_clear() {
    [[ ! $(on one ps -eo state=,comm=)$(on two ps -eo state=,comm=) =~ [^Z]\ (app|tunan) ]]
}

# assert_checks LAUNCHER
assert_checks() {
    expect 0 on front tunan debug --json --memcheck --mpi "$1" -- ./app leak
    assert_json '[.status, (.findings | sort_by(.bytes)[] | .ranks, .bytes)] == [0, "1", 300, "1", 1000]'
    expect 1 on front tunan debug --json --memcheck --mpi "$1" -- ./app overrun
    assert_findings '.ranks, .line' "\"1\", $(at OVERRUN)"
    wait_until nodes_are_clear
    expect 1 on front tunan debug --json --batch --mpi "$1" -- ./app overrun
    assert_findings '.ranks, .line' "\"1\", $(at OVERRUN)"
}

test_open_mpi_over_ssh() {
    prepare openmpi
    cluster_start_sshd
    assert_checks "$mpirun -n 2 -host one,two"
}

test_mpich_under_slurm() {
    prepare mpich
    cluster_start_slurm
    assert_checks 'srun --mpi=pmi2 -N2 -n2'
}

run_tests "$@"

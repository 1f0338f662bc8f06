#!/usr/bin/env bash
# Jobs on two other nodes, and one with many ranks.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=../debug/cluster.sh
source "$TUNAN_SOURCE/tests/debug/cluster.sh"

# check_on_nodes LIBRARY ssh|slurm LAUNCHER
check_on_nodes() {
    use_mpi "$1"
    cluster_create
    if [[ $2 == slurm ]]; then cluster_start_slurm; else cluster_start_sshd; fi
    export OMPI_MCA_btl=self,tcp UCX_TLS=self,tcp
    expect 0 on front tunan profile record --mpi "$3" -- ./uneven 2
    assert_last_is_late 2
}

test_open_mpi_over_ssh() {
    check_on_nodes openmpi ssh 'mpirun.openmpi -n 2 -host one,two'
}

test_mpich_over_ssh() {
    check_on_nodes mpich ssh 'mpirun.mpich -n 2 -host one,two'
}

test_open_mpi_under_slurm() {
    check_on_nodes openmpi slurm 'srun --mpi=pmix -N2 -n2'
}

test_mpich_under_slurm() {
    check_on_nodes mpich slurm 'srun --mpi=pmi2 -N2 -n2'
}

test_one_rank_of_64_is_found() {
    use_mpi openmpi
    expect 0 tunan profile record --mpi "$mpirun -n 64" -- ./uneven 4
    show
    assert_json '(.ranks | length) == 64 and (.groups | length) <= 10'
    assert_json '[.waits[] | select(.call == "MPI_Allreduce")][0].late | .ranks == "63" and .function == "sweep"'
}

run_tests "$@"

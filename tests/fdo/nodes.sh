#!/usr/bin/env bash
# Training on a job whose ranks are on other nodes, each in namespaces of its own.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"
# shellcheck source=../debug/cluster.sh
. "$TUNAN_SOURCE/tests/debug/cluster.sh"

# The nodes share a kernel, but no memory.
export OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ob1

# train_behind LAUNCHER: one rank on each of the two nodes, and tunan on the front one.
train_behind() {
    new_mpi_project
    expect 0 on front timeout 300 tunan fdo --json --mpi "$1" --train ./app --try autofdo --metric 'cost (\d+)' \
        --bench "$(if_built_with -fauto-profile 'echo cost 1' 'echo cost 2')"
    assert_both_ranks_were_sampled
}

test_the_samples_of_every_node_are_merged_over_ssh() {
    cluster_create
    cluster_start_sshd
    train_behind 'mpirun.openmpi -host one,two -n 2'
}

test_the_samples_of_every_node_are_merged_under_slurm() {
    cluster_create
    cluster_start_slurm
    train_behind 'srun --mpi=pmix -N2 -n2'
}

test_candidates_build_side_by_side_through_slurm() {
    cluster_create
    cluster_start_slurm
    new_project
    fake_gcc "[ -z \"\$SLURM_JOB_ID\" ] || echo \"\$SLURM_JOB_ID\" >>'$scratch/jobs'"
    expect 0 on front timeout 300 tunan fdo --json --build-on 'srun -N1 -n1' --toolchain "$scratch/fake-gcc" \
        --train "$train" --try pgo,lto --metric 'cost (\d+)' \
        --bench "$(if_built_with -fprofile-use 'echo cost 1' 'echo cost 2')"
    assert_json '(.kept | startswith("pgo")) and all(.candidates[]; .rejected == null)'
    assert_equal "$(sort -u "$scratch/jobs" | grep -c .)" 4
    assert_built_with -fprofile-use
}

run_tests "$@"

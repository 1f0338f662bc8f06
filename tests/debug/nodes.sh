#!/usr/bin/env bash
# Jobs on two nodes that share no socket with the one that tunan runs on.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=cluster.sh
source "$(dirname "$0")/cluster.sh"

over_ssh() {
    use_mpi "$1"
    cluster_create
    cluster_start_sshd
    export OMPI_MCA_btl=self,tcp UCX_TLS=self,tcp
    launcher="$mpirun -n 2 -host one,two"
}

under_slurm() {
    use_mpi "$1"
    cluster_create
    cluster_start_slurm
    export OMPI_MCA_btl=self,tcp UCX_TLS=self,tcp
    launcher="srun --mpi=$2 -N2 -n2"
}

nodes_are_clear() {
    local name
    for name in front one two; do
        [[ ! $(on "$name" ps -eo state=,comm=) =~ [^Z]\ (job|gdb|tunan|mpirun) ]] || return 1
    done
}

start_on_front() {
    : >output
    on front "$@" >output 2>&1 &
    started=$!
}

check_launching() {
    local name listeners
    expect 1 on front tunan debug --batch --json --mpi "$launcher" "$@" --break work -- ./job crash
    assert_json '[.stops[] | [.ranks, .frames[0].function]] | sort == [["0-1", "work"], ["1", "fail"]]'
    assert_contains "$err" '[1] rank 1 has 42'
    wait_until nodes_are_clear

    start_on_front tunan debug --batch --mpi "$launcher" -- ./job until never
    wait_until has_printed 'has 42' 2
    for name in one two; do
        assert_equal "$(on "$name" pgrep -cx gdbserver)" 1
        # Slurm's PMIx leaks a socket of its own into every task.
        listeners=$(on "$name" ss -Hltnp | sed /slurmstepd/d)
        assert_lacks "$listeners" gdbserver
        assert_lacks "$listeners" tunan
    done
    kill -KILL "$(pgrep --ns "${cluster_init[front]}" --nslist pid -x tunan)"
    wait_until nodes_are_clear
}

# check_attaching COMMAND...: the command prints the job's id.
check_attaching() {
    # shellcheck disable=SC2086 # the launcher is several words
    start_on_front $launcher ./job until enough
    wait_until has_printed 'has 42' 2
    expect 0 with_input $'break tick\ncontinue\nwait\nprint rank' on front tunan debug --job "$(on front "$@")"
    assert_contains "$out" $'[0] rank = 0\n[1] rank = 1'
    touch enough
    wait_until has_printed 'is done' 2
}

# Not for MPICH 4.0, whose MPI_Finalize over TCP now and then hangs with no debugger near.
check_ending() {
    finish
    assert_equal "$status" 0
    expect 0 on front tunan debug --batch --mpi "$launcher" -- ./job
    assert_contains "$out" 'The job exited with status 0'
    wait_until nodes_are_clear
}

test_open_mpi_over_ssh() {
    over_ssh openmpi
    check_launching
    check_attaching pgrep -f ^mpirun
    check_ending
}

test_mpich_over_ssh() {
    over_ssh mpich
    check_launching --remote-shell 'ssh -q'
    check_attaching pgrep -f ^mpirun
}

test_open_mpi_under_slurm_with_no_ssh() {
    under_slurm openmpi pmix
    check_launching
    check_attaching squeue -h -t RUNNING -o %i
    check_ending
}

test_mpich_under_slurm_with_no_ssh() {
    under_slurm mpich pmi2
    check_launching
    check_attaching squeue -h -t RUNNING -o %i
}

test_a_node_that_cannot_be_reached_is_explained() {
    over_ssh mpich
    expect 1 on front tunan debug --batch --remote-shell false --mpi "$launcher" -- ./job
    assert_contains "$err" 'cannot reach'
    wait_until nodes_are_clear
}

# attach_to_step ID ARGUMENT: both ranks have that argument.
attach_to_step() {
    expect 0 with_input $'break tick\ncontinue\nwait\nup\nprint argv[2]' on front tunan debug --job "$1"
    assert_equal "$(grep -c "^\[[01]\] argv.* \"$2\"" <<<"$out")" 2
}

test_a_step_and_an_arrays_task_are_told_from_the_rest_of_their_job() {
    under_slurm mpich pmi2
    # shellcheck disable=SC2016 # for the script's shell
    printf '#!/bin/sh\nfor step in 0 1; do %s --overlap ./job until "enough-$SLURM_ARRAY_TASK_ID-$step" >>output & sleep 1; done; wait\n' \
        "$launcher" >steps.sh
    : >output
    local id
    id=$(on front sbatch --parsable -N2 -n2 --array=4-5%1 steps.sh)
    wait_until has_printed 'has 42' 4
    expect 1 on front tunan debug --job "${id}_4"
    assert_contains "$err" "Choose one: --job ${id}_4.0 for job, --job ${id}_4.1 for job."
    attach_to_step "${id}_4.1" enough-4-1
    attach_to_step "$(on front squeue -h -t RUNNING -o %A).0" enough-4-0
    on front scancel "$id"
}

test_an_srun_from_before_overlap_is_not_given_it() {
    under_slurm mpich pmi2
    mkdir old
    cat >old/srun <<END
#!/bin/sh
case " \$* " in
*" --help "*) $(command -v srun) --help | grep -v overlap ;;
*" --overlap "*) echo "srun: unrecognized option '--overlap'" >&2; exit 1 ;;
*) exec $(command -v srun) --overlap "\$@" ;;
esac
END
    chmod +x old/srun
    expect 0 on front env PATH="$PWD/old:$PATH" tunan debug --batch --mpi "$launcher" -- ./job
}

run_tests "$@"

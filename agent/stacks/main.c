/* tunan-stacks: records call stacks for people. tunan runs it; see docs/profiler.md. With --rank
 * before its other options, it is one rank of an MPI job. */
#include "agent/rank/procfs.h"
#include "agent/sampler/agent.h"
#include "agent/stacks/sampler.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const TnWay ways[] = {
        {TN_SAMPLER_IP, tn_stack_sampler_open, "call stacks through ptrace"},
        {0},
    };
    TnSampling sampling = {.rank = TN_NO_RANK};
    bool is_rank = argc > 1 && strcmp(argv[1], "--rank") == 0;

    if (is_rank && !tn_environment_rank(environ, &sampling.rank, &sampling.ranks)) {
        fputs("tunan-stacks: the launcher set none of OMPI_COMM_WORLD_RANK, PMI_RANK and "
              "SLURM_PROCID\n",
              stderr);
        return TN_EXIT_AGENT_FAILED;
    }
    return tn_agent_main(argc - is_rank, argv + is_rank, ways, sampling);
}

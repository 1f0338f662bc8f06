/* tunan-sample: records counts for a compiler. tunan runs it; see docs/sampling.md. */
#include "agent/sampler/agent.h"

int main(int argc, char **argv)
{
    static const TnWay ways[] = {
        {TN_SAMPLER_HARDWARE, tn_perf_sampler_open, "the CPU's own branch records", true},
        {TN_SAMPLER_SOFTWARE, tn_ptrace_sampler_open, "branches followed through ptrace"},
        {TN_SAMPLER_IP, tn_perf_sampler_open, "samples through perf events", true},
        {TN_SAMPLER_IP, tn_ptrace_sampler_open, "samples through ptrace"},
        {0},
    };

    return tn_agent_main(argc, argv, ways, (TnSampling){.rank = TN_NO_RANK});
}

/* The two ways to take samples. Each is opened while the target is held, then run to its end. */
#pragma once

#include "agent/sampler/tally.h"
#include "agent/sampler/target.h"

typedef struct {
    bool branches;     /* whether samples come with taken branches */
    bool production;   /* whether to cost the program next to nothing */
    const char *event; /* a libpfm4 name, or NULL */

    /* For call stacks alone. */
    bool wall;        /* whether threads that wait are sampled too */
    int rank, ranks;  /* or TN_NO_RANK */
    const char *java; /* a folder for what each JVM's own recorder writes, or NULL */
} TnSampling;

typedef struct TnSampler TnSampler;

struct TnSampler {
    const char *event; /* what makes a tick */
    void (*run)(TnSampler *sampler, TnTally *tally);
    void (*free)(TnSampler *sampler);
};

/* Both return NULL, with a clause in tn_failure() that says why, if they cannot work here. */

/* The kernel takes the samples: `hardware`, and `ip` where perf events are allowed. */
TnSampler *tn_perf_sampler_open(TnSampledProgram *target, const TnSampling *sampling);

/* We stop one running thread at each tick: `software`, and `ip` elsewhere. */
TnSampler *tn_ptrace_sampler_open(TnSampledProgram *target, const TnSampling *sampling);

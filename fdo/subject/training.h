/* Running the training commands on a build, for what they leave or for samples of them. */
#pragma once

#include "fdo/sample/samples.h"
#include "fdo/subject/workload.h"

typedef struct {
    const TnWorkload *workload;
    TnEvents *events;
    double time_limit; /* of a command that is slowed by counters or a sampler */
    char *identity;    /* a digest of the baseline, the commands and all that they read */
    bool was_traced;   /* so it is known to run the project's code */
    gint64 deadline;   /* of the whole run, by the monotonic clock */
} TnTraining;

/* INPUTS are those of the baseline's run. Where they are not known, the identity is unique. */
char *tn_training_identify(const TnWorkload *workload, const TnAccesses *inputs);

/* Runs each training command once. RUN may be NULL. */
bool tn_training_run(const TnTraining *training, const TnBuild *build, const TnRunSpec *run,
                     GError **error);

/* Runs them under the sampler, as often as it takes to get enough. *REASON, unless that is NULL, is
 * set to a sentence on why that sampler serves. If none can, the error is TN_ERROR_NOT_FOUND. */
TnSamples *tn_training_sample(const TnTraining *training, const TnBuild *build, char **reason,
                              GError **error);

/* The same, for no more than shows which libraries take the time. */
TnSamples *tn_training_glance(const TnTraining *training, const TnBuild *build, GError **error);

/* Likewise of the commands of --bench, of which there must be one. No profile is made from these.
 */
TnSamples *tn_training_glance_at_benchmarks(const TnTraining *training, const TnBuild *build,
                                            GError **error);

/* What the baseline does, which a candidate must do in every run: each command's exit status, its
 * standard output and standard error, and the files that it leaves. */
#pragma once

#include "fdo/subject/workload.h"

typedef struct TnReference TnReference;

/* Runs every command twice on the baseline, and --check. Fails if there is nothing to tell a wrong
 * result by, or if what is timed does not use the build. The arguments must outlive it. */
TnReference *tn_reference_observe(const TnWorkload *workload, const TnBuild *baseline,
                                  TnEvents *events, GError **error);
void tn_reference_free(TnReference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnReference, tn_reference_free)

/* What running the baseline showed. */
typedef struct {
    double training_seconds, timed_seconds;
    double time_limit;                 /* after which a command is taken to hang */
    const TnAccesses *training_inputs; /* NULL where they could not be seen */
} TnBehaviour;

const TnBehaviour *tn_reference_behaviour(const TnReference *reference);

/* A build, ready to be run. */
typedef struct {
    const TnBuild *build;
    const TnRunSpec *run; /* may be NULL */
    const TnImage *start; /* of its timed runs: with --bench, what its own training left */
} TnTrial;

const TnTrial *tn_reference_baseline(const TnReference *reference);

/* Runs every command once, then --check, and sets the trial's `start`. The error names the first
 * difference; *FAILED_CHECK says whether it was --check that failed. */
bool tn_reference_qualify(TnReference *reference, TnTrial *trial, bool *failed_check,
                          GError **error);

/* Only sets the trial's `start`, whatever its commands produce. */
bool tn_reference_prepare(const TnReference *reference, TnTrial *trial, GError **error);

/* Runs the timed commands once, and with COMPARES fails on a difference likewise. The cost is their
 * wall time, or comes from --metric. */
bool tn_reference_measure(TnReference *reference, const TnTrial *trial, bool compares, double *cost,
                          GError **error);

/* What is compared, for the verdict: "exit status, result.dat and output". Adds to LEFT_OUT what is
 * not, since it varies. */
char *tn_reference_describe(const TnReference *reference, TnWords *left_out);

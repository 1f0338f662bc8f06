/* What the baseline does, which a candidate must do in every run: each command's exit status, its
 * standard output and standard error, and the files that it leaves. */
#pragma once

#include "fdo/judge/pass.h"

typedef struct TnReference TnReference;

/* Runs every command twice on the baseline, and --check. Fails if there is nothing to tell a wrong
 * result by, or if what is timed does not use the build. NAME is for messages. The arguments must
 * outlive it. */
TnReference *tn_reference_observe(const TnWorkload *workload, const TnBuild *baseline,
                                  const char *name, TnEvents *events, GError **error);
void tn_reference_free(TnReference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnReference, tn_reference_free)

/* What running the baseline showed. */
typedef struct {
    double training_seconds, timed_seconds;
    double time_limit;                 /* after which a command is taken to hang */
    const TnAccesses *training_inputs; /* NULL where they could not be seen */
    TnPass traced, plain;              /* its first two */
} TnBehaviour;

const TnBehaviour *tn_reference_behaviour(const TnReference *reference);

const TnWorkload *tn_reference_workload(const TnReference *reference);
const TnTrial *tn_reference_baseline(const TnReference *reference);

/* Runs the baseline alone, and compares nothing. */
bool tn_reference_run(TnReference *reference, TnCommands commands, TnTracing tracing, TnPass *pass,
                      GError **error);

/* Runs every command once, then --check, and sets the trial's `start`. The error names the first
 * difference; *FAILED_CHECK says whether it was --check that failed. */
bool tn_reference_qualify(TnReference *reference, TnTrial *trial, bool *failed_check,
                          GError **error);

/* Fails likewise on a difference in PASS. It may run the baseline again. */
bool tn_reference_judge(TnReference *reference, const TnPass *pass, GError **error);

/* Takes in a further pass of the baseline. Fails if that leaves nothing to compare. */
bool tn_reference_learn(TnReference *reference, const TnPass *pass, GError **error);

/* What is compared, for the verdict: "exit status, result.dat and output". Adds to LEFT_OUT what is
 * not, since it varies. */
char *tn_reference_describe(const TnReference *reference, TnWords *left_out);

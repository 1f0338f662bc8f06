/* One pass over some of the user's commands: what each produced, and what it took. */
#pragma once

#include "fdo/judge/products.h"

/* A build, ready to be run. */
typedef struct {
    const TnBuild *build;
    const TnRunSpec *run; /* may be NULL */
    const TnImage *start; /* of its timed runs: with --bench, what its own training left */
    bool may_differ;      /* its results are not compared */
} TnTrial;

/* The indexes of the workload's commands from `first` up to, but not at, `end`. */
typedef struct {
    guint first, end;
} TnCommands;

TnCommands tn_all_commands(const TnWorkload *workload);
TnCommands tn_timed_commands(const TnWorkload *workload);

typedef struct {
    TnCommands commands;
    GPtrArray *products; /* of the commands that succeeded, in their order */
    GArray *outcomes;
    GError *failure; /* of a command that ran beside others */
} TnPass;

void tn_pass_clear(TnPass *pass);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnPass, tn_pass_clear)

/* Of the workload's command at INDEX. */
TnOutcome *tn_pass_outcome(const TnPass *pass, guint index);

/* A trial's first pass is over all the commands, and sets its `start`. */
bool tn_pass_run(const TnWorkload *workload, TnTrial *trial, TnCommands commands, TnRunStyle style,
                 TnPass *pass, GError **error);

/* Makes a pass for the trial in each place of the company. Fails only if the lab breaks. */
bool tn_passes_run_together(const TnWorkload *workload, const TnTrial *const *trials,
                            TnCompany company, TnCommands commands, double time_limit,
                            TnPass *passes, GError **error);

/* A cost is a time, or comes from --metric. Less is better. */
typedef struct {
    double cost; /* the weighted geometric mean of the parts */
    double
        parts[TN_MOST_BENCHES]; /* the cost of each benchmark; or one, the sum for the training */
    double cpu_seconds, memory;
} TnFigures;

/* COMMANDS are all of the benchmarks, or of the training. */
bool tn_pass_figures(const TnWorkload *workload, const TnPass *pass, TnCommands commands,
                     TnFigures *figures, GError **error);

/* What they used together; of memory, the most. Sets *SECONDS to their time. */
TnUsage tn_pass_usage(const TnPass *pass, TnCommands commands, double *seconds);

/* The files that they used, or NULL if those were not seen. */
TnAccesses *tn_pass_accesses(const TnPass *pass, TnCommands commands);

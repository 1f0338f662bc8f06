/* Runs the user's commands against whichever build the lab has activated. */
#pragma once

#include "fdo/lab/lab.h"
#include "fdo/options.h"

#define TN_TRAINING_COMMAND N_("the training command")
#define TN_BENCHMARK_COMMAND N_("the benchmark command")

typedef struct {
    const char *role; /* such as those; untranslated */
    const char *line;
} TnUserCommand;

enum {
    TN_MOST_BENCHES = 16,
};

typedef struct {
    const TnFdoOptions *options;
    TnLab *lab;
    GArray *commands;     /* of TnUserCommand: the training ones, then the benchmarks */
    guint training_count; /* how many of them train */
    guint first_timed;    /* the index from which they are timed */
    guint parts;          /* of the timing: the benchmarks, or else 1 for all of the training */
    double weights[TN_MOST_BENCHES]; /* of those; they add up to 1 */
    GRegex *metric;                  /* or NULL */
    GPtrArray *ignored;              /* of GRegex: the lines that are no part of a result */
    GRegex *notice;                  /* the one among them that the user did not ask for; or NULL */
    gint64 created;                  /* seconds since the epoch */
} TnWorkload;

/* The arguments must outlive it. With no LAB it can run nothing, but checks the options. */
TnWorkload *tn_workload_new(const TnFdoOptions *options, TnLab *lab, GError **error);
void tn_workload_free(TnWorkload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnWorkload, tn_workload_free)

/* The commands of one part of the timing, for people. */
char *tn_workload_part_name(const TnWorkload *workload, guint part);

/* All its shell lines, and the build's. */
TnWords *tn_workload_lines(const TnFdoOptions *options);

const char *tn_workload_line(const TnWorkload *workload, guint index);

/* How a candidate is run. */
typedef struct {
    TnWords *settings; /* NAME=VALUE, for the environment of each command */
    const char *line;  /* in the place of the command's own; or NULL */
} TnRunSpec;

typedef struct {
    TnTracing tracing;
    bool fast_clock;
    double time_limit;
    const TnRunSpec *run;       /* or NULL */
    const char *const *wrapper; /* goes in front of the server, or else of the command behind
                                   --mpi's launcher; or NULL */
    bool is_untimed;            /* so a server need not be warmed */
} TnRunStyle;

/* Runs --prepare, then the command at INDEX. A status other than 0 is an error that quotes the end
 * of its output, with OUTCOME filled in all the same. */
bool tn_workload_run(const TnWorkload *workload, guint index, const TnRunStyle *style,
                     TnOutcome *outcome, GError **error);

/* That error alone. */
bool tn_workload_succeeded(const TnWorkload *workload, guint index, const TnRunSpec *run,
                           const TnOutcome *outcome, GError **error);

/* tn_lab_run_together() of the command at INDEX, with a style for each place. */
bool tn_workload_run_together(const TnWorkload *workload, guint index, TnCompany company,
                              const TnRunStyle *styles, TnOutcome *outcomes, GError **error);

/* Runs --check likewise, if there is one. */
bool tn_workload_check(const TnWorkload *workload, const TnRunStyle *style, GError **error);

/* A timed command's wall time, or what comes from --metric. Less is better. */
bool tn_workload_cost(const TnWorkload *workload, const TnOutcome *outcome, double *cost,
                      GError **error);

/* The unit of the figure that a timed command printed, where a word follows that; else "metric".
 * Without --metric it is "s". It is interned. */
const char *tn_workload_unit(const TnWorkload *workload, const TnOutcome *outcome);

/* Fails with the message for commands of that role which use nothing of BUILD. */
bool tn_workload_fail_unused(const TnWorkload *workload, const char *role, const TnBuild *build,
                             GError **error);

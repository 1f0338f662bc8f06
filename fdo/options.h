/* What `tunan fdo` was asked to do. Commands are shell command lines, run in the project's
 * folder, to which files are relative too. Lists are NULL-terminated, or NULL for none. Zero means
 * the default. */
#pragma once

#include "base/host.h"

typedef struct {
    const char *folder;
    char *build;
    char *toolchain;
    int jobs;
    const TnHost *host;     /* builds, trains and times there */
    const GArray *machines; /* --build-on: of TnBuildMachine (fdo/lab/lab.h); or NULL */
    char *mpi; /* a launcher line, to put in front of each training and timed command */

    char **train;
    char **profiles; /* recordings or perf.data, in place of sampling the training */
    char **binaries; /* of other builds, which those are of */
    char *sampler;
    gboolean retrain; /* even if nothing that tunan can see has changed */
    char *methods;    /* --try */
    char *allow;
    char *timing;
    double budget;           /* seconds */
    gboolean all_or_nothing; /* an interrupt keeps no winner */

    char **benches;      /* what is timed; by default the training commands, as one */
    char *weights;       /* of those, as in "3,1" */
    char *serve, *ready; /* a server that each command needs, and a test of whether it answers */
    char *metric;        /* a regular expression whose first group is the benchmark's own figure */
    gboolean higher_is_better;

    char *prepare; /* before each run, untimed */
    char *check;
    char **compare;      /* files that the commands write */
    char **ignore;       /* regular expressions: lines left out of every comparison */
    char **ignore_files; /* patterns: files left out of it */
    double tolerance;

    bool may_show_nothing, may_ignore_build; /* for a comparison, which keeps nothing */

    gboolean refresh; /* make the kept winner again, with no contest */
    char *keep;       /* the same for another candidate of the last run */

    char *report; /* where the HTML report goes */
} TnFdoOptions;

/* The options that say how a project is built, run and judged, for `fdo` and `compare`. */
#pragma once

#include "cli/command.h"
#include "fdo/options.h"

/* Entries for a table, which fill in that TnFdoOptions. */
// clang-format off
#define TN_WORKLOAD_OPTIONS(options) \
    {"weights", 0, 0, G_OPTION_ARG_STRING, &(options).weights, "How much each --bench counts, as in 3,1", "LIST"}, \
    {"serve", 0, 0, G_OPTION_ARG_STRING, &(options).serve, "Start this server for each command", "CMD"}, \
    {"ready", 0, 0, G_OPTION_ARG_STRING, &(options).ready, "A test that fails until the server answers", "CMD"}, \
    {"check", 0, 0, G_OPTION_ARG_STRING, &(options).check, "A test that a candidate must pass", "CMD"}, \
    {"prepare", 0, 0, G_OPTION_ARG_STRING, &(options).prepare, "Reset state before each run", "CMD"}, \
    {"build", 0, 0, G_OPTION_ARG_STRING, &(options).build, "Build with this, not the build system found", \
     "CMD"}, \
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &(options).jobs, "Compiles at once", "N"}, \
    {"timing", 0, 0, G_OPTION_ARG_STRING, &(options).timing, "auto or whole (one run at a time)", "WAY"}, \
    {"metric", 0, 0, G_OPTION_ARG_STRING, &(options).metric, \
     "Time by the figure in this pattern's first group", "PATTERN"}, \
    {"higher-is-better", 0, 0, G_OPTION_ARG_NONE, &(options).higher_is_better, \
     "The figure is a throughput, not a latency", NULL}, \
    {"compare", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(options).compare, \
     "A result file that every run must write; may repeat", "FILE"}, \
    {"ignore", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(options).ignore, \
     "Don't compare lines that match; may repeat", "PATTERN"}, \
    {"ignore-file", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(options).ignore_files, \
     "Don't compare files that match; may repeat", "GLOB"}, \
    {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &(options).tolerance, \
     "How far numbers may differ, as in 1e-9", "FRACTION"}
// clang-format on

/* Absolute figures of a build, and how they are shown. */
#pragma once

#include "base/json.h"
#include "fdo/judge/statistics.h"
#include "fdo/judge/stopwatch.h"

/* What one run of all the timed commands takes. */
typedef struct {
    double cpu_seconds, memory;
    uint64_t file_size; /* of its programs and shared libraries */
} TnFootprint;

TnFootprint tn_footprint_of(const TnStopwatch *watch, const TnTrial *trial);
json_t *tn_footprint_json(TnFootprint footprint);

/* One benchmark, on two builds. */
typedef struct {
    char *command;
    const char *unit;
    double before, after; /* as the user knows them: seconds, or the figure of --metric */
    TnEstimate estimate;
} TnWorkloadFigure;

/* A new array of those, one for each of ESTIMATES. The first figure is the median of the
 * reference's runs, and the second is what the speed-up makes of that. */
GArray *tn_workload_figures(const TnReference *reference, const TnStopwatch *watch,
                            const TnEstimate *estimates);

/* With its two figures under those keys. */
json_t *tn_workload_figure_json(const TnWorkloadFigure *figure, const char *before,
                                const char *after);

/* Adds "speedup", "low" and "high" to OBJECT, and returns that. */
json_t *tn_with_estimate(json_t *object, TnEstimate estimate);

/* Such as "1.23 s", "845 ms" or "91400 requests per second". */
char *tn_format_figure(double value, const char *unit);
char *tn_format_bytes(double bytes);

/* Appends CELLS in rows of so many COLUMNS, of which the first is flush left and the others right.
 * A long first cell gets a line of its own. */
void tn_append_table(GString *text, const TnWords *cells, unsigned columns);

/* What a comparison found. */
#pragma once

#include "fdo/figures.h"

typedef struct {
    char *name;
    char *label;         /* that, in the user's language */
    TnEstimate estimate; /* the first side's cost over its own */
    double median;
    GArray *workloads; /* of TnWorkloadFigure; NULL for the first side */
    GArray *ratios;    /* of double: the logarithm of that for each round */
    TnFootprint footprint;
    json_t *explanation; /* against the first side (fdo/explain/changes.h); or NULL */
    bool agrees;         /* its results were compared with the first side's, and are the same */
    bool fails;          /* the gate */
} TnComparedSide;

typedef struct {
    GArray *sides; /* of TnComparedSide */
    const char *unit, *timing;
    double fail_below;
} TnComparison;

#pragma once

/* Making a job's outputs: from the store, or by the compiler and the steps that follow a link. */

#include "agent/shim/flags.h"

typedef struct {
    const char *event; /* made, reused or failed */
    long long started;
    List argv, fallback;
} Outcome;

/* Returns a wait status. */
int make_outputs(const ShimJob *job, Outcome *outcome);

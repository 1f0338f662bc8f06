/* One build's speed-up over another on each benchmark by itself. */
#pragma once

#include "fdo/judge/statistics.h"
#include "fdo/judge/stopwatch.h"

typedef struct {
    GArray *ratios[TN_MOST_BENCHES]; /* logarithms, by round */
    unsigned count;
} TnParts;

TnParts tn_parts_new(unsigned count);
void tn_parts_clear(TnParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnParts, tn_parts_clear)

void tn_parts_forget(TnParts *parts);

/* Adds a round, unless one of the two failed in it. */
void tn_parts_add(TnParts *parts, const TnLap *other, const TnLap *own);

TnEstimate tn_parts_estimate(const TnParts *parts, unsigned index, double confidence);

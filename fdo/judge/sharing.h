/* Whether several builds can run the same commands at once without that changing what they do.
 *
 * Builds that run in the same instant meet the same noise (Bulej et al., "Duet Benchmarking", ICPE
 * 2020), so one such round tells as much as dozens in which they run one after the other. */
#pragma once

#include "fdo/judge/reference.h"

typedef struct {
    TnSharing sharing;
    unsigned width;  /* how many may share a core, or take turns */
    unsigned room;   /* how many may run at once, on all cores */
    const char *why; /* none may, as an untranslated clause */
} TnTimingWay;

/* Decides from the baseline's runs, and then tries it on copies of the baseline, up to MOST at
 * once. Fails only if the lab breaks. */
bool tn_sharing_choose(TnReference *reference, TnCommands commands, unsigned most, TnTimingWay *way,
                       GError **error);

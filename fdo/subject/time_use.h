/* Where the training's time goes, libraries and kernel included. */
#pragma once

#include "base/words.h"
#include "fdo/sample/samples.h"

typedef struct {
    GArray *places;     /* private */
    double own;         /* the share of the project's code, from 0 to 1 */
    TnWords *hot_units; /* the sources whose functions take all but 1% of that */
} TnTimeUse;

/* BINARIES are the project's, whose sources were in COMPILED_IN and are in PROJECT. KERNEL is the
 * share of the processor time that the kernel took, which not every sampler sees. */
TnTimeUse *tn_time_use_new(const TnSamples *samples, const char *const *binaries,
                           const char *compiled_in, const char *project, double kernel);
void tn_time_use_free(TnTimeUse *use);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTimeUse, tn_time_use_free)

/* Adds the hot units of OTHER to those of USE. */
void tn_time_use_add_hot_units(TnTimeUse *use, const TnTimeUse *other);

/* The share outside the project's code whose place matches: "kernel", or LIBRARY:SYMBOL. */
double tn_time_use_share(const TnTimeUse *use, const GRegex *pattern);

/* A sentence on what could help with the largest of those. */
char *tn_time_use_advise(const TnTimeUse *use);

/* Such as "61% in libc.so.6, 12% in the kernel": the largest shares outside. */
char *tn_time_use_describe(const TnTimeUse *use);

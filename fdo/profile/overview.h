/* A recording beside the binaries that it hit, for people to read. */
#pragma once

#include "fdo/profile/evidence.h"

typedef struct {
    const TnSamples *samples;
    GHashTable *evidence; /* from TnSampledBinary to TnEvidence, for those that can be read */
} TnOverview;

/* Looks for each binary among the NULL-terminated `binaries` (optional), and then where it was
 * when it ran. Fails if one of `binaries` is not in the samples; only warns of one that is gone or
 * has been rebuilt. `samples` must outlive the result. */
TnOverview *tn_overview_new(const TnSamples *samples, const char *const *binaries, TnEvents *events,
                            GError **error);
void tn_overview_free(TnOverview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnOverview, tn_overview_free)

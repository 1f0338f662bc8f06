/* The samples of the training, or of --profile, and the profiles that are made from them. */
#pragma once

#include "fdo/artefact/artefact.h"
#include "fdo/profile/profile.h"
#include "fdo/stale/releases.h"

typedef struct {
    TnSamples *samples;
    TnProfile *profile;
    const TnBuild *build; /* of today's sources, with debug information */
    TnWords *binaries;    /* copies of the programs and shared libraries that were sampled */
    bool is_plain;        /* those lacked tn_profile_sampling_flags() */
    TnReleases *releases; /* those of them that are of older releases; NULL without --profile */
} TnSampled;

/* It comes before any other is wanted. If candidates will be MADE_FROM it, too few samples stop the
 * run. PREVIOUS is an earlier winner, which --profile may be of, or NULL; it must outlive the set.
 */
TnArtefact *tn_want_samples(TnArtefacts *set, bool made_from, const TnVariant *previous);

/* NULL until that is made, and where this machine can't sample. */
const TnSampled *tn_artefacts_sampled(const TnArtefacts *set);

/* The samples, as the profile that the compiler reads. */
TnArtefact *tn_want_sample_profile(TnArtefacts *set, const TnCompiler *compiler);

/* The samples, as the counts that an instrumented run of BASE would have left (fdo/gcda). */
TnArtefact *tn_want_fitted_counts(TnArtefacts *set, const TnVariant *base);

/* The copies of those of the build's binaries that the samples are of. */
TnWords *tn_build_recorded(const TnBuild *build, const TnSamples *samples);

/* Exact counts, from a build that the compiler instruments. The two families' run-time libraries
 * don't mix, so in a project that uses both only the busier is instrumented. */
#pragma once

#include "fdo/artefact/artefact.h"

/* For a variant that is BASE with the counts' flags. */
TnArtefact *tn_want_counts(TnArtefacts *set, const TnVariant *base);

/* COUNTS, which BASE reads, with more that are taken after inlining. NULL if those are no exact
 * counts, or the compiler takes no others. */
TnArtefact *tn_want_counts_in_context(TnArtefacts *set, const TnVariant *base, TnArtefact *counts);

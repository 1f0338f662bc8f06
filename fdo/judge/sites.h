/* Compares the floating-point instructions of two builds of one binary, by their places in the
 * sources. A fused instruction has the place of its addition. */
#pragma once

#include "binary/arithmetic.h"

typedef struct TnSites TnSites;

/* Takes the array of TnOperation. */
TnSites *tn_sites_new(GArray *operations);
void tn_sites_free(TnSites *sites);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSites, tn_sites_free)

typedef struct {
    const TnOperation *operation; /* the candidate's */
    bool must_fuse; /* the function that holds it has a place that the baseline fuses */
} TnSiteDifference;

/* A new array, with one for each function of CANDIDATE that differs. */
GArray *tn_sites_compare(const TnSites *baseline, const TnSites *candidate);

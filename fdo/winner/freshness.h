/* How much of a kept profile serves: the share of the training's samples in code that it still
 * fits.
 *
 * Where there is a build, that comes from its marks (inventory.h). A function's text decides where
 * there is none, where the text is newer, and for a sample profile, which a compiler never refuses.
 */
#pragma once

#include "fdo/winner/inventory.h"

#define TN_USUAL_LEAST_MATCH 0.9

typedef struct {
    double match;         /* from 0 to 1; -1 if unknown */
    TnWords *changed;     /* the functions that it no longer fits, hottest first */
    TnWords *plain_units; /* the sources that were compiled without the recipe */
    bool is_built;
} TnFreshness;

void tn_freshness_clear(TnFreshness *freshness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnFreshness, tn_freshness_clear)

/* Of KEPT, in the project in FOLDER. INSPECTIONS are of the files to go by. Unless it
 * HEEDS_EDITS, text is not compared. */
bool tn_freshness_weigh(const TnVariant *kept, const char *folder, const GPtrArray *inspections,
                        bool heeds_edits, TnFreshness *freshness, GError **error);

/* A sentence or two, with the cure where the match is poor. */
char *tn_freshness_describe(const TnFreshness *freshness);

/* Whether the variant's compiles read a profile. */
bool tn_variant_has_profile(const TnVariant *variant);

/* Such as "a, b, c and 2 more". */
char *tn_list_some(const TnWords *names);

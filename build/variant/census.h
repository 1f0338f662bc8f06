#pragma once

/* The compiled files in a tree that no shim saw made: those that plain make left, those that a
 * build derives from its outputs, and those of compiles that got past the shims. */

#include "build/tree.h"
#include "build/variant/plan.h"

/* Maps the path of each such file to its stamp. */
typedef GHashTable TnCensus;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnCensus, g_hash_table_unref)

/* Before a build: gives each an entry of unknown origin. */
TnCensus *tn_census_before(TnTree *tree);

/* After it: records those that it changed. Fails if any comes from a compile that the plan should
 * have changed and did not. */
bool tn_census_after(TnTree *tree, TnCensus *before, const TnPlan *plan, GError **error);

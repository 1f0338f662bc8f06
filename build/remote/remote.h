#pragma once

/* Building in a tree's mirror. The shim and the graph runner are sent ready made, or else compiled
 * there, once, by the host's own compiler, so the host may be of any architecture.
 *
 * The tree's ledger is then that of the mirror, with the project's paths here in place of those
 * there. Only tunan builds there, so a stale output can simply be removed. */

#include "build/tree.h"
#include "build/variant/plan.h"

/* Sends the sources and the helpers, and takes in what an interrupted build left. */
bool tn_remote_prepare(TnTree *tree, GError **error);

/* A copy of `variant` whose inputs have been sent, and whose paths are the host's. */
TnVariant *tn_remote_variant(const TnTree *tree, const TnVariant *variant, GError **error);

/* Builds, and brings the products home. */
bool tn_remote_build(TnTree *tree, TnPlan *plan, TnBuildResult *result, GError **error);

/* Copies the programs, libraries, jars and declared outputs to their places here, and forgets the
 * entries whose files are gone. */
bool tn_remote_fetch_products(TnTree *tree, const TnPlan *plan, GError **error);

/* The path there of a path here. One outside the project stays as it is. */
char *tn_remote_path(const TnTree *tree, const char *path);

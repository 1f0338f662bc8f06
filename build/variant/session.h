#pragma once

/* One run of a build system under the shims, on this machine (agent/shim/protocol.h). */

#include "build/tree.h"
#include "build/variant/plan.h"

/* Runs the tree's build command. Whether or not that fails, what the shims reported is in the
 * ledger and in `result` afterwards, and ageing is undone. */
bool tn_session_run(TnTree *tree, const TnPlan *plan, TnBuildResult *result, GError **error);

/* Finishes what a killed tunan left: waits for its compilers, and takes in their journal. */
bool tn_session_recover(TnTree *tree, GError **error);

/* Adds the variables, other than LD_PRELOAD, that put a command into the session in `folder`. */
void tn_session_add_settings(TnWords *environment, const char *folder);

/* Pairs of a name and a program, for links at the end of PATH. On a machine with no compiler of its
 * own, a makefile's `gcc` must still be found, for the shim to put the toolchain's in its place. */
TnWords *tn_spare_names(const TnPlan *plan);

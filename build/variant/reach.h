#pragma once

/* Whether a build reached all that it should have. Most outputs that stay stale are no fault: they
 * belong to other targets. */

#include "build/tree.h"
#include "build/variant/plan.h"

/* After a build that began at `started`, and a judgement. Fails if a stale object went into one of
 * its links, or if it passed over a nested build. Warns if it made no program that is current. */
bool tn_check_reach(const TnTree *tree, const TnPlan *plan, gint64 started, GError **error);

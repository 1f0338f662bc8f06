/* Whether what was built is the winner, from the built files themselves. */
#pragma once

#include "base/events.h"
#include "build/build.h"

/* These emit a result for the project in FOLDER. *PASSED says whether at least LEAST_MATCH of the
 * profile serves, as a fraction; for the second, also whether each file has all parts of the
 * winner. */
bool tn_fdo_status(const char *folder, double least_match, bool *passed, TnEvents *events,
                   GError **error);
bool tn_fdo_verify(const char *folder, const char *const *files, double least_match, bool *passed,
                   TnEvents *events, GError **error);

/* After a build of the tree's kept variant: says whether that made the winner. Returns the members
 * "kept" and "match" of its result. */
json_t *tn_winner_report(const TnTree *tree, const TnBuildResult *result, TnEvents *events);

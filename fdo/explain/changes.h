/* Each function's time in two builds.
 *
 * Functions are paired by their names in the source, with no parameters, so clones and the names
 * that link-time optimisation makes up fall together. Where both builds have debug information,
 * inlined code counts for the function that it came from. */
#pragma once

#include "base/json.h"
#include "fdo/explain/survey.h"

/* A new object with "changes", "tree" and the rest: see docs/json.md. The
 * two may be one. */
json_t *tn_changes_describe(const TnSurveyed *before, const TnSurveyed *after);

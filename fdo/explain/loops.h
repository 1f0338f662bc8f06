/* The hottest loops, with what the compiler said of each.
 *
 * The compiler names a loop's first line, and indentation shows its last. A sample counts for the
 * innermost loop on its stack. */
#pragma once

#include "base/json.h"
#include "fdo/explain/survey.h"

/* A new array, as docs/json.md describes "loops". `remarks` is an array of TnRemark. */
json_t *tn_loops_describe(const TnSurveyed *side, const GArray *remarks, const TnLab *lab);

/* Samples as the counts that an instrumented run would have left, for GCC's -fprofile-use.
 *
 *     1. Sample a build that has -g.
 *     2. Build with -g -fprofile-generate=COUNTS -ftest-coverage. It need not run.
 *     3. units = tn_units_collect(that build, "", project, COUNTS, COUNTS, &error);
 *     4. tn_gcda_write(units, samples, the binaries of step 1, events, &error);
 *     5. Build with -fprofile-use=COUNTS.
 *
 * Steps 2 and 5 must have the same sources, outputs and other flags. stages.h has theirs. */
#pragma once

#include "fdo/gcda/units.h"
#include "fdo/sample/samples.h"

/* Writes a counts file for each unit. `binaries` ends with NULL; one that was never hit is passed
 * over, and one with no debug information too, with a warning. Fails if the samples are of another
 * build, or fall in no function of the units. `events` may be NULL. */
bool tn_gcda_write(const GPtrArray *units, const TnSamples *samples, const char *const *binaries,
                   TnEvents *events, GError **error);

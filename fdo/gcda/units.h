/* The compiled units of an instrumented build: their graphs, and where GCC looks for their counts.
 */
#pragma once

#include "build/build.h"
#include "fdo/gcda/notes.h"

typedef struct {
    char *counts_path; /* below the counts folder */
    TnNotes *notes;
} TnUnitNotes;

/* Returns a new array of TnUnitNotes, for a build in `project` whose compiles had
 * -fprofile-generate=`counts` and -ftest-coverage. Both paths are absolute. What the build made is
 * read at its path with `root` in front. The counts' paths are below `destination`. */
GPtrArray *tn_units_collect(const TnBuildResult *build, const char *root, const char *project,
                            const char *counts, const char *destination, GError **error);

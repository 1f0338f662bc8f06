/* What the training's samples fell in, for weighing later changes to the sources.
 *
 * tunan-fdo/sources.json lists the functions that were sampled, inlined ones too:
 *
 *     {"version": 1, "units": {NAME: SAMPLES},
 *      "functions": [{"name", "symbol", "file", "heading", "lines", "digest", "samples", "total"}]}
 *
 * "file" is relative to the project, "heading" is the text of the first line, and "digest" begins
 * the SHA-256 of all "lines" of them. Space at either end of a line doesn't count. "total" adds the
 * samples of what was inlined into it. A unit's NAME is that of its source file. "units", "symbol"
 * and "total" may be missing. */
#pragma once

#include "base/json.h"
#include "build/variant/variant.h"
#include "fdo/sample/samples.h"

#define TN_SOURCES_FILE TN_KEPT_FOLDER "/sources.json"

/* That list, for the sources in FOLDER as they are now, which were in COMPILED_IN when they were
 * compiled. Binaries that can't be read add nothing. */
json_t *tn_sources_survey(const TnSamples *samples, const char *const *binaries,
                          const char *compiled_in, const char *folder);

/* The strings belong to the list. */
typedef struct {
    const char *name, *symbol, *file;
    double samples, total;
    bool is_unchanged; /* its text, wherever in the file it now is */
} TnSampledFunction;

typedef struct {
    json_t *list;      /* NULL if the project has none */
    GArray *functions; /* of TnSampledFunction, hottest first */
} TnSampledSources;

void tn_sampled_sources_clear(TnSampledSources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnSampledSources, tn_sampled_sources_clear)

bool tn_sources_load(const char *folder, TnSampledSources *sources, GError **error);

/* Whether it has a list, and no function in that has changed. */
bool tn_sources_are_unchanged(const char *folder);

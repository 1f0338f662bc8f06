/* Where the training's samples fell, for the page's flame graph and its source with heat. */
#pragma once

#include "base/json.h"
#include "fdo/sample/samples.h"

/* The members "stacks" and "heat" of `tunan fdo --json`, as docs/json.md describes them. Paths
 * below COMPILED_IN, which may be on another host, are given below FOLDER. */
json_t *tn_heat_survey(const TnSamples *samples, const char *const *binaries,
                       const char *compiled_in, const char *folder);

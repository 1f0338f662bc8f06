/* How much of a kept profile still fits the sources.
 *
 * A compiler matches a profile by function and by line within it, so code may move freely, and
 * what counts is whether each function's text is the same. tunan-fdo/sources.json lists those
 * that were sampled, inlined ones too:
 *
 *     {"version": 1, "place": ...,
 *      "functions": [{"name", "file", "heading", "lines", "digest", "samples"}]}
 *
 * "file" is relative to the project, "heading" is the text of the first line, and "digest" begins
 * the SHA-256 of all "lines" of them. Space at either end of a line doesn't count. "place", which
 * may be missing, begins the SHA-256 of the path at which the project was trained. */
#pragma once

#include "build/build.h"
#include "fdo/sample/samples.h"

#define TN_SURVEY_FILE TN_KEPT_FOLDER "/sources.json"

/* That list, for the sources in FOLDER as they are now, which were in COMPILED_IN when they were
 * compiled. Binaries that can't be read add nothing. */
json_t *tn_freshness_survey(const TnSamples *samples, const char *const *binaries,
                            const char *compiled_in, const char *folder);

typedef struct {
    double match;   /* the share of the samples in functions that are unchanged; -1 if unknown */
    char **changed; /* the others, hottest first */
} TnFreshness;

void tn_freshness_clear(TnFreshness *freshness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnFreshness, tn_freshness_clear)

bool tn_freshness_check(const char *folder, TnFreshness *freshness, GError **error);

/* A sentence or two, with the advice to train again once the match is below 90%. */
char *tn_freshness_describe(const TnFreshness *freshness);

/* For a build of the kept variant: says that, if anything has changed. */
void tn_freshness_report(const char *folder, TnEvents *events);

/* An option of LLVM's, with which instrumented counts don't depend on the project's path. */
#define TN_CLANG_WITHOUT_FOLDERS "-static-func-full-module-prefix=false"

/* For such a build on this machine: warns if the project's path costs it part of the profile. */
void tn_freshness_report_place(const char *folder, const TnBuildResult *build, TnEvents *events);

/* The older releases of a project that a recording is of. */
#pragma once

#include "base/words.h"
#include "fdo/sample/samples.h"

typedef struct {
    TnWords *binaries; /* their paths here */
    double carried;    /* the share of their samples that fall on lines which are still there */
    GPtrArray *edits;  /* private */
    struct TnOutline *today;
} TnReleases;

/* Looks for the files of those of the recording's binaries that are none of SAME: among GIVEN, at
 * their recorded paths, in perf's and debuginfod's caches, and from debuginfod. Those that share
 * code with TODAY, which have debug information, get their `edits`. It fails for one of GIVEN that
 * is of no use. */
TnReleases *tn_releases_find(TnSamples *samples, const TnWords *same, const char *const *given,
                             const TnWords *today, GError **error);
void tn_releases_free(TnReleases *releases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnReleases, tn_releases_free)

/* The error for a recording of which nothing is the project's. */
bool tn_releases_fail_missing(const TnSamples *samples, GError **error);

/* A vendor's commands for security applications: an INI file with one section, [profile], whose
 * keys docs/tee.md describes. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name;
    char *description;
    bool is_tee; /* false: its commands isolate nothing */

    /* Shell scripts. All but `run` may be NULL. */
    char *sign, *check, *install, *run, *log, *remove;
    double log_interval; /* seconds between readings during a run; 0: only after it */

    /* Each may be NULL. */
    GRegex *status;       /* a line from `run` whose first group is the exit status */
    GRegex *crash;        /* one that says that a signal ended the application */
    GRegex *bad_argument; /* what `run` cannot pass on */
} TnTeeProfile;

/* SPEC is the name of one of the user's or of tunan's, or a path, which starts from FOLDER. */
TnTeeProfile *tn_tee_profile_load(const char *spec, const char *folder, GError **error);
void tn_tee_profile_free(TnTeeProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTeeProfile, tn_tee_profile_free)

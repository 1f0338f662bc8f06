/* A security application, as [tee] in tunan.ini describes it.
 *
 * Its package is a tar file, with a signature of the whole in a file beside it. It holds:
 *
 *     manifest.json   {format, name, main, files, sources}; the last two give the SHA-256 of each
 *                     packed file, and of each source, by its path in the project
 *     app/            the files, at those paths
 *     vendor/         what the profile's `sign` made of them, if it has one */
#pragma once

#include "base/project.h"
#include "tee/profile.h"

#define TN_TEE_SECTION "tee"
#define TN_TEE_FORMAT 1
#define TN_TEE_MANIFEST "manifest.json"
#define TN_TEE_FILES "app"
#define TN_TEE_VENDOR_FILES "vendor"

/* What iTrustee's packer allows in a name. */
#define TN_TEE_NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-."

typedef struct {
    const TnProject *project;
    char *name;
    char *main; /* relative to the project */
    const char *python;
    char *package, *signature; /* absolute */
    TnTeeProfile *profile;
} TnTeeApplication;

/* PROJECT must outlive it. */
TnTeeApplication *tn_tee_application_new(const TnProject *project, GError **error);
void tn_tee_application_free(TnTeeApplication *application);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTeeApplication, tn_tee_application_free)

/* "java" or "python" by the suffix of the file that starts it; else NULL. */
const char *tn_tee_language(const char *start);

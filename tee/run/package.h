/* A security application's package (tee/application.h), checked and unpacked. */
#pragma once

#include "base/events.h"
#include "debug/scratch.h"
#include "tee/application.h"

typedef struct {
    TnScratch *scratch; /* it is unpacked here */
    json_t *manifest;
    const char *main;
    char *digest; /* its SHA-256 */
} TnPackage;

/* Nothing is read from it before its signature has been checked, and that is done on a private
 * copy, so it can't change in between. Warns if the project has changed since it was made. */
TnPackage *tn_package_open(const TnTeeApplication *application, TnEvents *events, GError **error);
void tn_package_free(TnPackage *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnPackage, tn_package_free)

/* The path within the project of the one source that FILE means: a path, or the end of one. */
const char *tn_package_find_source(const TnPackage *package, const char *folder, const char *file,
                                   GError **error);

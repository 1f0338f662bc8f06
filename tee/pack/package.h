/* Packing and signing a security application (tee/application.h), once it has been built. */
#pragma once

#include "base/events.h"
#include "tee/application.h"

typedef struct {
    bool signed_anew;  /* false if the package was up to date */
    unsigned compiled; /* Python files */
} TnPacked;

/* A failure leaves the last package as it was. */
bool tn_package_make(const TnTeeApplication *application, TnEvents *events, TnPacked *packed,
                     GError **error);

bool tn_package_remove(const TnTeeApplication *application, GError **error);

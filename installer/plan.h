#pragma once

/* From what `tunan install` was asked to the exact releases that answer it. Planning reads
 * recipes and receipts, and touches no network. */

#include "base/events.h"
#include "base/host.h"
#include "installer/pins.h"
#include "installer/store.h"

typedef struct {
    char **specs;       /* NAME[@VERSION]; with none, what `from` is, else the project's pins */
    const char *from;   /* the URL of an archive, or of a local folder that holds archives */
    const char *sha256; /* valid, and in lower case */
    const char *mirror; /* a URL, for archives */
    const char *conda_mirror;
    bool update; /* choose afresh, whatever is locked or installed */
    bool offline, skip_smoke_test, keep_outside_links;
    const TnPins *pins;
} TnInstallRequest;

/* One toolchain for one machine, and in the end what became of it. */
typedef struct {
    TnRelease *release; /* NULL only if its host could not be planned for */
    char *pin;          /* the project's pin that it answers, or NULL */
    char *shelf;        /* where that version is installed already, or NULL */
    const TnHost *host; /* NULL for this machine */

    char *status; /* "installed", "present", "repaired", "downloaded", "intact" or "damaged" */
    char *path;
    json_t *problems; /* of verifying: an array of {path, problem} */
    GError *error;
} TnOrder;

/* Takes over `release`. */
TnOrder *tn_order_new(TnRelease *release);
void tn_order_free(TnOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnOrder, tn_order_free)

/* The TnOrder for a machine of `architecture` that has the TnInstalled in `installed`. A bundle
 * leaves out, with a warning, a member that has no build for it. */
GPtrArray *tn_plan(const TnInstallRequest *request, const char *architecture,
                   const GPtrArray *installed, TnEvents *events, GError **error);

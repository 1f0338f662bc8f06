#pragma once

/* The toolchains that a project pins, and the lock file that holds what each pin came to.
 *
 *     tunan.ini    [install]
 *                  toolchains = gcc@15 bisheng-jdk@17
 *
 *     tunan.lock   [pin PIN NAME for ARCHITECTURE]
 *                  version = ...
 *                  sha256 = ...            or, for each conda package,  package.N = URL#SHA256 */

#include "installer/release.h"

#define TN_PINS_LOCK_FILE "tunan.lock"

typedef struct {
    char *pin;          /* as tunan.ini has it; a bundle has an entry for each member */
    TnRelease *release; /* with only a name, a version, an architecture and digests */
    bool saved;         /* the lock file says just this */
} TnLocked;

typedef struct {
    char **pins;       /* never NULL */
    GPtrArray *locked; /* of TnLocked; only those whose pin is still there */
    char *lock_path;
} TnPins;

/* Reads both files in `folder` (NULL: the current one). Either may be missing. */
TnPins *tn_pins_load(const char *folder, GError **error);
void tn_pins_free(TnPins *pins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnPins, tn_pins_free)

/* The locked release of `name` that matches `prefix`, or NULL. One for `architecture` is
 * preferred; one for another still gives the version. `pin` may be NULL, for any. */
const TnRelease *tn_pins_find(const TnPins *pins, const char *pin, const char *name,
                              const char *prefix, const char *architecture);

/* NAME[@VERSION] of each pinned toolchain, in order, with the locked version where there is one,
 * and a locked bundle as its members. */
char **tn_pins_specs(const TnPins *pins, const char *architecture);

/* Records what `pin` came to on the release's architecture. */
void tn_pins_lock(TnPins *pins, const char *pin, const TnRelease *release);

/* Writes the entries that have changed, and drops those of pins that are gone. All else in the
 * lock file stays as it was saved: comments, line ends and permissions. */
bool tn_pins_save(const TnPins *pins, bool *changed, GError **error);

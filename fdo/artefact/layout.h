/* BOLT lays a linked program out again, by samples of that very program. Its profiles are kept by
 * function name, so they still serve after a change to the sources. */
#pragma once

#include "fdo/artefact/artefact.h"

/* The path of any llvm-bolt, or NULL. TOOLCHAIN, which is tried first, may be NULL. */
char *tn_bolt_find(const TnToolchain *toolchain);

/* Adds BOLT to VARIANT, which needs NEEDS and is otherwise complete. Returns its profiles. */
TnArtefact *tn_want_layout(TnArtefacts *set, TnVariant *variant, const GPtrArray *needs,
                           GError **error);

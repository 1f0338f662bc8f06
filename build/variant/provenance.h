#pragma once

/* Whether the project's own compile or link step made a file of which tunan has no record. Only
 * such a file may be remade: a vendor's object or a user's own tool can't be had again. */

#include "build/result.h"

typedef struct TnProvenance TnProvenance;

/* For the project in `folder`, whose usual compiler may be NULL. It reads nothing until asked. */
TnProvenance *tn_provenance_new(const char *folder, const TnCompiler *compiler);
void tn_provenance_free(TnProvenance *provenance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProvenance, tn_provenance_free)

/* True for a compiled file that is neither checked in nor read-only, and that names a source of the
 * project or lies where a build system keeps its objects. A stripped or LTO program names none, so
 * it must have the compiler's version in it. */
bool tn_provenance_is_product(TnProvenance *provenance, const char *path);

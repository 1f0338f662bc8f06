#pragma once

/* What a Fortran source needs compiled before it. */

#include "base/words.h"

/* Names are in lower case; a submodule is "ANCESTOR@NAME", and uses "ANCESTOR@PARENT" or
 * "ANCESTOR@". */
typedef struct {
    TnWords *provides, *uses;
    TnWords *includes; /* paths, spelled like that of the source */
} TnFortranUnit;

/* Reads `source` and what it includes, which is looked for beside it and then in `include_folders`.
 * Relative paths start at `folder`. Both sides of an #if count. A missing file has nothing. */
TnFortranUnit *tn_fortran_scan(const char *folder, const char *source,
                               const char *const *include_folders);
void tn_fortran_unit_free(TnFortranUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnFortranUnit, tn_fortran_unit_free)

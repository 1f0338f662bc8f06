/* Every section and key that tunan.ini may hold. docs/tunan-ini.md describes them. */
#pragma once

#include "base/option.h"

typedef struct {
    const char *kind;
    bool named;              /* `[kind NAME]` */
    const TnOption *keys;    /* those that are no command's options; or NULL */
    const TnOption *options; /* of the command of this name; or NULL */
} TnSectionKind;

/* Ends with a zeroed row. */
extern const TnSectionKind tn_section_kinds[];

/* Of const TnOption: its keys, and those of its options that the file may hold. */
GPtrArray *tn_section_keys(const TnSectionKind *kind);

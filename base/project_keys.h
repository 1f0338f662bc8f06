#pragma once

/* Every section and key that tunan.ini may hold. docs/tunan-ini.md describes them. */

#include <stdbool.h>

typedef enum {
    TN_KEY_TEXT,
    TN_KEY_REPEATED, /* text, under KEY and any KEY.SUFFIX */
    TN_KEY_WORDS,    /* in a shell's quoting; may repeat likewise */
    TN_KEY_BOOLEAN,
    TN_KEY_COUNT, /* a whole number from 1 */
    TN_KEY_NUMBER,
    TN_KEY_DURATION,
} TnKeyType;

/* Who reads a text, and so what in it is likely to be a slip. */
typedef enum {
    TN_TEXT_NAME,  /* a name, a path or a URL */
    TN_TEXT_SHELL, /* a command line */
    TN_TEXT_FREE,  /* a pattern, or a debugger's own language */
} TnTextKind;

typedef struct {
    const char *name;
    TnKeyType type;
    const char *choices; /* NULL, or all that a text may be, with a space between each two */
    TnTextKind text;
} TnKey;

typedef struct {
    const char *kind;
    bool named; /* `[kind NAME]` */
    const TnKey *keys;
} TnSectionKind;

/* Each list ends with a zeroed row. */
extern const TnSectionKind tn_section_kinds[];

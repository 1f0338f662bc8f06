/* A compiled function in terms of its source, as DWARF describes it. Strings are interned, so
 * equal names are equal pointers. */
#pragma once

#include "binary/address.h"

typedef struct {
    uint32_t line;          /* 0 for code that belongs to no line */
    uint16_t discriminator; /* the base one: which block of the line */
    uint16_t copy;          /* which copy of the block, where the compiler numbers them */
} TnSourceLocation;

/* The function itself, or one call that was inlined into it. */
typedef struct {
    const char *name;       /* the linkage name, with no clone's suffix */
    const char *plain_name; /* the source's, if that differs and the language has no mangling */
    uint32_t declaration_line;
    uint32_t caller;            /* an earlier frame's index; the first frame has none */
    TnSourceLocation call_site; /* in the caller */
    const char *call_file;      /* may be NULL; not interned, and lasts only as long as the frame */
} TnInlineFrame;

/* Instructions that share one inline stack. */
typedef struct {
    uint64_t start;
    uint64_t end;
    const char *file; /* may be NULL; not interned, and lasts only as long as the span */
    TnSourceLocation location;
    uint32_t frame;  /* the innermost */
    uint32_t factor; /* how many runs of the source one run stands for, as after vectorising */
} TnSourceSpan;

typedef struct {
    const char *file;      /* where it is defined; may be NULL */
    const char *unit;      /* the name of its compilation unit, likewise */
    const char *directory; /* where it was compiled, which relative files start from; may be NULL */
    GArray *parts;         /* of TnAddressRange; the function is entered at the first one's start */
    GArray *frames;        /* of TnInlineFrame; the first is the function */
    GArray *spans;         /* of TnSourceSpan, by address; they cover the parts */
} TnSourceFunction;

/* An interned path for one of the function's files that does not depend on where it was compiled
 * from; NULL if `file` is. */
const char *tn_source_path(const TnSourceFunction *function, const char *file);

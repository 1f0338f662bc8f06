/* What a binary's debug information shows of its sources: where each function is, and at which
 * columns of each line there is code. That is enough to tell which lines an edit has left alone. */
#pragma once

#include "binary/elf.h"

/* The columns of one line. */
typedef struct {
    uint64_t columns; /* bit N for each that is N modulo 64; 0 where it has no code */
    uint32_t leftmost;
} TnLineShape;

/* Strings are interned. */
typedef struct {
    const char *name; /* as a TnInlineFrame has it */
    const char *file, *unit;
    uint32_t first, last; /* its declaration, and its last line with code */
} TnOutlinedFunction;

typedef struct TnOutline {
    GPtrArray *functions; /* of TnOutlinedFunction, inlined ones too; by name, and then by place */
    GHashTable *shapes;   /* private */
} TnOutline;

/* Binaries with no debug information add nothing. */
TnOutline *tn_outline_read(const char *const *binaries);
void tn_outline_free(TnOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnOutline, tn_outline_free)

/* A new array with the shape of each of its lines. */
TnLineShape *tn_outline_shapes(const TnOutline *outline, const TnOutlinedFunction *function);

static inline uint32_t tn_outlined_length(const TnOutlinedFunction *function)
{
    return function->last - function->first + 1;
}

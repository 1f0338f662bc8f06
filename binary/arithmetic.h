/* Where a binary multiplies and adds floating-point numbers, and where it does both with one
 * rounding: a fused multiply-add. */
#pragma once

#include "binary/cpu.h"
#include "binary/source.h"

/* Over all of its code. It needs no symbols. */
bool tn_count_fused(const TnElf *elf, uint64_t *count, GError **error);

/* One instruction. Its strings are interned. */
typedef struct {
    TnArithmetic kind;
    const char *symbol; /* of the function that holds it, as the linker has it */
    const char *unit;   /* the source file of that function's unit; NULL after LTO */
    const char *file;
    uint32_t line, column;
    /* From the innermost, each inlined call that led to it: "<LINE@DECLARATION", which are the
     * lines of the call and of the function that makes it. Names would differ with the flags. */
    const char *calls;
} TnOperation;

/* Of TnOperation: those that have debug information. Adds to UNITS the source file of each
 * function's unit by the function's interned name, unless that is NULL. */
GArray *tn_operations_read(TnElf *elf, GHashTable *units, GError **error);

/* The functions that a binary's symbol table defines. */
#pragma once

#include "base/cursor.h"
#include "binary/elf.h"

typedef struct {
    uint64_t address;
    uint64_t size;
    const char *name; /* as the linker sees it: mangled, and with a clone's suffix */
} TnSymbol;

typedef struct TnSymbols TnSymbols;

/* Reads the full table, from the separate debug file if need be, or else the dynamic one; a
 * binary with neither has no symbols. `elf` must outlive the result, which threads may share. */
TnSymbols *tn_symbols_read(TnElf *elf);
void tn_symbols_free(TnSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSymbols, tn_symbols_free)

/* The function that holds `address`, or NULL. Aliases always give the same one of their number. */
const TnSymbol *tn_symbols_at(const TnSymbols *symbols, uint64_t address);

/* The function called `name`, or NULL. Takes time in proportion to the table. */
const TnSymbol *tn_symbols_find(const TnSymbols *symbols, const char *name);

/* A new sorted array of uint64_t, with the address of each function. */
GArray *tn_symbols_addresses(const TnSymbols *symbols);

/* Whether it defines or needs any symbol whose name has that prefix. */
bool tn_symbols_mention(const TnElf *elf, const char *prefix);

/* Calls `visit` with the first value of each initialised variable whose name has that prefix. */
void tn_variables_visit(const TnElf *elf, const char *prefix,
                        void (*visit)(const char *name, TnCursor value, size_t pointer_size,
                                      void *data),
                        void *data);

/* An interned copy of `name` without what marks a clone made late in compiling: "foo" for
 * "foo.part.0", "foo.isra.0.cold" or "foo.llvm.17". Suffixes that a compiler has already added
 * when it reads a profile are kept, as in "main._omp_fn.0" and "foo.__uniq.17". */
const char *tn_symbol_origin(const char *name);

/* For the body of an OpenMP construct, the interned name of the routine that it was taken from,
 * which is "" where the compiler does not say. Else NULL. */
const char *tn_symbol_routine(const char *name);

/* What Clang's -funique-internal-linkage-names adds, before a number. */
#define TN_UNIQUE_SUFFIX ".__uniq."

/* A new string for people to read: demangled, with no suffix of a clone, a version or a unique
 * name. A Fortran module's procedure is "module::name". */
char *tn_symbol_display_name(const char *name);

/* A mapped ELF file, and its rules for unwinding. libdw runs the call frame information (CFI) once
 * for each address, and the outcome is kept, so that a thread is stopped for as little as can be.
 */
#pragma once

#include "agent/stacks/machine.h"
#include "agent/stacks/table.h"

#include <elfutils/libdw.h>

typedef struct {
    Dwarf_Op *operations;
    size_t length;
} TnExpression;

/* How to get from a frame's registers to its caller's. */
typedef struct {
    TnExpression cfa; /* the canonical frame address: the stack pointer before the call */
    unsigned return_register;
    bool is_outermost;
    bool is_signal; /* its caller was interrupted, and made no call */
    size_t count;
    struct {
        unsigned number;
        TnExpression place;
    } saved[];
} TnUnwindRule;

typedef struct TnModule TnModule;

/* Closes `fd`. What can't be read as ELF is a module with nothing in it. */
TnModule *tn_module_open(int fd);
/* Ours, which is the same as any other process's. */
TnModule *tn_module_open_vdso(void);
void tn_module_free(TnModule *module);

/* The address, in the file's own terms, of a byte that is loaded; else 0. */
uint64_t tn_module_address(const TnModule *module, uint64_t offset);

/* NULL if no CFI covers `address`. */
const TnUnwindRule *tn_module_rule(TnModule *module, uint64_t address);

/* The start of the function that holds `address`, by .eh_frame_hdr; 0 without that. */
uint64_t tn_module_function(const TnModule *module, uint64_t address);

/* Whether it is at the start of the program. The dynamic loader has no CFI there. */
bool tn_module_is_entry(const TnModule *module, uint64_t address);

/* The address of an exported symbol, or 0. `size` is optional. */
uint64_t tn_module_symbol(const TnModule *module, const char *name, uint64_t *size);

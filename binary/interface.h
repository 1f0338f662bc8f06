/* What a program or shared library offers to others, and asks of the machine that runs it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The tables are sets of strings. */
typedef struct {
    /* As NAME or NAME@VERSION. Left out are C++'s weak symbols, which are copies of inline
     * functions and templates, the linker's own, and copies of other libraries' variables. */
    GHashTable *exports;
    GHashTable *needs;       /* libraries, but for the loader */
    GHashTable *protections; /* as phrases for _(), such as "its non-executable stack" */
    char *soname;            /* or NULL */
    bool is_stripped;
    uint64_t stripped_size;
} TnInterface;

/* NULL if the file is not ELF. */
TnInterface *tn_interface_read(const char *path);
void tn_interface_free(TnInterface *interface);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnInterface, tn_interface_free)

/* Whether an object, or any member of an archive, is one that a linker would optimise further. */
bool tn_holds_intermediate_code(const char *path);

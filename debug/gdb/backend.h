/* The backend for gdb and its kin: gdb-multiarch, cuda-gdb and vendors' builds. */
#pragma once

#include "base/words.h"
#include "debug/backend.h"
#include "debug/gdb/driver.h"
#include "debug/gdb/memory_reader.h"

/* How to reach one process. */
typedef struct {
    int rank;
    const char *connect; /* the gdb command that ends with it stopped; NULL if gdb's arguments do */
    const char *program; /* the file with its symbols, unless gdb's own arguments name it */
    bool just_launched;  /* it is at its first instruction, with no library loaded */
    pid_t interrupt_by_signal; /* a stub that ignores gdb's interrupt, and wants SIGINT */
    bool attached;             /* with no `connect`: it is a live process, and not a core dump */
    bool is_core;              /* `connect` opens a core dump */
    TnMemoryReader memory;     /* may be empty */
} TnGdbTarget;

/* Adds the arguments that keep a gdb from hanging on garbage or in a call. A gdb without Python,
 * or on a machine without tunan at this path, does without. */
void tn_gdb_argv_add_bounds(TnWords *argv);

/* Starts gdb with OPTIONS, whose callbacks are left out, and connects it to each of TARGETS
 * without waiting. Where there are several, each must be a gdbserver on
 * a machine with the same libraries as this one. */
TnBackend *tn_gdb_backend_new(const TnGdbOptions *options, const TnGdbTarget *targets, int count,
                              const TnBackendListener *listener, GError **error);

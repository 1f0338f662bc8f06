#pragma once

/* The outputs that each variant made before, so that going back to one costs no compile.
 *
 * An entry is STORE/IDENTITY/KEY, where KEY is a digest of the folder, the compiler, the project's
 * own arguments and the environment. Beside it, KEY.d is the dependency file that the command
 * wrote. KEY.inputs has the digest of both on its first line, and then a line `ACCESS STATE PATH`
 * for each file that the command read or looked for, as agent/trace/ saw it.
 *
 * Nothing is stored of a command that could not be traced, that had input with no path, or that
 * left a further file. */

#include <time.h>

#include "agent/shim/flags.h"

typedef struct {
    const ShimJob *job;
    const char *path; /* NULL if the job's output can't be stored */
    List accesses;    /* for run_traced() */
    struct timespec started;
} StoreEntry;

/* Call it before the command runs. */
StoreEntry store_find(const ShimJob *job);

/* Puts the output back, if all that it was made from is as it was then. */
bool store_restore(const StoreEntry *entry);

/* Call it after a command that succeeded. A failure to store is no error. */
void store_save(StoreEntry *entry);

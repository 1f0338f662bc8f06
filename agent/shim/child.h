#pragma once

/* Running the real tools. `argv[0]` is the program's path, or its name on PATH. */

#include "agent/shim/text.h"

_Noreturn void become(const List *argv);

/* Runs it to its end and returns its wait status. It is told to end if the shim does. If `said`
 * is not NULL, it receives what was written to `captured`, a standard stream. */
int run_child(const List *argv, int captured, char **said);

/* The same, and unless `accesses` is NULL adds to it the files that the program uses: each is the
 * letter of an Access (agent/trace/trace.h) and a path. */
int run_traced(const List *argv, int captured, char **said, List *accesses);

/* Ends the shim as the child ended. */
_Noreturn void end_like(int status);

long long microseconds_now(void);

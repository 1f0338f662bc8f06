#pragma once

/* The log of a traced command's accesses, and the reasons to stop it (protocol.h). */

#include "agent/trace/trace.h"

/* Returns false if the options ask for no trace. */
bool log_open(void);

/* An AccessFunction. `data` points to a `const char *`, which is set to a line for the report if
 * the command must not go on. */
void log_access(Access access, const char *path, void *data);

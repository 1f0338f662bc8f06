/* Puts what JVMs have recorded of their own stacks (agent/stacks/java.h) into a recording. */
#pragma once

#include "base/events.h"

#include <stdbool.h>

/* A new temporary folder for the agent, with the recorder's settings in it. */
char *tn_java_folder_new(GError **error);

/* Each thread's time in Java code is shared out among the stacks that its JVM saw. Where that
 * fails, there is a warning and the time stays unnamed. */
bool tn_java_add_stacks(const char *folder, const char *recording, TnEvents *events,
                        GError **error);

#pragma once

/* A build system prints its own commands, which lack the flags that the shim adds. */

#include "base/events.h"
#include "build/result.h"

/* Emits a note for each of the first few sets of flags that compilers got. RESULT may be NULL. */
void tn_note_flags_used(const TnBuildResult *result, const char *folder, TnEvents *events);

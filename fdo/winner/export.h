/* A kept variant as plain flags, for a build that has no tunan. */
#pragma once

#include "base/events.h"

/* Emits, as the result, the flags of the variant that the project in FOLDER keeps. FORMAT is
 * "make", "cmake" or "rpm". Paths are written relative to the project's top folder. */
bool tn_fdo_export(const char *folder, const char *format, TnEvents *events, GError **error);

/* A fragment for a build system or a package, which makes the kept winner with no tunan. */
#pragma once

#include "base/events.h"

/* Emits it as the result, for the project in FOLDER, and brings the launcher there up to date. */
bool tn_fdo_export(const char *folder, const char *format, TnEvents *events, GError **error);

/* From a request to a target: finds the program, checks it, and chooses its debugger. */
#pragma once

#include "debug/launch/target.h"

/* PROGRAM stands in for the request's, where that names none; it may be NULL. */
TnTarget *tn_target_new(const TnDebugRequest *request, const char *program, TnEvents *events,
                        GError **error);

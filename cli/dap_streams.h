/* The files that a launch request gives the program for its standard streams. */
#pragma once

#include "base/json.h"
#include "debug/launch/request.h"

/* Reads "stdin", "stdout", "stderr" and "append" into REQUEST, whose strings go into STRINGS. The
 * input becomes our own standard input, and the outputs are made or emptied, as by a shell. */
bool tn_dap_redirect(const json_t *arguments, TnDebugRequest *request, GPtrArray *strings,
                     GError **error);

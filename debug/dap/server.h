/* A Debug Adapter Protocol server for one session. A job's ranks are groups of threads. */
#pragma once

#include "debug/dap/open.h"

/* Serves until the client disconnects or its stream ends. What the client is told of the
 * program's output and of tunan's own messages is emitted to EVENTS as well. */
bool tn_dap_serve(int input, int output, TnDapOpenFunc open, void *data, TnEvents *events,
                  GError **error);

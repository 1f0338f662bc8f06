/* How the DAP server gets its session. */
#pragma once

#include "base/json.h"
#include "debug/session.h"

/* Opens the session that the ARGUMENTS of a launch or attach request describe. */
typedef TnSession *(*TnDapOpenFunc)(const json_t *arguments, TnEvents *events, void *data,
                                    GError **error);

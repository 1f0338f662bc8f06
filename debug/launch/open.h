/* From a request to a session that tunan drives. */
#pragma once

#include "debug/launch/target.h"
#include "debug/session.h"

/* Returns once every process is stopped: a launched one before any of the program's own code
 * has run. Each has a happening waiting that says so, or that it has already crashed or ended. */
TnSession *tn_session_open(const TnDebugRequest *request, TnEvents *events, GError **error);

/* The same for a target that has been made already, which it takes over. */
TnSession *tn_session_open_target(TnTarget *target, GError **error);

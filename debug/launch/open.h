/* From a request to a session that tunan drives. */
#pragma once

#include "debug/gdb/backend.h"
#include "debug/launch/target.h"
#include "debug/session.h"

/* Returns once every process is stopped: a launched one before any of the program's own code
 * has run. Each has a happening waiting that says so, or that it has already crashed or ended. */
TnSession *tn_session_open(const TnDebugRequest *request, TnEvents *events, GError **error);

/* The same for a target that has been made already, which it takes over. */
TnSession *tn_session_open_target(TnTarget *target, GError **error);

/* For launchers: takes over TARGET, and makes it the session's one process, under gdb. */
bool tn_session_launch(TnSession *session, TnTarget *target, GError **error);

/* For launchers: starts the target's gdb, with FURTHER arguments (may be NULL), and gives it to
 * the session as the backend of COUNT ranks. */
bool tn_session_start_gdb(TnSession *session, const TnTarget *target, const char *const *further,
                          const TnGdbTarget *ranks, int count, GError **error);

/* Says that a driven session needs gdb. */
bool tn_fail_lldb(GError **error);

/* For launchers: the command line of such a gdb, in an array that owns its strings. */
TnWords *tn_target_driven_argv(const TnTarget *target, const char *const *further);

/* For launchers: as tn_session_start_gdb(), for one that was started elsewhere, behind SOCKET. */
bool tn_session_join_gdb(TnSession *session, const TnTarget *target, const char *socket,
                         const TnGdbTarget *rank, GError **error);

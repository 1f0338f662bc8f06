/* For launchers: puts a target under a gdb that a session drives. */
#pragma once

#include "debug/gdb/backend.h"
#include "debug/launch/target.h"
#include "debug/session.h"

/* Takes over TARGET, and makes it the session's one process, under gdb. */
bool tn_session_launch(TnSession *session, TnTarget *target, GError **error);

/* Starts the target's gdb, with FURTHER arguments (may be NULL), and gives it to
 * the session as the backend of COUNT ranks. */
bool tn_session_start_gdb(TnSession *session, const TnTarget *target, const char *const *further,
                          const TnGdbTarget *ranks, int count, GError **error);

/* Says that a driven session needs gdb. */
bool tn_fail_lldb(GError **error);

/* The command line of such a gdb, in an array that owns its strings. */
TnWords *tn_target_driven_argv(const TnTarget *target, const char *const *further);

/* As tn_session_start_gdb(), for one that was started elsewhere, behind SOCKET. */
bool tn_session_join_gdb(TnSession *session, const TnTarget *target, const char *socket,
                         const TnGdbTarget *rank, GError **error);

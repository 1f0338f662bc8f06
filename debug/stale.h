/* Sources that have been changed since they were compiled. */
#pragma once

#include "debug/session.h"

/* When BINARY was built, in microseconds; 0 if it is not here. One that has been built anew since
 * the session began is not the one that runs, so the time is no later than that. */
gint64 tn_session_built_at(const TnSession *session, const char *binary);

/* Whether the source at PATH was written after that time. */
bool tn_source_is_newer(const char *path, gint64 built);

/* Whether the source of FRAME, which is on the stack of PLACE's thread, is newer than the program
 * or library that it is in, so that its lines may be the wrong ones. It warns once for each file.
 */
bool tn_session_flag_stale(TnSession *session, TnPlace place, const TnFrame *frame);

/* Sources that have been changed since they were compiled. */
#pragma once

#include "debug/session.h"

/* Whether the source of FRAME, which is on the stack of PLACE's thread, is newer than the program
 * or library that it is in, so that its lines may be the wrong ones. It warns once for each file.
 */
bool tn_session_flag_stale(TnSession *session, TnPlace place, const TnFrame *frame);

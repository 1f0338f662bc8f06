/* Whom a rank without the shim waits for. The library keeps no arguments that a debugger could
 * find, so they are taken from the caller's source and evaluated again in its frame. */
#pragma once

#include "base/json.h"
#include "debug/session.h"

/* Adds what can be recovered to an ANSWER of tn_ask_wait(). CALLER is the frame of PLACE's thread
 * that made the answer's call, or NULL. A source that is missing here, or was written after the
 * time BUILT (see stale.h), gives nothing. */
void tn_call_site_add(TnSession *session, TnPlace place, const TnFrame *caller, gint64 built,
                      json_t *answer);

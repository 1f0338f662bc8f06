/* The server's side of the requests of debug/backend.h. */
#pragma once

#include "base/json.h"
#include "debug/session.h"

/* Carries out a request (wire.h) in SESSION, whose one backend holds PLACE's rank. Returns its
 * result, and may set *BYTES. */
json_t *tn_node_answer(TnSession *session, const char *request, TnPlace place,
                       const json_t *arguments, GBytes **bytes, GError **error);

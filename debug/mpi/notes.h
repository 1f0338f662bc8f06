/* Reads what the PMPI shim has noted in a rank. */
#pragma once

#include "agent/rank/mpi_state.h"
#include "base/json.h"
#include "debug/session.h"

/* To be freed. NULL if the rank has no shim. */
TnMpiState *tn_notes_read_state(TnSession *session, TnPlace place);

/* Adds `communicators` and `forgot` to an ANSWER of tn_ask_wait() and, if PLACE's thread is in a
 * call that the shim follows, `pending` and `any`. */
void tn_notes_add(TnSession *session, TnPlace place, const TnMpiState *state, json_t *answer);

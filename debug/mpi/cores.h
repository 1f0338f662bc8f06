/* The core dumps of a job's ranks, as that job. */
#pragma once

#include "debug/launch/request.h"
#include "debug/session.h"

/* Each dump is the rank that its launcher's variables say, and the ranks without one are absent.
 * Dumps of processes that were no ranks are numbered in the order given. */
bool tn_cores_open(TnSession *session, const TnDebugRequest *request, GError **error);

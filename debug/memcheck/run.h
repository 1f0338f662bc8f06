/* --memcheck: the program, or every rank of a job, runs under a checker, here or on a host. No
 * debugger holds it, and what the checker finds becomes the session's findings. */
#pragma once

#include "debug/launch/request.h"
#include "debug/session.h"

bool tn_memcheck_open(TnSession *session, const TnDebugRequest *request, GError **error);

/* Takes a recording, by running the sampling agent beside a command or a running process. */
#pragma once

#include "fdo/sample/record_agent.h"

/* A command that fails, or that yields no samples, is no error: see `result`. One that cannot be
 * started is, and so is a sampler that was asked for by name and cannot work here. */
bool tn_record(const TnRecordRequest *request, TnRecordResult *result, GError **error);

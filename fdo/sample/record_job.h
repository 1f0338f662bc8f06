/* Records an MPI job: an agent runs in front of each rank, and their files are then joined. */
#pragma once

#include "fdo/sample/record_agent.h"

bool tn_record_job(const TnRecordRequest *request, TnRecordResult *result, GError **error);

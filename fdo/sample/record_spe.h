/* Records with Arm's Statistical Profiling Extension, through the user's own perf. */
#pragma once

#include "fdo/sample/record_agent.h"

/* Whether perf is installed, and can record SPE here. */
bool tn_spe_works(void);

/* As tn_record(). */
bool tn_record_spe(const TnRecordRequest *request, TnRecordResult *result, GError **error);

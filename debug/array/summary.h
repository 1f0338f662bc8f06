/* `stats` of an array on many ranks, and of the job as a whole. */
#pragma once

#include "debug/survey.h"

/* Takes {expression}. Answers with {shape, count, mean}, and for each of `minimum`, `maximum`,
 * `nan` and `infinity` that it has, {at, text, value} or {at, count}. */
extern const TnQuestion tn_question_stats;

/* One rank's answer, as a line. */
char *tn_summary_describe(const json_t *answer);

/* All of REPLIES together, as a line that names the ranks. NULL for fewer than two ranks. */
char *tn_summary_describe_job(const GPtrArray *replies);

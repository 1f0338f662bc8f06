/* A client shows one rank's frame, and means the like frame of every rank. */
#pragma once

#include "debug/survey.h"

/* Makes PLACE its rank's, and moves the other stopped ranks to their frames of that function. One
 * that has none goes to its own innermost. Returns those at whose places EXPRESSION, which may be
 * "", would then be about other variables than at PLACE. */
TnRanks *tn_align_frames(TnSession *session, TnPlace place, const char *expression, GError **error);

extern const TnQuestion tn_question_align;

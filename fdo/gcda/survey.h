/* Goes through a sampled binary's code, and credits each line's runs to the graph that has it. */
#pragma once

#include "fdo/gcda/lines.h"
#include "fdo/profile/evidence.h"

/* Fails if the binary has no debug information. */
bool tn_gcda_survey(const TnEvidence *evidence, TnLines *lines, GError **error);

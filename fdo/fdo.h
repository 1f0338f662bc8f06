/* Feedback-directed optimisation, from the project's sources to a proven winner. */
#pragma once

#include "base/events.h"
#include "fdo/options.h"
#include "fdo/report.h"

/* Builds the baseline, trains, and builds and times the candidates, all in a lab. The project's
 * folder gets the winner and its recipe, and is otherwise left as it was, whatever happens. For
 * --refresh and --keep, what OPTIONS lack is filled in from the last run. */
TnFdoReport *tn_fdo(TnFdoOptions *options, TnEvents *events, GError **error);

/* Feedback-directed optimisation, from the project's sources to a proven winner. */
#pragma once

#include "base/events.h"
#include "fdo/options.h"
#include "fdo/report.h"

/* Builds the baseline, trains, and builds and times the candidates, all in a lab. The project's
 * folder gets the winner and its recipe, and is otherwise left as it was, whatever happens. */
TnFdoReport *tn_fdo(const TnFdoOptions *options, TnEvents *events, GError **error);

/* Removes the kept variant of the project in FOLDER, if it has one. */
bool tn_fdo_forget(const char *folder, GError **error);

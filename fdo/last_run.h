/* What the project's last contest was asked, and which candidates passed, for --refresh and --keep.
 * It is in the state folder and not in the recipe, since commands may name private paths. */
#pragma once

#include "fdo/options.h"
#include "fdo/report.h"

#define TN_LAST_RUN_FILE "last-run.json"

bool tn_last_run_save(const char *state, const TnFdoOptions *options, const TnFdoReport *report,
                      GError **error);

/* Fills in what OPTIONS lack, with strings that last as long as the process. Returns the names of
 * the candidates that passed, which are none if there was no such run. */
TnWords *tn_last_run_recall(const char *state, TnFdoOptions *options, GError **error);

/* Why the winner is faster; or with none, where the baseline's time goes. */
#pragma once

#include "fdo/contest.h"

/* How much of the budget to keep for it. */
double tn_explain_reserve(const TnContestSetup *setup);

/* Sets the report's explanation, with as much as there is time for. The winner is
 * proved by now, so this fails only if tunan is interrupted or the lab breaks. */
bool tn_explain(const TnContestSetup *setup, const TnContestResult *result, TnFdoReport *report,
                GError **error);

/* The loop of proposing, qualifying and racing. It names no method. */
#pragma once

#include "fdo/contender.h"
#include "fdo/propose/proposer.h"

typedef struct {
    const TnBuild *winner; /* or NULL */
    TnVariant *variant;    /* what that was built as; the caller frees it */
    const TnImage *start;  /* of its timed runs */
    bool winner_is_previous;
    bool previous_has_lost; /* it was shown to be wrong, or no faster than the baseline */
} TnContestResult;

/* Makes and checks the proposer's one candidate, with no race. It is an error if that is rejected.
 */
bool tn_contest_remake(const TnContestSetup *setup, TnProposer *proposer, TnFdoReport *report,
                       TnContestResult *result, GError **error);

/* Fills in the report's candidates, winner, gains and offers. An interrupt is an error until there
 * is a champion; after that, if it MAY_STOP, it only ends the contest, and is noted in the report.
 */
bool tn_contest_run(const TnContestSetup *setup, TnProposer *proposer, bool may_stop,
                    TnFdoReport *report, TnContestResult *result, GError **error);

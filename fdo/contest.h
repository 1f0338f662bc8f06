/* The loop of proposing, qualifying and racing. It names no method. */
#pragma once

#include "fdo/contender.h"
#include "fdo/propose/proposer.h"

typedef struct {
    const TnBuild *winner; /* or NULL */
    bool winner_is_previous;
    bool previous_has_lost; /* it was shown to be wrong, or no faster than the baseline */
} TnContestResult;

/* Fills in the report's candidates, winner, gains and offers. An interrupt is an error until there
 * is a champion; after that, if it MAY_STOP, it only ends the contest, and is noted in the report.
 */
bool tn_contest_run(const TnContestSetup *setup, TnProposer *proposer, bool may_stop,
                    TnFdoReport *report, TnContestResult *result, GError **error);

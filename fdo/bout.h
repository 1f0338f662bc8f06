/* One race (fdo/judge/race.h) of some contenders against another, in a part of the budget. One that
 * fails in it is rejected. NULL stands for the baseline. */
#pragma once

#include "fdo/contender.h"
#include "fdo/judge/stopwatch.h"

typedef struct {
    TnStopwatch *watch;
    TnContender *holder; /* what the others must beat */
    double
        share; /* of the time that is left, it may use this much; with less than all, it is hasty */
    bool screens; /* see TnRaceTrack */
} TnBoutRules;

typedef struct TnBout TnBout;

/* What the arguments point to must outlive it. Fails only if the lab breaks. */
TnBout *tn_bout_new(const TnContestSetup *setup, TnBoutRules rules, GError **error);
void tn_bout_free(TnBout *bout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnBout, tn_bout_free)

/* It races as if it were faster by the factor ALLOWANCE, which its figures leave out. */
void tn_bout_enter(TnBout *bout, TnContender *contender, double allowance);

bool tn_bout_heats(TnBout *bout, GError **error);

/* Each is NULL where the race has only the holder for it. A leader of heats that screen must also
 * seem to be worth a final. */
TnContender *tn_bout_leader(const TnBout *bout);
TnContender *tn_bout_runner_up(const TnBout *bout);

/* EARLIER is as for tn_race_final(). A win that whole runs contradict is raced again by those. */
bool tn_bout_final(TnBout *bout, TnContender *finalist, unsigned earlier, bool *won,
                   GError **error);

/* Whether its time cut a final short. */
bool tn_bout_lacked_time(const TnBout *bout);

/* An entrant's speed-up over another, or over the holder. */
TnEstimate tn_bout_estimate(const TnBout *bout, const TnContender *contender,
                            const TnContender *other);

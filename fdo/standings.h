/* Who holds the title, and how a challenger takes it.
 *
 * The champion has been proved faster than the baseline, either directly or by beating an earlier
 * champion. The leader is what new candidates are made from: the champion, unless there is none or
 * that is an earlier run's. */
#pragma once

#include "fdo/bout.h"

typedef struct TnStandings TnStandings;

/* Gives a qualified contender that differs from CHALLENGER only in where its code lies, or sets
 * *CONTROL to NULL. */
typedef bool (*TnControlFunc)(const TnContender *challenger, TnContender **control, void *data,
                              GError **error);

/* SETUP and DATA must outlive it. */
TnStandings *tn_standings_new(const TnContestSetup *setup, TnControlFunc find_control, void *data);
void tn_standings_free(TnStandings *standings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStandings, tn_standings_free)

/* Each may be NULL. */
TnContender *tn_standings_champion(const TnStandings *standings);
TnContender *tn_standings_leader(const TnStandings *standings);

TnStopwatch *tn_standings_watch(const TnStandings *standings);

/* Races CHALLENGERS against the champion, in that SHARE of the time left. Sets the `gain` of each,
 * and its row's figure. */
bool tn_standings_challenge(TnStandings *standings, const GPtrArray *challengers, double share,
                            GError **error);

/* Has TWIN, which came out the same, take the place of CONTENDER. */
void tn_standings_replace(TnStandings *standings, const TnContender *contender, TnContender *twin);

/* Times the champion against the baseline, unless it has a precise figure from that; or the leader
 * once more, if there is no champion and its final was cut short. */
bool tn_standings_close(TnStandings *standings, GError **error);

/* Whether the budget cut a final short. */
bool tn_standings_lacked_time(const TnStandings *standings);

/* Times rounds of some commands on several builds: at once where that is safe (sharing.h), and else
 * one after the other. Every run's results are checked. */
#pragma once

#include "fdo/judge/sharing.h"

typedef struct TnStopwatch TnStopwatch;

/* REFERENCE and EVENTS must outlive it. It runs nothing until its way is asked for. */
TnStopwatch *tn_stopwatch_new(TnReference *reference, TnCommands commands, TnEvents *events);
void tn_stopwatch_free(TnStopwatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStopwatch, tn_stopwatch_free)

/* Chooses its way, the first time. Fails only if the lab breaks. */
bool tn_stopwatch_prepare(TnStopwatch *watch, GError **error);

TnSharing tn_stopwatch_sharing(const TnStopwatch *watch);

/* Has it time whole runs from now on. WHY is a clause, which must last. */
void tn_stopwatch_stop_sharing(TnStopwatch *watch, const char *why);

/* What one build's part in a round takes, with all that goes with it. */
double tn_stopwatch_seconds(const TnStopwatch *watch);

typedef struct {
    const TnTrial *trial;
    double cost;     /* only to compare with the others of its round */
    GError *failure; /* in its place: the run failed, or gave another result */
} TnLap;

/* Runs each once; with ALONE, one after the other. The first is the one that the others are to be
 * compared with. Fails only if the lab breaks. */
bool tn_stopwatch_round(TnStopwatch *watch, TnLap *laps, unsigned count, bool alone,
                        GError **error);

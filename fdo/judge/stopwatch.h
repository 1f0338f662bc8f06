/* Times rounds of some commands on several builds: at once where that is safe (sharing.h), and else
 * one after the other. Every run's results are checked. */
#pragma once

#include "fdo/judge/sharing.h"

typedef struct TnStopwatch TnStopwatch;

/* REFERENCE and EVENTS must outlive it. It runs nothing until its way is asked for. */
TnStopwatch *tn_stopwatch_new(TnReference *reference, TnCommands commands, TnEvents *events);
void tn_stopwatch_free(TnStopwatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStopwatch, tn_stopwatch_free)

/* Has its way also suit the commands of OTHER, which must outlive it. */
void tn_stopwatch_heed(TnStopwatch *watch, TnReference *other);

/* Chooses its way, the first time. Fails only if the lab breaks. */
bool tn_stopwatch_prepare(TnStopwatch *watch, GError **error);

/* How many of a lap's parts it fills in. */
unsigned tn_stopwatch_parts(const TnStopwatch *watch);

TnSharing tn_stopwatch_sharing(const TnStopwatch *watch);

/* "one-core", "turns" or "whole". */
const char *tn_stopwatch_way_name(const TnStopwatch *watch);

/* Has it time whole runs from now on. WHY is a clause, which must last. */
void tn_stopwatch_stop_sharing(TnStopwatch *watch, const char *why);

/* What one build's part in a round takes, with all that goes with it. */
double tn_stopwatch_seconds(const TnStopwatch *watch);

typedef struct {
    const TnTrial *trial;
    TnFigures figures; /* its costs are only to compare with the others of its round */
    GError *failure;   /* in their place: the run failed, or gave another result */
} TnLap;

/* Runs each once; with ALONE, one after the other. The first is the one that the others are to be
 * compared with. Fails only if the lab breaks. */
bool tn_stopwatch_round(TnStopwatch *watch, TnLap *laps, unsigned count, bool alone,
                        GError **error);

/* The median of each figure over the trial's runs so far. With none, they are all 0, or
 * for the baseline those of its first plain run. */
TnFigures tn_stopwatch_typical(const TnStopwatch *watch, const TnTrial *trial);

/* Takes a batch of candidates as far as the race: their artefacts, their builds, and the checks
 * that they are the same program. */
#pragma once

#include "fdo/artefact/artefact.h"
#include "fdo/candidate.h"
#include "fdo/judge/reference.h"
#include "fdo/propose/holds.h"
#include "fdo/report.h"

/* What a contest works with. */
typedef struct {
    const TnSubject *subject;
    const TnArtefacts *artefacts;
    TnReference *reference;
    TnRounding *rounding;
    TnEvents *events;
    unsigned allowed; /* permissions */
    double budget;    /* seconds */
    gint64 deadline;  /* by the monotonic clock */
    double reserve;   /* the seconds of the budget that lie after that */
} TnContestSetup;

double tn_seconds_left(const TnContestSetup *setup);

typedef struct {
    const TnCandidate *candidate;
    TnReportRow *row;
    TnHolds *holds;
    TnTrial trial;
    bool is_unreported; /* it is out for a cause that another's row gives */
    bool is_out;        /* skipped or rejected, as its row says */
    bool lacked_time;
    bool is_wrong; /* it was built, and is not the same program */

    TnEstimate gain;                   /* over the leader that it challenged */
    TnEstimate parts[TN_MOST_BENCHES]; /* with several benchmarks: over the baseline on each */
    bool had_final;                    /* with time enough to decide */
    bool is_passed_over; /* its gain is not to be trusted, or it is slower on a benchmark */
} TnContender;

/* The arguments must outlive it. */
TnContender *tn_contender_new(const TnContestSetup *setup, const TnCandidate *candidate,
                              TnReportRow *row);
void tn_contender_free(TnContender *contender);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnContender, tn_contender_free)

/* Whether they were built to the same bytes, and run alike. */
bool tn_contenders_are_twins(const TnContender *one, const TnContender *other);

/* Puts it out for the error, and takes that, so that the contest goes on. STAGE is for its row, or
 * NULL if it is skipped. Fails, and leaves the error, if nothing can go on. */
bool tn_contender_reject(const TnContestSetup *setup, TnContender *contender, const char *stage,
                         GError **error);

/* About how long it takes to qualify all of CONTENDERS. */
double tn_contenders_seconds(const TnContestSetup *setup, const GPtrArray *contenders);

/* What builds must leave of the budget. The first of all may use some of it, so that a small budget
 * still tries one. */
typedef struct {
    double for_first, for_others;
} TnReserve;

/* Afterwards each is out, or has a trial that can be timed. */
bool tn_contenders_qualify(const TnContestSetup *setup, const GPtrArray *contenders,
                           TnReserve reserve, GError **error);

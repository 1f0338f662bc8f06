/* What `tunan fdo` found, and its forms for programs and for people. */
#pragma once

#include "base/json.h"
#include "base/words.h"
#include "fdo/figures.h"

#include <stdbool.h>
#include <stdint.h>

/* How one candidate fared. */
typedef struct {
    char *name;           /* its methods, such as "pgo+lto" */
    const char *rejected; /* NULL, "build", "check" or "output" */
    bool skipped;         /* never built, for want of a tool or of time */
    char *reason;         /* why it was rejected or skipped; else a remark, or NULL */
    TnEstimate estimate;
    uint64_t code_size; /* bytes of machine code in the programs and shared libraries */
} TnReportRow;

typedef struct {
    char *name;
    double share; /* of the samples in the project's code */
} TnHotSpot;

/* A further gain, over what was kept, that needs the user's word. */
typedef struct {
    const char *allow; /* interned */
    const char *by;    /* the change that gives it, likewise; NULL for --tolerance */
    TnEstimate estimate;
} TnOffer;

/* What one part of the winner gives. */
typedef struct {
    const char *name; /* interned */
    TnEstimate estimate;
} TnGain;

typedef struct {
    char *project;
    const char *workspace; /* tn_lab_way_name() */
    char *compiler;
    const char *sampler; /* NULL where nothing was sampled */
    uint64_t samples;
    double carried;      /* the share of an older release's samples that was of use; else 0 */
    GArray *hottest;     /* of TnHotSpot */
    json_t *heat;        /* see fdo/subject/heat.h; NULL where nothing was sampled */
    json_t *explanation; /* see fdo/explain/; NULL where there is none */
    uint64_t baseline_code_size;
    GPtrArray *candidates;     /* of TnReportRow, in the order they were tried */
    const TnReportRow *winner; /* NULL: the baseline stays */
    bool out_of_time;          /* the budget cut the timing short */
    char *moved;               /* a source that changed meanwhile, so only the recipe was kept */
    char *standing;            /* with no winner, the name of an earlier one that stays; or NULL */
    bool is_remade;            /* the winner was made again and checked, and not timed */
    GArray *workloads; /* of TnWorkloadFigure, for the winner or else the baseline; or NULL */
    TnFootprint before, after; /* of the baseline, and of that */
    GArray *offers;            /* of TnOffer */
    GArray *gains;             /* of TnGain */
    TnWords *caveats;          /* sentences on the winner */
    TnWords *environment;      /* its run side, as NAME=VALUE */
    unsigned untried;          /* changes that the budget left no time for */
    int stopped_by;            /* the signal that ended the search early, or 0 */
    const char *timing;        /* "one-core", "turns" or "whole" */
    char *timed;               /* what the speed-ups are of */
    char *compared;            /* what candidates had to repeat */
    TnWords *not_compared;     /* what varies in the baseline */
    char *profile;             /* where it is, or NULL */
    char *html;                /* where this report is */
} TnFdoReport;

TnFdoReport *tn_fdo_report_new(void);
void tn_fdo_report_free(TnFdoReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnFdoReport, tn_fdo_report_free)

TnReportRow *tn_fdo_report_add(TnFdoReport *report, const char *name);

/* NULL if there is none that needs that word. */
TnOffer *tn_fdo_report_find_offer(const TnFdoReport *report, const char *allow);

/* Of two offers with one ALLOW the faster stays, and of two gains with one NAME the later. */
void tn_fdo_report_offer(TnFdoReport *report, const char *allow, const char *by,
                         TnEstimate estimate);
void tn_fdo_report_gain(TnFdoReport *report, const char *name, TnEstimate estimate);

/* Takes REMARK, which may be NULL. */
void tn_row_add_remark(TnReportRow *row, char *remark);

/* Whether it has a speed-up to show. */
bool tn_row_was_timed(const TnReportRow *candidate);

/* "kept", "slower", "rejected (output)" and so on. */
char *tn_row_outcome(const TnFdoReport *report, const TnReportRow *candidate);

/* A sentence or two. */
char *tn_fdo_report_verdict(const TnFdoReport *report);

/* Rows of four cells, with the baseline's and the winner's figures: the name, both of those, and
 * their ratio. The last two are empty with no winner. */
TnWords *tn_fdo_report_figures(const TnFdoReport *report);

/* The sentences that follow that: gains, caveats, how to run the winner, and offers. */
TnWords *tn_fdo_report_notes(const TnFdoReport *report);

json_t *tn_fdo_report_json(const TnFdoReport *report);
char *tn_fdo_report_text(const TnFdoReport *report);

/* A page that needs no other file. */
char *tn_fdo_report_html(const TnFdoReport *report);

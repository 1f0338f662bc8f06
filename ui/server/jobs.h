/* The commands that the page has started. They belong to the server, so a reload loses none. */
#pragma once

#include "ui/server/adapter.h"

typedef struct {
    int id;
    json_t *arguments; /* the words after `tunan` */
    double started;
    TnLog *log;
    TnAdapter *adapter; /* of `tunan dap`; else NULL */
    TnProcess *process;
    GString *messages; /* its standard error */
    bool explained;    /* it has said why it failed */
    bool cancelled, ended;
} TnUiJob;

typedef struct TnUiJobs TnUiJobs;

TnUiJobs *tn_ui_jobs_new(TnSources *sources);

/* Stops those that still run. */
void tn_ui_jobs_free(TnUiJobs *jobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnUiJobs, tn_ui_jobs_free)

/* At most 16 run at once. Of those that have ended, the latest 4 of each command are kept. */
TnUiJob *tn_ui_jobs_start(TnUiJobs *jobs, json_t *arguments, GError **error);

/* NULL if there is none, or no longer. */
TnUiJob *tn_ui_jobs_find(const TnUiJobs *jobs, gint64 id);

/* Notes which have ended. Call it after each turn of the poll loop. */
void tn_ui_jobs_tend(TnUiJobs *jobs);

/* It grows whenever anything that tn_ui_jobs_describe() tells has changed. */
guint64 tn_ui_jobs_version(const TnUiJobs *jobs);

/* [{id, arguments, started, status, records, terminal}], oldest first. */
json_t *tn_ui_jobs_describe(const TnUiJobs *jobs);

/* Asks it to stop and clean up; a second call kills it. */
void tn_ui_job_cancel(TnUiJob *job);

#pragma once

/* Runs fetchers, and commands on hosts, side by side.
 *
 * The fetcher is `tunan-fetch ACTION PLACE [SETTING...]`. It finds its release in the variable
 * below, since a URL may hold a password, and answers with events as JSON Lines. */

#include "installer/plan.h"

#define TN_JOB_RELEASE_VARIABLE "TUNAN_FETCH_RELEASE"
#define TN_JOB_OFFLINE "offline"
#define TN_JOB_SKIP_SMOKE_TEST "skip-smoke-test"
#define TN_JOB_HOST_SHELF "host-shelf="

typedef struct TnJob TnJob;

/* An empty list of jobs, which owns them. */
GPtrArray *tn_jobs_new(void);

/* Adds a fetcher, whose outcome goes to `order`. `action` is "install", "check", "verify" or
 * "repair", for which `place` is a shelf, or "download" or "pack", for which it is a folder.
 * `host_shelf` is where a pack is bound for, else NULL. */
void tn_jobs_add_fetcher(GPtrArray *jobs, TnOrder *order, const char *action, const char *place,
                         const char *host_shelf, const TnInstallRequest *request);

/* Adds `argv` on `host`, with the file `input` (or NULL) on its standard input. With a `title`
 * it is a step of the run. */
TnJob *tn_jobs_add_remote(GPtrArray *jobs, const TnHost *host, const char *const *argv,
                          const char *input, const char *title);

/* Runs them all to their ends. It fails only if tunan is interrupted. */
bool tn_jobs_run(GPtrArray *jobs, TnEvents *events, GError **error);

/* What a remote job that has run printed, or NULL with its messages as the error. */
const char *tn_job_output(const TnJob *job, GError **error);
int tn_job_status(const TnJob *job);

/* What the two ways of running a security application share. */
#pragma once

#include "debug/launch/request.h"
#include "debug/session.h"
#include "tee/key.h"
#include "tee/run/package.h"
#include "tee/run/site.h"

/* One output stream of the application. */
typedef struct {
    GString *unfinished;
    TnKeyScan scan;
} TnTeeStream;

typedef struct {
    TnSession *session;
    const TnDebugRequest *request;
    TnTeeApplication *application;
    TnPackage *package;
    char **arguments;
    char **environment;
    char **variables; /* a profile's: NAME, MAIN, RUNTIME, JAVA and PYTHON */
    TnTeeSite *site;  /* NULL until it has been deployed */
    TnTeeStream streams[2];
} TnTeeTask;

/* Reads the project's settings, and opens its package. Clear the task even if this fails. */
bool tn_tee_task_init(TnTeeTask *task, TnSession *session, const TnDebugRequest *request,
                      GError **error);
void tn_tee_task_clear(TnTeeTask *task);

/* Opens the site, with the `undo`, `on_closed` and `data` of OPTIONS, and copies the package's
 * folder PART into it. */
bool tn_tee_task_deploy(TnTeeTask *task, const char *part, TnTeeSiteOptions options,
                        GError **error);

/* Tells the session, and so every report, what the application runs in. PROFILE may be NULL. */
void tn_tee_task_describe(TnTeeTask *task, const TnTeeProfile *profile, const char *what);

/* Passes the application's output to the session, less any private keys. */
void tn_tee_task_output(TnTeeTask *task, int stream, const char *bytes, size_t length);
void tn_tee_task_flush(TnTeeTask *task);

/* Openers: through the vendor's profile, and outside the TEE under a debugger. */
bool tn_tee_open_inside(TnSession *session, const TnDebugRequest *request, GError **error);
bool tn_tee_open_outside(TnSession *session, const TnDebugRequest *request, GError **error);

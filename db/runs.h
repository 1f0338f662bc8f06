/* The history: each run of a command, with its steps, log and outcome. */
#pragma once

#include "base/events.h"
#include "db/database.h"

typedef struct TnRecorder TnRecorder;

/* Starts a run's record, and subscribes to EVENTS. The log is written in batches;
 * one that can't be written is tried again with the next. */
TnRecorder *tn_recorder_start(TnDatabase *database, TnEvents *events, const char *command,
                              const char *command_line, const char *folder, GError **error);

int64_t tn_recorder_run(const TnRecorder *recorder);

/* STATUS is "done", "failed" or "interrupted". */
bool tn_recorder_finish(TnRecorder *recorder, const char *status, int exit_status, GError **error);

/* No event may be emitted after this. */
void tn_recorder_free(TnRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRecorder, tn_recorder_free)

/* Whether its process lives, on whichever host shares the home. */
bool tn_run_is_alive(TnDatabase *database, int64_t run);

/* The latest LIMIT runs, oldest first, as `tunan history --json` gives them. A run
 * whose process died is "interrupted". */
json_t *tn_runs_list(TnDatabase *database, int limit, GError **error);

/* The same runs, a few at a time. The database is not held while ON_RUN waits for a reader. */
typedef void (*TnRunFunc)(json_t *run, void *data);
bool tn_runs_each(TnDatabase *database, int limit, TnRunFunc on_run, void *data, GError **error);

/* One run, with "steps", "log" and "result" too. An unknown one is TN_ERROR_NOT_FOUND. */
json_t *tn_runs_get(TnDatabase *database, int64_t run, GError **error);

/* The result alone, of a run in FOLDER; JSON's null if there is none. */
json_t *tn_runs_result(TnDatabase *database, int64_t run, const char *folder, GError **error);

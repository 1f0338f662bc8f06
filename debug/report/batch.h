/* Debugging with nobody at the keyboard. */
#pragma once

#include "base/json.h"
#include "debug/session.h"

typedef struct {
    double timeout; /* seconds of running after which it counts as hung; 0: never */
    int max_hits;   /* how many times each breakpoint is reported, for each rank */
} TnBatchOptions;

/* Runs the session to its end, its first crash, or the timeout, for which Ctrl-C and SIGTERM
 * count too. What was attached to, with no breakpoint and no timeout, is only looked at.
 * Returns the report that docs/json.md describes. */
json_t *tn_batch_run(TnSession *session, const TnBatchOptions *options, GError **error);

/* Whether the report is of a crash, a hang, or an error that a checker found. */
bool tn_report_is_failure(const json_t *report);

/* "Crashed." and the like: how it ended, in a sentence. */
char *tn_report_verdict(const json_t *report);

/* "Breakpoint solve", or "Crash: SIGSEGV, Segmentation fault". */
char *tn_report_stop_title(const json_t *stop);
char *tn_report_frame(const json_t *frame);

#define TN_REPORT_STALE_SOURCE                                                                     \
    N_("The source is newer than the program, so these may be the wrong lines.")
#define TN_REPORT_STACK_CUT N_("The stack goes on: raise --max-frames to see more.")

/* Lines about breakpoints that were never reached, or more often than is shown. */
char *tn_report_breakpoint_notes(const json_t *report);

/* What each kernel that ended did to its buffers. */
char *tn_report_launches(const json_t *report);

/* A stop's further scopes and its kernel's buffers. */
char *tn_report_stop_memory(const json_t *stop);

char *tn_report_to_text(const json_t *report);

/* One page that loads nothing. */
char *tn_report_to_html(const json_t *report);

static inline const char *tn_report_field(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline int tn_report_number(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

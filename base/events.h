/* Engines print nothing: they emit events, which the terminal, --events and the
 * database each render. Main thread only. Every emitter accepts a NULL TnEvents,
 * and then does nothing. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <stdint.h>

typedef enum {
    TN_EVENT_STEP_BEGAN,
    TN_EVENT_STEP_ENDED,
    TN_EVENT_PROGRESS,
    TN_EVENT_OUTPUT,     /* a line that another program printed */
    TN_EVENT_DIAGNOSTIC, /* a finding at a place in a source file; its text came as output too */
    TN_EVENT_NOTE,
    TN_EVENT_WARNING,
    TN_EVENT_RESULT,
    TN_EVENT_ERROR, /* why the command failed; the front end emits it */
} TnEventKind;

typedef enum {
    TN_UNIT_ITEMS,
    TN_UNIT_BYTES,
} TnUnit;

typedef struct {
    const char *file;
    unsigned line, column; /* 0 where unknown */
    const char *severity;  /* "error", "warning" or "note" */
    const char *message;
} TnDiagnostic;

/* Valid only during the sink's call. */
typedef struct {
    TnEventKind kind;
    double time;      /* seconds since the epoch */
    unsigned step;    /* steps and progress: the step's number in this run, from 1 */
    const char *name; /* steps and progress: a fixed word for programs, such as "download" */
    const char *text; /* a step's title, the line, the message, or the result for people */
    union {
        struct {
            bool ok;
            double seconds;
        } ended;
        struct {
            uint64_t done, total; /* total is 0 where unknown */
            TnUnit unit;
        } progress;
        int stream; /* of output: STDOUT_FILENO or STDERR_FILENO */
        const TnDiagnostic *diagnostic;
        json_t *result;
    };
} TnEvent;

typedef struct TnEvents TnEvents;
typedef void (*TnEventSink)(const TnEvent *event, void *data);

TnEvents *tn_events_new(void);
void tn_events_free(TnEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnEvents, tn_events_free)

void tn_events_subscribe(TnEvents *events, TnEventSink sink, void *data);

typedef enum {
    TN_REDACT_NOTHING, /* at first: for a helper, whose events tunan emits again */
    TN_REDACT_ALL_BUT_RESULT,
    TN_REDACT_ALL,
} TnRedaction;

/* Takes secrets (base/secret/secrets.h) out of events before any sink sees them. */
void tn_events_redact(TnEvents *events, TnRedaction redaction);

/* A stage of the work. Steps may nest or overlap. One that is freed without
 * tn_step_done has failed, so an early return ends it rightly. */
typedef struct TnStep TnStep;

TnStep *tn_step_begin(TnEvents *events, const char *name, const char *title_format, ...)
    G_GNUC_PRINTF(3, 4);

/* Call as often as is handy: at most ten events a second come of it. */
void tn_step_progress(TnStep *step, uint64_t done, uint64_t total, TnUnit unit);

/* Ends the step as a success. Returns true, to close a chain of `&&`. */
bool tn_step_done(TnStep *step);

void tn_step_free(TnStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStep, tn_step_free)

/* A TnLineFunc, whose data is the TnEvents. */
void tn_emit_output(const char *line, int stream, void *events);

void tn_emit_diagnostic(TnEvents *events, const TnDiagnostic *diagnostic);
void tn_emit_note(TnEvents *events, const char *format, ...) G_GNUC_PRINTF(2, 3);
void tn_emit_warning(TnEvents *events, const char *format, ...) G_GNUC_PRINTF(2, 3);
void tn_emit_error(TnEvents *events, const GError *error);

/* The command's one result, for programs and for people. Takes over RESULT. TEXT
 * goes to standard output as it is, and may be NULL. */
void tn_emit_result(TnEvents *events, json_t *result, const char *text);

/* The value of "event" in the JSON form. */
const char *tn_event_kind_name(TnEventKind kind);

/* An event as --events prints it. */
json_t *tn_event_to_json(const TnEvent *event);

/* A time for a message: "0.4 s", "12 s", "3 min 20 s" or "1 h 5 min". */
char *tn_format_duration(double seconds);

#include "base/events.h"
#include "base/secret/secrets.h"

#include <unistd.h>

enum {
    PROGRESS_MICROSECONDS = 100000,
};

typedef struct {
    TnEventSink sink;
    void *data;
} Subscriber;

struct TnEvents {
    GArray *subscribers;
    unsigned steps;
    TnRedaction redaction;
};

struct TnStep {
    TnEvents *events;
    unsigned number;
    const char *name;
    char *title;
    gint64 began, reported;
    bool ended;
};

TnEvents *tn_events_new(void)
{
    TnEvents *events = g_new0(TnEvents, 1);

    events->subscribers = g_array_new(false, false, sizeof(Subscriber));
    return events;
}

void tn_events_free(TnEvents *events)
{
    g_array_unref(events->subscribers);
    g_free(events);
}

void tn_events_subscribe(TnEvents *events, TnEventSink sink, void *data)
{
    Subscriber subscriber = {sink, data};

    g_array_append_val(events->subscribers, subscriber);
}

void tn_events_redact(TnEvents *events, TnRedaction redaction)
{
    events->redaction = redaction;
}

static void deliver(TnEvents *events, TnEvent event)
{
    event.time = (double)g_get_real_time() / G_USEC_PER_SEC;
    for (guint i = 0; i < events->subscribers->len; i++) {
        const Subscriber *subscriber = &g_array_index(events->subscribers, Subscriber, i);

        subscriber->sink(&event, subscriber->data);
    }
}

static void emit(TnEvents *events, TnEvent event)
{
    if (events == NULL)
        return;

    bool is_result = event.kind == TN_EVENT_RESULT;
    bool redacts = events->redaction >= (is_result ? TN_REDACT_ALL : TN_REDACT_ALL_BUT_RESULT);
    g_autofree char *text = redacts ? tn_redact(event.text) : NULL;
    g_autoptr(json_t) result =
        redacts && is_result ? tn_secrets_redact_json(tn_secrets(), event.result) : NULL;

    event.text = text ?: event.text;
    if (result != NULL)
        event.result = result;
    deliver(events, event);
}

static void emit_for_step(const TnStep *step, TnEvent event)
{
    event.step = step->number;
    event.name = step->name;
    event.text = step->title;
    emit(step->events, event);
}

TnStep *tn_step_begin(TnEvents *events, const char *name, const char *title_format, ...)
{
    TnStep *step = g_new0(TnStep, 1);
    va_list arguments;

    va_start(arguments, title_format);
    step->title = g_strdup_vprintf(_(title_format), arguments);
    va_end(arguments);
    step->events = events;
    step->number = events != NULL ? ++events->steps : 0;
    step->name = g_intern_string(name);
    step->began = g_get_monotonic_time();
    emit_for_step(step, (TnEvent){.kind = TN_EVENT_STEP_BEGAN});
    return step;
}

void tn_step_progress(TnStep *step, uint64_t done, uint64_t total, TnUnit unit)
{
    gint64 now = g_get_monotonic_time();

    if (now - step->reported < PROGRESS_MICROSECONDS && done != total)
        return;
    step->reported = now;
    emit_for_step(step, (TnEvent){.kind = TN_EVENT_PROGRESS, .progress = {done, total, unit}});
}

static void end_step(TnStep *step, bool ok)
{
    double seconds = (double)(g_get_monotonic_time() - step->began) / G_USEC_PER_SEC;

    if (!step->ended)
        emit_for_step(step, (TnEvent){.kind = TN_EVENT_STEP_ENDED, .ended = {ok, seconds}});
    step->ended = true;
}

bool tn_step_done(TnStep *step)
{
    end_step(step, true);
    return true;
}

void tn_step_free(TnStep *step)
{
    end_step(step, false);
    g_free(step->title);
    g_free(step);
}

void tn_emit_output(const char *line, int stream, void *events)
{
    emit(events, (TnEvent){.kind = TN_EVENT_OUTPUT, .text = line, .stream = stream});
}

void tn_emit_diagnostic(TnEvents *events, const TnDiagnostic *diagnostic)
{
    emit(events,
         (TnEvent){
             .kind = TN_EVENT_DIAGNOSTIC, .text = diagnostic->message, .diagnostic = diagnostic});
}

G_GNUC_PRINTF(3, 0)
static void emit_message(TnEvents *events, TnEventKind kind, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(_(format), arguments);

    emit(events, (TnEvent){.kind = kind, .text = text});
}

void tn_emit_note(TnEvents *events, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    emit_message(events, TN_EVENT_NOTE, format, arguments);
    va_end(arguments);
}

void tn_emit_warning(TnEvents *events, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    emit_message(events, TN_EVENT_WARNING, format, arguments);
    va_end(arguments);
}

void tn_emit_error(TnEvents *events, const GError *error)
{
    emit(events, (TnEvent){.kind = TN_EVENT_ERROR, .text = error->message});
}

void tn_emit_result(TnEvents *events, json_t *result, const char *text)
{
    emit(events, (TnEvent){.kind = TN_EVENT_RESULT, .text = text, .result = result});
    json_decref(result);
}

const char *tn_event_kind_name(TnEventKind kind)
{
    static const char *const names[] = {
        [TN_EVENT_STEP_BEGAN] = "step-began", [TN_EVENT_STEP_ENDED] = "step-ended",
        [TN_EVENT_PROGRESS] = "progress",     [TN_EVENT_OUTPUT] = "output",
        [TN_EVENT_DIAGNOSTIC] = "diagnostic", [TN_EVENT_NOTE] = "note",
        [TN_EVENT_WARNING] = "warning",       [TN_EVENT_RESULT] = "result",
        [TN_EVENT_ERROR] = "error",
    };

    return names[kind];
}

static json_t *details_to_json(const TnEvent *event)
{
    switch (event->kind) {
    case TN_EVENT_STEP_ENDED:
        return json_pack("{sb sf}", "ok", event->ended.ok, "seconds", event->ended.seconds);
    case TN_EVENT_PROGRESS:
        return json_pack("{sI sI ss}", "done", (json_int_t)event->progress.done, "total",
                         (json_int_t)event->progress.total, "unit",
                         event->progress.unit == TN_UNIT_BYTES ? "bytes" : "items");
    case TN_EVENT_OUTPUT:
        return json_pack("{ss}", "stream", event->stream == STDOUT_FILENO ? "stdout" : "stderr");
    case TN_EVENT_DIAGNOSTIC:
        return json_pack("{so si si ss}", "file", tn_json_text(event->diagnostic->file), "line",
                         event->diagnostic->line, "column", event->diagnostic->column, "severity",
                         event->diagnostic->severity);
    case TN_EVENT_RESULT:
        return json_pack("{sO?}", "result", event->result);
    default:
        return json_object();
    }
}

json_t *tn_event_to_json(const TnEvent *event)
{
    json_t *object = json_pack("{ss sf so}", "event", tn_event_kind_name(event->kind), "time",
                               event->time, "text", tn_json_text(event->text));
    g_autoptr(json_t) details = details_to_json(event);

    if (event->name != NULL) {
        json_object_set_new(object, "step", json_integer(event->step));
        json_object_set_new(object, "name", json_string(event->name));
    }
    json_object_update(object, details);
    return object;
}

char *tn_format_duration(double seconds)
{
    int whole = (int)(seconds + 0.5);

    if (seconds < 10)
        return g_strdup_printf(_("%.1f s"), seconds);
    if (whole < 60)
        return g_strdup_printf(_("%d s"), whole);
    if (whole < 3600)
        return g_strdup_printf(_("%d min %d s"), whole / 60, whole % 60);
    return g_strdup_printf(_("%d h %d min"), whole / 3600, whole % 3600 / 60);
}

#include "tee/run/adapter.h"

#include "base/interrupt.h"
#include "debug/channel.h"
#include "tee/key.h"

#include <string.h>

struct TnTeeAdapter {
    TnTeeTask *task;
    TnBackend *backend;
    TnChannel *channel;
    GString *received, *messages;
    unsigned unanswered; /* more than 1 after a wait was interrupted */
    json_t *answer;
    bool output_ended, exited;
    GError *failure;
};

char *tn_adapter_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));

    return text != NULL ? tn_tee_withhold_keys(text, NULL) : NULL;
}

int tn_adapter_number(const json_t *object, const char *name)
{
    return (int)json_integer_value(json_object_get(object, name));
}

static void on_output(TnTeeAdapter *adapter, const json_t *event)
{
    const json_t *text = json_object_get(event, "text");
    const char *start = json_string_value(text) ?: "", *end = start + json_string_length(text);
    g_autoptr(GString) bytes = g_string_new(NULL);

    for (const char *at = start; at < end; at = g_utf8_next_char(at))
        g_string_append_c(bytes, (char)g_utf8_get_char(at));
    tn_tee_task_output(adapter->task, tn_adapter_number(event, "stream"), bytes->str, bytes->len);
}

static void on_stopped(TnTeeAdapter *adapter, const json_t *event)
{
    TnSession *session = adapter->task->session;
    g_autofree char *reason = tn_adapter_text(event, "reason");
    TnStop *stop = g_new(TnStop, 1);

    *stop = (TnStop){.thread = tn_adapter_number(event, "thread"),
                     .breakpoint = tn_adapter_number(event, "breakpoint"),
                     .detail = tn_adapter_text(event, "detail")};
    for (TnStopReason known = TN_STOP_ENTRY; known <= TN_STOP_CRASH; known++)
        if (g_strcmp0(reason, tn_stop_reason_name(known)) == 0)
            stop->reason = known;
    tn_tee_task_flush(adapter->task);
    session->listener.stopped(session, stop);
}

static void on_exited(TnTeeAdapter *adapter, const json_t *event)
{
    TnSession *session = adapter->task->session;
    g_autofree char *signal = tn_adapter_text(event, "signal");

    adapter->exited = true;
    tn_tee_task_flush(adapter->task);
    session->listener.exited(session, 0, tn_adapter_number(event, "status"), signal);
}

/* What is not JSON is from a host's start-up files. */
static void on_line(TnTeeAdapter *adapter, const char *line, size_t length)
{
    g_autoptr(json_t) message = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
    const char *event = json_string_value(json_object_get(message, "event")) ?: "";

    if (strcmp(event, "output") == 0)
        on_output(adapter, message);
    else if (strcmp(event, "stopped") == 0)
        on_stopped(adapter, message);
    else if (strcmp(event, "exited") == 0)
        on_exited(adapter, message);
    else if (json_is_object(message) && adapter->unanswered > 0 && --adapter->unanswered == 0)
        adapter->answer = g_steal_pointer(&message);
}

static void fail(TnTeeAdapter *adapter, const char *cause)
{
    TnSession *session = adapter->task->session;
    g_autofree char *said = tn_tee_last_words(adapter->messages);

    if (adapter->failure != NULL)
        return;
    tn_fail(&adapter->failure, "the application's debugger %s%s%s", cause,
            *said != '\0' ? "\n" : "", said);
    session->listener.failed(session, adapter->backend, adapter->failure);
}

/* Its exit and the end of its output come in either order. */
static void on_ended(void *data)
{
    TnTeeAdapter *adapter = data;
    const TnExit *exit = tn_process_exit(tn_channel_process(adapter->channel));

    if (exit != NULL && adapter->output_ended && !adapter->exited) {
        g_autofree char *how = tn_exit_describe(exit);

        fail(adapter, how);
    }
}

static void on_input(const char *bytes, size_t length, void *data)
{
    TnTeeAdapter *adapter = data;
    GString *received = g_string_append_len(adapter->received, bytes, (gssize)length);
    const char *line = received->str, *end;

    for (; (end = memchr(line, '\n', received->len - (size_t)(line - received->str))) != NULL;
         line = end + 1)
        on_line(adapter, line, (size_t)(end - line));
    g_string_erase(received, 0, line - received->str);
    adapter->output_ended = length == 0;
    on_ended(adapter);
}

TnTeeAdapter *tn_adapter_start(TnTeeTask *task, TnBackend *backend, const char *script,
                               GError **error)
{
    TnTeeAdapter *adapter = g_new(TnTeeAdapter, 1);

    *adapter = (TnTeeAdapter){task, backend, .received = g_string_new(NULL),
                              .messages = g_string_new(NULL)};

    TnSpawn spawn = {.input = {TN_STREAM_FD},
                     .errors = {TN_STREAM_CAPTURE, .buffer = adapter->messages},
                     .on_exit = on_ended,
                     .data = adapter};
    g_auto(GStrv) argv =
        tn_tee_site_command(task->site, script, (const char *const *)task->arguments, &spawn);

    adapter->channel = tn_channel_spawn(&spawn, on_input, adapter, error);
    if (adapter->channel == NULL)
        g_clear_pointer(&adapter, tn_adapter_free);
    return adapter;
}

void tn_adapter_free(TnTeeAdapter *adapter)
{
    tn_channel_free(adapter->channel);
    g_string_free(adapter->received, TRUE);
    g_string_free(adapter->messages, TRUE);
    json_decref(adapter->answer);
    g_clear_error(&adapter->failure);
    g_free(adapter);
}

void tn_adapter_tell(TnTeeAdapter *adapter, const char *const *words)
{
    g_autoptr(GString) line = g_string_new(NULL);

    for (; *words != NULL; words++) {
        g_string_append_uri_escaped(line, *words, NULL, FALSE);
        g_string_append_c(line, words[1] != NULL ? '\t' : '\n');
    }
    tn_channel_write(adapter->channel, line->str, line->len);
}

json_t *tn_adapter_ask(TnTeeAdapter *adapter, const char *const *words, GError **error)
{
    gint64 deadline = tn_deadline(tn_request_timeout(adapter->task->request));

    g_clear_pointer(&adapter->answer, json_decref);
    adapter->unanswered++;
    tn_adapter_tell(adapter, words);
    while (adapter->answer == NULL && !adapter->exited && adapter->failure == NULL
           && tn_poll_until(deadline))
        continue;

    g_autofree char *refusal = tn_adapter_text(adapter->answer, "error");

    if (adapter->answer != NULL && refusal == NULL)
        return json_incref(json_object_get(adapter->answer, "reply") ?: json_null());
    if (refusal != NULL || adapter->exited) {
        tn_fail(error, "%s", refusal ?: _("the application has exited"));
    } else if (tn_check_interrupt(error)) {
        fail(adapter, _("does not answer\n--debugger-timeout gives it longer."));
        g_propagate_error(error, g_error_copy(adapter->failure));
    }
    return NULL;
}

bool tn_adapter_has_exited(const TnTeeAdapter *adapter)
{
    return adapter->exited;
}

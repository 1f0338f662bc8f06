#include "debug/dap/server.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "debug/dap/private.h"
#include "debug/dap/wire.h"

#include <glib-unix.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void send_message(TnDap *dap, json_t *message)
{
    json_object_set_new(message, "seq", json_integer(++dap->last_sequence));

    g_autoptr(GString) framed = tn_dap_frame_message(message);

    if (!tn_write_all(dap->output, framed->str, framed->len, _("the editor"), NULL))
        dap->finished = true;
    json_decref(message);
}

static json_t *make_event(const char *name, json_t *body)
{
    return json_pack("{ss ss so}", "type", "event", "event", name, "body", body);
}

void tn_dap_send_event(TnDap *dap, const char *name, json_t *body)
{
    send_message(dap, make_event(name, body));
}

void tn_dap_send_later(TnDap *dap, const char *name, json_t *body)
{
    json_array_append_new(dap->later, make_event(name, body));
}

static void send_line(TnDap *dap, const char *category, const char *text)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    tn_dap_send_event(dap, "output",
                      json_pack("{ss so}", "category", category, "output", tn_json_text(line)));
}

static void on_event(const TnEvent *event, void *data)
{
    TnDap *dap = data;

    if (event->kind == TN_EVENT_STEP_BEGAN || event->kind == TN_EVENT_STEP_ENDED)
        tn_dap_send_event(dap, "tunan/step", tn_event_to_json(event));
    if (event->kind == TN_EVENT_DIAGNOSTIC) {
        tn_dap_send_event(dap, "tunan/finding", tn_event_to_json(event));
        tn_emit_diagnostic(dap->outer_events, event->diagnostic);
    } else if (event->kind == TN_EVENT_OUTPUT) {
        send_line(dap, event->stream == STDOUT_FILENO ? "stdout" : "stderr", event->text);
        tn_emit_output(event->text, event->stream, dap->outer_events);
    } else if (event->kind == TN_EVENT_NOTE || event->kind == TN_EVENT_WARNING
               || event->kind == TN_EVENT_STEP_BEGAN) {
        send_line(dap, event->kind == TN_EVENT_WARNING ? "important" : "console", event->text);
        tn_emit_note(dap->outer_events, "%s", event->text);
    }
}

static json_t *initialize(TnDap *dap, const json_t *arguments, GError **error)
{
    static const char *const supported[] = {
        "supportsConfigurationDoneRequest",
        "supportsFunctionBreakpoints",
        "supportsConditionalBreakpoints",
        "supportsEvaluateForHovers",
        "supportsSetVariable",
        "supportsDataBreakpoints",
        "supportsReadMemoryRequest",
        "supportsDisassembleRequest",
        "supportsInstructionBreakpoints",
        "supportsSteppingGranularity",
        "supportsSingleThreadExecutionRequests",
    };
    json_t *capabilities = json_object();

    dap->first_line = json_is_false(json_object_get(arguments, "linesStartAt1")) ? 0 : 1;
    for (size_t i = 0; i < G_N_ELEMENTS(supported); i++)
        json_object_set_new(capabilities, supported[i], json_true());
    return capabilities;
}

static json_t *open_session(TnDap *dap, const json_t *arguments, GError **error)
{
    if (dap->console.session != NULL) {
        tn_fail(error, "this adapter has a program already");
        return NULL;
    }
    dap->opening = true;
    dap->console.session = dap->open(arguments, dap->events, dap->open_data, error);
    dap->opening = false;
    if (dap->console.session == NULL)
        return NULL;
    dap->stop_on_entry = json_is_true(json_object_get(arguments, "stopOnEntry"));
    tn_dap_send_later(dap, "initialized", json_object());
    return json_object();
}

static json_t *disconnect(TnDap *dap, const json_t *arguments, GError **error)
{
    g_clear_pointer(&dap->console.session, tn_session_free);
    dap->finished = true;
    return json_object();
}

/* Crashes always stop, so there are no filters to choose among; but clients ask regardless. */
static json_t *set_exception_breakpoints(TnDap *dap, const json_t *arguments, GError **error)
{
    return json_object();
}

static const struct {
    const char *command;
    TnDapHandler *handle;
    bool without_session;
} handlers[] = {
    {"initialize", initialize, true},
    {"launch", open_session, true},
    {"attach", open_session, true},
    {"disconnect", disconnect, true},
    {"threads", tn_dap_threads, true},
    {"setExceptionBreakpoints", set_exception_breakpoints, true},
    {"setBreakpoints", tn_dap_set_breakpoints},
    {"setFunctionBreakpoints", tn_dap_set_function_breakpoints},
    {"setInstructionBreakpoints", tn_dap_set_instruction_breakpoints},
    {"dataBreakpointInfo", tn_dap_data_breakpoint_info},
    {"setDataBreakpoints", tn_dap_set_data_breakpoints},
    {"configurationDone", tn_dap_configuration_done},
    {"continue", tn_dap_continue},
    {"next", tn_dap_next},
    {"stepIn", tn_dap_step_in},
    {"stepOut", tn_dap_step_out},
    {"pause", tn_dap_pause},
    {"stackTrace", tn_dap_stack_trace},
    {"scopes", tn_dap_scopes},
    {"variables", tn_dap_variables},
    {"setVariable", tn_dap_set_variable},
    {"evaluate", tn_dap_evaluate},
    {"readMemory", tn_dap_read_memory},
    {"disassemble", tn_dap_disassemble},
    {"tunan/state", tn_dap_state},
    {"tunan/stacks", tn_dap_stacks},
    {"tunan/compare", tn_dap_compare},
    {"tunan/waits", tn_dap_waits},
    {"tunan/array", tn_dap_array},
    {"tunan/statistics", tn_dap_statistics},
    {"tunan/kernels", tn_dap_kernels},
    {"tunan/focus", tn_dap_focus},
    {"tunan/buffers", tn_dap_buffers},
};

static json_t *dispatch(TnDap *dap, const char *command, const json_t *arguments, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (strcmp(handlers[i].command, command) != 0)
            continue;
        if (handlers[i].without_session || dap->console.session != NULL)
            return handlers[i].handle(dap, arguments, error);
        tn_fail(error, "%s needs a launch or an attach first", command);
        return NULL;
    }
    tn_fail(error, "tunan does not support the request \"%s\"", command);
    return NULL;
}

static void answer(TnDap *dap, const json_t *request)
{
    const char *command = tn_dap_text(request, "command");
    g_autoptr(GError) error = NULL;
    json_t *body = dispatch(dap, command, json_object_get(request, "arguments"), &error);
    json_t *response =
        json_pack("{ss si ss sb}", "type", "response", "request_seq", tn_dap_number(request, "seq"),
                  "command", command, "success", body != NULL);

    if (body == NULL)
        json_object_set_new(response, "message", tn_json_text(error->message));
    json_object_set_new(response, "body", body != NULL ? body : json_object());
    send_message(dap, response);
    for (size_t i = 0; i < json_array_size(dap->later); i++)
        send_message(dap, json_incref(json_array_get(dap->later, i)));
    json_array_clear(dap->later);
}

static gboolean on_input(int fd, GIOCondition condition, void *data)
{
    TnDap *dap = data;
    char bytes[1 << 16];
    ssize_t length = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof bytes));

    if (length > 0 || (length < 0 && errno == EAGAIN)) {
        g_string_append_len(dap->received, bytes, MAX(length, 0));
        return G_SOURCE_CONTINUE;
    }
    dap->input_ended = true;
    /* A job may wait in a queue for hours, and must not do so for an editor that has gone. */
    if (dap->opening)
        (void)raise(SIGTERM);
    return G_SOURCE_REMOVE;
}

static bool serve(TnDap *dap, GError **error)
{
    while (!dap->finished && tn_check_interrupt(error)) {
        g_autoptr(GError) fault = NULL;

        tn_dap_announce(dap);

        g_autoptr(json_t) message = tn_dap_take_message(dap->received, &fault);

        if (fault != NULL) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        if (message != NULL && strcmp(tn_dap_text(message, "type"), "request") == 0)
            answer(dap, message);
        else if (message == NULL && dap->input_ended)
            dap->finished = true;
        else if (message == NULL)
            tn_poll_once();
    }
    return dap->finished;
}

static void free_reference(TnDapReference *reference)
{
    g_free(reference->handle);
    g_clear_pointer(&reference->members, g_hash_table_unref);
    g_free(reference);
}

bool tn_dap_serve(int input, int output, TnDapOpenFunc open, void *data, TnEvents *events,
                  GError **error)
{
    g_autoptr(TnEvents) own_events = tn_events_new();
    g_autoptr(GString) received = g_string_new(NULL);
    g_autoptr(GHashTable) thread_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(TnPlace));
    g_autoptr(GHashTable) references =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)free_reference);
    g_autoptr(GHashTable) sets =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(json_t) later = json_array();
    TnDap dap = {.output = output,
                 .received = received,
                 .open = open,
                 .open_data = data,
                 .events = own_events,
                 .outer_events = events,
                 .first_line = 1,
                 .thread_ids = thread_ids,
                 .threads = threads,
                 .references = references,
                 .breakpoint_sets = sets,
                 .later = later};
    guint watch = g_unix_fd_add(input, G_IO_IN | G_IO_HUP, on_input, &dap);

    tn_events_subscribe(own_events, on_event, &dap);

    bool served = serve(&dap, error);

    if (!dap.input_ended)
        g_source_remove(watch);
    g_clear_pointer(&dap.console.session, tn_session_free);
    tn_console_clear(&dap.console);
    json_decref(dap.hang);
    return served;
}

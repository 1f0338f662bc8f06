#include "tee/run/backend.h"

#include "debug/effects.h"

#include "base/interrupt.h"
#include "tee/run/adapter.h"

#include <string.h>

/* An int as a word of a request. */
#define WORD(number) word((char[16]){0}, number)
#define ASK(backend, error, ...)                                                                   \
    tn_adapter_ask(((Backend *)(backend))->adapter, (const char *[]){__VA_ARGS__, NULL}, error)
#define ASK_AT(backend, place, error, request, ...)                                                \
    ASK(backend, error, request, WORD((place).thread), WORD((place).frame), ##__VA_ARGS__)

typedef struct {
    TnBackend backend;
    TnTeeTask *task;
    TnTeeAdapter *adapter;
} Backend;

static const char *word(char buffer[static 16], int number)
{
    g_snprintf(buffer, 16, "%d", number);
    return buffer;
}

static void destroy(TnBackend *backend)
{
    g_clear_pointer(&((Backend *)backend)->adapter, tn_adapter_free);
    g_free(backend);
}

static char *path_of(const TnBackend *backend, const char *file)
{
    return g_build_filename(((const Backend *)backend)->task->request->folder, file, NULL);
}

static json_t *ask_for_breakpoint(TnBackend *backend, const TnBreakpoint *breakpoint,
                                  GError **error)
{
    const TnTeeTask *task = ((Backend *)backend)->task;
    /* An editor's path comes in quotes. */
    g_auto(GStrv) parts =
        g_regex_split_simple("^\"?(.+?)\"?:(\\d{1,9})$", breakpoint->location, G_REGEX_RAW, 0);
    bool at_line = g_strv_length(parts) > 2;
    const char *file = at_line
        ? tn_package_find_source(task->package, task->request->folder, parts[1], error)
        : "";

    return file != NULL
        ? ASK(backend, error, "break", WORD(breakpoint->id), file, at_line ? parts[2] : "0",
              at_line ? "" : breakpoint->location, breakpoint->condition ?: "")
        : NULL;
}

static bool add_breakpoint(TnBackend *backend, TnBreakpoint *breakpoint, TnPlace place,
                           GError **error)
{
    if (breakpoint->kind != TN_BREAK_CODE)
        return tn_fail(error,
                       "there are no watchpoints in Java and Python\nA breakpoint takes a "
                       "condition: break PLACE if CONDITION.");

    g_autoptr(json_t) reply = ask_for_breakpoint(backend, breakpoint, error);
    g_autofree char *file = tn_adapter_text(reply, "file");

    breakpoint->pending = json_is_true(json_object_get(reply, "pending"));
    breakpoint->path = file != NULL ? path_of(backend, file) : NULL;
    breakpoint->line = tn_adapter_number(reply, "line");
    return reply != NULL;
}

static bool remove_breakpoint(TnBackend *backend, const TnBreakpoint *breakpoint, GError **error)
{
    if (tn_adapter_has_exited(((Backend *)backend)->adapter))
        return true;

    g_autoptr(json_t) reply = ASK(backend, error, "delete", WORD(breakpoint->id));

    return reply != NULL;
}

static bool resume(TnBackend *backend, TnPlace place, TnResume how, GError **error)
{
    static const char *const ways[] = {"continue", "next", "step", "finish"};
    TnSession *session = ((Backend *)backend)->task->session;

    if (how > TN_RESUME_FINISH)
        return tn_fail(error, "Java and Python step by lines, not by instructions");
    /* The next stop may come with the reply, or before it. */
    session->listener.running(session, 0);

    g_autoptr(json_t) reply = ASK_AT(backend, place, error, "resume", ways[how]);
    TnDebuggee *debuggee = tn_session_debuggee(session, 0);

    if (reply == NULL && debuggee->state == TN_DEBUGGEE_RUNNING && tn_interrupt_signal() == 0)
        debuggee->state = TN_DEBUGGEE_STOPPED;
    return reply != NULL;
}

static void interrupt(TnBackend *backend, int rank)
{
    tn_adapter_tell(((Backend *)backend)->adapter, (const char *[]){"interrupt", NULL});
}

static GPtrArray *threads(TnBackend *backend, int rank, GError **error)
{
    bool exited = tn_adapter_has_exited(((Backend *)backend)->adapter);
    g_autoptr(json_t) reply = exited ? json_array() : ASK(backend, error, "threads");
    GPtrArray *list = reply != NULL ? TN_ARRAY_OF(tn_thread_free) : NULL;

    for (size_t i = 0; i < json_array_size(reply); i++) {
        const json_t *entry = json_array_get(reply, i);
        TnThread *thread = g_new(TnThread, 1);
        int id = tn_adapter_number(entry, "id");

        *thread = (TnThread){id, id, tn_adapter_text(entry, "name")};
        g_ptr_array_add(list, thread);
    }
    return list;
}

static GPtrArray *stack(TnBackend *backend, TnPlace place, int count, bool thorough, GError **error)
{
    g_autoptr(json_t) reply = ASK_AT(backend, place, error, "stack", WORD(count));
    GPtrArray *frames = reply != NULL ? TN_ARRAY_OF(tn_frame_free) : NULL;

    for (size_t i = 0; i < json_array_size(reply); i++) {
        const json_t *entry = json_array_get(reply, i);
        TnFrame *frame = g_new(TnFrame, 1);

        *frame = (TnFrame){.level = place.frame + (int)i,
                           .function = tn_adapter_text(entry, "function"),
                           .file = tn_adapter_text(entry, "file"),
                           .line = tn_adapter_number(entry, "line")};
        if (json_is_true(json_object_get(entry, "own")))
            frame->path = path_of(backend, frame->file);
        g_ptr_array_add(frames, frame);
    }
    return frames;
}

static TnVariable *variable_of(const json_t *entry)
{
    TnVariable *variable = g_new(TnVariable, 1);

    *variable = (TnVariable){.name = tn_adapter_text(entry, "name"),
                             .value = tn_adapter_text(entry, "value"),
                             .type = tn_adapter_text(entry, "type"),
                             .handle = tn_adapter_text(entry, "handle"),
                             .children = tn_adapter_number(entry, "children"),
                             .indexed = json_is_true(json_object_get(entry, "indexed"))};
    return variable;
}

/* These two take over REPLY, which may be NULL. */
static GPtrArray *take_variables(json_t *reply)
{
    GPtrArray *variables = reply != NULL ? TN_ARRAY_OF(tn_variable_free) : NULL;

    for (size_t i = 0; i < json_array_size(reply); i++)
        g_ptr_array_add(variables, variable_of(json_array_get(reply, i)));
    json_decref(reply);
    return variables;
}

static char *take_value(json_t *reply)
{
    char *value = tn_adapter_text(reply, "value");

    json_decref(reply);
    return value;
}

static GPtrArray *locals(TnBackend *backend, TnPlace place, GError **error)
{
    return take_variables(ASK_AT(backend, place, error, "locals"));
}

static char *evaluate(TnBackend *backend, TnPlace place, const char *expression, GError **error)
{
    return take_value(ASK_AT(backend, place, error, "evaluate", expression));
}

static TnVariable *inspect(TnBackend *backend, TnPlace place, const char *expression,
                           GError **error)
{
    g_autoptr(json_t) reply = ASK_AT(backend, place, error, "evaluate", expression);

    return reply != NULL ? variable_of(reply) : NULL;
}

static TnVariable *observe(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    return tn_check_no_assignment(expression, false, error) && tn_check_no_call(expression, error)
        ? inspect(base, place, expression, error)
        : NULL;
}

static GPtrArray *children(TnBackend *backend, TnPlace place, const char *handle, int first,
                           int count, GError **error)
{
    return take_variables(
        ASK_AT(backend, place, error, "children", handle, WORD(first), WORD(count)));
}

static char *assign(TnBackend *backend, TnPlace place, const char *handle, const char *value,
                    GError **error)
{
    return take_value(ASK_AT(backend, place, error, "assign", handle, value));
}

static const TnBackendOps ops = {
    .destroy = destroy,
    .add_breakpoint = add_breakpoint,
    .remove_breakpoint = remove_breakpoint,
    .resume = resume,
    .interrupt = interrupt,
    .threads = threads,
    .stack = stack,
    .locals = locals,
    .evaluate = evaluate,
    .inspect_locals = locals,
    .inspect = inspect,
    .children = children,
    .observe = observe,
    .assign = assign,
};

TnBackend *tn_tee_backend_new(TnTeeTask *task, const char *script, GError **error)
{
    Backend *backend = g_new(Backend, 1);

    *backend = (Backend){{&ops}, task};
    backend->adapter = tn_adapter_start(task, &backend->backend, script, error);
    if (backend->adapter != NULL)
        return &backend->backend;
    g_free(backend);
    return NULL;
}

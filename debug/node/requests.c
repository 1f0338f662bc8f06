/* A proxy's requests. answers.c has the server's side of each. */
#include "base/interrupt.h"
#include "debug/model_json.h"
#include "debug/node/connection.h"

enum {
    LEAVE_SECONDS = 15
};

static TnProxy *proxy_of(TnBackend *backend)
{
    return (TnProxy *)backend;
}

static const json_t *call(TnBackend *backend, const char *request, TnPlace place, json_t *arguments,
                          GError **error)
{
    tn_proxy_send(proxy_of(backend), request, place, arguments, NULL, true);
    return tn_proxy_result(proxy_of(backend), error);
}

static json_t *one_text(const char *text)
{
    return json_pack("[o]", tn_json_text(text));
}

static GPtrArray *as_list(const TnModelType *type, const json_t *result)
{
    return result != NULL ? tn_models_from_json(type, result) : NULL;
}

static void *as_one(const TnModelType *type, const json_t *result)
{
    return result != NULL ? tn_model_from_json(type, result) : NULL;
}

static char *as_text(const json_t *result)
{
    return result != NULL ? g_strdup(json_string_value(result) ?: "") : NULL;
}

static GBytes *as_bytes(TnBackend *backend, const json_t *result)
{
    return result != NULL ? g_steal_pointer(&proxy_of(backend)->bytes) : NULL;
}

static void begin_destroy(TnBackend *backend)
{
    if (!proxy_of(backend)->is_leaving)
        tn_proxy_send(proxy_of(backend), "end", (TnPlace){0}, NULL, NULL, false);
    proxy_of(backend)->is_leaving = true;
}

static gboolean keep_waking(void *data)
{
    return G_SOURCE_CONTINUE;
}

/* gdb takes its breakpoints out before it lets go, which it can only while the relay is there. So
 * this waits even after an interrupt. */
static void destroy(TnBackend *backend)
{
    gint64 deadline = tn_deadline(LEAVE_SECONDS);
    guint tick = g_timeout_add_seconds(1, keep_waking, NULL);

    begin_destroy(backend);
    while (proxy_of(backend)->failure == NULL && g_get_monotonic_time() < deadline)
        tn_poll_once();
    g_source_remove(tick);
}

static void begin_breakpoint(TnBackend *backend, const TnBreakpoint *breakpoint, TnPlace place)
{
    tn_proxy_send(proxy_of(backend), "add_breakpoint", place,
                  tn_model_to_json(&tn_model_breakpoint, breakpoint), NULL, true);
    proxy_of(backend)->begun = breakpoint->id;
}

static bool add_breakpoint(TnBackend *backend, TnBreakpoint *breakpoint, TnPlace place,
                           GError **error)
{
    if (proxy_of(backend)->begun != breakpoint->id)
        begin_breakpoint(backend, breakpoint, place);
    proxy_of(backend)->begun = 0;

    const json_t *landed = tn_proxy_result(proxy_of(backend), error);

    if (landed != NULL)
        tn_proxy_place_breakpoint(breakpoint, landed);
    return landed != NULL;
}

static bool remove_breakpoint(TnBackend *backend, const TnBreakpoint *breakpoint, GError **error)
{
    tn_proxy_send(proxy_of(backend), "remove_breakpoint", (TnPlace){0},
                  json_pack("[i]", breakpoint->id), NULL, false);
    proxy_of(backend)->begun = 0;
    return true;
}

static bool resume(TnBackend *backend, TnPlace place, TnResume how, GError **error)
{
    return call(backend, "resume", place, json_pack("[i]", how), error) != NULL;
}

static void interrupt(TnBackend *backend, int rank)
{
    tn_proxy_send(proxy_of(backend), "interrupt", (TnPlace){rank}, NULL, NULL, false);
}

static GPtrArray *threads(TnBackend *backend, int rank, GError **error)
{
    return as_list(&tn_model_thread, call(backend, "threads", (TnPlace){rank}, NULL, error));
}

static GPtrArray *stack(TnBackend *backend, TnPlace place, int count, bool thorough, GError **error)
{
    return as_list(&tn_model_frame,
                   call(backend, "stack", place, json_pack("[ii]", count, thorough), error));
}

#define LIST_REQUEST(name)                                                                         \
    static GPtrArray *name(TnBackend *backend, TnPlace place, GError **error)                      \
    {                                                                                              \
        return as_list(&tn_model_variable, call(backend, #name, place, NULL, error));              \
    }
#define TEXT_REQUEST(name)                                                                         \
    static char *name(TnBackend *backend, TnPlace place, const char *text, GError **error)         \
    {                                                                                              \
        return as_text(call(backend, #name, place, one_text(text), error));                        \
    }
#define VARIABLE_REQUEST(name)                                                                     \
    static TnVariable *name(TnBackend *backend, TnPlace place, const char *text, GError **error)   \
    {                                                                                              \
        return as_one(&tn_model_variable, call(backend, #name, place, one_text(text), error));     \
    }

LIST_REQUEST(locals)
LIST_REQUEST(inspect_locals)
LIST_REQUEST(registers)
TEXT_REQUEST(evaluate)
TEXT_REQUEST(evaluate_whole)
TEXT_REQUEST(command)
VARIABLE_REQUEST(inspect)
VARIABLE_REQUEST(observe)

static GPtrArray *children(TnBackend *backend, TnPlace place, const char *handle, int first,
                           int count, GError **error)
{
    return as_list(&tn_model_variable,
                   call(backend, "children", place,
                        json_pack("[oii]", tn_json_text(handle), first, count), error));
}

static char *assign(TnBackend *backend, TnPlace place, const char *handle, const char *value,
                    GError **error)
{
    return as_text(call(backend, "assign", place,
                        json_pack("[oo]", tn_json_text(handle), tn_json_text(value)), error));
}

static GByteArray *read_memory(TnBackend *backend, TnPlace place, const char *address, size_t count,
                               GError **error)
{
    GBytes *bytes =
        as_bytes(backend,
                 call(backend, "read_memory", place,
                      json_pack("[oI]", tn_json_text(address), (json_int_t)count), error));

    return bytes != NULL ? g_bytes_unref_to_array(bytes) : NULL;
}

static TnArray *array(TnBackend *backend, TnPlace place, const char *expression, GError **error)
{
    TnArray *found =
        as_one(&tn_model_array, call(backend, "array", place, one_text(expression), error));

    if (found != NULL && g_bytes_get_size(proxy_of(backend)->bytes) > 0)
        found->contents = g_steal_pointer(&proxy_of(backend)->bytes);
    return found;
}

static GBytes *read_array(TnBackend *backend, TnPlace place, guint64 address, size_t count,
                          GError **error)
{
    return as_bytes(backend,
                    call(backend, "read_array", place,
                         json_pack("[II]", (json_int_t)address, (json_int_t)count), error));
}

static GPtrArray *disassemble(TnBackend *backend, TnPlace place, guint64 start, guint64 end,
                              GError **error)
{
    return as_list(&tn_model_instruction,
                   call(backend, "disassemble", place,
                        json_pack("[II]", (json_int_t)start, (json_int_t)end), error));
}

static void begin_survey(TnBackend *backend, const char *question, GPtrArray *places,
                         const json_t *arguments, TnFold *replies)
{
    tn_proxy_send(proxy_of(backend), "survey", (TnPlace){0},
                  json_pack("[soOi]", question, tn_models_to_json(&tn_model_place, places),
                            arguments ?: json_null(), proxy_of(backend)->session->array_length),
                  NULL, true);
    proxy_of(backend)->replies = replies;
}

static void end_survey(TnBackend *backend)
{
    tn_proxy_result(proxy_of(backend), NULL);
    proxy_of(backend)->replies = NULL;
}

const TnBackendOps tn_proxy_ops = {
    .destroy = destroy,
    .add_breakpoint = add_breakpoint,
    .remove_breakpoint = remove_breakpoint,
    .resume = resume,
    .interrupt = interrupt,
    .threads = threads,
    .stack = stack,
    .locals = locals,
    .evaluate = evaluate,
    .inspect_locals = inspect_locals,
    .inspect = inspect,
    .children = children,
    .observe = observe,
    .assign = assign,
    .registers = registers,
    .read_memory = read_memory,
    .array = array,
    .read_array = read_array,
    .evaluate_whole = evaluate_whole,
    .disassemble = disassemble,
    .command = command,
    .begin_survey = begin_survey,
    .end_survey = end_survey,
    .begin_breakpoint = begin_breakpoint,
    .begin_destroy = begin_destroy,
};

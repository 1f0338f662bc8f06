#include "debug/node/answers.h"

#include "debug/array/summary.h"
#include "debug/console/console.h"
#include "debug/dap/align.h"
#include "debug/examine.h"
#include "debug/model_json.h"
#include "debug/mpi/hang.h"
#include "debug/stacks.h"
#include "debug/values/value.h"

#include <string.h>

static const TnQuestion *const questions[] = {
    &tn_question_command, &tn_question_locals,      &tn_question_resume, &tn_question_stacks,
    &tn_question_stats,   &tn_question_stop,        &tn_question_value,  &tn_question_align,
    &tn_question_wait,    &tn_question_finish_call,
};

typedef struct {
    TnSession *session;
    TnBackend *backend;
    TnPlace place;
    const json_t *arguments;
    GBytes **bytes;
} NodeRequest;

static const char *text_at(const NodeRequest *request, size_t index)
{
    return json_string_value(json_array_get(request->arguments, index)) ?: "";
}

static json_int_t number_at(const NodeRequest *request, size_t index)
{
    return json_integer_value(json_array_get(request->arguments, index));
}

static json_t *from_list(const TnModelType *type, GPtrArray *taken)
{
    g_autoptr(GPtrArray) list = taken;

    return list != NULL ? tn_models_to_json(type, list) : NULL;
}

static json_t *from_text(char *taken)
{
    g_autofree char *text = taken;

    return text != NULL ? tn_json_text(text) : NULL;
}

static json_t *from_variable(TnVariable *taken)
{
    g_autoptr(TnVariable) variable = taken;

    return variable != NULL ? tn_model_to_json(&tn_model_variable, variable) : NULL;
}

static json_t *from_bytes(const NodeRequest *request, GBytes *taken)
{
    *request->bytes = taken;
    return taken != NULL ? json_null() : NULL;
}

#define ASK(name, ...) TN_ASK(request->session, name, request->place, __VA_ARGS__)
#define ANSWER(name, result)                                                                       \
    static json_t *answer_##name(const NodeRequest *request, GError **error)                       \
    {                                                                                              \
        return result;                                                                             \
    }

ANSWER(resume, ASK(resume, (TnResume)number_at(request, 0), error) ? json_null() : NULL)
ANSWER(threads,
       from_list(&tn_model_thread,
                 tn_session_threads(request->session, request->place.rank, error)))
ANSWER(stack,
       from_list(&tn_model_frame,
                 ASK(stack, (int)number_at(request, 0), number_at(request, 1) != 0, error)))
ANSWER(locals, from_list(&tn_model_variable, ASK(locals, error)))
ANSWER(inspect_locals, from_list(&tn_model_variable, ASK(inspect_locals, error)))
ANSWER(registers, from_list(&tn_model_variable, ASK(registers, error)))
ANSWER(evaluate, from_text(ASK(evaluate, text_at(request, 0), error)))
ANSWER(evaluate_whole, from_text(ASK(evaluate_whole, text_at(request, 0), error)))
ANSWER(command, from_text(ASK(command, text_at(request, 0), error)))
ANSWER(inspect, from_variable(ASK(inspect, text_at(request, 0), error)))
ANSWER(observe, from_variable(ASK(observe, text_at(request, 0), error)))
ANSWER(children,
       from_list(&tn_model_variable,
                 ASK(children, text_at(request, 0), (int)number_at(request, 1),
                     (int)number_at(request, 2), error)))
ANSWER(assign, from_text(ASK(assign, text_at(request, 0), text_at(request, 1), error)))
ANSWER(read_array,
       from_bytes(request,
                  ASK(read_array, (guint64)number_at(request, 0), (size_t)number_at(request, 1),
                      error)))
ANSWER(disassemble,
       from_list(&tn_model_instruction,
                 ASK(disassemble, (guint64)number_at(request, 0), (guint64)number_at(request, 1),
                     error)))

static json_t *answer_read_memory(const NodeRequest *request, GError **error)
{
    GByteArray *read = ASK(read_memory, text_at(request, 0), (size_t)number_at(request, 1), error);

    return from_bytes(request, read != NULL ? g_byte_array_free_to_bytes(read) : NULL);
}

static json_t *answer_array(const NodeRequest *request, GError **error)
{
    g_autoptr(TnArray) array = ASK(array, text_at(request, 0), error);

    if (array == NULL)
        return NULL;
    *request->bytes = g_steal_pointer(&array->contents);
    return tn_model_to_json(&tn_model_array, array);
}

/* A watchpoint comes once for each rank. */
static json_t *answer_add_breakpoint(const NodeRequest *request, GError **error)
{
    g_autoptr(TnBreakpoint) theirs = tn_model_from_json(&tn_model_breakpoint, request->arguments);
    TnBreakpoint *breakpoint = tn_session_breakpoint(request->session, theirs->id);

    if (breakpoint == NULL)
        g_ptr_array_add(request->session->breakpoints, breakpoint = g_steal_pointer(&theirs));
    return request->backend->ops->add_breakpoint(request->backend, breakpoint, request->place,
                                                 error)
        ? tn_model_to_json(&tn_model_breakpoint, breakpoint)
        : NULL;
}

ANSWER(remove_breakpoint,
       tn_session_remove_breakpoint(request->session, (int)number_at(request, 0), error)
           ? json_null()
           : NULL)

static const TnQuestion *find_question(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        if (strcmp(questions[i]->name, name) == 0)
            return questions[i];
    }
    tn_fail(error, "the node's tunan knows no question \"%s\"", name);
    return NULL;
}

static GBytes *list_replies(const TnFold *replies)
{
    GString *lines = g_string_new(NULL);

    for (guint i = 0; i < replies->answers->len; i++) {
        const TnAnswer *reply = replies->answers->pdata[i];
        g_autofree char *ranks = tn_ranks_format(reply->ranks);

        g_string_append_printf(lines, "%s %s\n", ranks, reply->text);
    }
    return g_string_free_to_bytes(lines);
}

/* Its result is the places that have moved. */
static json_t *answer_survey(const NodeRequest *request, GError **error)
{
    const TnQuestion *question = find_question(text_at(request, 0), error);
    g_autoptr(GPtrArray) places =
        tn_models_from_json(&tn_model_place, json_array_get(request->arguments, 1));
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    g_autoptr(TnFold) replies = tn_fold_new();

    if (question == NULL)
        return NULL;
    request->session->array_length = (int)number_at(request, 3);
    for (guint i = 0; i < places->len; i++) {
        const TnPlace *place = places->pdata[i];

        tn_session_debuggee(request->session, place->rank)->place = *place;
        tn_survey_ask_here(request->session, place->rank, question,
                           json_array_get(request->arguments, 2), replies);
    }
    for (guint i = 0; i < places->len; i++) {
        const TnPlace *place = places->pdata[i];
        TnPlace *now = &tn_session_debuggee(request->session, place->rank)->place;

        if (now->thread != place->thread || now->frame != place->frame)
            g_ptr_array_add(moved, now);
    }
    *request->bytes = list_replies(replies);
    return tn_models_to_json(&tn_model_place, moved);
}

#define ROW(name)                                                                                  \
    {                                                                                              \
#name, answer_##name                                                                       \
    }

json_t *tn_node_answer(TnSession *session, const char *request, TnPlace place,
                       const json_t *arguments, GBytes **bytes, GError **error)
{
    static const struct {
        const char *name;
        json_t *(*answer)(const NodeRequest *request, GError **error);
    } requests[] = {
        ROW(add_breakpoint), ROW(remove_breakpoint),
        ROW(resume),         ROW(threads),
        ROW(stack),          ROW(locals),
        ROW(inspect_locals), ROW(registers),
        ROW(evaluate),       ROW(evaluate_whole),
        ROW(command),        ROW(inspect),
        ROW(observe),        ROW(children),
        ROW(assign),         ROW(read_memory),
        ROW(array),          ROW(read_array),
        ROW(disassemble),    ROW(survey),
    };

    for (size_t i = 0; session->backends->len > 0 && i < G_N_ELEMENTS(requests); i++) {
        if (strcmp(requests[i].name, request) == 0)
            return requests[i].answer(
                &(NodeRequest){session, session->backends->pdata[0], place, arguments, bytes},
                error);
    }
    tn_fail(error, "the node's debugger cannot take the request \"%s\"", request);
    return NULL;
}

/* The link to a server, and what the server says unasked. requests.c has what it is asked. */
#include "debug/node/proxy.h"
#include "base/words.h"
#include "debug/model_json.h"
#include "debug/node/wire.h"

#include <locale.h>
#include <string.h>

void tn_proxy_send(TnProxy *proxy, const char *request, TnPlace place, json_t *arguments,
                   GBytes *bytes, bool is_awaited)
{
    json_t *message = json_pack("{ss so so}", "request", request, "place",
                                tn_model_to_json(&tn_model_place, &place), "arguments",
                                arguments ?: json_array());

    if (is_awaited) {
        g_clear_pointer(&proxy->answer, json_decref);
        g_clear_pointer(&proxy->bytes, g_bytes_unref);
        json_object_set_new(message, "id", json_integer(++proxy->awaited));
        proxy->begun = 0;
    }
    tn_wire_send(proxy->channel, tn_ranks_first(proxy->ranks), message, bytes);
}

const json_t *tn_proxy_result(TnProxy *proxy, GError **error)
{
    while (proxy->answer == NULL && proxy->failure == NULL && proxy->session->failure == NULL
           && tn_poll_until(TN_NO_DEADLINE))
        continue;

    const json_t *result = json_object_get(proxy->answer, "result");

    if (result != NULL)
        return result;
    if (proxy->answer != NULL)
        tn_fail_as(error, (TnErrorCode)json_integer_value(json_object_get(proxy->answer, "code")),
                   "%s", json_string_value(json_object_get(proxy->answer, "error")) ?: "");
    else if (tn_session_check(proxy->session, error))
        g_propagate_error(error, g_error_copy(proxy->failure));
    return NULL;
}

bool tn_proxy_place_breakpoint(TnBreakpoint *breakpoint, const json_t *landed)
{
    g_autoptr(TnBreakpoint) theirs = tn_model_from_json(&tn_model_breakpoint, landed);
    bool changed = theirs->pending != breakpoint->pending || theirs->line != breakpoint->line;

    g_free(breakpoint->path);
    breakpoint->path = g_steal_pointer(&theirs->path);
    breakpoint->pending = theirs->pending;
    breakpoint->line = theirs->line;
    return changed;
}

static void fail(TnProxy *proxy, const char *message)
{
    const TnBackendListener *listener = &proxy->session->listener;
    g_autoptr(GError) error = NULL;

    tn_fail(&error, "%s", message);
    if (proxy->is_connected && !proxy->is_leaving)
        listener->failed(listener->data, &proxy->base, error);
}

static void on_breakpoint_changed(TnProxy *proxy, const json_t *landed)
{
    TnSession *session = proxy->session;
    g_autoptr(TnBreakpoint) theirs = tn_model_from_json(&tn_model_breakpoint, landed);
    TnBreakpoint *breakpoint = tn_session_breakpoint(session, theirs->id);

    /* One that has landed in any rank is not pending. */
    if (breakpoint != NULL && !theirs->pending && tn_proxy_place_breakpoint(breakpoint, landed))
        session->listener.breakpoint_changed(session->listener.data, breakpoint);
}

/* The first argument is the rank, where there is one. */
static void take_event(TnProxy *proxy, const char *event, const json_t *arguments)
{
    const TnBackendListener *listener = &proxy->session->listener;
    const json_t *first = json_array_get(arguments, 0);
    const json_t *second = json_array_get(arguments, 1);
    int rank = (int)json_integer_value(first);

    if (strcmp(event, "failed") == 0)
        fail(proxy, json_string_value(first) ?: "");
    else if (strcmp(event, "breakpoint_changed") == 0)
        on_breakpoint_changed(proxy, first);
    else if (!tn_ranks_contains(proxy->ranks, rank))
        fail(proxy, _("a node's debugger reported on a rank that is not its own"));
    else if (strcmp(event, "stopped") == 0)
        listener->stopped(listener->data, tn_model_from_json(&tn_model_stop, second));
    else if (strcmp(event, "running") == 0)
        listener->running(listener->data, rank);
    else if (strcmp(event, "exited") == 0)
        listener->exited(listener->data, rank, (int)json_integer_value(second),
                         json_string_value(json_array_get(arguments, 2)));
}

static void take_replies(TnProxy *proxy, const json_t *moved, GBytes *bytes)
{
    g_autoptr(GPtrArray) places = tn_models_from_json(&tn_model_place, moved);
    g_autofree char *lines =
        g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));

    for (guint i = 0; i < places->len; i++) {
        const TnPlace *place = places->pdata[i];

        if (tn_ranks_contains(proxy->ranks, place->rank))
            tn_session_debuggee(proxy->session, place->rank)->place = *place;
    }
    for (char *rest = lines, *line; (line = strsep(&rest, "\n")) != NULL;) {
        g_autoptr(TnRanks) ranks = tn_ranks_parse(strsep(&line, " "), NULL);

        if (ranks != NULL && line != NULL)
            tn_fold_add_all(proxy->replies, ranks, line);
    }
}

static void take_message(json_t *message, GBytes *bytes, void *data)
{
    TnProxy *proxy = data;
    const char *event = json_string_value(json_object_get(message, "event"));

    if (event != NULL && !proxy->is_leaving)
        take_event(proxy, event, json_object_get(message, "arguments"));
    /* An earlier answer is to a request that was interrupted. */
    if (json_integer_value(json_object_get(message, "id")) != proxy->awaited)
        return;
    proxy->answer = json_incref(message);
    if (proxy->replies != NULL)
        take_replies(proxy, json_object_get(message, "result"), bytes);
    else
        proxy->bytes = g_bytes_ref(bytes);
}

void tn_proxy_take(TnProxy *proxy, const char *payload, size_t length)
{
    if (proxy->failure != NULL
        || (length > 0 && tn_wire_take(proxy->received, payload, length, take_message, proxy)))
        return;

    g_autofree char *ranks = tn_ranks_format(proxy->ranks);

    if (proxy->is_connected)
        tn_fail(&proxy->failure, "the debugger of ranks %s has ended unexpectedly", ranks);
    else
        tn_fail(&proxy->failure, "%s does not run there", TN_NODE_SERVER);
    fail(proxy, proxy->failure->message);
}

/* Paths and variables need not be UTF-8, so they go as raw bytes, each ended by a NUL. */
static guint add_words(GString *bytes, const char *const *words)
{
    for (guint i = 0; words[i] != NULL; i++)
        g_string_append_len(bytes, words[i], (gssize)strlen(words[i]) + 1);
    return g_strv_length((char **)words);
}

TnProxy *tn_proxy_start(TnSession *session, TnChannel *channel, const TnRanks *ranks,
                        const TnNodeDebugger *debugger)
{
    TnProxy *proxy = g_new(TnProxy, 1);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree char *list = tn_ranks_format(ranks);
    GString *words = g_string_new(NULL);

    *proxy = (TnProxy){{&tn_proxy_ops}, session, channel, tn_ranks_copy(ranks), g_string_new(NULL)};
    TN_RANKS_FOREACH(rank, ranks)
        g_array_append_val(members, rank);
    tn_packets_send(channel, TN_PACKET_START_SERVER, tn_ranks_first(ranks), members->data,
                    members->len * sizeof(uint32_t));
    add_words(words, (const char *[]){debugger->folder, NULL});

    guint arguments = add_words(words, debugger->argv);

    add_words(words, debugger->environment);
    tn_proxy_send(proxy, "prepare", (TnPlace){0},
                  json_pack("[s i b i f i s o]", list, tn_session_size(session), session->attached,
                            session->max_frames, debugger->timeout, arguments, tn_language(),
                            tn_json_text(setlocale(LC_MESSAGES, NULL))),
                  g_string_free_to_bytes(words), true);
    return proxy;
}

bool tn_proxy_await(TnProxy *proxy, GError **error)
{
    const json_t *language = tn_proxy_result(proxy, error);

    if (g_strcmp0(json_string_value(language), tn_language()) == 0)
        return true;
    /* Answers in two languages would not fold, and equal collectives would seem to differ. */
    if (language != NULL)
        tn_fail(error, "the node lacks the locale %s, or tunan's messages in that language",
                setlocale(LC_MESSAGES, NULL));
    /* Until the server has ended, the relay would send it what the stubs say. */
    tn_proxy_ops.destroy(&proxy->base);
    return false;
}

void tn_proxy_connect(TnProxy *proxy, const char *program)
{
    g_assert(!proxy->is_connected);
    proxy->is_connected = true;
    tn_session_add_backend_of(proxy->session, &proxy->base, proxy->ranks);
    tn_proxy_send(proxy, "connect", (TnPlace){0}, NULL, g_bytes_new(program, strlen(program) + 1),
                  false);
}

void tn_proxy_free(TnProxy *proxy)
{
    if (proxy == NULL)
        return;
    tn_ranks_free(proxy->ranks);
    g_string_free(proxy->received, TRUE);
    g_clear_error(&proxy->failure);
    json_decref(proxy->answer);
    g_clear_pointer(&proxy->bytes, g_bytes_unref);
    g_free(proxy);
}

#include "debug/node/server.h"

#include "base/interrupt.h"
#include "debug/model_json.h"
#include "debug/node/answers.h"
#include "debug/node/stub_link.h"
#include "debug/node/wire.h"
#include "debug/scratch.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    json_t *message;
    GBytes *bytes;
} Pending;

typedef struct {
    TnNodeBackendFunc new_backend;
    TnChannel *channel;
    GString *packets, *received;
    GQueue pending;
    bool ended;

    TnSession *session;
    TnRanks *ranks;
    TnWords *folder, *argv, *environment;
    double timeout;
    TnScratch *scratch;
    GHashTable *links; /* rank -> TnStubLink */
} Server;

static void tell(Server *server, const char *event, json_t *arguments)
{
    tn_wire_send(server->channel, 0, json_pack("{ss so}", "event", event, "arguments", arguments),
                 NULL);
}

static void on_stopped(void *data, TnStop *stop)
{
    Server *server = data;

    tell(server, "stopped", json_pack("[io]", stop->rank, tn_model_to_json(&tn_model_stop, stop)));
    server->session->listener.stopped(server->session, stop);
}

static void on_running(void *data, int rank)
{
    Server *server = data;

    tell(server, "running", json_pack("[i]", rank));
    server->session->listener.running(server->session, rank);
}

static void on_exited(void *data, int rank, int status, const char *signal)
{
    Server *server = data;

    tell(server, "exited", json_pack("[iio]", rank, status, tn_json_text(signal)));
    server->session->listener.exited(server->session, rank, status, signal);
}

static void on_breakpoint_changed(void *data, TnBreakpoint *breakpoint)
{
    tell(data, "breakpoint_changed",
         json_pack("[o]", tn_model_to_json(&tn_model_breakpoint, breakpoint)));
}

static void on_failed(void *data, TnBackend *backend, const GError *error)
{
    tell(data, "failed", json_pack("[o]", tn_json_text(error->message)));
}

/* Up to COUNT words, each ended by a NUL, from *AT on. */
static TnWords *take_words(GBytes *bytes, size_t *at, json_int_t count)
{
    const char *start = g_bytes_get_data(bytes, NULL);
    TnWords *words = tn_words_new(NULL);

    for (; count > 0 && *at < g_bytes_get_size(bytes); count--) {
        g_autofree char *word =
            g_strndup(start + *at, strnlen(start + *at, g_bytes_get_size(bytes) - *at));

        tn_words_add(words, word, NULL);
        *at += strlen(word) + 1;
    }
    return words;
}

static bool prepare(Server *server, json_t *arguments, GBytes *bytes, GError **error)
{
    TnSession *session = server->session;
    const char *ranks = NULL;
    const char *language = NULL;
    const char *locale = NULL;
    int size = 0;
    int attached = 0;
    int count = 0;
    size_t at = 0;

    if (server->ranks != NULL
        || json_unpack(arguments, "[s i b i F i s s]", &ranks, &size, &attached,
                       &session->max_frames, &server->timeout, &count, &language, &locale)
            != 0)
        return tn_fail(error, "it has another version of tunan");
    tn_language_adopt(language, locale);
    session->is_job = true;
    session->attached = attached;
    tn_session_set_size(session, size);
    server->folder = take_words(bytes, &at, 1);
    server->argv = take_words(bytes, &at, count);
    server->environment = take_words(bytes, &at, G_MAXINT);

    const char *debugger = *tn_words_argv(server->argv);
    const char *folder = *tn_words_argv(server->folder);

    if (access(debugger, X_OK) != 0)
        return tn_fail_errno(error, "%s", debugger);
    if (access(folder, X_OK) != 0)
        return tn_fail_errno(error, "%s", folder);
    server->ranks = tn_ranks_parse(ranks, error);
    server->scratch = server->ranks != NULL ? tn_scratch_new(error) : NULL;
    return server->scratch != NULL;
}

static bool link_rank(Server *server, TnGdbTarget *target, GError **error)
{
    g_autofree char *name = g_strdup_printf("%d", target->rank);
    g_autofree char *socket = tn_scratch_path(server->scratch, name);
    TnStubLink *link = tn_stub_link_new(server->channel, target->rank, socket, error);

    if (link == NULL)
        return false;
    g_hash_table_insert(server->links, GINT_TO_POINTER(target->rank), link);
    tn_stub_link_describe(link, target);
    return true;
}

static bool connect_ranks(Server *server, GBytes *bytes, GError **error)
{
    g_autoptr(TnWords) program = take_words(bytes, &(size_t){0}, 1);
    g_autofree TnGdbTarget *targets = g_new0(TnGdbTarget, tn_ranks_count(server->ranks));
    TnBackendListener listener = {on_stopped, on_running, on_exited, on_breakpoint_changed,
                                  on_failed,  server};
    TnGdbOptions options = {.argv = tn_words_argv(server->argv),
                            .environment = tn_words_argv(server->environment),
                            .folder = *tn_words_argv(server->folder),
                            .timeout = server->timeout};
    int count = 0;

    TN_RANKS_FOREACH(rank, server->ranks) {
        targets[count] = (TnGdbTarget){rank, .program = *tn_words_argv(program),
                                       .just_launched = !server->session->attached};
        if (!link_rank(server, &targets[count++], error))
            return false;
    }

    TnBackend *backend = server->new_backend(&options, targets, count, &listener, error);

    if (backend != NULL)
        tn_session_add_backend_of(server->session, backend, server->ranks);
    return backend != NULL;
}

static json_t *carry_out(Server *server, const Pending *pending, GBytes **bytes, GError **error)
{
    const char *request = json_string_value(json_object_get(pending->message, "request")) ?: "";
    json_t *arguments = json_object_get(pending->message, "arguments");
    g_autofree TnPlace *place =
        tn_model_from_json(&tn_model_place, json_object_get(pending->message, "place"));

    if (strcmp(request, "prepare") == 0)
        return prepare(server, arguments, pending->bytes, error) ? json_string(tn_language())
                                                                 : NULL;
    if (strcmp(request, "connect") == 0 && !connect_ranks(server, pending->bytes, error)) {
        on_failed(server, NULL, *error);
        return NULL;
    }
    if (strcmp(request, "interrupt") == 0) {
        g_autoptr(TnRanks) ranks = tn_ranks_new_range(place->rank, place->rank);

        tn_session_interrupt(server->session, ranks);
    }
    if (strcmp(request, "connect") == 0 || strcmp(request, "interrupt") == 0)
        return json_null();
    return tn_node_answer(server->session, request, *place, arguments, bytes, error);
}

static void free_pending(Pending *pending)
{
    json_decref(pending->message);
    g_bytes_unref(pending->bytes);
    g_free(pending);
}

static void answer_next(Server *server)
{
    Pending *pending = g_queue_pop_head(&server->pending);
    json_t *id = json_object_get(pending->message, "id");
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = NULL;
    g_autoptr(json_t) result = carry_out(server, pending, &bytes, &error);

    if (id != NULL && result != NULL)
        tn_wire_send(server->channel, 0, json_pack("{sO sO}", "id", id, "result", result),
                     g_steal_pointer(&bytes));
    else if (id != NULL && error != NULL)
        tn_wire_send(server->channel, 0,
                     json_pack("{sO so si}", "id", id, "error", tn_json_text(error->message),
                               "code", error->domain == TN_ERROR ? error->code : TN_ERROR_FAILED),
                     NULL);
    free_pending(pending);
}

/* What is under way ends as at Ctrl-C, since nobody waits for it. */
static void end(Server *server)
{
    if (!server->ended)
        (void)raise(SIGTERM);
    server->ended = true;
}

static void take_message(json_t *message, GBytes *bytes, void *data)
{
    Server *server = data;
    Pending *pending = g_new(Pending, 1);

    *pending = (Pending){json_incref(message), g_bytes_ref(bytes)};
    g_queue_push_tail(&server->pending, pending);
    if (g_strcmp0(json_string_value(json_object_get(message, "request")), "end") == 0)
        end(server);
}

static bool take_packet(const TnPacketHeader *header, const char *payload, void *data)
{
    Server *server = data;
    TnStubLink *link = g_hash_table_lookup(server->links, GINT_TO_POINTER(header->rank));

    if (header->type == TN_PACKET_SERVER
        && !tn_wire_take(server->received, payload, header->length, take_message, server))
        end(server);
    if (link != NULL)
        tn_stub_link_take(link, header, payload);
    if (link != NULL && header->type == TN_PACKET_GONE)
        tn_session_lose(server->session, (int)header->rank);
    return true;
}

static void close_link(void *rank, void *link, void *data)
{
    tn_stub_link_close(link);
}

static void on_input(const char *bytes, size_t length, void *data)
{
    Server *server = data;

    if (length > 0
        && tn_packets_take(g_string_append_len(server->packets, bytes, (gssize)length), take_packet,
                           server))
        return;
    g_hash_table_foreach(server->links, close_link, NULL);
    end(server);
}

static void clear(Server *server)
{
    tn_session_free(server->session);
    g_hash_table_unref(server->links);
    tn_channel_free(server->channel);
    tn_scratch_free(server->scratch);
    g_queue_clear_full(&server->pending, (GDestroyNotify)free_pending);
    g_clear_pointer(&server->ranks, tn_ranks_free);
    g_clear_pointer(&server->folder, g_array_unref);
    g_clear_pointer(&server->argv, g_array_unref);
    g_clear_pointer(&server->environment, g_array_unref);
    g_string_free(server->packets, TRUE);
    g_string_free(server->received, TRUE);
}

void tn_node_serve(int link, TnNodeBackendFunc new_backend)
{
    Server server = {
        .new_backend = new_backend,
        .packets = g_string_new(NULL),
        .received = g_string_new(NULL),
        .session = tn_session_new(NULL),
        .links = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tn_stub_link_free),
    };

    /* The relay may have been started with it ignored. */
    (void)signal(SIGTERM, SIG_DFL);
    tn_catch_interrupts();
    server.channel = tn_channel_new(link, on_input, &server);
    while (tn_interrupt_signal() == 0) {
        /* tunan has been told, and keeps these. */
        for (TnHappening *next; (next = tn_session_take(server.session)) != NULL;)
            tn_happening_free(next);
        if (g_queue_is_empty(&server.pending))
            tn_poll_once();
        else
            answer_next(&server);
    }
    clear(&server);
}

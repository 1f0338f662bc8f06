#include "ui/server/http.h"

#include "ui/door.h"
#include "ui/server/guard.h"

#include <glib-unix.h>
#include <microhttpd.h>

#if MHD_VERSION >= 0x00097002
#define HANDLER_RESULT enum MHD_Result
#else
#define HANDLER_RESULT int
#endif

enum {
    TICK_SECONDS = 5,
};

struct TnHttp {
    struct MHD_Daemon *daemon;
    const char *token;
    TnRequestFunc handle;
    void *data;
    GQueue held;
    guint watch, tick;
};

struct TnRequest {
    struct MHD_Connection *connection;
    const char *method, *path;
    gint64 came;
    char nonce[TN_UI_TOKEN_LENGTH + 1];
    GString *upload;
    json_t *body;
    unsigned status;
    struct MHD_Response *response;
    TnRequestFunc retry;
    void *retry_data;
    GDestroyNotify free_retry_data;
};

const char *tn_request_method(const TnRequest *request)
{
    return request->method;
}

const char *tn_request_path(const TnRequest *request)
{
    return request->path;
}

const char *tn_request_parameter(const TnRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name) ?: "";
}

json_t *tn_request_body(const TnRequest *request)
{
    return request->body;
}

double tn_request_age(const TnRequest *request)
{
    return (double)(g_get_monotonic_time() - request->came) / G_USEC_PER_SEC;
}

const char *tn_request_nonce(const TnRequest *request)
{
    return request->nonce;
}

void tn_request_hold(TnRequest *request, TnRequestFunc retry, void *data, GDestroyNotify free_data)
{
    request->retry = retry;
    request->retry_data = data;
    request->free_retry_data = free_data;
}

void tn_request_answer(TnRequest *request, const char *type, const char *bytes, size_t size)
{
    request->status = MHD_HTTP_OK;
    request->response = MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    tn_guard_add_headers(request->response, request->nonce);
}

void tn_request_answer_json(TnRequest *request, json_t *document)
{
    g_autofree char *text = json_dumps(document, JSON_COMPACT);

    tn_request_answer(request, "application/json", text, strlen(text));
    json_decref(document);
}

void tn_request_refuse(TnRequest *request, unsigned status, const char *message)
{
    tn_request_answer_json(request, json_pack("{so}", "error", tn_json_text(message)));
    request->status = status;
}

static TnRequest *admit(TnHttp *http, struct MHD_Connection *connection, const char *url,
                        const char *method)
{
    TnRequest *request = g_new(TnRequest, 1);
    TnRefusal refusal = tn_guard_check(connection, method, url, http->token);

    *request = (TnRequest){connection, method, .came = g_get_monotonic_time(),
                           .upload = g_string_new(NULL)};
    if (!tn_random_token(request->nonce, NULL))
        refusal = (TnRefusal){MHD_HTTP_INTERNAL_SERVER_ERROR, _("there are no random bytes")};
    if (refusal.message != NULL)
        tn_request_refuse(request, refusal.status, refusal.message);
    else
        request->path = url + strlen("//") + TN_UI_TOKEN_LENGTH;
    return request;
}

static void dispatch(TnHttp *http, TnRequest *request)
{
    if (g_str_equal(request->method, MHD_HTTP_METHOD_POST)) {
        request->body = json_loadb(request->upload->str, request->upload->len, 0, NULL);
        if (!json_is_object(request->body)) {
            tn_request_refuse(request, MHD_HTTP_BAD_REQUEST, _("the body is not a JSON object"));
            return;
        }
    }
    http->handle(request, http->data);
}

/* It is called for the headers, for each piece of the body, at its end, and after a hold. */
static HANDLER_RESULT on_request(void *data, struct MHD_Connection *connection, const char *url,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **state)
{
    TnHttp *http = data;
    TnRequest *request = *state;

    if (request == NULL) {
        *state = request = admit(http, connection, url, method);
        if (request->response == NULL)
            return MHD_YES;
    } else if (*upload_size > 0) {
        g_string_append_len(request->upload, upload, (gssize)*upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    if (request->response == NULL)
        dispatch(http, request);
    if (request->response != NULL)
        return MHD_queue_response(connection, request->status, request->response);
    g_queue_push_tail(&http->held, request);
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void on_finished(void *data, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode why)
{
    TnRequest *request = g_steal_pointer(state);

    if (request == NULL)
        return;
    if (request->free_retry_data != NULL)
        request->free_retry_data(request->retry_data);
    g_clear_pointer(&request->response, MHD_destroy_response);
    g_string_free(request->upload, true);
    json_decref(request->body);
    g_free(request);
}

static gboolean on_ready(int fd, GIOCondition condition, void *data)
{
    return G_SOURCE_CONTINUE;
}

static gboolean on_tick(void *data)
{
    return G_SOURCE_CONTINUE;
}

TnHttp *tn_http_start(int listener, const char *token, TnRequestFunc handle, void *data,
                      GError **error)
{
    TnHttp *http = g_new(TnHttp, 1);

    *http = (TnHttp){.token = token, .handle = handle, .data = data};
    http->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, http,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, on_finished, NULL,
        MHD_OPTION_CONNECTION_LIMIT, TN_UI_MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        TN_UI_IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)TN_UI_LARGEST_HEADERS,
        MHD_OPTION_END);
    if (http->daemon == NULL) {
        tn_fail_errno(error, "cannot start the HTTP server");
        g_free(http);
        return NULL;
    }
    http->watch =
        g_unix_fd_add(MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                      G_IO_IN, on_ready, NULL);
    http->tick = g_timeout_add_seconds(TICK_SECONDS, on_tick, NULL);
    return http;
}

static bool release_answered(TnHttp *http)
{
    guint before = http->held.length;

    for (guint i = 0; i < before; i++) {
        TnRequest *request = g_queue_pop_head(&http->held);

        request->retry(request, request->retry_data);
        if (request->response != NULL)
            MHD_resume_connection(request->connection);
        else
            g_queue_push_tail(&http->held, request);
    }
    return http->held.length < before;
}

void tn_http_serve(TnHttp *http)
{
    MHD_UNSIGNED_LONG_LONG wait = 0;

    do
        MHD_run(http->daemon);
    while (release_answered(http));
    /* Its epoll is edge-triggered, so work that it has left wakes nobody. */
    if (MHD_get_timeout(http->daemon, &wait) == MHD_YES && wait == 0)
        g_main_context_wakeup(NULL);
}

void tn_http_stop(TnHttp *http)
{
    for (TnRequest *request; (request = g_queue_pop_head(&http->held)) != NULL;) {
        tn_request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, _("tunan ui has ended"));
        MHD_resume_connection(request->connection);
    }
    MHD_run(http->daemon);
    g_source_remove(http->watch);
    g_source_remove(http->tick);
    MHD_stop_daemon(http->daemon);
    g_free(http);
}

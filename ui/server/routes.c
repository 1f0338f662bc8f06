#include "config.h"

#include "ui/server/routes.h"

#include "base/file.h"
#include "base/home.h"
#include "ui/server/command.h"
#include "ui/server/query.h"
#include "ui/server/settings.h"

#include <microhttpd.h>
#include <sys/utsname.h>

enum {
    LARGEST_PAGE_FILE = 16 << 20,
    LONGEST_WAIT_SECONDS = 20,
};

static const char *body_text(const TnRequest *request, const char *key)
{
    return json_string_value(json_object_get(tn_request_body(request), key));
}

/* 0, which is no job's or run's id, where it is missing or malformed. */
static gint64 number_parameter(const TnRequest *request, const char *name)
{
    gint64 number = 0;

    return g_ascii_string_to_signed(tn_request_parameter(request, name), 10, G_MININT64, G_MAXINT64,
                                    &number, NULL)
        ? number
        : 0;
}

/* Takes over DOCUMENT, which is NULL after an error. */
static void conclude(TnRequest *request, json_t *document, const GError *error)
{
    if (document != NULL)
        tn_request_answer_json(request, document);
    else
        tn_request_refuse(request,
                          g_error_matches(error, TN_ERROR, TN_ERROR_NOT_FOUND)
                              ? MHD_HTTP_NOT_FOUND
                              : MHD_HTTP_BAD_REQUEST,
                          error->message);
}

static json_t *get_project(TnRoutes *routes, TnRequest *request, GError **error)
{
    g_autoptr(GError) fault = NULL;
    json_t *settings = tn_settings_read(routes->folder, &fault);
    struct utsname machine;

    uname(&machine);
    return json_pack("{so so ss ss so so}", "folder", tn_json_text(routes->folder), "machine",
                     tn_json_text(machine.nodename), "architecture", machine.machine, "version",
                     PACKAGE_VERSION, "settings", settings ?: json_object(), "error",
                     tn_json_text(fault != NULL ? fault->message : NULL));
}

static json_t *post_settings(TnRoutes *routes, TnRequest *request, GError **error)
{
    return tn_settings_save(routes->folder, tn_request_body(request), error)
        ? get_project(routes, request, error)
        : NULL;
}

static json_t *get_files(TnRoutes *routes, TnRequest *request, GError **error)
{
    return tn_sources_list(routes->sources);
}

static json_t *get_source(TnRoutes *routes, TnRequest *request, GError **error)
{
    if (number_parameter(request, "run") > 0)
        tn_sources_learn_run(routes->sources, number_parameter(request, "run"));
    return tn_sources_read(routes->sources, tn_request_parameter(request, "path"), error);
}

static json_t *post_source(TnRoutes *routes, TnRequest *request, GError **error)
{
    const char *path = body_text(request, "path"), *text = body_text(request, "text");

    if (path == NULL || text == NULL) {
        tn_fail(error, "\"path\" and \"text\" must be strings");
        return NULL;
    }
    return tn_sources_write(routes->sources, path, text, body_text(request, "digest"), error)
        ? tn_sources_read(routes->sources, path, error)
        : NULL;
}

static json_t *post_query(TnRoutes *routes, TnRequest *request, GError **error)
{
    tn_query_answer(request);
    return NULL;
}

static json_t *describe_jobs(const TnRoutes *routes)
{
    return json_pack("{sI so}", "version", (json_int_t)tn_ui_jobs_version(routes->jobs), "jobs",
                     tn_ui_jobs_describe(routes->jobs));
}

static void answer_on_news(TnRequest *request, void *data)
{
    const TnRoutes *routes = data;

    if ((gint64)tn_ui_jobs_version(routes->jobs) != number_parameter(request, "after")
        || tn_request_age(request) > LONGEST_WAIT_SECONDS)
        tn_request_answer_json(request, describe_jobs(routes));
}

static json_t *get_jobs(TnRoutes *routes, TnRequest *request, GError **error)
{
    if (*tn_request_parameter(request, "after") == '\0')
        return describe_jobs(routes);
    tn_request_hold(request, answer_on_news, routes, NULL);
    return NULL;
}

static json_t *post_jobs(TnRoutes *routes, TnRequest *request, GError **error)
{
    return tn_ui_jobs_start(routes->jobs, json_object_get(tn_request_body(request), "arguments"),
                            error)
        ? describe_jobs(routes)
        : NULL;
}

static TnUiJob *find_job(const TnRoutes *routes, const TnRequest *request, GError **error)
{
    TnUiJob *job = tn_ui_jobs_find(routes->jobs, number_parameter(request, "job"));

    if (job == NULL)
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "there is no such job\nLook for it in the history.");
    return job;
}

static TnAdapter *find_adapter(const TnRoutes *routes, const TnRequest *request, GError **error)
{
    TnUiJob *job = find_job(routes, request, error);

    if (job != NULL && (job->adapter == NULL || job->ended)) {
        tn_fail(error, "that job is not a running debugger");
        return NULL;
    }
    return job != NULL ? job->adapter : NULL;
}

static json_t *get_records(TnRoutes *routes, TnRequest *request, GError **error)
{
    TnUiJob *job = find_job(routes, request, error);
    g_autoptr(GString) text =
        job != NULL ? tn_log_read(job->log, (size_t)number_parameter(request, "from")) : NULL;

    if (text != NULL)
        tn_request_answer(request, "application/json", text->str, text->len);
    return NULL;
}

static json_t *post_cancel(TnRoutes *routes, TnRequest *request, GError **error)
{
    TnUiJob *job = find_job(routes, request, error);

    if (job == NULL)
        return NULL;
    tn_ui_job_cancel(job);
    return describe_jobs(routes);
}

typedef struct {
    const TnRoutes *routes;
    int number;
} Asked;

static void answer_on_response(TnRequest *request, void *data)
{
    const Asked *asked = data;
    const TnUiJob *job = find_job(asked->routes, request, NULL);
    json_t *response = job != NULL ? tn_adapter_take_response(job->adapter, asked->number) : NULL;

    if (response != NULL)
        tn_request_answer_json(request, response);
    else if (job == NULL || job->ended)
        tn_request_refuse(request, MHD_HTTP_BAD_REQUEST,
                          _("the debugger ended before it answered"));
}

static json_t *post_dap(TnRoutes *routes, TnRequest *request, GError **error)
{
    TnAdapter *adapter = find_adapter(routes, request, error);
    const json_t *body = tn_request_body(request);

    if (adapter != NULL) {
        Asked *asked = g_new(Asked, 1);

        *asked = (Asked){routes,
                         tn_adapter_send(adapter, body_text(request, "command") ?: "",
                                         json_object_get(body, "arguments"),
                                         json_is_true(json_object_get(body, "keep")))};
        tn_request_hold(request, answer_on_response, asked, g_free);
    }
    return NULL;
}

static json_t *post_terminal(TnRoutes *routes, TnRequest *request, GError **error)
{
    TnAdapter *adapter = find_adapter(routes, request, error);
    int columns = 0, rows = 0;

    if (adapter == NULL)
        return NULL;
    if (json_unpack(tn_request_body(request), "{si si}", "columns", &columns, "rows", &rows) == 0)
        tn_adapter_resize(adapter, (unsigned short)columns, (unsigned short)rows);
    tn_adapter_type(adapter, body_text(request, "text") ?: "");
    return json_object();
}

/* A handler that returns NULL with no error has answered or held the request itself. */
static const struct {
    const char *method, *path;
    json_t *(*handle)(TnRoutes *routes, TnRequest *request, GError **error);
} calls[] = {
    {"GET", "api/project", get_project}, {"POST", "api/settings", post_settings},
    {"GET", "api/files", get_files},     {"GET", "api/source", get_source},
    {"POST", "api/source", post_source}, {"POST", "api/query", post_query},
    {"GET", "api/jobs", get_jobs},       {"POST", "api/jobs", post_jobs},
    {"GET", "api/records", get_records}, {"POST", "api/cancel", post_cancel},
    {"POST", "api/dap", post_dap},       {"POST", "api/terminal", post_terminal},
};

static const struct {
    const char *path, *file, *type;
} page_files[] = {
    {"", "page/index.html", "text/html; charset=utf-8"},
    {"main.js", "page/main.js", "text/javascript; charset=utf-8"},
    {"main.css", "page/main.css", "text/css; charset=utf-8"},
    {"icon.svg", "page/icon.svg", "image/svg+xml"},
};

static bool send_page_file(TnRequest *request, const char *file, const char *type, GError **error)
{
    g_autofree char *path = tn_share_path(file);
    g_autofree char *text = tn_read_file(path, LARGEST_PAGE_FILE, NULL, error);

    if (text == NULL)
        return false;

    g_auto(GStrv) pieces = g_strsplit(text, "@NONCE@", 2);
    g_autofree char *filled = g_strjoinv(tn_request_nonce(request), pieces);
    tn_request_answer(request, type, filled, strlen(filled));
    return true;
}

static json_t *route(TnRoutes *routes, TnRequest *request, GError **error)
{
    const char *method = tn_request_method(request), *path = tn_request_path(request);

    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(method, calls[i].method) && g_str_equal(path, calls[i].path))
            return calls[i].handle(routes, request, error);
    for (size_t i = 0; i < G_N_ELEMENTS(page_files); i++)
        if (g_str_equal(method, "GET") && g_str_equal(path, page_files[i].path)) {
            send_page_file(request, page_files[i].file, page_files[i].type, error);
            return NULL;
        }
    tn_fail_as(error, TN_ERROR_NOT_FOUND, "there is nothing to %s at this address", method);
    return NULL;
}

void tn_routes_handle(TnRequest *request, void *routes)
{
    g_autoptr(GError) error = NULL;
    json_t *document = route(routes, request, &error);

    if (document != NULL || error != NULL)
        conclude(request, document, error);
}

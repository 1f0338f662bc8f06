#include "ui/server/query.h"

#include "base/process.h"
#include "ui/server/command.h"

#include <microhttpd.h>

enum {
    MOST_QUERIES = 32,
    LONGEST_SECONDS = 120,
};

typedef struct {
    TnProcess *process;
    GString *output;
} Query;

static unsigned running;

static void free_query(void *data)
{
    Query *query = data;

    g_clear_pointer(&query->process, tn_process_free);
    g_string_free(query->output, true);
    g_free(query);
    running--;
}

static void answer_when_ended(TnRequest *request, void *data)
{
    Query *query = data;
    const TnExit *exit = tn_process_exit(query->process);

    if (exit == NULL)
        return;
    if (exit->status == 0) {
        tn_request_answer(request, "application/json", query->output->str, query->output->len);
        return;
    }

    g_autoptr(json_t) document = json_loads(query->output->str, 0, NULL);
    g_autofree char *how = tn_exit_describe(exit);
    g_autofree char *message = g_strconcat("tunan ", how, NULL);
    tn_request_refuse(request, MHD_HTTP_BAD_REQUEST,
                      json_string_value(json_object_get(document, "error")) ?: message);
}

static bool start(TnRequest *request, GError **error)
{
    json_t *arguments = json_object_get(tn_request_body(request), "arguments");
    g_auto(GStrv) argv = tn_ui_command(arguments, TN_UI_QUERY, error);

    if (argv == NULL)
        return false;
    if (running == MOST_QUERIES)
        return tn_fail(error, "%d queries are running already\nTry again in a moment.",
                       MOST_QUERIES);

    Query *query = g_new(Query, 1);
    running++;
    query->output = g_string_new(NULL);
    query->process =
        tn_process_start(&(TnSpawn){.argv = (const char *const *)argv,
                                    .output = {TN_STREAM_CAPTURE, .buffer = query->output},
                                    .time_limit = LONGEST_SECONDS},
                         error);
    tn_request_hold(request, answer_when_ended, query, free_query);
    return query->process != NULL;
}

void tn_query_answer(TnRequest *request)
{
    g_autoptr(GError) error = NULL;

    if (!start(request, &error))
        tn_request_refuse(request, MHD_HTTP_BAD_REQUEST, error->message);
}

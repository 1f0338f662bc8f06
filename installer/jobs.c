#include "installer/jobs.h"

#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/process.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    MOST_AT_ONCE = 32,
};

struct TnJob {
    char **argv, **environment;
    char *input, *title;
    TnOrder *order;     /* of a fetcher */
    const TnHost *host; /* of a remote job */

    TnEvents *events;
    TnProcess *process; /* while it runs */
    GHashTable *steps;  /* ours, by the fetcher's numbers; a remote job's one is 0 */
    GString *output, *messages;
    TnExit exit;
};

static void free_job(void *data)
{
    TnJob *job = data;

    g_clear_pointer(&job->process, tn_process_free);
    g_hash_table_unref(job->steps);
    g_strfreev(job->argv);
    g_strfreev(job->environment);
    g_free(job->input);
    g_free(job->title);
    g_string_free(job->output, true);
    g_string_free(job->messages, true);
    g_free(job);
}

GPtrArray *tn_jobs_new(void)
{
    return g_ptr_array_new_with_free_func(free_job);
}

static TnJob *add_job(GPtrArray *jobs, char **argv)
{
    TnJob *job = g_new(TnJob, 1);

    *job = (TnJob){.argv = argv,
                   .steps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tn_step_free),
                   .output = g_string_new(NULL),
                   .messages = g_string_new(NULL),
                   .exit.status = EXIT_FAILURE};
    g_ptr_array_add(jobs, job);
    return job;
}

void tn_jobs_add_fetcher(GPtrArray *jobs, TnOrder *order, const char *action, const char *place,
                         const char *host_shelf, const TnInstallRequest *request)
{
    g_autofree char *release = tn_release_print(order->release);
    GPtrArray *argv = g_ptr_array_new();

    g_ptr_array_add(argv, tn_libexec_path("tunan-fetch"));
    g_ptr_array_add(argv, g_strdup(action));
    g_ptr_array_add(argv, g_strdup(place));
    if (request->offline)
        g_ptr_array_add(argv, g_strdup(TN_JOB_OFFLINE));
    if (request->skip_smoke_test)
        g_ptr_array_add(argv, g_strdup(TN_JOB_SKIP_SMOKE_TEST));
    if (host_shelf != NULL)
        g_ptr_array_add(argv, g_strconcat(TN_JOB_HOST_SHELF, host_shelf, NULL));
    g_ptr_array_add(argv, NULL);

    TnJob *job = add_job(jobs, (char **)g_ptr_array_free(argv, false));
    job->order = order;
    job->environment = g_environ_setenv(g_get_environ(), TN_JOB_RELEASE_VARIABLE, release, true);
}

TnJob *tn_jobs_add_remote(GPtrArray *jobs, const TnHost *host, const char *const *argv,
                          const char *input, const char *title)
{
    TnJob *job = add_job(jobs, tn_host_command(host, argv, NULL, NULL, TN_HOST_STREAMS));

    job->host = host;
    job->input = g_strdup(input);
    job->title = g_strdup(title);
    return job;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key)) ?: "";
}

static json_int_t number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void take_result(TnOrder *order, const json_t *result)
{
    TnRelease *release = tn_release_parse(text_of(result, "release"));

    if (release != NULL) {
        tn_release_free(order->release);
        order->release = release;
    }
    order->status = g_strdup(text_of(result, "status"));
    order->path = g_filename_from_uri(text_of(result, "location"), NULL, NULL);
    order->problems = json_incref(json_object_get(result, "problems"));
}

static bool is_kind(const json_t *event, TnEventKind kind)
{
    return g_str_equal(text_of(event, "event"), tn_event_kind_name(kind));
}

static void relay_event(const char *line, int stream, void *data)
{
    TnJob *job = data;
    g_autoptr(json_t) event = json_loads(line, 0, NULL);
    const char *text = text_of(event, "text");
    void *number = GINT_TO_POINTER(number_of(event, "step"));
    TnStep *step = g_hash_table_lookup(job->steps, number);

    if (is_kind(event, TN_EVENT_STEP_BEGAN)) {
        step = tn_step_begin(job->events, text_of(event, "name"), "%s", text);
        g_hash_table_insert(job->steps, number, step);
    } else if (is_kind(event, TN_EVENT_PROGRESS) && step != NULL) {
        tn_step_progress(step, number_of(event, "done"), number_of(event, "total"), TN_UNIT_BYTES);
    } else if (is_kind(event, TN_EVENT_STEP_ENDED) && step != NULL) {
        if (json_is_true(json_object_get(event, "ok")))
            tn_step_done(step);
        g_hash_table_remove(job->steps, number);
    } else if (is_kind(event, TN_EVENT_OUTPUT)) {
        tn_emit_output(text, STDERR_FILENO, job->events);
    } else if (is_kind(event, TN_EVENT_NOTE)) {
        tn_emit_note(job->events, "%s", text);
    } else if (is_kind(event, TN_EVENT_WARNING)) {
        tn_emit_warning(job->events, "%s", text);
    } else if (is_kind(event, TN_EVENT_RESULT)) {
        take_result(job->order, json_object_get(event, "result"));
    } else if (is_kind(event, TN_EVENT_ERROR)) {
        tn_fail(&job->order->error, "%s", text);
    }
}

static void finish(TnJob *job)
{
    TnOrder *order = job->order;

    if (job->process != NULL)
        job->exit = *tn_process_exit(job->process);
    g_clear_pointer(&job->process, tn_process_free);
    if (job->title != NULL && job->exit.status == 0)
        tn_step_done(g_hash_table_lookup(job->steps, NULL));
    g_hash_table_remove_all(job->steps);
    if (order != NULL && order->status == NULL && order->error == NULL) {
        g_autofree char *how = tn_exit_describe(&job->exit);

        tn_fail(&order->error, "the fetcher %s\n%s", how, g_strchomp(job->messages->str));
    }
}

static void start(TnJob *job, TnEvents *events)
{
    tn_autofd int input = open(job->input ?: "/dev/null", O_RDONLY | O_CLOEXEC);
    g_autoptr(GError) error = NULL;
    const TnSpawn spawn = {
        .argv = (const char *const *)job->argv,
        .environment = (const char *const *)job->environment,
        .input = {TN_STREAM_FD, .fd = input},
        .output = {job->order != NULL ? TN_STREAM_LINES : TN_STREAM_CAPTURE, .buffer = job->output},
        .errors = {TN_STREAM_CAPTURE, .buffer = job->messages},
        .on_line = relay_event,
        .data = job};

    job->events = events;
    if (job->title != NULL)
        g_hash_table_insert(job->steps, NULL, tn_step_begin(events, "deploy", "%s", job->title));
    job->process = tn_process_start(&spawn, &error);
    if (job->process == NULL) {
        g_string_append(job->messages, error->message);
        finish(job);
    }
}

static unsigned count_running(GPtrArray *jobs)
{
    unsigned running = 0;

    for (guint i = 0; i < jobs->len; i++) {
        TnJob *job = jobs->pdata[i];

        if (job->process != NULL && tn_process_exit(job->process) != NULL)
            finish(job);
        running += job->process != NULL;
    }
    return running;
}

bool tn_jobs_run(GPtrArray *jobs, TnEvents *events, GError **error)
{
    guint next = 0;

    while (tn_interrupt_signal() == 0) {
        unsigned running = count_running(jobs);

        if (next < jobs->len && running < MOST_AT_ONCE)
            start(jobs->pdata[next++], events);
        else if (running > 0)
            tn_poll_once();
        else
            return true;
    }

    /* A fetcher has a tree to clear away, which may take longer than a process is given. */
    for (guint i = 0; i < next; i++)
        if (((TnJob *)jobs->pdata[i])->process != NULL)
            tn_process_signal(((TnJob *)jobs->pdata[i])->process, SIGTERM);
    while (count_running(jobs) > 0)
        tn_poll_once();
    return tn_check_interrupt(error);
}

const char *tn_job_output(const TnJob *job, GError **error)
{
    g_autofree char *said = tn_last_lines(job->messages->str, 50);
    g_autofree char *how = tn_exit_describe(&job->exit);

    if (job->exit.status == 0)
        return job->output->str;
    if (job->exit.status == TN_HOST_SSH_FAILED)
        tn_host_explain_failure(job->host, said, error);
    else
        tn_fail(error, "%s%s", *said != '\0' ? "" : "ssh ", *said != '\0' ? said : how);
    return NULL;
}

int tn_job_status(const TnJob *job)
{
    return job->exit.status;
}

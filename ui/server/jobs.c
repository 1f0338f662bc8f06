#include "ui/server/jobs.h"

#include "ui/server/command.h"

#include <signal.h>
#include <unistd.h>

enum {
    MOST_RUNNING = 16,
    KEPT_OF_EACH_COMMAND = 4,
    LINES_OF_EXPLANATION = 10,
};

struct TnUiJobs {
    TnSources *sources;
    GPtrArray *all;
    int last_id;
    guint64 forgotten; /* what jobs that are gone added to the version */
};

static void free_job(TnUiJob *job)
{
    if (job->adapter != NULL)
        tn_adapter_free(job->adapter);
    else if (job->process != NULL)
        tn_process_free(job->process);
    tn_log_free(job->log);
    g_string_free(job->messages, true);
    json_decref(job->arguments);
    g_free(job);
}

TnUiJobs *tn_ui_jobs_new(TnSources *sources)
{
    TnUiJobs *jobs = g_new(TnUiJobs, 1);

    *jobs = (TnUiJobs){sources, g_ptr_array_new_with_free_func((GDestroyNotify)free_job)};
    return jobs;
}

void tn_ui_jobs_free(TnUiJobs *jobs)
{
    g_ptr_array_unref(jobs->all);
    g_free(jobs);
}

static const char *command_of(const TnUiJob *job)
{
    return json_string_value(json_array_get(job->arguments, 0));
}

static void on_event(const char *line, int stream, void *data)
{
    TnUiJob *job = data;
    json_t *event = json_loads(line, JSON_ALLOW_NUL, NULL);

    if (!json_is_object(event)) {
        json_decref(event);
        event = json_pack("{ss so}", "event", "output", "text", tn_json_text(line));
    }

    const char *kind = json_string_value(json_object_get(event, "event")) ?: "";
    job->explained |= g_str_equal(kind, "error");
    (g_str_equal(kind, "output") ? tn_log_add_output : tn_log_add)(job->log, event);
}

static bool start_process(TnUiJobs *jobs, TnUiJob *job, char **argv, GError **error)
{
    g_auto(GStrv) environment = g_get_environ();

    if (g_str_equal(command_of(job), "build"))
        environment = g_environ_setenv(environment, "CLICOLOR_FORCE", "1", false);

    const TnSpawn spawn = {.argv = (const char *const *)argv,
                           .environment = (const char *const *)environment,
                           .output = {TN_STREAM_LINES},
                           .errors = {TN_STREAM_CAPTURE, .buffer = job->messages},
                           .on_line = on_event,
                           .data = job};
    if (!g_str_equal(command_of(job), "dap"))
        job->process = tn_process_start(&spawn, error);
    else if ((job->adapter = tn_adapter_start(&spawn, job->log, jobs->sources, error)) != NULL)
        job->process = tn_adapter_process(job->adapter);
    return job->process != NULL;
}

static guint64 version_of(const TnUiJob *job)
{
    return 1 + tn_log_length(job->log) + job->cancelled + job->ended;
}

static void forget_old(TnUiJobs *jobs, const char *command)
{
    unsigned seen = 0;

    for (guint i = jobs->all->len; i-- > 0;) {
        const TnUiJob *job = jobs->all->pdata[i];

        if (job->ended && g_str_equal(command_of(job), command) && ++seen >= KEPT_OF_EACH_COMMAND) {
            jobs->forgotten += version_of(job);
            g_ptr_array_remove_index(jobs->all, i);
        }
    }
}

static bool has_room(const TnUiJobs *jobs, GError **error)
{
    unsigned running = 0;

    for (guint i = 0; i < jobs->all->len; i++)
        running += !((TnUiJob *)jobs->all->pdata[i])->ended;
    return running < MOST_RUNNING
        || tn_fail(error, "%d jobs are running already\nWait for one, or cancel it.", MOST_RUNNING);
}

TnUiJob *tn_ui_jobs_start(TnUiJobs *jobs, json_t *arguments, GError **error)
{
    g_auto(GStrv) argv = has_room(jobs, error) ? tn_ui_command(arguments, TN_UI_JOB, error) : NULL;

    if (argv == NULL)
        return NULL;

    TnUiJob *job = g_new(TnUiJob, 1);
    *job = (TnUiJob){++jobs->last_id, json_incref(arguments),
                     (double)g_get_real_time() / G_USEC_PER_SEC, tn_log_new(),
                     .messages = g_string_new(NULL)};
    if (!start_process(jobs, job, argv, error)) {
        free_job(job);
        return NULL;
    }
    forget_old(jobs, command_of(job));
    g_ptr_array_add(jobs->all, job);
    return job;
}

TnUiJob *tn_ui_jobs_find(const TnUiJobs *jobs, gint64 id)
{
    for (guint i = 0; i < jobs->all->len; i++)
        if (((TnUiJob *)jobs->all->pdata[i])->id == id)
            return jobs->all->pdata[i];
    return NULL;
}

static void explain(TnUiJob *job, const TnExit *exit)
{
    g_autofree char *how = tn_exit_describe(exit);
    g_autofree char *said = tn_last_lines(job->messages->str, LINES_OF_EXPLANATION);
    g_autofree char *text =
        g_strchomp(g_strdup_printf("tunan %s %s\n%s", command_of(job), how, said));

    tn_log_add(job->log, json_pack("{ss so}", "event", "error", "text", tn_json_text(text)));
}

void tn_ui_jobs_tend(TnUiJobs *jobs)
{
    for (guint i = 0; i < jobs->all->len; i++) {
        TnUiJob *job = jobs->all->pdata[i];
        const TnExit *exit = tn_process_exit(job->process);

        if (job->ended || exit == NULL
            || (job->adapter != NULL && !tn_adapter_is_drained(job->adapter)))
            continue;
        if (exit->status != 0 && !job->explained && !job->cancelled)
            explain(job, exit);
        job->ended = true;
    }
}

guint64 tn_ui_jobs_version(const TnUiJobs *jobs)
{
    guint64 version = jobs->forgotten;

    for (guint i = 0; i < jobs->all->len; i++)
        version += version_of(jobs->all->pdata[i]);
    return version;
}

static const char *status_of(const TnUiJob *job)
{
    if (!job->ended)
        return job->cancelled ? "stopping" : "running";
    if (tn_process_exit(job->process)->status == 0)
        return "done";
    return job->cancelled ? "interrupted" : "failed";
}

json_t *tn_ui_jobs_describe(const TnUiJobs *jobs)
{
    json_t *list = json_array();

    for (guint i = 0; i < jobs->all->len; i++) {
        const TnUiJob *job = jobs->all->pdata[i];

        json_array_append_new(
            list,
            json_pack("{si sO sf ss sI ss?}", "id", job->id, "arguments", job->arguments, "started",
                      job->started, "status", status_of(job), "records",
                      (json_int_t)tn_log_length(job->log), "terminal",
                      job->adapter != NULL ? tn_adapter_terminal(job->adapter) : NULL));
    }
    return list;
}

void tn_ui_job_cancel(TnUiJob *job)
{
    if (job->ended)
        return;
    tn_process_signal(job->process, job->cancelled ? SIGKILL : SIGTERM);
    job->cancelled = true;
}

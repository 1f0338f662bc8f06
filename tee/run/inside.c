/* Running an application through its profile: check, install, run while reading the log, remove. */
#include "tee/run/task.h"

#include <string.h>
#include <unistd.h>

#define SIGNAL_STATUS 128

typedef struct {
    TnLauncher launcher;
    TnTeeTask task;
    const TnTeeProfile *profile;
    TnEvents *events;
    TnStep *step;
    TnProcess *run;
    bool abandoned;

    /* What the output of `run` has told. */
    bool has_status, crashed;
    int status;

    TnProcess *reader; /* the profile's `log`, while it runs */
    GString *log, *reader_errors;
    size_t log_shown;
    bool last_reading;
    guint timer;
} Inside;

static void read_log(Inside *inside);

static void on_run_line(const char *line, int stream, void *data)
{
    Inside *inside = data;
    const TnTeeProfile *profile = inside->profile;
    g_autoptr(GMatchInfo) match = NULL;
    /* Where there is a log, that is the result, and this is the vendor's commentary. */
    int shown_on = profile->log != NULL ? STDERR_FILENO : stream;

    if (profile->status != NULL && g_regex_match(profile->status, line, 0, &match)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        gint64 status = g_ascii_strtoll(number ?: "", NULL, 10);

        /* A failure must not wrap round to 0. */
        inside->status = status == 0 ? 0 : (int)(status & 0xff) ?: 1;
        inside->has_status = true;
        inside->crashed = false;
    } else if (profile->crash != NULL && g_regex_match(profile->crash, line, 0, NULL)) {
        inside->crashed = true;
    }
    tn_tee_task_output(&inside->task, shown_on, line, strlen(line));
    tn_tee_task_output(&inside->task, shown_on, "\n", 1);
}

static gboolean on_timer(void *data)
{
    ((Inside *)data)->timer = 0;
    read_log(data);
    return G_SOURCE_REMOVE;
}

static void read_log_later(Inside *inside)
{
    if (inside->profile->log != NULL && inside->profile->log_interval > 0)
        inside->timer =
            g_timeout_add((guint)(inside->profile->log_interval * 1000), on_timer, inside);
}

/* A vendor may keep the log to itself while the application runs, so only the last must succeed. */
static void on_log_read(void *data)
{
    Inside *inside = data;
    bool read = tn_process_exit(inside->reader)->status == 0;
    g_autofree char *said = tn_tee_last_words(inside->reader_errors);

    g_clear_pointer(&inside->reader, tn_process_free);
    if (inside->abandoned)
        return;
    if (read && inside->log->len > inside->log_shown) {
        tn_tee_task_output(&inside->task, STDOUT_FILENO, inside->log->str + inside->log_shown,
                           inside->log->len - inside->log_shown);
        inside->log_shown = inside->log->len;
    }
    if (!read && inside->last_reading)
        tn_emit_warning(inside->events, "cannot fetch the application's log\n%s", said);
    if (inside->last_reading)
        tn_tee_site_close(inside->task.site);
    else if (tn_process_exit(inside->run) != NULL)
        read_log(inside);
    else
        read_log_later(inside);
}

static void read_log(Inside *inside)
{
    g_autoptr(GError) error = NULL;
    TnSpawn spawn = {
        .output = {TN_STREAM_CAPTURE, .buffer = g_string_truncate(inside->log, 0)},
        .errors = {TN_STREAM_CAPTURE, .buffer = g_string_truncate(inside->reader_errors, 0)},
        .on_exit = on_log_read,
        .data = inside};
    g_auto(GStrv) argv = tn_tee_site_command(inside->task.site, inside->profile->log, NULL, &spawn);

    inside->last_reading = tn_process_exit(inside->run) != NULL;
    inside->reader = tn_process_start(&spawn, &error);
    if (inside->reader == NULL)
        tn_session_fail(inside->task.session, error);
}

static void on_run_ended(void *data)
{
    Inside *inside = data;

    g_clear_handle_id(&inside->timer, g_source_remove);
    if (inside->profile->log == NULL)
        tn_tee_site_close(inside->task.site);
    else if (inside->reader == NULL)
        read_log(inside);
}

static void end(Inside *inside, int status, const char *signal)
{
    TnSession *session = inside->task.session;

    if (status != TN_STATUS_LOST)
        tn_step_done(inside->step);
    g_clear_pointer(&inside->step, tn_step_free);
    session->listener.exited(session, 0, status, signal);
}

static void tell_outcome(Inside *inside, const TnExit *exit)
{
    const char *signal = tn_signal_name(exit->status - SIGNAL_STATUS);
    g_autofree char *how = tn_exit_describe(exit);
    g_autoptr(GError) error = NULL;

    if (inside->crashed) {
        end(inside, 1, "a signal");
    } else if (inside->has_status) {
        end(inside, inside->status, NULL);
    } else if (inside->profile->status == NULL) {
        end(inside, exit->status, signal != NULL && tn_signal_is_crash(signal) ? signal : NULL);
    } else {
        tn_fail(&error,
                "`run` of the profile %s %s, and did not say how the application ended\nSee its "
                "output, and the profile's `status`.",
                inside->profile->name, how);
        tn_session_fail(inside->task.session, error);
    }
}

static void on_closed(void *data)
{
    Inside *inside = data;
    g_autofree char *said = NULL;
    const TnExit *closing = tn_tee_site_closed(inside->task.site, &said);
    const TnExit *exit = inside->run != NULL ? tn_process_exit(inside->run) : NULL;

    if (closing->status != 0)
        tn_emit_warning(inside->events, "%s may not have been removed\n%s",
                        inside->task.application->name, said);
    if (inside->run == NULL)
        return;
    tn_tee_task_flush(&inside->task);
    if (exit == NULL || (exit->status == TN_HOST_SSH_FAILED && closing->status == exit->status))
        end(inside, TN_STATUS_LOST, NULL);
    else
        tell_outcome(inside, exit);
}

static void destroy(TnLauncher *launcher)
{
    Inside *inside = (Inside *)launcher;

    /* Freeing one process serves the callbacks of the others. */
    inside->abandoned = true;
    g_clear_handle_id(&inside->timer, g_source_remove);
    g_clear_pointer(&inside->run, tn_process_free);
    g_clear_pointer(&inside->reader, tn_process_free);
    tn_tee_task_clear(&inside->task);
    g_clear_pointer(&inside->step, tn_step_free);
    g_string_free(inside->log, TRUE);
    g_string_free(inside->reader_errors, TRUE);
    g_free(inside);
}

static bool check_fit(const Inside *inside, GError **error)
{
    const TnTeeTask *task = &inside->task;
    const TnTeeProfile *profile = inside->profile;
    g_autofree char *vendor = tn_scratch_path(task->package->scratch, TN_TEE_VENDOR_FILES);

    for (char **word = task->arguments; profile->bad_argument != NULL && *word != NULL; word++)
        if (g_regex_match(profile->bad_argument, *word, 0, NULL))
            return tn_fail(
                error,
                "the profile %s cannot pass the argument \"%s\" on as it is\nPut it in a "
                "file of the package instead.",
                profile->name, *word);
    return profile->sign == NULL || g_file_test(vendor, G_FILE_TEST_IS_DIR)
        || tn_fail(error, "the package was not signed for the profile %s\nRun `tunan build`.",
                   profile->name);
}

static bool install(Inside *inside, GError **error)
{
    const TnTeeProfile *profile = inside->profile;
    TnTeeSite *site = inside->task.site;
    g_autoptr(TnStep) step = profile->check != NULL || profile->install != NULL
        ? tn_step_begin(inside->events, "install", "Installing it by the profile %s", profile->name)
        : NULL;

    if (profile->check != NULL && !tn_tee_site_run(site, profile->check, NULL, error))
        return tn_error_prefix(error, "found no TEE by the `check` of the profile %s",
                               profile->name)
            || tn_error_hint(error,
                             "Use --host for a machine that has one. --outside, or `profile "
                             "= stand-in` under [tee], runs it with none.");
    if (!tn_tee_site_arm(site, error)
        || (profile->install != NULL && !tn_tee_site_run(site, profile->install, NULL, error)))
        return tn_error_prefix(error, "`install` of the profile %s failed", profile->name);
    return step == NULL || tn_step_done(step);
}

static bool start(Inside *inside, GError **error)
{
    TnTeeTask *task = &inside->task;
    TnSpawn spawn = {.output = {TN_STREAM_LINES},
                     .errors = {TN_STREAM_LINES},
                     .on_line = on_run_line,
                     .on_exit = on_run_ended,
                     .data = inside};
    g_auto(GStrv) argv = tn_tee_site_command(task->site, inside->profile->run,
                                             (const char *const *)task->arguments, &spawn);

    tn_tee_task_describe(task, inside->profile, inside->profile->description);
    inside->step = tn_step_begin(inside->events, "run", "Running %s", task->application->name);
    inside->run = tn_process_start(&spawn, error);
    if (inside->run == NULL)
        return false;
    task->session->listener.running(task->session, 0);
    read_log_later(inside);
    return true;
}

bool tn_tee_open_inside(TnSession *session, const TnDebugRequest *request, GError **error)
{
    Inside *inside = g_new(Inside, 1);

    *inside = (Inside){{.destroy = destroy},
                       .events = session->events,
                       .log = g_string_new(NULL),
                       .reader_errors = g_string_new(NULL)};
    session->launcher = &inside->launcher;
    session->undebuggable = _("no debugger attaches to an application that its profile "
                              "runs\n--outside runs it under one.");
    if (!tn_tee_task_init(&inside->task, session, request, error))
        return false;
    inside->profile = inside->task.application->profile;
    return check_fit(inside, error)
        && tn_tee_task_deploy(
               &inside->task, inside->profile->sign != NULL ? TN_TEE_VENDOR_FILES : TN_TEE_FILES,
               (TnTeeSiteOptions){
                   .undo = inside->profile->remove, .on_closed = on_closed, .data = inside},
               error)
        && install(inside, error) && start(inside, error);
}

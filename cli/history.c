#include "base/columns.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/render.h"
#include "cli/timeline.h"
#include "db/builds.h"
#include "db/runs.h"

#include <string.h>

enum {
    RUNS_ON_A_SCREEN = 20,
};

static int limit;
static char *timeline;

static const TnOption options[] = {
    {"limit", TN_VALUE_COUNT, &limit, N_("List the latest N runs (20; with --json, all)"), "N",
     .letter = 'n'},
    {"timeline", TN_VALUE_TEXT, &timeline,
     N_("Write the run's compiles and links as a trace that Perfetto opens"), "FILE",
     .complete = TN_COMPLETE_FILES},
    {NULL},
};

static const char *field(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

/* A run's or a step's, as the database spells it. */
static const char *status_of(const json_t *object)
{
    static const char *const known[] = {N_("running"),     N_("done"),       N_("failed"),
                                        N_("interrupted"), N_("unfinished"), NULL};
    const char *status = field(object, "status");

    return g_strv_contains(known, status) ? _(status) : status;
}

static char *local_start(const json_t *run)
{
    g_autoptr(GDateTime) started = g_date_time_new_from_iso8601(field(run, "started"), NULL);
    g_autoptr(GDateTime) local = g_date_time_to_local(started);

    return g_date_time_format(local, "%F %T");
}

static char *duration(const json_t *object)
{
    const json_t *seconds = json_object_get(object, "seconds");

    return json_is_number(seconds) ? tn_format_duration(json_number_value(seconds)) : g_strdup("-");
}

static void describe_list(GString *text, const json_t *runs)
{
    static const int widths[] = {5, -19, -11, 11};
    json_t *run;
    size_t i;

    if (json_array_size(runs) == 0) {
        g_string_append(text, _("No runs yet.\n"));
        return;
    }
    tn_append_row(text, widths, _("RUN"), _("STARTED"), _("STATUS"), _("TIME"), _("COMMAND"), NULL);
    json_array_foreach(runs, i, run) {
        g_autofree char *number = json_dumps(json_object_get(run, "run"), JSON_ENCODE_ANY);
        g_autofree char *started = local_start(run);
        g_autofree char *took = duration(run);

        tn_append_row(text, widths, number, started, status_of(run), took,
                      field(run, "command_line"), NULL);
    }
}

static void describe_steps(GString *text, const json_t *steps)
{
    json_t *step;
    size_t i;

    json_array_foreach(steps, i, step) {
        g_autofree char *took = duration(step);

        if (i == 0)
            g_string_append(text, _("\nSteps:\n"));
        tn_append_row(text, (int[]){0, -10, 11}, "", status_of(step), took,
                      field(step, "title") ?: "", NULL);
    }
}

static void describe_log(GString *text, const json_t *log)
{
    json_t *event;
    size_t i;

    json_array_foreach(log, i, event) {
        const char *kind = field(event, "event");

        if (i == 0)
            g_string_append(text, _("\nLog:\n"));
        if (!g_str_equal(kind, tn_event_kind_name(TN_EVENT_DIAGNOSTIC)))
            g_string_append_printf(
                text, "  %s%s\n",
                g_str_equal(kind, tn_event_kind_name(TN_EVENT_STEP_BEGAN)) ? "==> " : "",
                field(event, "text"));
    }
}

static void describe_run(GString *text, const json_t *run)
{
    g_autofree char *started = local_start(run);
    g_autofree char *took = duration(run);

    g_string_append_printf(text, _("Command: %s\nFolder:  %s\nHost:    %s\n"),
                           field(run, "command_line"), field(run, "folder"), field(run, "host"));
    g_string_append_printf(text, _("Started: %s\nTime:    %s\nStatus:  %s\n"), started, took,
                           status_of(run));
    describe_steps(text, json_object_get(run, "steps"));
    tn_describe_build(text, run);
    describe_log(text, json_object_get(run, "log"));
    /* Each step has a line in the log. */
    if (json_array_size(json_object_get(run, "log")) == 0
        && json_array_size(json_object_get(run, "steps")) > 0)
        g_string_append(text, _("\n`tunan gc` has removed its log.\n"));
    if (field(run, "error") != NULL)
        g_string_append_printf(text, _("\nError: %s\n"), field(run, "error"));
}

static bool write_timeline(const json_t *run, GError **error)
{
    g_autoptr(json_t) trace = tn_timeline(run);
    g_autofree char *text = json_dumps(trace, JSON_COMPACT);

    if (json_is_null(json_object_get(run, "build")))
        return tn_fail(error, "that run built nothing, so it has no timeline");
    return tn_write_private_file(timeline, text, strlen(text), error);
}

static json_t *get_run(TnDatabase *database, gint64 id, GError **error)
{
    g_autoptr(json_t) run = tn_runs_get(database, id, error);
    json_t *build = run != NULL ? tn_builds_get(database, id, error) : NULL;

    if (build == NULL)
        return NULL;
    json_object_set_new(run, "build", build);
    return timeline == NULL || write_timeline(run, error) ? g_steal_pointer(&run) : NULL;
}

static bool run_history(TnContext *context, GError **error)
{
    const char *wanted = context->arguments[0];
    int most = context->mode == TN_RENDER_TEXT ? RUNS_ON_A_SCREEN : G_MAXINT;
    gint64 id = 0;

    if (limit < 0)
        return tn_fail_as(error, TN_ERROR_USAGE, "--limit can't be negative");
    if (timeline != NULL && wanted == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--timeline needs a RUN");
    if (wanted != NULL
        && (context->arguments[1] != NULL
            || !g_ascii_string_to_signed(wanted, 10, 1, G_MAXINT64, &id, NULL)))
        return tn_fail_as(error, TN_ERROR_USAGE, "RUN must be one number from `tunan history`");

    TnDatabase *database = tn_context_database(context, error);
    if (database == NULL)
        return false;
    if (wanted == NULL && context->mode == TN_RENDER_JSON) {
        if (!tn_runs_each(database, limit > 0 ? limit : most, tn_render_element, context, error))
            return false;
        tn_emit_result(context->events, json_array(), NULL);
        return true;
    }

    json_t *result = wanted != NULL ? get_run(database, id, error)
                                    : tn_runs_list(database, limit > 0 ? limit : most, error);
    if (result == NULL)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    (wanted != NULL ? describe_run : describe_list)(text, result);
    tn_emit_result(context->events, result, text->str);
    return true;
}

const TnCommand tn_command_history = {
    .name = "history",
    .usage = "[RUN]",
    .summary = N_("List past runs, or show one with its steps and log"),
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_RUNS,
    .options = options,
    .run = run_history,
};

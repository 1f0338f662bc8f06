#include "fdo/subject/workload.h"

#include "base/file.h"

#include <math.h>

/* Raw, since a program's output may be in any encoding. */
static GRegex *ignore_pattern(TnWorkload *workload, const char *pattern, const char *option,
                              GError **error)
{
    GRegex *regex = tn_compile_pattern(pattern, G_REGEX_MULTILINE, error);

    if (regex == NULL)
        tn_error_prefix(error, "%s", option);
    else
        g_ptr_array_add(workload->ignored, regex);
    return regex;
}

static bool compile_metric(TnWorkload *workload, const char *pattern, GError **error)
{
    workload->metric = ignore_pattern(workload, pattern, "--metric", error);
    return workload->metric != NULL
        && (g_regex_get_capture_count(workload->metric) > 0
            || tn_fail_as(error, TN_ERROR_USAGE,
                          "--metric needs a group around the figure, as in 'time: ([0-9.]+)'"));
}

TnWorkload *tn_workload_new(const TnFdoOptions *options, TnLab *lab, GError **error)
{
    g_autoptr(TnWorkload) workload = g_new(TnWorkload, 1);

    *workload =
        (TnWorkload){options, lab, g_array_new(false, false, sizeof(TnUserCommand)),
                     .ignored = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                     .created = g_get_real_time() / G_USEC_PER_SEC};
    for (char **line = options->train; line != NULL && *line != NULL; line++)
        g_array_append_vals(workload->commands, &(TnUserCommand){"training", *line}, 1);
    workload->training_count = workload->commands->len;
    if (options->bench != NULL) {
        workload->first_timed = workload->commands->len;
        g_array_append_vals(workload->commands, &(TnUserCommand){"benchmark", options->bench}, 1);
    }
    if (options->metric != NULL && !compile_metric(workload, options->metric, error))
        return NULL;
    for (char **pattern = options->ignore; pattern != NULL && *pattern != NULL; pattern++)
        if (ignore_pattern(workload, *pattern, "--ignore", error) == NULL)
            return NULL;
    return g_steal_pointer(&workload);
}

void tn_workload_free(TnWorkload *workload)
{
    g_array_unref(workload->commands);
    g_ptr_array_unref(workload->ignored);
    g_free(workload);
}

const char *tn_workload_line(const TnWorkload *workload, guint index)
{
    return g_array_index(workload->commands, TnUserCommand, index).line;
}

static bool fail_command(const TnUserCommand *command, const TnOutcome *outcome, GError **error)
{
    g_autofree char *how = tn_exit_describe(&outcome->exit);
    g_autofree char *said = tn_outcome_ending(outcome);

    tn_fail(error, "the %s command %s: %s", command->role, how, command->line);
    return *said != '\0' && tn_error_hint(error, "%s", said);
}

static const char *const *settings_of(const TnRunStyle *style)
{
    return style->run != NULL ? tn_words_argv(style->run->settings) : NULL;
}

static TnWords *command_argv(const TnWorkload *workload, guint index, const char *const *wrapper)
{
    g_autofree char *launcher = g_strconcat(workload->options->mpi, " \"$@\"", NULL);
    TnWords *argv = tn_words_new(NULL);

    if (launcher != NULL)
        tn_words_add(argv, "/bin/sh", "-c", launcher, "sh", NULL);
    tn_words_extend(argv, wrapper);
    tn_words_add(argv, "/bin/sh", "-c", tn_workload_line(workload, index), NULL);
    return argv;
}

static TnLabRun lab_run(const TnWorkload *workload, const TnWords *argv, const TnRunStyle *style)
{
    return (TnLabRun){tn_words_argv(argv), workload->options->prepare,
                      settings_of(style),  style->time_limit,
                      style->tracing,      style->fast_clock};
}

bool tn_workload_succeeded(const TnWorkload *workload, guint index, const TnOutcome *outcome,
                           GError **error)
{
    const TnUserCommand *command = &g_array_index(workload->commands, TnUserCommand, index);
    const TnUserCommand prepare = {"prepare", workload->options->prepare};

    return outcome->exit.status == 0
        || fail_command(outcome->prepare_failed ? &prepare : command, outcome, error);
}

bool tn_workload_run(const TnWorkload *workload, guint index, const TnRunStyle *style,
                     TnOutcome *outcome, GError **error)
{
    g_autoptr(TnWords) argv = command_argv(workload, index, style->wrapper);
    const TnLabRun run = lab_run(workload, argv, style);

    return tn_lab_run(workload->lab, &run, outcome, error)
        && tn_workload_succeeded(workload, index, outcome, error);
}

bool tn_workload_run_together(const TnWorkload *workload, guint index, TnCompany company,
                              const TnRunStyle *styles, TnOutcome *outcomes, GError **error)
{
    g_autoptr(TnWords) argv = command_argv(workload, index, NULL);
    TnLabRun runs[TN_LAB_MOST_PLACES];

    for (unsigned i = 0; i < company.count; i++)
        runs[i] = lab_run(workload, argv, &styles[i]);
    return tn_lab_run_together(workload->lab, company, runs, outcomes, error);
}

bool tn_workload_check(const TnWorkload *workload, const TnRunStyle *style, GError **error)
{
    const TnUserCommand check = {"check", workload->options->check};
    const TnLabRun run = {(const char *[]){"/bin/sh", "-c", check.line, NULL}, NULL,
                          settings_of(style), style->time_limit, style->tracing};
    g_auto(TnOutcome) outcome = {0};

    return check.line == NULL
        || (tn_lab_run(workload->lab, &run, &outcome, error)
            && (outcome.exit.status == 0 || fail_command(&check, &outcome, error)));
}

/* The figure in the last match, since a benchmark's summary comes at its end. */
static char *find_figure(GRegex *metric, GBytes *bytes)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autoptr(GMatchInfo) match = NULL;
    char *figure = NULL;

    g_regex_match_full(metric, size > 0 ? text : "", (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_free(figure);
        figure = g_match_info_fetch(match, 1);
    }
    return figure;
}

static bool read_metric(const TnWorkload *workload, const TnOutcome *outcome, double *cost,
                        GError **error)
{
    g_autofree char *figure = find_figure(workload->metric, outcome->output);
    char *end = NULL;

    if (figure == NULL)
        figure = find_figure(workload->metric, outcome->errors);
    if (figure == NULL)
        return tn_fail(error, "nothing that the benchmark printed matches --metric '%s'",
                       workload->options->metric);

    double value = g_ascii_strtod(g_strstrip(figure), &end);
    if (*end != '\0' || !isfinite(value) || value <= 0)
        return tn_fail(
            error, "--metric found \"%s\", which is not a positive number such as 1234.5", figure);
    *cost = workload->options->higher_is_better ? 1 / value : value;
    return true;
}

bool tn_workload_cost(const TnWorkload *workload, const TnOutcome *outcome, double *cost,
                      GError **error)
{
    *cost = outcome->exit.seconds;
    return workload->metric == NULL || read_metric(workload, outcome, cost, error);
}

bool tn_workload_fail_unused(const TnWorkload *workload, const char *role, const TnBuild *build,
                             GError **error)
{
    g_autoptr(TnWords) linked = tn_build_linked(build);
    const char *path = tn_build_result_program(build->result) ?: tn_words_argv(linked)[0];
    const char *relative = tn_path_within(tn_lab_project(workload->lab), path);

    return tn_fail(error,
                   "the %s command never ran the project's code\n"
                   "It must use what the build makes, such as %s%s, and not an installed copy.",
                   role, relative != path ? "./" : "", relative);
}

#include "fdo/subject/workload.h"

#include "base/file.h"
#include "fdo/agent_text.h"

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

static bool read_weights(TnWorkload *workload, const char *list, GError **error)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s*,\\s*|\\s+", list ?: "", G_REGEX_RAW, 0);
    double sum = 0;

    if (workload->parts > TN_MOST_BENCHES)
        return tn_fail_as(error, TN_ERROR_USAGE, "--bench may be given at most %d times",
                          TN_MOST_BENCHES);
    if (list != NULL
        && (g_strv_length(words) != workload->parts || workload->options->benches == NULL))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--weights needs one number for each --bench, as in 3,1");
    for (guint i = 0; i < workload->parts; i++) {
        char *end = "";
        double weight = list != NULL ? g_ascii_strtod(words[i], &end) : 1;

        if (*end != '\0' || !(weight > 0 && weight < 1e100))
            return tn_fail_as(error, TN_ERROR_USAGE, "--weights takes positive numbers, not \"%s\"",
                              words[i]);
        sum += workload->weights[i] = weight;
    }
    for (guint i = 0; i < workload->parts; i++)
        workload->weights[i] /= sum;
    return true;
}

static bool check_options(const TnFdoOptions *options, GError **error)
{
    const double longest_budget = 366 * 24 * 3600;

    if (!(options->budget >= 0 && options->budget <= longest_budget))
        return tn_fail_as(error, TN_ERROR_USAGE, "--budget must be seconds, of at most a year");
    if (!(options->tolerance >= 0 && isfinite(options->tolerance)))
        return tn_fail_as(error, TN_ERROR_USAGE, "--tolerance can't be negative");
    if (options->higher_is_better && options->metric == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--higher-is-better needs --metric, whose figure it describes");
    if (!g_strv_contains((const char *[]){"auto", "whole", NULL}, options->timing ?: "auto"))
        return tn_fail_as(error, TN_ERROR_USAGE, "--timing takes auto or whole, not \"%s\"",
                          options->timing);
    if ((options->serve == NULL) != (options->ready == NULL))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--serve and --ready go together\nGive a command that fails until the "
                          "server answers, as in --ready 'redis-cli ping'.");
    return options->serve == NULL || options->mpi == NULL
        || tn_fail_as(error, TN_ERROR_USAGE, "--serve and --mpi can't be used together");
}

TnWorkload *tn_workload_new(const TnFdoOptions *options, TnLab *lab, GError **error)
{
    g_autoptr(TnWorkload) workload = g_new(TnWorkload, 1);

    *workload =
        (TnWorkload){options, lab, g_array_new(false, false, sizeof(TnUserCommand)),
                     .ignored = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                     .created = g_get_real_time() / G_USEC_PER_SEC};
    for (char **line = options->train; line != NULL && *line != NULL; line++)
        g_array_append_vals(workload->commands, &(TnUserCommand){TN_TRAINING_COMMAND, *line}, 1);
    workload->training_count = workload->commands->len;
    for (char **line = options->benches; line != NULL && *line != NULL; line++)
        g_array_append_vals(workload->commands, &(TnUserCommand){TN_BENCHMARK_COMMAND, *line}, 1);
    workload->first_timed = options->benches != NULL ? workload->training_count : 0;
    workload->parts = MAX(workload->commands->len - workload->training_count, 1);
    if (!check_options(options, error) || !read_weights(workload, options->weights, error))
        return NULL;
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

char *tn_workload_part_name(const TnWorkload *workload, guint part)
{
    const TnFdoOptions *options = workload->options;

    return options->benches != NULL ? g_strdup(options->benches[part])
                                    : g_strjoinv("; ", options->train);
}

TnWords *tn_workload_lines(const TnFdoOptions *options)
{
    const char *const others[] = {options->check, options->prepare, options->build, options->serve,
                                  options->ready};
    TnWords *lines = tn_words_new(NULL);

    tn_words_extend(lines, TN_STRV(options->train));
    tn_words_extend(lines, TN_STRV(options->benches));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        tn_words_add(lines, others[i], NULL);
    return lines;
}

const char *tn_workload_line(const TnWorkload *workload, guint index)
{
    return g_array_index(workload->commands, TnUserCommand, index).line;
}

static bool check_outcome(const TnWorkload *workload, TnUserCommand command,
                          const TnOutcome *outcome, GError **error)
{
    if (outcome->exit.status == 0)
        return true;
    if (outcome->prepare_failed)
        command = (TnUserCommand){N_("the prepare command"), workload->options->prepare};

    g_autofree char *how = outcome->server_failure != NULL
        ? tn_agent_text_translate(outcome->server_failure)
        : tn_exit_describe(&outcome->exit);
    g_autofree char *said = tn_outcome_ending(outcome);
    if (outcome->server_failure != NULL)
        tn_fail(error, "the server %s: %s", how, workload->options->serve);
    else
        /* Translators: "the training command", "exited with status 1", and its line. */
        tn_fail(error, "%s %s: %s", _(command.role), how, command.line);
    if (g_str_has_prefix(outcome->server_failure ?: "", "was not started"))
        return tn_error_hint(error,
                             "Another server may be answering, which the load must not reach. Give "
                             "this one a port or socket of its own.");
    return *said != '\0' && tn_error_hint(error, "%s", said);
}

/* The words of one run. */
typedef struct {
    TnWords *argv, *server;
    TnLabRun run;
} Invocation;

static void clear_invocation(Invocation *invocation)
{
    g_clear_pointer(&invocation->argv, g_array_unref);
    g_clear_pointer(&invocation->server, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, clear_invocation)

/* A --ready that only waits can't tell of another server. */
static TnServer describe_server(const TnFdoOptions *options, const TnRunStyle *style, TnWords *argv)
{
    bool only_waits =
        g_regex_match_simple("^\\s*(sleep [\\d.]+s?|true|:)\\s*$", options->ready, G_REGEX_RAW, 0);

    tn_words_extend(argv, style->wrapper);
    tn_words_add(argv, "/bin/sh", "-c", options->serve, NULL);
    return (TnServer){tn_words_argv(argv), options->ready,
                      style->tracing == TN_TRACE_ALL && !only_waits, !style->is_untimed};
}

static Invocation invoke(const TnFdoOptions *options, const char *line, const TnRunStyle *style,
                         bool is_check)
{
    Invocation invocation = {tn_words_new(NULL), tn_words_new(NULL)};
    g_autofree char *launcher = g_strconcat(options->mpi, " \"$@\"", NULL);

    if (launcher != NULL && !is_check)
        tn_words_add(invocation.argv, "/bin/sh", "-c", launcher, "sh", NULL);
    tn_words_extend(invocation.argv, options->serve == NULL ? style->wrapper : NULL);
    tn_words_add(invocation.argv, "/bin/sh", "-c", line, NULL);
    invocation.run = (TnLabRun){tn_words_argv(invocation.argv),
                                is_check && options->serve == NULL ? NULL : options->prepare,
                                style->run != NULL ? tn_words_argv(style->run->settings) : NULL,
                                style->time_limit,
                                style->tracing,
                                style->fast_clock};
    if (options->serve != NULL)
        invocation.run.server = describe_server(options, style, invocation.server);
    return invocation;
}

static TnUserCommand command_at(const TnWorkload *workload, guint index, const TnRunSpec *run)
{
    TnUserCommand command = g_array_index(workload->commands, TnUserCommand, index);

    command.line = run != NULL && run->line != NULL ? run->line : command.line;
    return command;
}

bool tn_workload_succeeded(const TnWorkload *workload, guint index, const TnRunSpec *run,
                           const TnOutcome *outcome, GError **error)
{
    return check_outcome(workload, command_at(workload, index, run), outcome, error);
}

bool tn_workload_run(const TnWorkload *workload, guint index, const TnRunStyle *style,
                     TnOutcome *outcome, GError **error)
{
    TnUserCommand command = command_at(workload, index, style->run);
    g_auto(Invocation) invocation = invoke(workload->options, command.line, style, false);

    invocation.run.server.is_warmed &= index >= workload->first_timed;
    return tn_lab_run(workload->lab, &invocation.run, outcome, error)
        && check_outcome(workload, command, outcome, error);
}

bool tn_workload_run_together(const TnWorkload *workload, guint index, TnCompany company,
                              const TnRunStyle *styles, TnOutcome *outcomes, GError **error)
{
    Invocation invocations[TN_LAB_MOST_PLACES] = {0};
    TnLabRun runs[TN_LAB_MOST_PLACES] = {0};

    for (unsigned i = 0; i < company.count; i++) {
        invocations[i] = invoke(workload->options, command_at(workload, index, styles[i].run).line,
                                &styles[i], false);
        runs[i] = invocations[i].run;
    }

    bool ran = tn_lab_run_together(workload->lab, company, runs, outcomes, error);
    for (unsigned i = 0; i < company.count; i++)
        clear_invocation(&invocations[i]);
    return ran;
}

bool tn_workload_check(const TnWorkload *workload, const TnRunStyle *style, GError **error)
{
    const TnUserCommand check = {N_("the check command"), workload->options->check};
    g_auto(Invocation) invocation = invoke(workload->options, check.line, style, true);
    g_auto(TnOutcome) outcome = {0};

    invocation.run.server.is_warmed = false;
    return check.line == NULL
        || (tn_lab_run(workload->lab, &invocation.run, &outcome, error)
            && check_outcome(workload, check, &outcome, error));
}

/* The figure in the last match, since a benchmark's summary comes at its end. Sets *REST, unless
 * that is NULL, to some of what follows it. */
static char *find_figure_in(GRegex *metric, GBytes *bytes, char **rest)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autoptr(GMatchInfo) match = NULL;
    int start = -1, end = -1;
    bool is_found = false;

    g_regex_match_full(metric, size > 0 ? text : "", (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        is_found = true;
        if (!g_match_info_fetch_pos(match, 1, &start, &end) || start < 0)
            start = end = 0;
    }
    if (is_found && rest != NULL)
        *rest = g_strndup(text + end, MIN(size - (gsize)end, 40));
    return is_found ? g_strndup(text + start, (gsize)(end - start)) : NULL;
}

static char *find_figure(const TnWorkload *workload, const TnOutcome *outcome, char **rest)
{
    return find_figure_in(workload->metric, outcome->output, rest)
        ?: find_figure_in(workload->metric, outcome->errors, rest);
}

const char *tn_workload_unit(const TnWorkload *workload, const TnOutcome *outcome)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^ ?([A-Za-z/]+(?: per [a-z]+)?)(?=$|[\\s,;.)])", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *rest = NULL;

    if (workload->metric == NULL)
        return "s";
    g_free(find_figure(workload, outcome, &rest));

    g_autofree char *unit =
        g_regex_match(regex, rest ?: "", 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    return g_intern_string(unit ?: "metric");
}

static bool read_metric(const TnWorkload *workload, const TnOutcome *outcome, double *cost,
                        GError **error)
{
    g_autofree char *figure = find_figure(workload, outcome, NULL);
    char *end = NULL;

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
                   "%s never ran the project's code\n"
                   "It must use what the build makes, such as %s%s, and not an installed copy.",
                   _(role), relative != path ? "./" : "", relative);
}

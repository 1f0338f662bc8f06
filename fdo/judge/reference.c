#include "fdo/judge/reference.h"

#include "base/file.h"
#include "fdo/judge/expectation.h"

enum {
    FIRST_TIME_LIMIT = 3600,
    LEAST_TIME_LIMIT = 30,
    TIME_LIMIT_IN_RUNS = 10,
    RUNS_ON_FIRST_DOUBT = 2,
    NAMES_IN_A_MESSAGE = 3,
};

struct TnReference {
    const TnWorkload *workload;
    TnCompareRules rules;
    GPtrArray *expectations; /* by command */
    TnTrial baseline;
    TnBehaviour behaviour;
    TnAccesses *training_inputs;
    bool has_doubted;
};

bool tn_reference_run(TnReference *reference, TnCommands commands, TnTracing tracing, TnPass *pass,
                      GError **error)
{
    return tn_pass_run(reference->workload, &reference->baseline, commands,
                       (TnRunStyle){tracing, .time_limit = reference->behaviour.time_limit}, pass,
                       error);
}

static void learn(const TnReference *reference, const TnPass *pass, bool fast)
{
    for (guint i = 0; i < pass->products->len; i++)
        tn_expectation_learn(reference->expectations->pdata[pass->commands.first + i],
                             pass->products->pdata[i], fast);
}

static bool check_pass(const TnReference *reference, const TnPass *pass, GError **error)
{
    for (guint i = 0; i < pass->products->len; i++)
        if (!tn_expectation_check(reference->expectations->pdata[pass->commands.first + i],
                                  pass->products->pdata[i], error))
            return false;
    return true;
}

static bool check_for_results(const TnReference *reference, GError **error)
{
    for (guint i = 0; i < reference->expectations->len; i++)
        if (tn_expectation_has_result(reference->expectations->pdata[i]))
            return true;
    return reference->workload->options->check != NULL
        || reference->workload->options->may_show_nothing
        || tn_fail(
               error,
               "nothing that the commands print or write can be compared, so a wrong result "
               "could not be told from a right one\n"
               "Have a command print its results, name a result file with --compare FILE, or "
               "give a test with --check CMD.\n"
               "If they vary because state is left outside the project, reset it with --prepare "
               "CMD.");
}

/* A fast clock may make a program time out, or wait for ever. Then it just shows nothing. */
static void learn_from_fast_clock(TnReference *reference)
{
    const TnBehaviour *behaviour = &reference->behaviour;
    const TnRunStyle style = {.tracing = TN_TRACE_IF_NEEDED,
                              .fast_clock = true,
                              .time_limit = 2
                                  + 3 * MAX(behaviour->training_seconds, behaviour->timed_seconds)};
    g_auto(TnPass) pass = {0};

    tn_pass_run(reference->workload, &reference->baseline, tn_all_commands(reference->workload),
                style, &pass, NULL);
    learn(reference, &pass, true);
}

/* Two runs of the baseline may agree by chance, so a difference sends it round again. */
bool tn_reference_judge(TnReference *reference, const TnPass *pass, GError **error)
{
    if (check_pass(reference, pass, NULL))
        return true;
    for (int i = 0; i < (reference->has_doubted ? 1 : RUNS_ON_FIRST_DOUBT); i++) {
        g_auto(TnPass) again = {0};

        if (!tn_reference_run(reference, pass->commands, TN_TRACE_IF_NEEDED, &again, error))
            return tn_error_prefix(error, "running the baseline again");
        learn(reference, &again, false);
    }
    if (!reference->has_doubted)
        learn_from_fast_clock(reference);
    reference->has_doubted = true;
    return check_for_results(reference, error) && check_pass(reference, pass, error);
}

bool tn_reference_learn(TnReference *reference, const TnPass *pass, GError **error)
{
    if (check_pass(reference, pass, NULL))
        return true;
    learn(reference, pass, false);
    return check_for_results(reference, error);
}

static bool uses_build(const TnPass *pass, guint first, guint end)
{
    for (guint i = first; i < end; i++)
        if (!tn_pass_outcome(pass, i)->ignored_build)
            return true;
    return first == end;
}

static bool check_use(const TnReference *reference, const TnPass *pass, GError **error)
{
    const TnWorkload *workload = reference->workload;
    const TnBuild *build = reference->baseline.build;

    if (workload->options->may_ignore_build)
        return true;
    if (!uses_build(pass, 0, workload->training_count))
        return tn_workload_fail_unused(workload, TN_TRAINING_COMMAND, build, error);
    return uses_build(pass, workload->training_count, workload->commands->len)
        || tn_workload_fail_unused(workload, TN_BENCHMARK_COMMAND, build, error);
}

static bool check_named_files(const TnReference *reference, GError **error)
{
    const TnWorkload *workload = reference->workload;

    for (char **file = workload->options->compare; file != NULL && *file != NULL; file++) {
        g_autofree char *name = tn_product_name(workload, *file);
        bool written = false;

        for (guint i = 0; i < reference->expectations->len; i++)
            written |= tn_expectation_has_file(reference->expectations->pdata[i], name);
        if (!written)
            return tn_fail(error, "no command wrote %s, which --compare names", *file);
    }
    return true;
}

static bool observe_first(TnReference *reference, GError **error)
{
    const TnWorkload *workload = reference->workload;
    TnPass *pass = &reference->behaviour.traced;
    TnFigures figures;

    if (!tn_reference_run(reference, tn_all_commands(workload), TN_TRACE_ALL, pass, error)) {
        tn_lab_doubt(workload->lab, *error);
        return tn_error_hint(error,
                             "It runs with no input in %s; make it work there by hand first.",
                             tn_lab_project(workload->lab));
    }
    learn(reference, pass, false);
    reference->behaviour.training_inputs = reference->training_inputs =
        tn_pass_accesses(pass, (TnCommands){0, workload->training_count});
    return check_use(reference, pass, error)
        && tn_pass_figures(workload, pass, tn_timed_commands(workload), &figures, error);
}

/* The first run was traced, which may have slowed it. */
static bool observe_second(TnReference *reference, GError **error)
{
    const TnWorkload *workload = reference->workload;
    TnBehaviour *behaviour = &reference->behaviour;
    TnPass *pass = &behaviour->plain;

    if (!tn_reference_run(reference, tn_all_commands(workload), TN_TRACE_IF_NEEDED, pass, error))
        return tn_error_hint(error,
                             "It worked the first time. Reset its state with --prepare CMD.");
    learn(reference, pass, false);
    tn_pass_usage(pass, (TnCommands){0, workload->training_count}, &behaviour->training_seconds);
    tn_pass_usage(pass, tn_timed_commands(workload), &behaviour->timed_seconds);
    return true;
}

static bool check_baseline(const TnReference *reference, GError **error)
{
    const TnRunStyle style = {.tracing = TN_TRACE_ALL,
                              .time_limit = reference->behaviour.time_limit};

    if (tn_workload_check(reference->workload, &style, error))
        return true;
    tn_lab_doubt(reference->workload->lab, *error);
    return tn_error_hint(error, "The baseline must pass --check before candidates can.");
}

static void warn_of_left_out(const TnReference *reference, TnEvents *events)
{
    g_autoptr(TnWords) left_out = tn_words_new(NULL);

    g_free(tn_reference_describe(reference, left_out));
    for (guint i = 0; i < MIN(left_out->len, NAMES_IN_A_MESSAGE); i++)
        tn_emit_warning(events, "%s varies between runs of the baseline, so it is not compared",
                        tn_words_argv(left_out)[i]);
}

TnReference *tn_reference_observe(const TnWorkload *workload, const TnBuild *baseline,
                                  const char *name, TnEvents *events, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(events, "observe", "Running %s", name);
    g_autoptr(TnReference) reference = g_new(TnReference, 1);
    g_autoptr(GTimer) timer = g_timer_new();

    *reference =
        (TnReference){workload,
                      {workload->ignored, workload->options->tolerance, workload->created - 1},
                      g_ptr_array_new_with_free_func((GDestroyNotify)tn_expectation_free),
                      {baseline},
                      {.time_limit = MAX(FIRST_TIME_LIMIT, workload->options->budget)}};
    for (guint i = 0; i < workload->commands->len; i++)
        g_ptr_array_add(reference->expectations,
                        tn_expectation_new(tn_workload_line(workload, i), &reference->rules));
    if (!observe_first(reference, error) || !observe_second(reference, error)
        || !check_named_files(reference, error) || !check_for_results(reference, error)
        || !check_baseline(reference, error))
        return NULL;
    reference->behaviour.time_limit =
        LEAST_TIME_LIMIT + TIME_LIMIT_IN_RUNS * g_timer_elapsed(timer, NULL);
    warn_of_left_out(reference, events);
    tn_step_done(step);
    return g_steal_pointer(&reference);
}

void tn_reference_free(TnReference *reference)
{
    g_ptr_array_unref(reference->expectations);
    tn_pass_clear(&reference->behaviour.traced);
    tn_pass_clear(&reference->behaviour.plain);
    g_clear_pointer(&reference->training_inputs, tn_accesses_free);
    g_free(reference);
}

const TnBehaviour *tn_reference_behaviour(const TnReference *reference)
{
    return &reference->behaviour;
}

const TnWorkload *tn_reference_workload(const TnReference *reference)
{
    return reference->workload;
}

const TnTrial *tn_reference_baseline(const TnReference *reference)
{
    return &reference->baseline;
}

/* --check comes before the judging, which may run the baseline in the same workspace. */
bool tn_reference_qualify(TnReference *reference, TnTrial *trial, bool *failed_check,
                          GError **error)
{
    const TnRunStyle style = {.tracing = TN_TRACE_IF_NEEDED,
                              .time_limit = reference->behaviour.time_limit,
                              .run = trial->run};
    g_auto(TnPass) pass = {0};

    *failed_check = false;
    if (!tn_pass_run(reference->workload, trial, tn_all_commands(reference->workload), style, &pass,
                     error))
        return false;
    if (trial->may_differ)
        return true;
    *failed_check = !tn_workload_check(reference->workload, &style, error);
    return !*failed_check && tn_reference_judge(reference, &pass, error);
}

char *tn_reference_describe(const TnReference *reference, TnWords *left_out)
{
    static const char *const caveats[] = {
        [TN_REPEATS_IN_ANY_ORDER] = N_(", with lines in any order"),
        [TN_REPEATS_SOME_WORDS] = N_(", allowing for words that vary between runs"),
        [TN_REPEATS_SOME_LINES] = N_(", allowing for lines that vary between runs"),
    };
    const TnFdoOptions *options = reference->workload->options;
    g_autoptr(TnWords) files = tn_words_new(NULL);
    GString *text = g_string_new(_("exit status"));
    TnRepeats least = TN_REPEATS_ALL;

    for (guint i = 0; i < reference->expectations->len; i++) {
        TnRepeats repeats =
            tn_expectation_describe(reference->expectations->pdata[i], files, left_out);

        least = MAX(least, repeats);
    }
    for (guint i = 0; i < MIN(files->len, NAMES_IN_A_MESSAGE); i++)
        g_string_append_printf(text, _(", %s"), tn_words_argv(files)[i]);
    if (files->len > NAMES_IN_A_MESSAGE)
        g_string_append_printf(text, _(", %u more files"), files->len - NAMES_IN_A_MESSAGE);
    g_string_append(text, _(" and output"));
    if (least != TN_REPEATS_ALL)
        g_string_append(text, _(caveats[least]));
    if (reference->rules.ignored->len > (reference->workload->notice != NULL))
        g_string_append(text, _(", less the ignored lines"));
    if (options->tolerance > 0)
        g_string_append_printf(text, _(", to a tolerance of %g"), options->tolerance);
    if (options->check != NULL)
        g_string_append_printf(text, _("; checked by `%s`"), options->check);
    return g_string_free(text, false);
}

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

/* One pass over the commands: what each produced, and how long it took. */
typedef struct {
    GPtrArray *products; /* by command, from the first that it ran */
    GArray *outcomes;
} Pass;

static void clear_pass(Pass *pass)
{
    g_clear_pointer(&pass->products, g_ptr_array_unref);
    g_clear_pointer(&pass->outcomes, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, clear_pass)

static TnOutcome *outcome_at(const Pass *pass, guint index)
{
    return &g_array_index(pass->outcomes, TnOutcome, index);
}

/* The benchmark may need what the training left, so a first pass keeps that for the timed runs. */
static bool start_benchmark(const TnReference *reference, TnTrial *trial, GError **error)
{
    TnLab *lab = reference->workload->lab;

    if (trial->start != NULL)
        return tn_lab_activate(lab, trial->start, error);
    trial->start = tn_lab_capture(lab, error);
    return trial->start != NULL;
}

static bool run_pass(const TnReference *reference, TnTrial *trial, guint first, TnRunStyle style,
                     Pass *pass, GError **error)
{
    const TnWorkload *workload = reference->workload;

    *pass = (Pass){g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                   g_array_new(false, true, sizeof(TnOutcome))};
    g_array_set_clear_func(pass->outcomes, (GDestroyNotify)tn_outcome_clear);
    g_array_set_size(pass->outcomes, workload->commands->len - first);
    style.run = trial->run;
    style.time_limit = style.time_limit ?: reference->behaviour.time_limit;
    if (workload->first_timed == 0)
        trial->start = trial->build->image;
    for (guint i = first; i < workload->commands->len; i++) {
        if (!(i == workload->first_timed
                  ? start_benchmark(reference, trial, error)
                  : i > 0 || tn_lab_activate(workload->lab, trial->build->image, error)))
            return false;

        TnProducts *products =
            tn_products_take(workload, i, &style, trial->build, outcome_at(pass, i - first), error);
        if (products == NULL)
            return false;
        g_ptr_array_add(pass->products, products);
    }
    return true;
}

static void learn(const TnReference *reference, const Pass *pass, guint first, bool fast)
{
    for (guint i = 0; i < pass->products->len; i++)
        tn_expectation_learn(reference->expectations->pdata[first + i], pass->products->pdata[i],
                             fast);
}

static bool check_pass(const TnReference *reference, const Pass *pass, guint first, GError **error)
{
    for (guint i = 0; i < pass->products->len; i++)
        if (!tn_expectation_check(reference->expectations->pdata[first + i],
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
static void learn_from_fast_clock(TnReference *reference, guint first)
{
    const TnBehaviour *behaviour = &reference->behaviour;
    const TnRunStyle style = {.tracing = TN_TRACE_IF_NEEDED,
                              .fast_clock = true,
                              .time_limit = 2
                                  + 3 * MAX(behaviour->training_seconds, behaviour->timed_seconds)};
    g_auto(Pass) pass = {0};

    run_pass(reference, &reference->baseline, first, style, &pass, NULL);
    learn(reference, &pass, first, true);
}

/* Two runs of the baseline may agree by chance, so a difference sends it round again. */
static bool judge(TnReference *reference, const Pass *pass, guint first, GError **error)
{
    if (check_pass(reference, pass, first, NULL))
        return true;
    for (int i = 0; i < (reference->has_doubted ? 1 : RUNS_ON_FIRST_DOUBT); i++) {
        g_auto(Pass) again = {0};

        if (!run_pass(reference, &reference->baseline, first,
                      (TnRunStyle){.tracing = TN_TRACE_IF_NEEDED}, &again, error))
            return tn_error_prefix(error, "running the baseline again");
        learn(reference, &again, first, false);
    }
    if (!reference->has_doubted)
        learn_from_fast_clock(reference, 0);
    reference->has_doubted = true;
    return check_for_results(reference, error) && check_pass(reference, pass, first, error);
}

static bool uses_build(const Pass *pass, guint first, guint end)
{
    for (guint i = first; i < end; i++)
        if (!outcome_at(pass, i)->ignored_build)
            return true;
    return first == end;
}

static bool check_use(const TnReference *reference, const Pass *pass, GError **error)
{
    const TnWorkload *workload = reference->workload;
    const TnBuild *build = reference->baseline.build;

    if (!uses_build(pass, 0, workload->training_count))
        return tn_workload_fail_unused(workload, "training", build, error);
    return uses_build(pass, workload->training_count, workload->commands->len)
        || tn_workload_fail_unused(workload, "benchmark", build, error);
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

static void note_training_inputs(TnReference *reference, const Pass *pass)
{
    g_autoptr(TnAccesses) inputs = tn_accesses_new();

    for (guint i = 0; i < reference->workload->training_count; i++) {
        if (outcome_at(pass, i)->accesses == NULL)
            return;
        tn_accesses_merge(inputs, outcome_at(pass, i)->accesses);
    }
    reference->behaviour.training_inputs = reference->training_inputs = g_steal_pointer(&inputs);
}

static bool sum_costs(const TnWorkload *workload, const Pass *pass, guint first, double *cost,
                      GError **error)
{
    *cost = 0;
    for (guint i = workload->first_timed; i < workload->commands->len; i++) {
        double part = 0;

        if (!tn_workload_cost(workload, outcome_at(pass, i - first), &part, error))
            return false;
        *cost += part;
    }
    return true;
}

static bool observe_first(TnReference *reference, GError **error)
{
    const TnWorkload *workload = reference->workload;
    g_auto(Pass) pass = {0};
    double cost = 0;

    if (!run_pass(reference, &reference->baseline, 0, (TnRunStyle){.tracing = TN_TRACE_ALL}, &pass,
                  error)) {
        tn_lab_doubt(workload->lab, *error);
        return tn_error_hint(error,
                             "It runs with no input in %s; make it work there by hand first.",
                             tn_lab_project(workload->lab));
    }
    learn(reference, &pass, 0, false);
    note_training_inputs(reference, &pass);
    return check_use(reference, &pass, error) && sum_costs(workload, &pass, 0, &cost, error);
}

/* The first run was traced, which may have slowed it. */
static bool observe_second(TnReference *reference, GError **error)
{
    const TnWorkload *workload = reference->workload;
    TnBehaviour *behaviour = &reference->behaviour;
    g_auto(Pass) pass = {0};

    if (!run_pass(reference, &reference->baseline, 0, (TnRunStyle){.tracing = TN_TRACE_IF_NEEDED},
                  &pass, error))
        return tn_error_hint(error,
                             "It worked the first time. Reset its state with --prepare CMD.");
    learn(reference, &pass, 0, false);
    for (guint i = 0; i < workload->commands->len; i++) {
        double seconds = outcome_at(&pass, i)->exit.seconds;

        behaviour->training_seconds += i < workload->training_count ? seconds : 0;
        behaviour->timed_seconds += i >= workload->first_timed ? seconds : 0;
    }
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
                                  TnEvents *events, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(events, "observe", "Running the baseline");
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
    g_clear_pointer(&reference->training_inputs, tn_accesses_free);
    g_free(reference);
}

const TnBehaviour *tn_reference_behaviour(const TnReference *reference)
{
    return &reference->behaviour;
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
    g_auto(Pass) pass = {0};

    *failed_check = false;
    if (!run_pass(reference, trial, 0, style, &pass, error))
        return false;
    *failed_check = !tn_workload_check(reference->workload, &style, error);
    return !*failed_check && judge(reference, &pass, 0, error);
}

bool tn_reference_prepare(const TnReference *reference, TnTrial *trial, GError **error)
{
    g_auto(Pass) pass = {0};

    return run_pass(reference, trial, 0, (TnRunStyle){.tracing = TN_TRACE_IF_NEEDED}, &pass, error);
}

bool tn_reference_measure(TnReference *reference, const TnTrial *trial, bool compares, double *cost,
                          GError **error)
{
    guint first = reference->workload->first_timed;
    TnTrial own = *trial;
    g_auto(Pass) pass = {0};

    if (!run_pass(reference, &own, first, (TnRunStyle){.tracing = TN_TRACE_IF_NEEDED}, &pass, error)
        || !sum_costs(reference->workload, &pass, first, cost, error))
        return false;
    if (trial->build != reference->baseline.build)
        return !compares || judge(reference, &pass, first, error);
    if (check_pass(reference, &pass, first, NULL))
        return true;
    learn(reference, &pass, first, false);
    return check_for_results(reference, error);
}

char *tn_reference_describe(const TnReference *reference, TnWords *left_out)
{
    static const char *const caveats[] = {
        [TN_REPEATS_ALL] = "",
        [TN_REPEATS_IN_ANY_ORDER] = ", with lines in any order",
        [TN_REPEATS_SOME_WORDS] = ", allowing for words that vary between runs",
        [TN_REPEATS_SOME_LINES] = ", allowing for lines that vary between runs",
    };
    const TnFdoOptions *options = reference->workload->options;
    g_autoptr(TnWords) files = tn_words_new(NULL);
    GString *text = g_string_new("exit status");
    TnRepeats least = TN_REPEATS_ALL;

    for (guint i = 0; i < reference->expectations->len; i++) {
        TnRepeats repeats =
            tn_expectation_describe(reference->expectations->pdata[i], files, left_out);

        least = MAX(least, repeats);
    }
    for (guint i = 0; i < MIN(files->len, NAMES_IN_A_MESSAGE); i++)
        g_string_append_printf(text, ", %s", tn_words_argv(files)[i]);
    if (files->len > NAMES_IN_A_MESSAGE)
        g_string_append_printf(text, ", %u more files", files->len - NAMES_IN_A_MESSAGE);
    g_string_append_printf(text, " and output%s", caveats[least]);
    if (reference->rules.ignored->len > 0)
        g_string_append(text, ", less the ignored lines");
    if (options->tolerance > 0)
        g_string_append_printf(text, ", to a tolerance of %g", options->tolerance);
    if (options->check != NULL)
        g_string_append_printf(text, "; checked by `%s`", options->check);
    return g_string_free(text, false);
}

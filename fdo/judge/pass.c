#include "fdo/judge/pass.h"

#include <math.h>

TnCommands tn_all_commands(const TnWorkload *workload)
{
    return (TnCommands){0, workload->commands->len};
}

TnCommands tn_timed_commands(const TnWorkload *workload)
{
    return (TnCommands){workload->first_timed, workload->commands->len};
}

static void begin_pass(TnPass *pass, TnCommands commands)
{
    *pass = (TnPass){commands, g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                     g_array_new(false, true, sizeof(TnOutcome))};
    g_array_set_clear_func(pass->outcomes, (GDestroyNotify)tn_outcome_clear);
    g_array_set_size(pass->outcomes, commands.end - commands.first);
}

void tn_pass_clear(TnPass *pass)
{
    g_clear_pointer(&pass->products, g_ptr_array_unref);
    g_clear_pointer(&pass->outcomes, g_array_unref);
    g_clear_error(&pass->failure);
}

TnOutcome *tn_pass_outcome(const TnPass *pass, guint index)
{
    return &g_array_index(pass->outcomes, TnOutcome, index - pass->commands.first);
}

/* The benchmark may need what the training left, so a first pass keeps that for the timed runs. */
static bool start_benchmark(TnLab *lab, TnTrial *trial, GError **error)
{
    if (trial->start != NULL)
        return tn_lab_activate(lab, trial->start, error);
    trial->start = tn_lab_capture(lab, error);
    return trial->start != NULL;
}

bool tn_pass_run(const TnWorkload *workload, TnTrial *trial, TnCommands commands, TnRunStyle style,
                 TnPass *pass, GError **error)
{
    begin_pass(pass, commands);
    style.run = trial->run;
    if (workload->first_timed == 0)
        trial->start = trial->build->image;
    for (guint i = commands.first; i < commands.end; i++) {
        if (!(i == workload->first_timed
                  ? start_benchmark(workload->lab, trial, error)
                  : i > 0 || tn_lab_activate(workload->lab, trial->build->image, error)))
            return false;

        TnProducts *products =
            tn_products_take(workload, i, &style, trial->build, tn_pass_outcome(pass, i), error);
        if (products == NULL)
            return false;
        g_ptr_array_add(pass->products, products);
    }
    return true;
}

static void take_outcome(const TnWorkload *workload, const TnTrial *trial, unsigned place,
                         guint index, TnPass *pass)
{
    const TnOutcome *outcome = tn_pass_outcome(pass, index);

    if (pass->failure != NULL
        || !tn_workload_succeeded(workload, index, trial->run, outcome, &pass->failure))
        return;

    TnProducts *products = tn_products_find(workload, place, trial->build, outcome, &pass->failure);
    if (products != NULL)
        g_ptr_array_add(pass->products, products);
}

bool tn_passes_run_together(const TnWorkload *workload, const TnTrial *const *trials,
                            TnCompany company, TnCommands commands, double time_limit,
                            TnPass *passes, GError **error)
{
    TnRunStyle styles[TN_LAB_MOST_PLACES];

    for (unsigned i = 0; i < company.count; i++) {
        begin_pass(&passes[i], commands);
        styles[i] = (TnRunStyle){.time_limit = company.count * time_limit, .run = trials[i]->run};
        if (!tn_lab_activate_at(workload->lab, i,
                                commands.first > 0 ? trials[i]->start : trials[i]->build->image,
                                error))
            return false;
    }
    for (guint index = commands.first; index < commands.end; index++) {
        TnOutcome outcomes[TN_LAB_MOST_PLACES] = {0};
        bool ran = tn_workload_run_together(workload, index, company, styles, outcomes, error);

        for (unsigned i = 0; i < company.count; i++) {
            *tn_pass_outcome(&passes[i], index) = outcomes[i];
            if (ran)
                take_outcome(workload, trials[i], i, index, &passes[i]);
        }
        if (!ran)
            return false;
    }
    return true;
}

bool tn_pass_figures(const TnWorkload *workload, const TnPass *pass, TnCommands commands,
                     TnFigures *figures, GError **error)
{
    bool is_training = commands.first < workload->training_count;
    double seconds = 0;
    TnUsage usage = tn_pass_usage(pass, commands, &seconds);

    *figures = (TnFigures){1, .cpu_seconds = usage.cpu_seconds, usage.memory};
    for (guint i = commands.first; i < commands.end; i++) {
        double cost = tn_pass_outcome(pass, i)->exit.seconds;

        if (i >= workload->first_timed
            && !tn_workload_cost(workload, tn_pass_outcome(pass, i), &cost, error))
            return false;
        figures->parts[is_training ? 0 : i - commands.first] += cost;
    }
    for (guint i = 0; i < (is_training ? 1 : workload->parts); i++)
        figures->cost *= pow(figures->parts[i], is_training ? 1 : workload->weights[i]);
    return true;
}

TnUsage tn_pass_usage(const TnPass *pass, TnCommands commands, double *seconds)
{
    TnUsage sum = {0};

    *seconds = 0;
    for (guint i = commands.first; i < commands.end; i++) {
        const TnUsage *one = &tn_pass_outcome(pass, i)->usage;

        *seconds += tn_pass_outcome(pass, i)->exit.seconds;
        sum =
            (TnUsage){sum.cpu_seconds + one->cpu_seconds, sum.system_seconds + one->system_seconds,
                      MAX(sum.memory, one->memory), sum.preemptions + one->preemptions};
    }
    return sum;
}

TnAccesses *tn_pass_accesses(const TnPass *pass, TnCommands commands)
{
    g_autoptr(TnAccesses) accesses = tn_accesses_new();

    for (guint i = commands.first; i < commands.end; i++) {
        if (tn_pass_outcome(pass, i)->accesses == NULL)
            return NULL;
        tn_accesses_merge(accesses, tn_pass_outcome(pass, i)->accesses);
    }
    return g_steal_pointer(&accesses);
}

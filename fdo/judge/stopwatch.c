#include "fdo/judge/stopwatch.h"

enum {
    MOST_AT_ONCE = 4,
};

struct TnStopwatch {
    TnReference *reference;
    const TnWorkload *workload;
    TnCommands commands;
    TnEvents *events;
    bool is_prepared;
    TnTimingWay way;
    double seconds;
    unsigned rounds;
    GArray *spare;       /* of TnLap: rounds that ran beside the last, on other cores */
    unsigned spare_size; /* the laps of each */
};

TnStopwatch *tn_stopwatch_new(TnReference *reference, TnCommands commands, TnEvents *events)
{
    TnStopwatch *watch = g_new(TnStopwatch, 1);

    *watch = (TnStopwatch){reference, tn_reference_workload(reference), commands, events,
                           .spare = g_array_new(false, false, sizeof(TnLap))};
    tn_pass_usage(&tn_reference_behaviour(reference)->plain, commands, &watch->seconds);
    return watch;
}

void tn_stopwatch_free(TnStopwatch *watch)
{
    g_array_unref(watch->spare);
    g_free(watch);
}

/* Any other commands only ever check one build against another. */
static bool times_benchmark(const TnStopwatch *watch)
{
    return watch->commands.first == watch->workload->first_timed;
}

static void announce(const TnStopwatch *watch)
{
    if (!times_benchmark(watch))
        return;
    if (watch->way.sharing == TN_SHARING_NONE)
        tn_emit_note(watch->events, "Timing builds one after the other, since %s.", watch->way.why);
    else
        tn_emit_note(watch->events, "Timing builds %s, so that they meet the same noise.",
                     watch->way.sharing == TN_SHARING_CORE
                         ? "at once on one core, by their processor time"
                         : "in turns of 20 ms");
}

bool tn_stopwatch_prepare(TnStopwatch *watch, GError **error)
{
    if (watch->is_prepared)
        return true;
    watch->is_prepared =
        tn_sharing_choose(watch->reference, watch->commands,
                          times_benchmark(watch) ? MOST_AT_ONCE : 2, &watch->way, error);
    if (watch->is_prepared)
        announce(watch);
    return watch->is_prepared;
}

TnSharing tn_stopwatch_sharing(const TnStopwatch *watch)
{
    return watch->way.sharing;
}

void tn_stopwatch_stop_sharing(TnStopwatch *watch, const char *why)
{
    watch->way = (TnTimingWay){.why = why};
    g_array_set_size(watch->spare, 0);
    announce(watch);
}

double tn_stopwatch_seconds(const TnStopwatch *watch)
{
    return watch->seconds;
}

static bool is_baseline(const TnStopwatch *watch, const TnLap *lap)
{
    return lap->trial == tn_reference_baseline(watch->reference);
}

static bool goes_on(const TnStopwatch *watch, TnLap *lap, GError **error)
{
    if (lap->failure == NULL || !tn_lab_is_broken(watch->workload->lab))
        return true;
    g_propagate_error(error, g_steal_pointer(&lap->failure));
    return false;
}

/* The baseline shows what varies only when it runs alone. */
static void judge_pass(const TnStopwatch *watch, TnLap *lap, const TnPass *pass, bool alone)
{
    if (!tn_pass_cost(watch->workload, pass, watch->commands, &lap->cost, &lap->failure))
        return;
    if (alone && is_baseline(watch, lap))
        tn_reference_learn(watch->reference, pass, &lap->failure);
    else if (!lap->trial->may_differ)
        tn_reference_judge(watch->reference, pass, &lap->failure);
}

static bool run_alone(const TnStopwatch *watch, TnLap *lap, GError **error)
{
    const TnRunStyle style = {TN_TRACE_IF_NEEDED,
                              .time_limit = tn_reference_behaviour(watch->reference)->time_limit};
    TnTrial trial = *lap->trial;
    g_auto(TnPass) pass = {0};

    if (lap->failure == NULL
        && tn_pass_run(watch->workload, &trial, watch->commands, style, &pass, &lap->failure))
        judge_pass(watch, lap, &pass, true);
    return goes_on(watch, lap, error);
}

static bool run_in_random_order(const TnStopwatch *watch, TnLap *laps, unsigned count,
                                GError **error)
{
    g_autofree unsigned *order = g_new0(unsigned, count);

    for (unsigned i = 0; i < count; i++) {
        unsigned j = (unsigned)g_random_int_range(0, (int)i + 1);

        order[i] = order[j];
        order[j] = i;
    }
    for (unsigned i = 0; i < count; i++)
        if (!run_alone(watch, &laps[order[i]], error))
            return false;
    return true;
}

/* A failure in any of a build's runs is its lap's. */
static bool take_pass(TnStopwatch *watch, TnLap *lap, TnPass *pass, double *cost, GError **error)
{
    if (lap->failure == NULL && (lap->failure = g_steal_pointer(&pass->failure)) == NULL)
        judge_pass(watch, lap, pass, false);
    *cost = lap->cost;
    return goes_on(watch, lap, error);
}

/* Runs the group on each of COPIES cores, and makes all but the first of those rounds spare. Where
 * a file's pages lie in memory can change its speed for as long as that copy lasts, so each build
 * moves on to another workspace each time. */
static bool run_group(TnStopwatch *watch, TnLap *const *laps, unsigned size, unsigned copies,
                      GError **error)
{
    const TnCompany company = {watch->way.sharing, size * copies, size};
    const TnTrial *trials[TN_LAB_MOST_PLACES];
    TnPass passes[TN_LAB_MOST_PLACES] = {0};
    double costs[TN_LAB_MOST_PLACES] = {0};
    unsigned shift = watch->rounds++;

    for (unsigned place = 0; place < company.count; place++)
        trials[place] = laps[(place + shift) % size]->trial;

    bool ran =
        tn_passes_run_together(watch->workload, trials, company, watch->commands,
                               tn_reference_behaviour(watch->reference)->time_limit, passes, error);
    for (unsigned place = 0; place < company.count; place++) {
        unsigned index = (place + shift) % size;

        ran = ran
            && take_pass(watch, laps[index], &passes[place], &costs[place / size * size + index],
                         error);
        tn_pass_clear(&passes[place]);
    }
    for (unsigned i = 0; i < company.count; i++)
        if (i < size)
            laps[i]->cost = costs[i];
        else
            g_array_append_vals(watch->spare, &(TnLap){laps[i % size]->trial, costs[i]}, 1);
    watch->spare_size = size;
    return ran;
}

/* Another core serves only where one group is the whole round. */
static unsigned count_copies(const TnStopwatch *watch, unsigned size, unsigned count)
{
    return size == count && watch->way.sharing == TN_SHARING_CORE
        ? MIN(watch->way.room / size, g_get_num_processors())
        : 1;
}

static bool take_spare_round(TnStopwatch *watch, TnLap *laps, unsigned count)
{
    bool fits = watch->spare->len > 0 && watch->spare_size == count;

    for (unsigned i = 0; fits && i < count; i++) {
        fits = g_array_index(watch->spare, TnLap, i).trial == laps[i].trial;
        laps[i].cost = g_array_index(watch->spare, TnLap, i).cost;
    }
    g_array_remove_range(watch->spare, 0, fits ? count : watch->spare->len);
    return fits;
}

/* The first runs in each group, and the others' costs are multiples of its own there. */
static bool run_together(TnStopwatch *watch, TnLap *laps, unsigned count, GError **error)
{
    for (unsigned next = 1; next < count && laps[0].failure == NULL;) {
        TnLap *group[TN_LAB_MOST_PLACES] = {laps};
        unsigned size = 1;

        while (size < watch->way.width && next < count)
            group[size++] = &laps[next++];
        if (!run_group(watch, group, size, count_copies(watch, size, count), error))
            return false;
        for (unsigned i = 1; i < size; i++)
            group[i]->cost /= laps[0].cost;
    }
    laps[0].cost = 1;
    if (laps[0].failure == NULL || !is_baseline(watch, laps))
        return true;
    for (unsigned i = 0; i < count; i++)
        g_clear_error(&laps[i].failure);
    tn_stopwatch_stop_sharing(watch, "the results change in company");
    return run_in_random_order(watch, laps, count, error);
}

bool tn_stopwatch_round(TnStopwatch *watch, TnLap *laps, unsigned count, bool alone, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    bool is_whole = alone || watch->way.sharing == TN_SHARING_NONE;

    if (is_whole)
        g_array_set_size(watch->spare, 0);
    if (take_spare_round(watch, laps, count))
        return true;

    bool ran = is_whole ? run_in_random_order(watch, laps, count, error)
                        : run_together(watch, laps, count, error);
    if (!alone)
        watch->seconds +=
            (g_timer_elapsed(timer, NULL) / (count + watch->spare->len) - watch->seconds) / 2;
    for (unsigned i = 0; i < count; i++) {
        if (laps[i].failure != NULL)
            g_array_set_size(watch->spare, 0);
        if (!ran)
            g_clear_error(&laps[i].failure);
    }
    return ran;
}

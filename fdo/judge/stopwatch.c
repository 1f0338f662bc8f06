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
};

TnStopwatch *tn_stopwatch_new(TnReference *reference, TnCommands commands, TnEvents *events)
{
    TnStopwatch *watch = g_new(TnStopwatch, 1);

    *watch = (TnStopwatch){reference, tn_reference_workload(reference), commands, events};
    tn_pass_usage(&tn_reference_behaviour(reference)->plain, commands, &watch->seconds);
    return watch;
}

void tn_stopwatch_free(TnStopwatch *watch)
{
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

/* Where a file's pages lie in memory can change its speed for as long as that copy lasts. So each
 * build moves on to another workspace in each round. */
static bool run_group(TnStopwatch *watch, TnLap *const *laps, unsigned count, GError **error)
{
    const TnTrial *trials[TN_LAB_MOST_PLACES];
    TnPass passes[TN_LAB_MOST_PLACES] = {0};
    unsigned shift = watch->rounds++;

    for (unsigned place = 0; place < count; place++)
        trials[place] = laps[(place + shift) % count]->trial;

    bool ran =
        tn_passes_run_together(watch->workload, trials, count, watch->commands, watch->way.sharing,
                               tn_reference_behaviour(watch->reference)->time_limit, passes, error);
    for (unsigned place = 0; place < count; place++) {
        TnLap *lap = laps[(place + shift) % count];

        lap->failure = g_steal_pointer(&passes[place].failure);
        if (ran && lap->failure == NULL)
            judge_pass(watch, lap, &passes[place], false);
        ran = ran && goes_on(watch, lap, error);
        tn_pass_clear(&passes[place]);
    }
    return ran;
}

/* The first runs in each group, and the others' costs are multiples of its own there. */
static bool run_together(TnStopwatch *watch, TnLap *laps, unsigned count, GError **error)
{
    for (unsigned next = 1; next < count && laps[0].failure == NULL;) {
        TnLap *group[TN_LAB_MOST_PLACES] = {laps};
        unsigned size = 1;

        while (size < watch->way.width && next < count)
            group[size++] = &laps[next++];
        if (!run_group(watch, group, size, error))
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
    bool ran = alone || watch->way.sharing == TN_SHARING_NONE
        ? run_in_random_order(watch, laps, count, error)
        : run_together(watch, laps, count, error);

    watch->seconds += (g_timer_elapsed(timer, NULL) / count - watch->seconds) / 3;
    for (unsigned i = 0; !ran && i < count; i++)
        g_clear_error(&laps[i].failure);
    return ran;
}

#include "fdo/judge/stopwatch.h"

#include "fdo/judge/statistics.h"

enum {
    MOST_AT_ONCE = 4,
};

struct TnStopwatch {
    TnReference *reference;
    const TnWorkload *workload;
    GPtrArray *others; /* of TnReference */
    TnCommands commands;
    TnEvents *events;
    bool is_prepared;
    TnTimingWay way;
    double seconds;
    unsigned rounds;
    GArray *spare;       /* of TnLap: rounds that ran beside the last, on other cores */
    unsigned spare_size; /* the laps of each */
    GArray *history;     /* of TnLap: every run that succeeded */
};

TnStopwatch *tn_stopwatch_new(TnReference *reference, TnCommands commands, TnEvents *events)
{
    TnStopwatch *watch = g_new(TnStopwatch, 1);

    *watch = (TnStopwatch){reference,
                           tn_reference_workload(reference),
                           g_ptr_array_new(),
                           commands,
                           events,
                           .spare = g_array_new(false, false, sizeof(TnLap)),
                           .history = g_array_new(false, false, sizeof(TnLap))};
    tn_pass_usage(&tn_reference_behaviour(reference)->plain, commands, &watch->seconds);
    return watch;
}

void tn_stopwatch_free(TnStopwatch *watch)
{
    g_array_unref(watch->spare);
    g_array_unref(watch->history);
    g_ptr_array_unref(watch->others);
    g_free(watch);
}

/* Any other commands only ever check one build against another. */
static bool times_benchmark(const TnStopwatch *watch)
{
    return watch->commands.first == watch->workload->first_timed;
}

unsigned tn_stopwatch_parts(const TnStopwatch *watch)
{
    return times_benchmark(watch) ? watch->workload->parts : 1;
}

static void announce(const TnStopwatch *watch)
{
    if (!times_benchmark(watch))
        return;
    if (watch->way.sharing == TN_SHARING_NONE)
        tn_emit_note(watch->events, "Timing builds one after the other, since %s.",
                     _(watch->way.why));
    else if (watch->way.sharing == TN_SHARING_CORE)
        tn_emit_note(watch->events,
                     "Timing builds at once on one core, by their processor time, so that noise "
                     "affects them alike.");
    else
        tn_emit_note(watch->events,
                     "Timing builds in turns of 20 ms, so that noise affects them alike.");
}

void tn_stopwatch_heed(TnStopwatch *watch, TnReference *other)
{
    g_ptr_array_add(watch->others, other);
}

static TnTimingWay common_way(TnTimingWay one, TnTimingWay other)
{
    return one.sharing == other.sharing
        ? (TnTimingWay){one.sharing, MIN(one.width, other.width), MIN(one.room, other.room)}
        : (TnTimingWay){.why = other.why ?: N_("only some of them run in parallel")};
}

bool tn_stopwatch_prepare(TnStopwatch *watch, GError **error)
{
    unsigned most = !times_benchmark(watch) ? 2
        : watch->others->len > 0            ? MIN(watch->others->len + 1, MOST_AT_ONCE)
                                            : MOST_AT_ONCE;

    if (watch->is_prepared)
        return true;
    if (!tn_sharing_choose(watch->reference, watch->commands, most, &watch->way, error))
        return false;
    for (guint i = 0; i < watch->others->len && watch->way.sharing != TN_SHARING_NONE; i++) {
        TnTimingWay other;

        if (!tn_sharing_choose(watch->others->pdata[i], watch->commands, most, &other, error))
            return false;
        watch->way = common_way(watch->way, other);
    }
    announce(watch);
    return watch->is_prepared = true;
}

TnSharing tn_stopwatch_sharing(const TnStopwatch *watch)
{
    return watch->way.sharing;
}

const char *tn_stopwatch_way_name(const TnStopwatch *watch)
{
    static const char *const names[] = {
        [TN_SHARING_NONE] = "whole", [TN_SHARING_TURNS] = "turns", [TN_SHARING_CORE] = "one-core"};

    return names[watch->way.sharing];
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
    if (!tn_pass_figures(watch->workload, pass, watch->commands, &lap->figures, &lap->failure))
        return;
    g_array_append_vals(watch->history, lap, 1);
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
static bool take_pass(TnStopwatch *watch, TnLap *lap, TnPass *pass, TnFigures *figures,
                      GError **error)
{
    if (lap->failure == NULL && (lap->failure = g_steal_pointer(&pass->failure)) == NULL)
        judge_pass(watch, lap, pass, false);
    *figures = lap->figures;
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
    TnFigures costs[TN_LAB_MOST_PLACES] = {0};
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
            laps[i]->figures = costs[i];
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
        laps[i].figures = g_array_index(watch->spare, TnLap, i).figures;
    }
    g_array_remove_range(watch->spare, 0, fits ? count : watch->spare->len);
    return fits;
}

static void divide_costs(TnFigures *figures, TnFigures divisor)
{
    figures->cost /= divisor.cost;
    for (size_t i = 0; i < TN_MOST_BENCHES && divisor.parts[i] > 0; i++)
        figures->parts[i] /= divisor.parts[i];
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
            divide_costs(&group[i]->figures, laps[0].figures);
    }
    divide_costs(&laps[0].figures, laps[0].figures);
    if (laps[0].failure == NULL || !is_baseline(watch, laps))
        return true;
    for (unsigned i = 0; i < count; i++)
        g_clear_error(&laps[i].failure);
    tn_stopwatch_stop_sharing(watch, N_("the results change when several run at once"));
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

static double median_at(const GArray *laps, const TnTrial *trial, size_t offset)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));

    for (guint i = 0; i < laps->len; i++)
        if (g_array_index(laps, TnLap, i).trial == trial)
            g_array_append_vals(
                values, G_STRUCT_MEMBER_P(&g_array_index(laps, TnLap, i).figures, offset), 1);
    return tn_median((double *)values->data, values->len);
}

TnFigures tn_stopwatch_typical(const TnStopwatch *watch, const TnTrial *trial)
{
    TnFigures typical;

    for (size_t offset = 0; offset < sizeof typical; offset += sizeof(double))
        G_STRUCT_MEMBER(double, &typical, offset) = median_at(watch->history, trial, offset);
    if (typical.cost == 0 && trial == tn_reference_baseline(watch->reference))
        tn_pass_figures(watch->workload, &tn_reference_behaviour(watch->reference)->plain,
                        watch->commands, &typical, NULL);
    return typical;
}

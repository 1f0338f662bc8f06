#include "fdo/compare/rounds.h"

#include "fdo/judge/parts.h"

#include <math.h>

enum {
    FEWEST_ROUNDS = 4,
};

/* As in a race, each look is another chance of a false alarm, so each takes Pocock's level. */
static const unsigned looks[] = {8, 14, 24, 40, 80, 200};
static const double risk_of_a_look = 0.014;

/* Identical files differ by nearly this much, from where their pages lie. */
static const double negligible = 1.005;

typedef struct {
    TnComparison *comparison;
    TnStopwatch *watch;
    const TnTrial *const *trials;
    GArray *parts; /* of TnParts, for each side */
} Timing;

static TnComparedSide *side_at(const Timing *timing, guint index)
{
    return &g_array_index(timing->comparison->sides, TnComparedSide, index);
}

static bool run_round(const Timing *timing, GError **error)
{
    guint count = timing->comparison->sides->len;
    g_autofree TnLap *laps = g_new0(TnLap, count);

    for (guint i = 0; i < count; i++)
        laps[i].trial = timing->trials[i];

    bool ran = tn_stopwatch_round(timing->watch, laps, count, false, error);
    for (guint i = 0; i < count; i++) {
        if (ran && laps[i].failure != NULL) {
            g_propagate_prefixed_error(error, g_steal_pointer(&laps[i].failure),
                                       "%s: ", side_at(timing, i)->label);
            ran = false;
        }
        g_clear_error(&laps[i].failure);
    }
    for (guint i = 1; ran && i < count; i++) {
        double ratio = log(laps[0].figures.cost / laps[i].figures.cost);

        g_array_append_val(side_at(timing, i)->ratios, ratio);
        tn_parts_add(&g_array_index(timing->parts, TnParts, i), &laps[0], &laps[i]);
    }
    return ran;
}

/* Every interval that can fail the gate shares the risk. */
static double confidence_of(const Timing *timing)
{
    unsigned parts = tn_stopwatch_parts(timing->watch);

    return 1 - risk_of_a_look / ((timing->comparison->sides->len - 1) * (parts + (parts > 1)));
}

static TnEstimate estimate_part(const Timing *timing, guint side, unsigned part)
{
    return tn_parts_estimate(&g_array_index(timing->parts, TnParts, side), part,
                             confidence_of(timing));
}

static bool shows_regression(TnEstimate estimate, double limit)
{
    return estimate.high < limit && (limit > 1 || estimate.speedup < 1 / negligible);
}

static bool is_settled(TnEstimate estimate, double limit)
{
    double margin = log(estimate.high / estimate.speedup);
    bool straddles = estimate.low < limit && limit < estimate.high;

    return margin < log(negligible) || (!straddles && margin < fabs(log(estimate.speedup)) / 4);
}

static bool are_settled(const Timing *timing)
{
    for (guint side = 1; side < timing->comparison->sides->len; side++)
        for (unsigned part = 0; part < tn_stopwatch_parts(timing->watch); part++)
            if (!is_settled(estimate_part(timing, side, part), timing->comparison->fail_below))
                return false;
    return true;
}

static bool run_rounds(const Timing *timing, double seconds, TnEvents *events, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(events, "final", "Timing");
    g_autoptr(GTimer) timer = g_timer_new();

    for (unsigned rounds = 1, look = 0; look < G_N_ELEMENTS(looks); rounds++) {
        if (!run_round(timing, error))
            return false;
        tn_step_progress(step, rounds, 0, TN_UNIT_ITEMS);

        bool looks_now = rounds == looks[look];
        look += looks_now;
        if ((looks_now && are_settled(timing))
            || (rounds >= FEWEST_ROUNDS
                && g_timer_elapsed(timer, NULL) * (rounds + 1) / rounds > seconds))
            break;
    }
    return tn_step_done(step);
}

static void sum_up(const Timing *timing, const TnReference *reference, guint index)
{
    TnComparedSide *side = side_at(timing, index);
    double limit = timing->comparison->fail_below;
    double power = tn_reference_workload(reference)->options->higher_is_better ? -1 : 1;
    TnEstimate estimates[TN_MOST_BENCHES];

    side->footprint = tn_footprint_of(timing->watch, timing->trials[index]);
    side->estimate = index > 0
        ? tn_estimate((double *)side->ratios->data, side->ratios->len, confidence_of(timing))
        : (TnEstimate){1, 1, 1};
    side->median =
        pow(tn_stopwatch_typical(timing->watch, timing->trials[0]).cost / side->estimate.speedup,
            power);
    if (index == 0)
        return;
    side->fails = shows_regression(side->estimate, limit);
    for (unsigned part = 0; part < tn_stopwatch_parts(timing->watch); part++) {
        estimates[part] = estimate_part(timing, index, part);
        side->fails |= shows_regression(estimates[part], limit);
    }
    side->workloads = tn_workload_figures(reference, timing->watch, estimates);
}

bool tn_comparison_time(TnComparison *comparison, TnReference *reference, TnStopwatch *watch,
                        const TnTrial *const *trials, double seconds, TnEvents *events,
                        GError **error)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(TnParts));
    const Timing timing = {comparison, watch, trials, parts};

    g_array_set_clear_func(parts, (GDestroyNotify)tn_parts_clear);
    while (parts->len < comparison->sides->len) {
        TnParts own = tn_parts_new(tn_stopwatch_parts(watch));

        g_array_append_val(parts, own);
    }
    if (!run_rounds(&timing, seconds, events, error))
        return false;
    for (guint i = 0; i < comparison->sides->len; i++)
        sum_up(&timing, reference, i);
    comparison->unit = g_array_index(side_at(&timing, 1)->workloads, TnWorkloadFigure, 0).unit;
    comparison->timing = tn_stopwatch_way_name(watch);
    return true;
}

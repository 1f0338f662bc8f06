#include "fdo/bout.h"

#include "fdo/judge/parts.h"
#include "fdo/judge/race.h"

#include <math.h>

enum {
    FEWEST_WHOLE_ROUNDS = 2,
    WHOLE_ROUNDS_TO_CONTRADICT = 4,
    MOST_WHOLE_ROUNDS = 10,
    ROUNDS_TO_SHOW_A_LOSS = 4,
    MOST_ROUNDS_FOR_PARTS = 40,
};

static const double least_gain_for_a_final = 1.008;

/* On a benchmark that a build does not change, no number of rounds proves it to be no slower. */
static const double least_speedup_of_a_part = 0.995, doubt_to_accept = 0.98;

typedef struct {
    TnContender *contender;
    double allowance;
    TnParts parts; /* over the holder; none unless there are several benchmarks */
} Challenger;

struct TnBout {
    const TnContestSetup *setup;
    TnBoutRules rules;
    gint64 deadline;
    GArray *entrants; /* by their numbers in the race */
    TnRace *race;
    TnStep *step;
    uint64_t runs;
    bool lacked_time;
};

static Challenger *entrant_at(const TnBout *bout, unsigned number)
{
    return &g_array_index(bout->entrants, Challenger, number);
}

static unsigned number_of(const TnBout *bout, const TnContender *contender)
{
    unsigned number = bout->entrants->len - 1;

    while (number > 0 && entrant_at(bout, number)->contender != contender)
        number--;
    return number;
}

static TnEstimate part_over_baseline(const TnBout *bout, const Challenger *entrant, unsigned index,
                                     double confidence)
{
    TnEstimate estimate = tn_parts_estimate(&entrant->parts, index, confidence);

    return bout->rules.holder != NULL
        ? tn_estimate_chain(bout->rules.holder->parts[index], estimate)
        : estimate;
}

/* With IS_LAST_WORD it goes by the figure, and else only by a proof. */
static bool is_slower_on_a_part(const TnBout *bout, const Challenger *entrant, bool is_last_word)
{
    for (unsigned i = 0; i < entrant->parts.count; i++) {
        TnEstimate estimate = part_over_baseline(bout, entrant, i, 0.99);

        if (estimate.speedup >= least_speedup_of_a_part
            || !(is_last_word || (estimate.rounds >= ROUNDS_TO_SHOW_A_LOSS && estimate.high < 1)))
            continue;

        g_autofree char *name =
            tn_workload_part_name(tn_reference_workload(bout->setup->reference), i);
        if (!entrant->contender->is_passed_over)
            tn_row_add_remark(entrant->contender->row,
                              g_strdup_printf(_("it is slower than the baseline, at %.3fx, on: %s"),
                                              estimate.speedup, name));
        return entrant->contender->is_passed_over = true;
    }
    return false;
}

static bool take_lap(const TnBout *bout, const Challenger *entrant, TnLap *lap, double *cost,
                     GError **error)
{
    *cost = lap->failure == NULL && !is_slower_on_a_part(bout, entrant, false)
        ? lap->figures.cost / entrant->allowance
        : NAN;
    if (lap->failure == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&lap->failure));
    return entrant->contender != NULL
        ? tn_contender_reject(bout->setup, entrant->contender, "output", error)
        : tn_error_prefix(error, "timing the baseline");
}

static bool run_round(TnBout *bout, const unsigned *numbers, unsigned count, bool alone,
                      double *costs, GError **error)
{
    g_autofree TnLap *laps = g_new0(TnLap, count);

    for (unsigned i = 0; i < count; i++) {
        const TnContender *contender = entrant_at(bout, numbers[i])->contender;

        laps[i].trial =
            contender != NULL ? &contender->trial : tn_reference_baseline(bout->setup->reference);
    }

    bool goes_on = tn_stopwatch_round(bout->rules.watch, laps, count, alone, error);
    for (unsigned i = 1; goes_on && !alone && i < count; i++)
        tn_parts_add(&entrant_at(bout, numbers[i])->parts, &laps[0], &laps[i]);
    for (unsigned i = 0; i < count; i++) {
        goes_on =
            goes_on && take_lap(bout, entrant_at(bout, numbers[i]), &laps[i], &costs[i], error);
        g_clear_error(&laps[i].failure);
    }
    bout->runs += count;
    tn_step_progress(bout->step, bout->runs, 0, TN_UNIT_ITEMS);
    return goes_on;
}

static bool measure(const unsigned *numbers, unsigned count, double *costs, void *bout,
                    GError **error)
{
    return run_round(bout, numbers, count, false, costs, error);
}

static bool can_afford(unsigned measurements, void *data)
{
    const TnBout *bout = data;

    return measurements * tn_stopwatch_seconds(bout->rules.watch) * G_USEC_PER_SEC
        < (double)(bout->deadline - g_get_monotonic_time());
}

/* Whatever its share, it may take what a brief screening and the shortest final need. */
TnBout *tn_bout_new(const TnContestSetup *setup, TnBoutRules rules, GError **error)
{
    if (!tn_stopwatch_prepare(rules.watch, error))
        return NULL;

    TnBout *bout = g_new(TnBout, 1);
    double left = tn_seconds_left(setup);
    double least = 10 * TN_RACE_FEWEST_ROUNDS * tn_stopwatch_seconds(rules.watch);
    double seconds = MIN(left, MAX(least, rules.share * left));
    bool is_steady = tn_stopwatch_sharing(rules.watch) != TN_SHARING_NONE;

    *bout = (TnBout){setup, rules, g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC),
                     g_array_new(false, false, sizeof(Challenger)),
                     tn_race_new(&(TnRaceTrack){measure, can_afford, bout, is_steady, rules.screens,
                                                rules.share < 1})};
    g_array_append_vals(bout->entrants, &(Challenger){rules.holder, 1}, 1);
    return bout;
}

void tn_bout_free(TnBout *bout)
{
    for (guint i = 0; i < bout->entrants->len; i++)
        tn_parts_clear(&entrant_at(bout, i)->parts);
    tn_race_free(bout->race);
    g_array_unref(bout->entrants);
    g_free(bout);
}

void tn_bout_enter(TnBout *bout, TnContender *contender, double allowance)
{
    unsigned number = tn_race_enter(bout->race);
    unsigned parts = tn_stopwatch_parts(bout->rules.watch);

    g_array_append_vals(bout->entrants,
                        &(Challenger){contender, allowance, tn_parts_new(parts > 1 ? parts : 0)},
                        1);
    if (contender->candidate->is_favoured && !bout->rules.screens)
        tn_race_favour(bout->race, number);
}

static TnStep *begin_step(TnBout *bout, const char *name, const char *text)
{
    bout->runs = 0;
    return bout->step = tn_step_begin(bout->setup->events, name, "%s", text);
}

bool tn_bout_heats(TnBout *bout, GError **error)
{
    if (bout->entrants->len <= (bout->rules.screens ? 1 : 2))
        return true;

    g_autoptr(TnStep) step = begin_step(bout, "heats", _("Timing the candidates"));
    return tn_race_heats(bout->race, error) && tn_step_done(step);
}

TnContender *tn_bout_leader(const TnBout *bout)
{
    unsigned leader = tn_race_leader(bout->race);
    bool is_worthy = !bout->rules.screens
        || tn_race_estimate(bout->race, leader).speedup >= least_gain_for_a_final;

    return leader != TN_RACE_BASELINE && is_worthy ? entrant_at(bout, leader)->contender : NULL;
}

TnContender *tn_bout_runner_up(const TnBout *bout)
{
    unsigned number = tn_race_runner_up(bout->race);

    return number != TN_RACE_BASELINE ? entrant_at(bout, number)->contender : NULL;
}

static bool are_both_in(const TnBout *bout, const TnContender *finalist)
{
    return !finalist->is_out && (bout->rules.holder == NULL || !bout->rules.holder->is_out);
}

/* Builds that share the machine also share its caches, and processor time leaves out waiting. Whole
 * runs are too noisy to confirm a small gain, but can show that half of it is not there. */
static bool is_contradicted(TnBout *bout, unsigned finalist, bool *contradicted, GError **error)
{
    const unsigned pair[] = {TN_RACE_BASELINE, finalist};
    double expected = sqrt(tn_race_estimate(bout->race, finalist).speedup);
    double ratios[MOST_WHOLE_ROUNDS];

    for (size_t rounds = 1; rounds <= MOST_WHOLE_ROUNDS && !*contradicted; rounds++) {
        double costs[2] = {1, 1};

        if (!run_round(bout, pair, 2, true, costs, error))
            return false;
        ratios[rounds - 1] = log(costs[0] / costs[1]);

        TnEstimate whole = tn_estimate(ratios, rounds, 0.95);
        if (isnan(ratios[rounds - 1])
            || (rounds >= FEWEST_WHOLE_ROUNDS && whole.speedup > expected - 0.02))
            break;
        if (rounds < WHOLE_ROUNDS_TO_CONTRADICT)
            continue;

        bool is_late = tn_seconds_left(bout->setup) < 0;
        *contradicted = whole.high < expected || (is_late && whole.speedup < 1);
        if (is_late)
            break;
    }
    return true;
}

static bool has_doubtful_part(const TnBout *bout, const Challenger *entrant)
{
    for (unsigned i = 0; i < entrant->parts.count; i++) {
        TnEstimate estimate = part_over_baseline(bout, entrant, i, 0.95);

        if (estimate.high >= 1
            && (estimate.low < doubt_to_accept || estimate.speedup < least_speedup_of_a_part))
            return entrant->parts.ratios[i]->len < MOST_ROUNDS_FOR_PARTS;
    }
    return false;
}

/* The whole may be proved long before it is known whether one benchmark is slower. */
static bool check_parts(TnBout *bout, unsigned finalist, bool *won, GError **error)
{
    const unsigned pair[] = {TN_RACE_BASELINE, finalist};
    const Challenger *entrant = entrant_at(bout, finalist);
    double costs[2] = {1, 1};

    while (*won && !isnan(costs[0] + costs[1]) && has_doubtful_part(bout, entrant)
           && can_afford(2, bout))
        if (!run_round(bout, pair, 2, false, costs, error))
            return false;
    *won = *won && !is_slower_on_a_part(bout, entrant, true);
    for (unsigned i = 0; *won && i < entrant->parts.count; i++)
        entrant->contender->parts[i] = part_over_baseline(bout, entrant, i, 0.95);
    return true;
}

static bool race_final(TnBout *bout, unsigned finalist, unsigned earlier, bool *won, GError **error)
{
    tn_parts_forget(&entrant_at(bout, finalist)->parts);
    return tn_race_final(bout->race, finalist, earlier, won, error)
        && check_parts(bout, finalist, won, error);
}

bool tn_bout_final(TnBout *bout, TnContender *finalist, unsigned earlier, bool *won, GError **error)
{
    const TnContender *holder = bout->rules.holder;
    g_autofree char *text = g_strdup_printf(_("Timing %s against %s"), finalist->row->name,
                                            holder != NULL ? holder->row->name : _("the baseline"));
    g_autoptr(TnStep) step = begin_step(bout, "final", text);
    unsigned number = number_of(bout, finalist);
    bool contradicted = false;

    if (!race_final(bout, number, earlier, won, error)
        || (*won && tn_stopwatch_sharing(bout->rules.watch) != TN_SHARING_NONE
            && !is_contradicted(bout, number, &contradicted, error)))
        return false;
    if (contradicted) {
        tn_stopwatch_stop_sharing(bout->rules.watch,
                                  N_("whole runs contradict the result of timing them together"));
        if (!race_final(bout, number, earlier, won, error))
            return false;
    }
    *won &= are_both_in(bout, finalist);
    bout->lacked_time |= !can_afford(2, bout);
    return tn_step_done(step);
}

bool tn_bout_lacked_time(const TnBout *bout)
{
    return bout->lacked_time;
}

TnEstimate tn_bout_estimate(const TnBout *bout, const TnContender *contender,
                            const TnContender *other)
{
    unsigned one = number_of(bout, contender), two = number_of(bout, other);
    double given = entrant_at(bout, one)->allowance / entrant_at(bout, two)->allowance;
    TnEstimate raced = two == TN_RACE_BASELINE ? tn_race_estimate(bout->race, one)
                                               : tn_race_compare(bout->race, one, two);

    return raced.rounds == 0
        ? raced
        : (TnEstimate){raced.speedup / given, raced.low / given, raced.high / given, raced.rounds};
}

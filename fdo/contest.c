#include "fdo/contest.h"

#include "fdo/judge/race.h"

#include <math.h>

enum {
    TYPICAL_HEAT_ROUNDS = 10,
    TYPICAL_FINAL_ROUNDS = 20,
};

static const double most_timing_share = 0.4;

typedef struct {
    const TnContestSetup *setup;
    TnFdoReport *report;
    GPtrArray *contenders; /* all of them */
    GPtrArray *entrants;   /* those in the race, by number; NULL for the baseline */
    TnContender *previous; /* an earlier winner, or a candidate that came out the same */
    TnRace *race;
    double timing_share;  /* seconds of the budget that builds must leave */
    double seconds_a_run; /* with activating and --prepare */
    TnStep *timing;
    uint64_t runs;
} Contest;

static void clear_contest(Contest *contest)
{
    tn_race_free(contest->race);
    g_ptr_array_unref(contest->entrants);
    g_ptr_array_unref(contest->contenders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, clear_contest)

static TnContender *entrant_at(const Contest *contest, unsigned entrant)
{
    return contest->entrants->pdata[entrant];
}

static bool time_trial(Contest *contest, const TnTrial *trial, bool compares, double *cost,
                       GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();

    if (!tn_reference_measure(contest->setup->reference, trial, compares, cost, error))
        return false;
    contest->seconds_a_run += (g_timer_elapsed(timer, NULL) - contest->seconds_a_run) / 4;
    tn_step_progress(contest->timing, ++contest->runs, 0, TN_UNIT_ITEMS);
    return true;
}

static const TnTrial *trial_of(const Contest *contest, const TnContender *contender)
{
    return contender != NULL ? &contender->trial : tn_reference_baseline(contest->setup->reference);
}

static bool measure(unsigned entrant, double *cost, void *data, GError **error)
{
    Contest *contest = data;
    TnContender *contender = entrant_at(contest, entrant);

    if (time_trial(contest, trial_of(contest, contender), true, cost, error))
        return true;
    *cost = NAN;
    return contender != NULL ? tn_contender_reject(contest->setup, contender, "output", error)
                             : tn_error_prefix(error, "timing the baseline");
}

static bool can_afford(unsigned measurements, void *data)
{
    const Contest *contest = data;

    return measurements * contest->seconds_a_run < tn_seconds_left(contest->setup);
}

static TnStep *begin_timing(Contest *contest, const char *name, const char *text)
{
    contest->runs = 0;
    return contest->timing = tn_step_begin(contest->setup->events, name, "%s", text);
}

static bool run_heats(Contest *contest, GError **error)
{
    if (contest->entrants->len <= 2)
        return true;

    g_autoptr(TnStep) step = begin_timing(contest, "heats", "Timing the candidates in turn");
    return tn_race_heats(contest->race, error) && tn_step_done(step);
}

/* The leader, then the others that seem faster than the baseline or have not been timed. */
static GArray *find_standings(const Contest *contest)
{
    GArray *standings = g_array_new(false, false, sizeof(TnStanding));
    unsigned leader = tn_race_leader(contest->race);
    double best = 0;

    for (unsigned i = 1; leader != TN_RACE_BASELINE && i < contest->entrants->len; i++) {
        const TnContender *contender = entrant_at(contest, i);
        const TnStanding standing = {contender->candidate, tn_holds_variant(contender->holds)};
        TnEstimate estimate = tn_race_estimate(contest->race, i);
        double speedup = i == leader ? INFINITY : estimate.rounds > 0 ? estimate.speedup : 1;

        if (contender->is_out || speedup < 1)
            continue;
        g_array_insert_val(standings, speedup > best ? 0 : standings->len, standing);
        best = MAX(best, speedup);
    }
    return standings;
}

static bool are_twins(const TnContender *one, const TnContender *other)
{
    g_autofree char *digest = tn_build_digest(one->trial.build);
    g_autofree char *other_digest = tn_build_digest(other->trial.build);

    return g_str_equal(digest, other_digest);
}

/* A candidate that came out as the earlier winner did takes its place. */
static void enter(Contest *contest, TnContender *contender)
{
    TnContender *previous = contest->previous;
    guint entrant = 0;

    if (previous != NULL && previous != contender && previous->candidate->is_previous
        && !previous->is_out && are_twins(previous, contender)
        && g_ptr_array_find(contest->entrants, previous, &entrant)) {
        g_ptr_array_remove(contest->report->candidates, previous->row);
        contest->entrants->pdata[entrant] = contest->previous = contender;
    } else {
        entrant = tn_race_enter(contest->race);
        g_ptr_array_add(contest->entrants, contender);
    }
    if (contender->candidate->is_favoured)
        tn_race_favour(contest->race, entrant);
}

static void plan_time(Contest *contest, const GPtrArray *batch, bool has_more)
{
    const TnContestSetup *setup = contest->setup;
    unsigned count = batch->len + has_more;
    double left = MAX(tn_seconds_left(setup), 0);
    double timing = contest->seconds_a_run
        * (TYPICAL_HEAT_ROUNDS * (count > 1 ? count + 1 : 0) + 2 * TYPICAL_FINAL_ROUNDS);
    double needed =
        timing + tn_contenders_seconds(setup, batch) * (1 + 2.0 * has_more / MAX(count, 1));
    g_autofree char *estimate = tn_format_duration(needed);
    g_autofree char *remaining = tn_format_duration(left);
    g_autofree char *allowed = tn_format_duration(setup->budget);

    contest->timing_share = MIN(timing, most_timing_share * left);
    if (needed <= left)
        tn_emit_note(setup->events, "The rest should take about %s, in a budget of %s.", estimate,
                     allowed);
    else
        tn_emit_note(setup->events,
                     "The rest could use about %s, but %s is left in a budget of %s, so "
                     "candidates may be skipped or timed less.",
                     estimate, remaining, allowed);
}

static bool try_batch(Contest *contest, const GPtrArray *batch, GError **error)
{
    double least = 2 * TN_RACE_FEWEST_ROUNDS * contest->seconds_a_run;
    double share = MAX(least, contest->timing_share);

    if (!tn_contenders_qualify(contest->setup, batch,
                               (TnReserve){contest->entrants->len > 1 ? share : least, share},
                               error))
        return false;
    for (guint i = 0; i < batch->len; i++) {
        TnContender *contender = batch->pdata[i];

        contest->report->out_of_time |= contender->lacked_time;
        if (contender->candidate->is_previous)
            contest->previous = contender;
        if (contender->is_unreported)
            g_ptr_array_remove(contest->report->candidates, contender->row);
        if (!contender->is_out)
            enter(contest, contender);
    }
    return true;
}

static bool try_proposals(Contest *contest, TnProposer *proposer, GError **error)
{
    for (bool is_first = true; tn_proposer_has_more(proposer); is_first = false) {
        g_autoptr(GArray) standings = run_heats(contest, error) ? find_standings(contest) : NULL;
        g_autoptr(GPtrArray) candidates =
            standings != NULL ? tn_propose(proposer, standings, error) : NULL;
        g_autoptr(GPtrArray) batch = g_ptr_array_new();

        if (candidates == NULL)
            return false;
        for (guint i = 0; i < candidates->len; i++) {
            const TnCandidate *candidate = candidates->pdata[i];

            g_ptr_array_add(batch,
                            tn_contender_new(contest->setup, candidate,
                                             tn_fdo_report_add(contest->report, candidate->name)));
        }
        g_ptr_array_extend(contest->contenders, batch, NULL, NULL);
        if (is_first)
            plan_time(contest, batch, tn_proposer_has_more(proposer));
        if (!try_batch(contest, batch, error))
            return false;
    }
    return true;
}

/* Sets *WINNER if FINALIST wins. */
static bool run_final(Contest *contest, unsigned finalist, TnContender **winner, GError **error)
{
    TnContender *contender = entrant_at(contest, finalist);
    bool won = false;

    if (contender == NULL)
        return true;

    g_autofree char *text = g_strdup_printf("Timing %s against the baseline", contender->row->name);
    g_autoptr(TnStep) step = begin_timing(contest, "final", text);
    if (!tn_race_final(contest->race, finalist, &won, error))
        return false;
    *winner = won ? contender : NULL;
    contest->report->out_of_time |= !can_afford(2, contest);
    return tn_step_done(step);
}

static bool find_winner(Contest *contest, TnContender **winner, GError **error)
{
    return run_heats(contest, error)
        && run_final(contest, tn_race_leader(contest->race), winner, error)
        && (*winner != NULL || run_final(contest, tn_race_runner_up(contest->race), winner, error));
}

/* The race of what was kept, as its baseline, against a candidate with no holds. */
typedef struct {
    Contest *contest;
    const TnTrial *trials[2];
} Offer;

static bool measure_offer(unsigned entrant, double *cost, void *data, GError **error)
{
    const Offer *offer = data;

    return time_trial(offer->contest, offer->trials[entrant], false, cost, error);
}

static bool can_afford_offer(unsigned measurements, void *data)
{
    return can_afford(measurements, ((const Offer *)data)->contest);
}

static bool time_offer(Contest *contest, const TnContender *kept, const TnContender *held,
                       GError **error)
{
    const TnContestSetup *setup = contest->setup;
    TnTrial free = {tn_lab_build(setup->subject->lab, held->candidate->build, error),
                    held->trial.run};
    Offer offer = {contest, {trial_of(contest, kept), &free}};
    g_autoptr(TnRace) race =
        tn_race_new(&(TnRaceTrack){measure_offer, can_afford_offer, &offer}, g_random_int());
    bool won = false;

    if (free.build == NULL || !tn_reference_prepare(setup->reference, &free, error))
        return false;

    g_autoptr(TnStep) step = begin_timing(contest, "offer", "Timing what --tolerance would allow");
    if (!tn_race_final(race, tn_race_enter(race), &won, error))
        return false;
    if (won)
        g_array_append_vals(contest->report->offers,
                            &(TnOffer){"tolerance", tn_race_estimate(race, 1)}, 1);
    return tn_step_done(step);
}

/* Of the winner or what it is derived from; failing those, of the likeliest that has holds. */
static bool make_offer(Contest *contest, const TnContender *winner, GError **error)
{
    const TnContender *held = NULL;

    for (guint i = 0; i < contest->contenders->len; i++) {
        const TnContender *contender = contest->contenders->pdata[i];
        g_autofree char *holds = tn_holds_describe(contender->holds);

        if (holds != NULL && !contender->is_out
            && (held == NULL || contender == winner
                || (contender->candidate->is_favoured && held != winner)))
            held = contender;
    }
    if (held == NULL || !can_afford(4 * TN_RACE_FEWEST_ROUNDS, contest)
        || time_offer(contest, winner, held, error))
        return true;
    if (!tn_lab_is_broken(contest->setup->subject->lab))
        g_clear_error(error);
    return *error == NULL;
}

static bool has_lost(const TnContender *previous)
{
    const TnEstimate *estimate = &previous->row->estimate;

    return previous->is_wrong || (estimate->rounds >= TN_RACE_FEWEST_ROUNDS && estimate->high <= 1);
}

static void finish_report(const Contest *contest, const TnContender *winner)
{
    GPtrArray *rows = contest->report->candidates;
    guint index = 0;

    for (unsigned i = 1; i < contest->entrants->len; i++)
        entrant_at(contest, i)->row->estimate = tn_race_estimate(contest->race, i);
    contest->report->winner = winner != NULL ? winner->row : NULL;
    if (contest->previous != NULL && contest->previous->candidate->is_previous
        && g_ptr_array_find(rows, contest->previous->row, &index))
        g_ptr_array_add(rows, g_ptr_array_steal_index(rows, index));
}

bool tn_contest_run(const TnContestSetup *setup, TnProposer *proposer, TnFdoReport *report,
                    TnContestResult *result, GError **error)
{
    g_auto(Contest) contest = {
        setup, report, g_ptr_array_new_with_free_func((GDestroyNotify)tn_contender_free),
        g_ptr_array_new(),
        .seconds_a_run = tn_reference_behaviour(setup->reference)->timed_seconds};
    TnContender *winner = NULL;

    contest.race = tn_race_new(&(TnRaceTrack){measure, can_afford, &contest}, g_random_int());
    g_ptr_array_add(contest.entrants, NULL);
    if (!try_proposals(&contest, proposer, error) || !find_winner(&contest, &winner, error)
        || !make_offer(&contest, winner, error))
        return false;
    finish_report(&contest, winner);
    *result = (TnContestResult){winner != NULL ? winner->trial.build : NULL,
                                winner != NULL && winner->candidate->is_previous,
                                contest.previous != NULL && has_lost(contest.previous)};
    return true;
}

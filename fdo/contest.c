#include "fdo/contest.h"

#include "base/interrupt.h"
#include "fdo/judge/race.h"
#include "fdo/offers.h"

enum {
    RUNS_TO_CLOSE = 16,
};

/* Of the time that is left, while more is to come. */
static const double share_of_entries = 0.4, share_of_steps = 0.15;

typedef struct {
    const TnContestSetup *setup;
    TnProposer *proposer;
    TnFdoReport *report;
    TnFdoReport *aside; /* has the rows that are not reported */
    GPtrArray *contenders;
    TnStandings *standings;
    TnContender *previous; /* an earlier winner, or a candidate that came out the same */
    double timing_share;   /* seconds of the budget that the first builds must leave */
} Contest;

static void clear_contest(Contest *contest)
{
    tn_standings_free(contest->standings);
    g_ptr_array_unref(contest->contenders);
    tn_fdo_report_free(contest->aside);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, clear_contest)

static double seconds_a_run(const Contest *contest)
{
    return tn_stopwatch_seconds(tn_standings_watch(contest->standings));
}

static TnContender *add_contender(Contest *contest, const TnCandidate *candidate, bool is_reported)
{
    TnContender *contender = tn_contender_new(
        contest->setup, candidate,
        tn_fdo_report_add(is_reported ? contest->report : contest->aside, candidate->name));

    g_ptr_array_add(contest->contenders, contender);
    return contender;
}

static bool qualify(Contest *contest, const GPtrArray *batch, GError **error)
{
    double least = 2 * TN_RACE_FEWEST_ROUNDS * seconds_a_run(contest);
    TnReserve reserve = {least, MAX(least, contest->timing_share)};

    contest->timing_share = 0;
    return tn_contenders_qualify(contest->setup, batch, reserve, error);
}

static bool find_control(const TnContender *challenger, TnContender **control, void *data,
                         GError **error)
{
    Contest *contest = data;
    const TnCandidate *candidate = tn_propose_control(contest->proposer, challenger->candidate);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();

    if (candidate == NULL)
        return true;

    TnContender *contender = add_contender(contest, candidate, false);
    g_ptr_array_add(batch, contender);
    if (!qualify(contest, batch, error))
        return false;
    *control = contender->is_out ? NULL : contender;
    return true;
}

/* How many runs the heats and finals of that many candidates typically take. */
static unsigned typical_runs(const TnStopwatch *watch, unsigned count)
{
    bool is_whole = tn_stopwatch_sharing(watch) == TN_SHARING_NONE;
    unsigned heats = is_whole ? 10 : 3, finals = is_whole ? 36 : 6;

    return heats * (count > 1 ? count + 1 : 0) + 2 * finals;
}

static bool plan_time(Contest *contest, const GPtrArray *batch, GError **error)
{
    TnStopwatch *watch = tn_standings_watch(contest->standings);

    if (!tn_stopwatch_prepare(watch, error))
        return false;

    const TnContestSetup *setup = contest->setup;
    bool has_more = tn_proposer_has_more(contest->proposer);
    unsigned count = batch->len + has_more;
    double left = MAX(tn_seconds_left(setup), 0);
    double timing = seconds_a_run(contest) * typical_runs(watch, count);
    double needed =
        timing + tn_contenders_seconds(setup, batch) * (1 + 2.0 * has_more / MAX(count, 1));
    g_autofree char *estimate = tn_format_duration(needed + setup->reserve);
    g_autofree char *remaining = tn_format_duration(left + setup->reserve);
    g_autofree char *allowed = tn_format_duration(setup->budget);

    contest->timing_share = MIN(timing, share_of_entries * left);
    if (needed > left)
        tn_emit_note(setup->events,
                     "The rest could use about %s, but %s is left in a budget of %s, so "
                     "candidates may be skipped or timed less.",
                     estimate, remaining, allowed);
    else if (tn_proposer_searches(contest->proposer))
        tn_emit_note(setup->events, "The search may take all of a budget of %s.", allowed);
    else
        tn_emit_note(setup->events, "The rest should take about %s, in a budget of %s.", estimate,
                     allowed);
    return true;
}

/* A candidate that came out as the earlier winner did takes its place. Returns whether that has
 * been raced already. */
static bool replace_previous(Contest *contest, TnContender *contender, GPtrArray *challengers)
{
    TnContender *previous = contest->previous;

    if (previous == NULL || previous == contender || !previous->candidate->is_previous
        || previous->is_out || !tn_contenders_are_twins(previous, contender))
        return false;
    tn_standings_replace(contest->standings, previous, contender);
    g_ptr_array_remove(contest->report->candidates, previous->row);
    previous->is_out = true;
    contest->previous = contender;
    return !g_ptr_array_remove(challengers, previous);
}

static bool skip_unchanged(const Contest *contest, TnContender *contender)
{
    const TnContender *leader = tn_standings_leader(contest->standings);

    if (leader == NULL || !contender->candidate->changes_code
        || contender->candidate->role != TN_ROLE_STEP
        || !tn_builds_have_same_code(leader->trial.build, contender->trial.build))
        return false;
    tn_row_add_remark(contender->row, g_strdup(_("it changes no code")));
    return contender->row->skipped = true;
}

static GPtrArray *find_challengers(Contest *contest, const GPtrArray *batch)
{
    GPtrArray *challengers = g_ptr_array_new();

    for (guint i = 0; i < batch->len; i++) {
        TnContender *contender = batch->pdata[i];

        contest->report->out_of_time |= contender->lacked_time;
        if (contender->candidate->is_previous)
            contest->previous = contender;
        if (contender->is_unreported)
            g_ptr_array_remove(contest->report->candidates, contender->row);
        if (!contender->is_out && contender->candidate->role != TN_ROLE_OFFER
            && !skip_unchanged(contest, contender)
            && !replace_previous(contest, contender, challengers))
            g_ptr_array_add(challengers, contender);
    }
    return challengers;
}

static bool challenge(Contest *contest, const GPtrArray *challengers, GError **error)
{
    const TnContender *before = tn_standings_champion(contest->standings);
    TnRole role = ((const TnContender *)challengers->pdata[0])->candidate->role;
    double share = role == TN_ROLE_ENTRY ? share_of_entries : share_of_steps;

    if (!tn_standings_challenge(contest->standings, challengers,
                                tn_proposer_has_more(contest->proposer) ? share : 1, error))
        return false;

    const TnContender *champion = tn_standings_champion(contest->standings);
    if (champion == NULL || champion == before || !tn_proposer_searches(contest->proposer))
        return true;
    tn_emit_note(contest->setup->events, "The best so far is %s, at %.3fx.", champion->row->name,
                 champion->row->estimate.speedup);
    tn_offers_discount(contest->report, before != NULL ? champion->gain : champion->row->estimate);
    return true;
}

static bool time_offer(Contest *contest, TnContender *contender, GError **error)
{
    g_autofree char *allow =
        tn_permissions_name(contender->candidate->permissions & ~contest->setup->allowed);

    return contender->is_out || contender->candidate->role != TN_ROLE_OFFER
        || tn_offer_time(contest->setup, contest->standings, contender, g_intern_string(allow),
                         contest->report, error);
}

/* A search makes many builds, and each takes room. */
static void dismiss(const Contest *contest, const TnContender *contender)
{
    if (!contender->is_out && contender != tn_standings_champion(contest->standings)
        && contender != tn_standings_leader(contest->standings))
        tn_lab_discard(contest->setup->subject->lab, contender->trial.build);
}

static bool try_batch(Contest *contest, const GPtrArray *batch, GError **error)
{
    if (!qualify(contest, batch, error))
        return false;

    g_autoptr(GPtrArray) challengers = find_challengers(contest, batch);
    if (challengers->len > 0 && !challenge(contest, challengers, error))
        return false;
    for (guint i = 0; i < batch->len; i++) {
        TnContender *contender = batch->pdata[i];

        if (!time_offer(contest, contender, error))
            return false;
        if (!contender->is_out && !contender->is_passed_over)
            tn_proposer_learn(contest->proposer, contender->candidate, contender->gain);
        dismiss(contest, contender);
    }
    return true;
}

static GPtrArray *next_batch(Contest *contest, GError **error)
{
    const TnContender *leader = tn_standings_leader(contest->standings);
    const TnSituation situation = {
        leader != NULL ? leader->candidate : NULL,
        leader != NULL ? tn_holds_variant(leader->holds) : NULL,
        leader != NULL && leader == tn_standings_champion(contest->standings),
        tn_seconds_left(contest->setup) - RUNS_TO_CLOSE * seconds_a_run(contest)};
    g_autoptr(GPtrArray) candidates = tn_propose(contest->proposer, &situation, error);

    if (candidates == NULL)
        return NULL;

    GPtrArray *batch = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++) {
        const TnCandidate *candidate = candidates->pdata[i];

        g_ptr_array_add(batch, add_contender(contest, candidate, candidate->role != TN_ROLE_OFFER));
    }
    return batch;
}

static bool run_contest(Contest *contest, GError **error)
{
    for (bool is_first = true; tn_proposer_has_more(contest->proposer); is_first = false) {
        g_autoptr(GPtrArray) batch = next_batch(contest, error);

        if (batch == NULL || (is_first && !plan_time(contest, batch, error))
            || (batch->len > 0 && !try_batch(contest, batch, error)))
            return false;
    }
    return tn_standings_close(contest->standings, error)
        && tn_offer_tolerance(contest->setup, contest->standings, contest->contenders,
                              contest->report, error);
}

static bool stop_early(Contest *contest, GError **error)
{
    if (tn_interrupt_signal() == 0 || tn_standings_champion(contest->standings) == NULL)
        return false;
    contest->report->stopped_by = tn_interrupt_signal();
    tn_clear_interrupt();
    g_clear_error(error);
    tn_emit_note(contest->setup->events, "Stopping, with the best that has been proved.");
    return true;
}

static bool has_lost(const TnContender *previous)
{
    const TnEstimate *estimate = &previous->row->estimate;

    return previous->is_wrong || previous->is_passed_over
        || (estimate->rounds >= TN_RACE_FEWEST_ROUNDS && estimate->high <= 1);
}

static void report_figures(const Contest *contest, const TnContender *winner)
{
    const TnStopwatch *watch = tn_standings_watch(contest->standings);
    const TnTrial *baseline = tn_reference_baseline(contest->setup->reference);
    TnEstimate estimates[TN_MOST_BENCHES];
    unsigned count = tn_stopwatch_parts(watch);

    for (unsigned i = 0; i < count; i++)
        estimates[i] = winner == NULL ? (TnEstimate){1, 1, 1}
            : count > 1               ? winner->parts[i]
                                      : winner->row->estimate;
    contest->report->workloads = tn_workload_figures(contest->setup->reference, watch, estimates);
    contest->report->before = tn_footprint_of(watch, baseline);
    contest->report->after = tn_footprint_of(watch, winner != NULL ? &winner->trial : baseline);
}

static void finish_report(const Contest *contest, const TnContender *winner)
{
    TnFdoReport *report = contest->report;
    guint index = 0;

    report->winner = winner != NULL ? winner->row : NULL;
    if (winner != NULL)
        tn_words_extend(report->environment, tn_words_argv(winner->candidate->run.settings));
    report_figures(contest, winner);
    report->timing = tn_stopwatch_way_name(tn_standings_watch(contest->standings));
    report->out_of_time |= tn_standings_lacked_time(contest->standings);
    tn_proposer_explain(contest->proposer, winner != NULL ? winner->candidate : NULL, report);
    if (contest->previous != NULL && contest->previous->candidate->is_previous
        && g_ptr_array_find(report->candidates, contest->previous->row, &index))
        g_ptr_array_add(report->candidates, g_ptr_array_steal_index(report->candidates, index));
}

bool tn_contest_run(const TnContestSetup *setup, TnProposer *proposer, bool may_stop,
                    TnFdoReport *report, TnContestResult *result, GError **error)
{
    g_auto(Contest) contest = {setup, proposer, report, tn_fdo_report_new(),
                               g_ptr_array_new_with_free_func((GDestroyNotify)tn_contender_free)};

    contest.standings = tn_standings_new(setup, find_control, &contest);
    if (!run_contest(&contest, error) && !(may_stop && stop_early(&contest, error)))
        return false;

    const TnContender *winner = tn_standings_champion(contest.standings);
    const TnVariant *built = winner != NULL ? tn_holds_variant(winner->holds) : NULL;
    finish_report(&contest, winner);
    *result = (TnContestResult){winner != NULL ? winner->trial.build : NULL,
                                built != NULL ? tn_variant_copy(built, built->name) : NULL,
                                winner != NULL ? winner->trial.start : NULL,
                                winner != NULL && winner->candidate->is_previous,
                                contest.previous != NULL && has_lost(contest.previous)};
    return true;
}

#include "fdo/offers.h"

#include "fdo/judge/race.h"

static const double share_of_an_offer = 0.3;

bool tn_offer_time(const TnContestSetup *setup, const TnStandings *standings,
                   TnContender *contender, const char *allow, TnFdoReport *report, GError **error)
{
    const TnBoutRules rules = {tn_standings_watch(standings), tn_standings_champion(standings),
                               share_of_an_offer, true};
    g_autoptr(TnBout) bout = tn_bout_new(setup, rules, error);
    bool won = false;

    if (bout == NULL)
        return false;
    tn_bout_enter(bout, contender, 1);
    if (!tn_bout_heats(bout, error))
        return false;

    const TnOffer *rival = tn_fdo_report_find_offer(report, allow);
    if (tn_bout_leader(bout) == NULL
        || (rival != NULL
            && rival->estimate.speedup > tn_bout_estimate(bout, contender, rules.holder).speedup))
        return true;
    if (!tn_bout_final(bout, contender, 0, &won, error))
        return false;
    if (won)
        tn_fdo_report_offer(report, allow,
                            contender->trial.may_differ ? NULL : contender->candidate->change,
                            tn_bout_estimate(bout, contender, rules.holder));
    return true;
}

void tn_offers_discount(TnFdoReport *report, TnEstimate gain)
{
    TnOffer *offer = tn_fdo_report_find_offer(report, "compiler");

    if (offer == NULL)
        return;
    offer->estimate = tn_estimate_chain(offer->estimate, tn_estimate_invert(gain));
    if (offer->estimate.low <= 1)
        g_array_remove_index(report->offers,
                             (guint)(offer - &g_array_index(report->offers, TnOffer, 0)));
}

static const TnContender *find_held(const GPtrArray *contenders, const TnContender *champion)
{
    const TnContender *held = NULL;

    for (guint i = 0; i < contenders->len; i++) {
        const TnContender *contender = contenders->pdata[i];
        g_autofree char *holds = tn_holds_describe(contender->holds);

        if (holds != NULL && !contender->is_out && contender->candidate->role != TN_ROLE_OFFER
            && (held == NULL || contender == champion
                || (contender->candidate->is_favoured && held != champion)))
            held = contender;
    }
    return held;
}

bool tn_offer_tolerance(const TnContestSetup *setup, const TnStandings *standings,
                        const GPtrArray *contenders, TnFdoReport *report, GError **error)
{
    const TnContender *held = find_held(contenders, tn_standings_champion(standings));
    double seconds = setup->subject->build_seconds
        + 4 * TN_RACE_FEWEST_ROUNDS * tn_stopwatch_seconds(tn_standings_watch(standings));
    TnLab *lab = setup->subject->lab;

    if (held == NULL || seconds > tn_seconds_left(setup))
        return true;

    g_autoptr(TnFdoReport) aside = tn_fdo_report_new();
    g_autoptr(TnContender) free = tn_contender_new(
        setup, held->candidate, tn_fdo_report_add(aside, _("what --tolerance would allow")));
    bool failed_check = false;
    free->trial.build = tn_lab_build(lab, held->candidate->build, error);
    free->trial.may_differ = true;
    if (free->trial.build != NULL
        && tn_reference_qualify(setup->reference, &free->trial, &failed_check, error))
        return tn_offer_time(setup, standings, free, "tolerance", report, error);
    if (!tn_lab_is_broken(lab))
        g_clear_error(error);
    return *error == NULL;
}

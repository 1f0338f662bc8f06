/* --refresh and --keep. */
#include "fdo/contest.h"

/* Adds it to MADE, in which the last is what it is made from. */
static bool make_next(const TnContestSetup *setup, TnProposer *proposer, GPtrArray *made,
                      TnFdoReport *report, GError **error)
{
    const TnContender *last = made->len > 0 ? made->pdata[made->len - 1] : NULL;
    const TnSituation situation = {last != NULL ? last->candidate : NULL,
                                   last != NULL ? tn_holds_variant(last->holds) : NULL};
    g_autoptr(GPtrArray) candidates = tn_propose(proposer, &situation, error);

    if (candidates == NULL)
        return false;

    const TnCandidate *candidate = candidates->pdata[0];
    TnContender *contender =
        tn_contender_new(setup, candidate, tn_fdo_report_add(report, candidate->name));
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    g_ptr_array_add(made, contender);
    g_ptr_array_add(batch, contender);
    return tn_contenders_qualify(setup, batch, (TnReserve){0}, error)
        && (!contender->is_out
            || tn_fail(error,
                       "%s can't be made again, so nothing was changed: %s\n"
                       "Run `tunan fdo` to search again.",
                       candidate->name, contender->row->reason));
}

bool tn_contest_remake(const TnContestSetup *setup, TnProposer *proposer, TnFdoReport *report,
                       TnContestResult *result, GError **error)
{
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func((GDestroyNotify)tn_contender_free);

    do
        if (!make_next(setup, proposer, made, report, error))
            return false;
    while (tn_proposer_has_more(proposer));

    const TnContender *winner = made->pdata[made->len - 1];
    const TnVariant *built = tn_holds_variant(winner->holds);
    report->winner = winner->row;
    report->is_remade = true;
    tn_words_extend(report->environment, tn_words_argv(winner->candidate->run.settings));
    *result = (TnContestResult){winner->trial.build, tn_variant_copy(built, built->name)};
    return true;
}

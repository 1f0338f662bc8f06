#include "fdo/propose/proposer.h"

#include "fdo/propose/listed.h"
#include "fdo/propose/search.h"

static void free_proposal(void *data)
{
    TnProposal *proposal = data;

    tn_candidate_free(proposal->candidate);
    g_free(proposal);
}

TnProposer *tn_proposer_new(TnArtefacts *artefacts, TnProposals proposals, GError **error)
{
    TnToolset *own = tn_toolset_new(artefacts, error);

    if (own == NULL)
        return NULL;

    TnProposer *proposer = g_new(TnProposer, 1);
    *proposer = (TnProposer){proposals, own, g_ptr_array_new_with_free_func(free_proposal)};
    proposer->search = proposals.methods == 0 ? tn_search_new(proposer) : NULL;
    return proposer;
}

void tn_proposer_free(TnProposer *proposer)
{
    g_ptr_array_unref(proposer->proposals);
    g_clear_pointer(&proposer->search, tn_search_free);
    tn_toolset_free(proposer->own);
    g_free(proposer);
}

bool tn_proposer_searches(const TnProposer *proposer)
{
    return proposer->search != NULL;
}

bool tn_proposer_has_more(const TnProposer *proposer)
{
    return !proposer->is_done;
}

static bool check_obstacles(const TnProposer *proposer, const GPtrArray *batch, GError **error)
{
    for (guint i = 0; i < batch->len; i++) {
        const GError *obstacle = ((const TnCandidate *)batch->pdata[i])->obstacle;

        if (obstacle != NULL && tn_lab_is_broken(proposer->own->artefacts->subject->lab)) {
            g_propagate_error(error, g_error_copy(obstacle));
            return false;
        }
    }
    return true;
}

GPtrArray *tn_propose(TnProposer *proposer, const TnSituation *situation, GError **error)
{
    g_autoptr(GPtrArray) batch = proposer->batch = g_ptr_array_new();
    bool goes_on = true;

    proposer->situation = situation;
    proposer->leader = situation->leader != NULL
        ? tn_proposal_of(proposer, situation->leader)->combination
        : (TnCombination){proposer->own};
    if (proposer->wanted.remade != NULL)
        goes_on = tn_search_remake(proposer->search, error);
    else if (proposer->search != NULL)
        goes_on = tn_search_next(proposer->search, error);
    else
        tn_list_next(proposer);
    proposer->batch = NULL;
    proposer->situation = NULL;
    return goes_on && check_obstacles(proposer, batch, error) ? g_steal_pointer(&batch) : NULL;
}

void tn_proposer_learn(TnProposer *proposer, const TnCandidate *candidate, TnEstimate gain)
{
    TnProposal *proposal = (TnProposal *)tn_proposal_of(proposer, candidate);

    proposal->is_sound = true;
    proposal->gain = gain;
}

const TnCandidate *tn_propose_control(TnProposer *proposer, const TnCandidate *candidate)
{
    TnCombination combination = tn_proposal_of(proposer, candidate)->combination;
    const TnTunings *tunings = combination.toolset->tunings;

    for (unsigned i = 0; candidate->changes_code && i < tunings->count; i++)
        if (tunings->items[i].use == TN_TUNING_CONTROL)
            return tn_proposer_add(proposer, tn_combination_with(combination, i),
                                   tn_search_hot_units(proposer->search));
    return NULL;
}

static bool holds_all_of(TnCombination whole, TnCombination part)
{
    return whole.toolset == part.toolset && (part.methods & ~whole.methods) == 0
        && (part.tunings & ~whole.tunings) == 0;
}

static TnCombination less(TnCombination one, TnCombination other)
{
    return one.toolset != other.toolset
        ? (TnCombination){one.toolset}
        : (TnCombination){one.toolset, one.methods & ~other.methods, one.tunings & ~other.tunings};
}

/* A part's gain shows both where it was added and where it was left out. */
static void explain_proposal(const TnProposal *proposal, TnCombination winner, TnFdoReport *report)
{
    bool is_removal = proposal->candidate->role == TN_ROLE_SIMPLER;
    TnCombination part = is_removal ? less(proposal->base, proposal->combination)
                                    : less(proposal->combination, proposal->base);
    TnToolset nameless = *part.toolset;

    if (!proposal->is_sound || proposal->gain.rounds < 2 || !holds_all_of(winner, part)
        || !(is_removal || proposal->candidate->role == TN_ROLE_STEP
             || proposal->candidate->change != NULL))
        return;
    if (proposal->base.toolset == proposal->combination.toolset)
        nameless.name = NULL;
    part.toolset = &nameless;

    g_autofree char *name = tn_combination_name(part);
    tn_fdo_report_gain(report, name,
                       is_removal ? tn_estimate_invert(proposal->gain) : proposal->gain);
}

void tn_proposer_explain(const TnProposer *proposer, const TnCandidate *winner, TnFdoReport *report)
{
    report->untried = proposer->search != NULL ? tn_search_untried(proposer->search) : 0;
    if (winner == NULL || winner->is_previous)
        return;

    TnCombination kept = tn_proposal_of(proposer, winner)->combination;
    for (guint i = 0; i < proposer->proposals->len; i++) {
        const TnProposal *proposal = proposer->proposals->pdata[i];

        if (!proposal->candidate->is_previous)
            explain_proposal(proposal, kept, report);
    }
    for (unsigned i = 0; i < kept.toolset->tunings->count; i++) {
        const TnTuning *tuning = &kept.toolset->tunings->items[i];

        if ((kept.tunings & TN_TUNING_BIT(i)) && tuning->caveat != NULL && *tuning->caveat != '\0')
            tn_words_printf(
                report->caveats, /* Translators: a tuning, and its caveat from recipes/tuning/. */
                _("%s %s."), tuning->name, _(tuning->caveat));
    }
}

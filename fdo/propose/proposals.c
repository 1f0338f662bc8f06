#include "fdo/propose/proposals.h"

static TnCandidate *adopt(TnProposer *proposer, TnCandidate *candidate, TnCombination combination)
{
    TnProposal *proposal = g_new(TnProposal, 1);

    *proposal = (TnProposal){candidate, combination, proposer->leader};
    g_ptr_array_add(proposer->proposals, proposal);
    if (proposer->batch != NULL)
        g_ptr_array_add(proposer->batch, candidate);
    tn_candidate_settle(candidate);
    return candidate;
}

TnCandidate *tn_proposer_add(TnProposer *proposer, TnCombination combination,
                             const TnWords *hot_units)
{
    return adopt(proposer, tn_combination_make(combination, hot_units), combination);
}

void tn_proposer_add_previous(TnProposer *proposer)
{
    const TnVariant *previous = proposer->wanted.previous;

    if (previous == NULL)
        return;

    TnCandidate *candidate =
        adopt(proposer, tn_candidate_new("previous", tn_variant_copy(previous, previous->name)),
              (TnCombination){0});
    candidate->is_previous = true;
    candidate->is_favoured = proposer->wanted.previous_is_fresh;
}

TnCandidate *tn_proposer_add_bolt(TnProposer *proposer)
{
    const TnSituation *situation = proposer->situation;
    TnCombination combination = proposer->leader;
    TnArtefacts *artefacts = combination.toolset->artefacts;

    combination.methods |= TN_METHOD_BOLT;

    g_autofree char *name = tn_combination_name(combination);
    TnCandidate *candidate =
        tn_candidate_new(name,
                         situation->leader != NULL ? tn_variant_copy(situation->built, name)
                                                   : tn_subject_variant(artefacts->subject, name));
    candidate->is_derived = situation->leader != NULL || !artefacts->subject->lacks_level;
    if (situation->leader != NULL)
        g_ptr_array_extend(candidate->needs, situation->leader->needs, NULL, NULL);
    tn_method_add(TN_METHOD_BOLT, artefacts, NULL, candidate, &candidate->obstacle);
    return adopt(proposer, candidate, combination);
}

const TnProposal *tn_proposer_find(const TnProposer *proposer, TnCombination combination)
{
    for (guint i = 0; i < proposer->proposals->len; i++) {
        const TnProposal *proposal = proposer->proposals->pdata[i];

        if (tn_combinations_are_equal(proposal->combination, combination))
            return proposal;
    }
    return NULL;
}

const TnProposal *tn_proposal_of(const TnProposer *proposer, const TnCandidate *candidate)
{
    guint i = 0;

    while (((const TnProposal *)proposer->proposals->pdata[i])->candidate != candidate)
        i++;
    return proposer->proposals->pdata[i];
}

#include "fdo/propose/proposer.h"

#include "fdo/family/family.h"
#include "fdo/propose/methods.h"

/* In the order of trying: a short budget should still see each kind of profile. */
static const unsigned combinations[] = {
    TN_METHOD_PGO,
    TN_METHOD_GCDA,
    TN_METHOD_AUTOFDO,
    TN_METHOD_PGO | TN_METHOD_LTO | TN_METHOD_TUNE,
    TN_METHOD_GCDA | TN_METHOD_LTO | TN_METHOD_TUNE,
    TN_METHOD_AUTOFDO | TN_METHOD_LTO | TN_METHOD_TUNE,
    TN_METHOD_PGO | TN_METHOD_LTO,
    TN_METHOD_GCDA | TN_METHOD_LTO,
    TN_METHOD_AUTOFDO | TN_METHOD_LTO,
    TN_METHOD_LTO,
};

typedef struct {
    TnCandidate *candidate;
    unsigned methods;
} Proposal;

struct TnProposer {
    TnArtefacts *artefacts;
    TnProposals wanted;
    GArray *proposals;
    unsigned proposed; /* methods that a batch has had */
    unsigned unusable; /* and those of them that lack a tool */
    bool has_begun;
};

static void clear_proposal(void *proposal)
{
    tn_candidate_free(((Proposal *)proposal)->candidate);
}

TnProposer *tn_proposer_new(TnArtefacts *artefacts, TnProposals proposals)
{
    TnProposer *proposer = g_new(TnProposer, 1);

    *proposer = (TnProposer){artefacts, proposals, g_array_new(false, false, sizeof(Proposal))};
    g_array_set_clear_func(proposer->proposals, clear_proposal);
    return proposer;
}

void tn_proposer_free(TnProposer *proposer)
{
    g_array_unref(proposer->proposals);
    g_free(proposer);
}

static const Proposal *proposal_at(const TnProposer *proposer, guint index)
{
    return &g_array_index(proposer->proposals, Proposal, index);
}

static TnCandidate *add_candidate(TnProposer *proposer, GPtrArray *batch, const char *name,
                                  TnVariant *build, unsigned methods)
{
    const Proposal proposal = {tn_candidate_new(name, build), methods};

    g_array_append_val(proposer->proposals, proposal);
    g_ptr_array_add(batch, proposal.candidate);
    return proposal.candidate;
}

static bool has_no_counts(const TnProposer *proposer)
{
    for (guint i = 0; i < proposer->proposals->len; i++)
        if (proposal_at(proposer, i)->methods == TN_METHOD_PGO
            && tn_artefacts_find_failed(proposal_at(proposer, i)->candidate->needs) != NULL)
            return true;
    return (proposer->unusable & TN_METHOD_PGO) != 0;
}

/* Where exact counts can't be had, samples stand in for them. */
static unsigned methods_to_try(const TnProposer *proposer)
{
    bool falls_back = proposer->wanted.may_add_methods && has_no_counts(proposer)
        && tn_family_of(proposer->artefacts->subject->compilers[0])->fits_samples;

    return (proposer->wanted.methods | (falls_back ? TN_METHOD_GCDA : 0)) & ~proposer->unusable;
}

/* `tune` goes without LTO where that is not to be had. */
static unsigned combination_within(unsigned combination, unsigned methods)
{
    if (combination & TN_METHOD_TUNE)
        combination &= methods | ~(unsigned)TN_METHOD_LTO;
    return (combination & ~methods) == 0 ? combination : 0;
}

static void add_combination(TnProposer *proposer, GPtrArray *batch, unsigned methods)
{
    g_autofree char *name = tn_methods_name(methods);
    TnCandidate *candidate = add_candidate(
        proposer, batch, name, tn_subject_variant(proposer->artefacts->subject, name), methods);

    candidate->is_favoured = (methods & ~TN_METHOD_LTO) == (TN_METHOD_PGO | TN_METHOD_TUNE)
        && !proposer->wanted.previous_is_fresh;
    for (unsigned method = 1; method <= methods && candidate->obstacle == NULL; method <<= 1)
        if ((methods & method)
            && !tn_method_add(method, proposer->artefacts, candidate, &candidate->obstacle))
            proposer->unusable |= method;
}

static void add_combinations(TnProposer *proposer, GPtrArray *batch)
{
    /* One may be the one that finds LTO unusable, and is then tried again without. */
    for (size_t i = 0; i < G_N_ELEMENTS(combinations); i++)
        for (unsigned tried = 0, usable;
             (usable = combination_within(combinations[i], methods_to_try(proposer))) != tried
             && (usable & ~proposer->proposed) != 0;
             tried = usable)
            add_combination(proposer, batch, usable);
    proposer->proposed |= methods_to_try(proposer) & ~TN_METHOD_BOLT;
}

/* An earlier winner comes first, so that no budget lets a slower one replace it unseen. */
static void add_first_batch(TnProposer *proposer, GPtrArray *batch)
{
    const TnSubject *subject = proposer->artefacts->subject;
    const TnVariant *previous = proposer->wanted.previous;

    if (previous != NULL) {
        TnCandidate *candidate = add_candidate(proposer, batch, "previous",
                                               tn_variant_copy(previous, previous->name), 0);

        candidate->is_previous = true;
        candidate->is_favoured = proposer->wanted.previous_is_fresh;
    }
    if (subject->lacks_level && proposer->wanted.may_add_methods)
        add_candidate(proposer, batch, "O2", tn_subject_variant(subject, "O2"), 0);
    add_combinations(proposer, batch);
}

static unsigned methods_of(const TnProposer *proposer, const TnCandidate *candidate)
{
    for (guint i = 0; i < proposer->proposals->len; i++)
        if (proposal_at(proposer, i)->candidate == candidate)
            return proposal_at(proposer, i)->methods;
    return 0;
}

/* BOLT goes on top of the fastest of this run's own. */
static void add_bolt(TnProposer *proposer, GPtrArray *batch, const GArray *standings)
{
    const TnStanding *leader = NULL;

    for (guint i = 0; i < standings->len && leader == NULL; i++)
        if (!g_array_index(standings, TnStanding, i).candidate->is_previous)
            leader = &g_array_index(standings, TnStanding, i);

    unsigned methods =
        (leader != NULL ? methods_of(proposer, leader->candidate) : 0) | TN_METHOD_BOLT;
    g_autofree char *name = tn_methods_name(methods);
    TnCandidate *candidate =
        add_candidate(proposer, batch, name,
                      leader != NULL ? tn_variant_copy(leader->built, name)
                                     : tn_subject_variant(proposer->artefacts->subject, name),
                      methods);
    candidate->is_derived = leader != NULL || !proposer->artefacts->subject->lacks_level;
    if (leader != NULL)
        g_ptr_array_extend(candidate->needs, leader->candidate->needs, NULL, NULL);
    tn_method_add(TN_METHOD_BOLT, proposer->artefacts, candidate, &candidate->obstacle);
    proposer->proposed |= TN_METHOD_BOLT;
}

bool tn_proposer_has_more(const TnProposer *proposer)
{
    return !proposer->has_begun || (methods_to_try(proposer) & ~proposer->proposed) != 0;
}

GPtrArray *tn_propose(TnProposer *proposer, const GArray *standings, GError **error)
{
    g_autoptr(GPtrArray) batch = g_ptr_array_new();

    if (!proposer->has_begun)
        add_first_batch(proposer, batch);
    else if (methods_to_try(proposer) & ~proposer->proposed & ~TN_METHOD_BOLT)
        add_combinations(proposer, batch);
    else
        add_bolt(proposer, batch, standings);
    proposer->has_begun = true;
    for (guint i = 0; i < batch->len; i++) {
        const GError *obstacle = ((const TnCandidate *)batch->pdata[i])->obstacle;

        if (obstacle != NULL && tn_lab_is_broken(proposer->artefacts->subject->lab)) {
            g_propagate_error(error, g_error_copy(obstacle));
            return NULL;
        }
    }
    return g_steal_pointer(&batch);
}

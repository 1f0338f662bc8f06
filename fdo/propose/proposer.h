/* Suggests candidates, a batch at a time, from how the earlier ones stand. */
#pragma once

#include "fdo/artefact/artefact.h"
#include "fdo/candidate.h"

typedef struct {
    unsigned methods;          /* see methods.h */
    bool may_add_methods;      /* the user named none */
    const TnVariant *previous; /* an earlier run's winner, or NULL */
    bool previous_is_fresh;    /* no function that it was trained on has changed */
} TnProposals;

typedef struct TnProposer TnProposer;

/* What the arguments point to must outlive it. */
TnProposer *tn_proposer_new(TnArtefacts *artefacts, TnProposals proposals);
void tn_proposer_free(TnProposer *proposer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProposer, tn_proposer_free)

bool tn_proposer_has_more(const TnProposer *proposer);

/* A candidate that is in the race, and the variant that it was built as. */
typedef struct {
    const TnCandidate *candidate;
    const TnVariant *built;
} TnStanding;

/* STANDINGS has those, the fastest first. Returns a new array of candidates, likeliest first, which
 * belong to the proposer. Fails only if the lab breaks. */
GPtrArray *tn_propose(TnProposer *proposer, const GArray *standings, GError **error);

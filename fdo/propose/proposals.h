/* What has been proposed so far, for the files of this folder alone. */
#pragma once

#include "fdo/judge/statistics.h"
#include "fdo/propose/combination.h"
#include "fdo/propose/methods.h"
#include "fdo/propose/situation.h"

typedef struct {
    TnCandidate *candidate;
    TnCombination combination;
    TnCombination base; /* the leader's, when it was proposed */
    bool is_sound;      /* it was built, and is the same program */
    TnEstimate gain;    /* over that leader */
} TnProposal;

typedef struct TnSearch TnSearch;

struct TnProposer {
    TnProposals wanted;
    TnToolset *own;
    GPtrArray *proposals;
    TnSearch *search; /* or NULL */
    bool is_done;

    /* While a batch is gathered. */
    const TnSituation *situation;
    TnCombination leader;
    GPtrArray *batch;
};

/* Adds a candidate to the batch; HOT_UNITS are as for tn_tuning_add(). */
TnCandidate *tn_proposer_add(TnProposer *proposer, TnCombination combination,
                             const TnWords *hot_units);
/* The earlier winner, so that no budget lets a slower one replace it unseen. */
void tn_proposer_add_previous(TnProposer *proposer);
/* BOLT on top of the leader. */
TnCandidate *tn_proposer_add_bolt(TnProposer *proposer);
/* NULL if it has not been proposed. */
const TnProposal *tn_proposer_find(const TnProposer *proposer, TnCombination combination);
const TnProposal *tn_proposal_of(const TnProposer *proposer, const TnCandidate *candidate);

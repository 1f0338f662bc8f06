/* Suggests candidates, a batch at a time, from how the earlier ones stand. It either lists the
 * combinations of the methods that the user has named, or searches. */
#pragma once

#include "fdo/propose/situation.h"
#include "fdo/report.h"

/* What the arguments point to must outlive it. */
TnProposer *tn_proposer_new(TnArtefacts *artefacts, TnProposals proposals, GError **error);
void tn_proposer_free(TnProposer *proposer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProposer, tn_proposer_free)

bool tn_proposer_searches(const TnProposer *proposer);
bool tn_proposer_has_more(const TnProposer *proposer);

/* Returns a new array of candidates, likeliest first, which belong to the proposer. It may be
 * empty. Fails only if the lab breaks. */
GPtrArray *tn_propose(TnProposer *proposer, const TnSituation *situation, GError **error);

/* Tells it a sound candidate's speed-up over the leader that it was proposed under. */
void tn_proposer_learn(TnProposer *proposer, const TnCandidate *candidate, TnEstimate gain);

/* CANDIDATE with its code placed otherwise; or NULL, where placement can't explain its gain. */
const TnCandidate *tn_propose_control(TnProposer *proposer, const TnCandidate *candidate);

/* Adds to the report what each part of WINNER gives, and what was left untried. WINNER may be NULL.
 */
void tn_proposer_explain(const TnProposer *proposer, const TnCandidate *winner,
                         TnFdoReport *report);

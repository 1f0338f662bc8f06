/* The search, for the files of this folder alone.
 *
 * It opens with the likeliest combination, and then changes one thing of the leader at a time. Its
 * stages run in order, each until it has nothing more to propose, or until the time that is left is
 * what the later ones need. Time is counted in steps: one is what it takes to compile the leader
 * with other flags, and to time that. */
#pragma once

#include "fdo/propose/proposals.h"

#define TN_STEPS_OF_OPENING 3.5
#define TN_STEPS_OF_BOLT 2.5

struct TnSearch {
    TnProposer *proposer;
    const TnSubject *subject;
    GPtrArray *others; /* toolsets */
    TnTimeUse *use;    /* NULL until there are samples */
    bool has_glanced;  /* those are a few of the baseline, with no sources to them */
    TnCombination opening;
    unsigned stage;

    double seconds_a_step, left_after_offers;
    double steps_of_batch, reserve; /* in steps; the second is for later stages */
    gint64 batch_began;
    unsigned untried;
};

TnSearch *tn_search_new(TnProposer *proposer);
void tn_search_free(TnSearch *search);
bool tn_search_next(TnSearch *search, GError **error);
/* Proposes the wanted candidate as a search would have: first without BOLT, and then with. */
bool tn_search_remake(TnSearch *search, GError **error);
const TnWords *tn_search_hot_units(const TnSearch *search);
unsigned tn_search_untried(const TnSearch *search);

/* Proposes it, and returns its candidate; or NULL if it has been tried, or the batch or
 * the budget has no room for it. */
TnCandidate *tn_search_try(TnSearch *search, TnCombination combination, TnRole role);
bool tn_search_is_new(const TnSearch *search, TnCombination combination);
bool tn_search_is_full(const TnSearch *search);
bool tn_search_take_time(TnSearch *search, double steps);
/* Whether the tuning at INDEX is worth adding to it. */
bool tn_search_suits(const TnSearch *search, TnCombination combination, unsigned index);
bool tn_search_is_worth_compiling(const TnSearch *search);
/* ROLE; or with no leader, that of an entry. */
TnRole tn_search_role(const TnSearch *search, TnRole role);

/* opening.c */
unsigned tn_search_sample_method(const TnSearch *search, bool is_second_choice);
void tn_try_opening(TnSearch *search);
void tn_try_mending_opening(TnSearch *search);
void tn_try_parts_of_opening(TnSearch *search);
void tn_try_toolchains(TnSearch *search, TnRole role);

/* steps.c */
void tn_try_what_is_called_for(TnSearch *search);
void tn_try_offers(TnSearch *search);
void tn_try_steps(TnSearch *search);
void tn_try_steps_again(TnSearch *search);
void tn_try_simpler(TnSearch *search);
void tn_try_bolt(TnSearch *search);

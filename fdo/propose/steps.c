/* The steps of a search: each adds one thing to the leader, or leaves one out. */
#include "fdo/propose/search.h"

enum {
    MOST_FRUITLESS_STEPS = 12,
};

static const double promising_gain = 1.008, harmless_gain = 0.998, sure_gain = 1.03;
static const double share_of_offers = 0.5;

/* The last time that it was added to a leader, or NULL. */
static const TnProposal *last_trial(const TnSearch *search, unsigned index)
{
    const GPtrArray *proposals = search->proposer->proposals;

    for (guint i = proposals->len; i-- > 0;) {
        const TnProposal *proposal = proposals->pdata[i];

        if (proposal->candidate->change
            == search->proposer->leader.toolset->tunings->items[index].name)
            return proposal;
    }
    return NULL;
}

/* AMONG those candidates, unless that is NULL. */
static bool has_tried_choice(const TnSearch *search, const char *choice, GPtrArray *among)
{
    const TnTunings *tunings = search->proposer->leader.toolset->tunings;

    for (unsigned i = 0; choice != NULL && i < tunings->count; i++) {
        const TnProposal *last =
            g_strcmp0(tunings->items[i].choice, choice) == 0 ? last_trial(search, i) : NULL;

        if (last != NULL && (among == NULL || g_ptr_array_find(among, last->candidate, NULL)))
            return true;
    }
    return false;
}

/* Which tunings a pass over them takes. */
typedef enum {
    CALLED_FOR, /* by the profile, or by the user's permission */
    PROMISING,  /* it seemed to gain, beside a better one */
    UNTRIED,
    HARMLESS, /* and may gain under the present leader */
    OFFERED,
} Pick;

static bool is_picked(const TnSearch *search, unsigned index, Pick pick)
{
    const TnTuning *tuning = &search->proposer->leader.toolset->tunings->items[index];
    const TnProposal *last = last_trial(search, index);
    bool is_called_for = tuning->time_in != NULL || tuning->permission != 0;

    if (tuning->use == TN_TUNING_TUNE || tuning->use == TN_TUNING_CONTROL
        || (pick == OFFERED) != ((tuning->permission & ~search->proposer->wanted.allowed) != 0)
        || (tuning->time_in == NULL && !tn_search_is_worth_compiling(search)))
        return false;
    if (pick == PROMISING || pick == HARMLESS)
        return last != NULL && last->is_sound && last->gain.rounds > 0
            && last->gain.speedup >= (pick == PROMISING ? promising_gain : harmless_gain);
    if (pick == OFFERED)
        return last == NULL && !has_tried_choice(search, tuning->choice, NULL);
    return last == NULL && is_called_for == (pick == CALLED_FOR);
}

static bool has_run_dry(const TnSearch *search)
{
    const TnProposer *proposer = search->proposer;
    unsigned fruitless = 0;

    for (guint i = 0; i < proposer->proposals->len; i++) {
        const TnProposal *proposal = proposer->proposals->pdata[i];

        fruitless += proposal->candidate->role == TN_ROLE_STEP && proposal->candidate->changes_code
            && tn_combinations_are_equal(proposal->base, proposer->leader);
    }
    return !proposer->wanted.is_thorough && fruitless >= MOST_FRUITLESS_STEPS;
}

static void try_tunings(TnSearch *search, Pick pick)
{
    TnCombination leader = search->proposer->leader;

    for (unsigned i = 0; i < leader.toolset->tunings->count && !tn_search_is_full(search); i++) {
        const TnTuning *tuning = &leader.toolset->tunings->items[i];
        TnCombination changed = tn_combination_with(leader, i);

        /* One of a choice at a time, so that each is timed against the best before it. */
        if (!is_picked(search, i, pick) || !tn_search_is_new(search, changed)
            || has_tried_choice(search, tuning->choice, search->proposer->batch)
            || !tn_search_suits(search, leader, i))
            continue;
        if ((pick == UNTRIED || pick == HARMLESS) && has_run_dry(search)) {
            search->untried++;
            continue;
        }

        TnCandidate *candidate =
            tn_search_try(search, changed, pick == OFFERED ? TN_ROLE_OFFER : TN_ROLE_STEP);
        if (candidate == NULL)
            continue;
        candidate->change = tuning->name;
        candidate->changes_code = search->subject->jvm == NULL && *tuning->environment == NULL
            && *tuning->libraries == NULL && *tuning->link_flags == NULL;
    }
}

static bool has_tried_method(const TnSearch *search, unsigned method)
{
    const GPtrArray *proposals = search->proposer->proposals;

    for (guint i = 0; i < proposals->len; i++)
        if (((const TnProposal *)proposals->pdata[i])->combination.methods & method)
            return true;
    return false;
}

static void try_samples(TnSearch *search)
{
    TnCombination leader = search->proposer->leader;

    if (search->use == NULL || !tn_search_is_worth_compiling(search)
        || leader.toolset != search->proposer->own)
        return;

    unsigned method = tn_search_sample_method(search, false);
    if (!has_tried_method(search, method))
        tn_search_try(search, tn_combination_with_profile(leader, method),
                      tn_search_role(search, TN_ROLE_STEP));
}

void tn_try_what_is_called_for(TnSearch *search)
{
    try_tunings(search, CALLED_FOR);
    try_tunings(search, PROMISING);
}

/* They come before most flags, since they tend to give far more. */
void tn_try_offers(TnSearch *search)
{
    double left = search->proposer->situation->seconds_left;

    search->left_after_offers = search->left_after_offers ?: (1 - share_of_offers) * left;
    search->reserve = search->left_after_offers / search->seconds_a_step;
    try_tunings(search, OFFERED);
    if (!(search->proposer->wanted.allowed & TN_ALLOW_COMPILER))
        tn_try_toolchains(search, TN_ROLE_OFFER);
}

void tn_try_steps(TnSearch *search)
{
    try_tunings(search, PROMISING);
    if (search->proposer->situation->is_proved)
        try_samples(search);
    try_tunings(search, UNTRIED);
    try_samples(search);
    if (search->proposer->batch->len == 0)
        tn_try_parts_of_opening(search);
}

void tn_try_steps_again(TnSearch *search)
{
    unsigned untried = search->untried;

    try_tunings(search, PROMISING);
    try_tunings(search, HARMLESS);
    search->untried = untried;
}

static void try_without(TnSearch *search, unsigned methods, guint64 tunings)
{
    TnCombination simpler = search->proposer->leader;

    simpler.methods &= ~methods;
    simpler.tunings &= ~tunings;
    for (guint i = 0; i < search->proposer->proposals->len; i++) {
        const TnProposal *earlier = search->proposer->proposals->pdata[i];

        if (earlier->candidate->role == TN_ROLE_SIMPLER && earlier->base.toolset == simpler.toolset
            && (earlier->base.methods & ~earlier->combination.methods) == methods
            && (earlier->base.tunings & ~earlier->combination.tunings) == tunings
            && earlier->gain.speedup < harmless_gain)
            return;
    }
    tn_search_try(search, simpler, TN_ROLE_SIMPLER);
}

static bool has_profile_paid(const TnSearch *search)
{
    for (guint i = 0; i < search->proposer->proposals->len; i++) {
        const TnProposal *proposal = search->proposer->proposals->pdata[i];

        if ((proposal->combination.methods & TN_METHODS_WITH_PROFILE) && proposal->base.methods == 0
            && proposal->gain.speedup >= sure_gain)
            return true;
    }
    return false;
}

/* What has not been seen to pay by itself, or paid little under another leader. */
void tn_try_simpler(TnSearch *search)
{
    TnCombination leader = search->proposer->leader;

    if (!search->proposer->situation->is_proved)
        return;
    for (unsigned i = 0; i < leader.toolset->tunings->count; i++) {
        const TnProposal *added = last_trial(search, i);

        if ((leader.tunings & TN_TUNING_BIT(i))
            && (added == NULL || added->gain.speedup < sure_gain))
            try_without(search, 0, TN_TUNING_BIT(i));
    }
    if (leader.methods & TN_METHOD_TUNE)
        try_without(search, TN_METHOD_TUNE, 0);
    if (leader.methods & TN_METHOD_LTO)
        try_without(search, TN_METHOD_LTO, 0);
    if ((leader.methods & TN_METHODS_WITH_PROFILE) && !has_profile_paid(search))
        try_without(search, leader.methods & (TN_METHODS_WITH_PROFILE | TN_METHOD_TUNE), 0);
}

void tn_try_bolt(TnSearch *search)
{
    if (!has_tried_method(search, TN_METHOD_BOLT) && search->subject->jvm == NULL
        && tn_search_is_worth_compiling(search) && tn_search_take_time(search, TN_STEPS_OF_BOLT))
        tn_proposer_add_bolt(search->proposer)->role = tn_search_role(search, TN_ROLE_STEP);
}

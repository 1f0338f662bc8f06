/* The search. It opens with the likeliest combination, and then changes one thing of the leader at
 * a time. Its stages run in order, each until it has nothing more to propose, or until the time
 * that is left is what the later ones need. Time is counted in steps: one is what it takes to
 * compile the leader with other flags, and to time that. */
#include "fdo/propose/private.h"

#include "fdo/artefact/samples.h"
#include "fdo/family/family.h"

enum {
    LAST_GCC_WITH_POOR_AUTOFDO = 12,
    CODE_WORTH_LAYING_OUT = 1 << 20,
    FEWEST_UNITS_TO_TELL_APART = 8,
    SMALLEST_BATCH = 2,
};

static const double steps_of_opening = 3.5, steps_of_training = 2.5, steps_of_bolt = 2.5,
                    steps_of_running = 0.4, most_share_of_offers = 0.25;
static const double least_own_share = 0.05, own_share_to_mention = 0.6;
static const double promising_gain = 1.008, harmless_gain = 0.998, sure_gain = 1.03;

struct TnSearch {
    TnProposer *proposer;
    const TnSubject *subject;
    GPtrArray *others; /* toolsets */
    TnTimeUse *use;    /* NULL until there are samples */
    TnCombination opening;
    unsigned stage;

    double seconds_a_step, seconds_at_first;
    double steps_of_batch, reserve; /* in steps; the second is for later stages */
    gint64 batch_began;
    unsigned untried;
};

TnSearch *tn_search_new(TnProposer *proposer)
{
    TnSearch *search = g_new(TnSearch, 1);

    *search = (TnSearch){proposer, proposer->own->artefacts->subject,
                         tn_toolsets_find_others(proposer->own->artefacts)};
    return search;
}

void tn_search_free(TnSearch *search)
{
    g_clear_pointer(&search->use, tn_time_use_free);
    g_ptr_array_unref(search->others);
    g_free(search);
}

unsigned tn_search_untried(const TnSearch *search)
{
    return search->untried;
}

const TnWords *tn_search_hot_units(const TnSearch *search)
{
    const TnWords *hot = search->use != NULL ? search->use->hot_units : NULL;
    guint units = search->subject->units;

    return hot != NULL && hot->len > 0 && units >= FEWEST_UNITS_TO_TELL_APART
            && hot->len <= units / 2
        ? hot
        : NULL;
}

static bool suits(const TnSearch *search, TnCombination combination, unsigned index)
{
    return tn_tuning_suits(&combination.toolset->tunings->items[index],
                           combination.toolset->artefacts->subject, search->use,
                           (combination.methods & TN_METHOD_LTO) != 0);
}

static double steps_of(const TnSearch *search, TnCombination combination)
{
    TnCombination leader = search->proposer->leader;
    double steps = steps_of_running;

    if (search->subject->jvm != NULL)
        return 1;
    if (combination.toolset != leader.toolset)
        return steps_of_opening;
    if (combination.methods & ~leader.methods & TN_METHODS_WITH_PROFILE)
        return steps_of_training;
    if (combination.methods != leader.methods)
        steps = combination.methods & TN_METHOD_LTO ? 1 : steps_of_running;
    for (unsigned i = 0; i < combination.toolset->tunings->count; i++) {
        const TnTuning *tuning = &combination.toolset->tunings->items[i];

        if (((combination.tunings ^ leader.tunings) & TN_TUNING_BIT(i))
            && *tuning->environment == NULL)
            steps = MAX(steps, tuning->retrains ? steps_of_training : 1);
    }
    return steps;
}

static bool is_new(const TnSearch *search, TnCombination combination)
{
    bool is_baseline = combination.toolset == search->proposer->own && combination.methods == 0
        && combination.tunings == 0 && !search->subject->lacks_level;

    return !is_baseline && (combination.methods & combination.toolset->unusable) == 0
        && tn_proposer_find(search->proposer, combination) == NULL;
}

static bool is_full(const TnSearch *search)
{
    return search->proposer->batch->len >= MAX(tn_lab_width(search->subject->lab), SMALLEST_BATCH);
}

static bool take_time(TnSearch *search, double steps)
{
    if ((search->steps_of_batch + steps + search->reserve) * search->seconds_a_step
        > search->proposer->situation->seconds_left) {
        search->untried++;
        return false;
    }
    search->steps_of_batch += steps;
    return true;
}

/* NULL if it has been tried, or the batch or the budget has no room for it. */
static TnCandidate *try(TnSearch *search, TnCombination combination, TnRole role)
{
    if (is_full(search) || !is_new(search, combination)
        || !take_time(search, steps_of(search, combination)))
        return NULL;

    TnCandidate *candidate =
        tn_proposer_add(search->proposer, combination, tn_search_hot_units(search));
    candidate->role = role;
    return candidate;
}

static TnRole role_or_entry(const TnSearch *search, TnRole role)
{
    return search->proposer->situation->leader != NULL ? role : TN_ROLE_ENTRY;
}

static void study_samples(TnSearch *search)
{
    const TnArtefacts *artefacts = search->proposer->own->artefacts;
    const TnSampled *sampled = tn_artefacts_sampled(artefacts);
    const TnLab *lab = search->subject->lab;

    if (search->use != NULL || sampled == NULL)
        return;
    search->use =
        tn_time_use_new(sampled->samples, tn_words_argv(sampled->binaries), tn_lab_compiled_in(lab),
                        tn_lab_project(lab), search->proposer->wanted.kernel_share);

    g_autofree char *elsewhere = tn_time_use_describe(search->use);
    if (search->use->own < own_share_to_mention)
        tn_emit_note(artefacts->training->events,
                     "Only %.0f%% of the training's time is in the project's own code, with %s.%s",
                     100 * search->use->own, elsewhere,
                     search->use->own < least_own_share
                         ? " Compiler flags have next to nothing to gain, and are not searched."
                         : "");
}

static bool is_worth_compiling(const TnSearch *search)
{
    return search->use == NULL || search->use->own >= least_own_share;
}

/* GCC's AutoFDO makes little of a profile up to version 12, and may lose. */
static unsigned sample_method(const TnSearch *search, bool is_second_choice)
{
    const TnCompiler *compiler = search->subject->compilers[0];
    bool can_fit =
        tn_family_of(compiler)->fits_samples && tn_lab_host(search->subject->lab) == NULL;

    return can_fit && (compiler->major <= LAST_GCC_WITH_POOR_AUTOFDO) != is_second_choice
        ? TN_METHOD_GCDA
        : TN_METHOD_AUTOFDO;
}

static TnCombination with_profile(TnCombination combination, unsigned method)
{
    combination.methods = (combination.methods & ~TN_METHODS_WITH_PROFILE) | method;
    return combination;
}

/* What an earlier search found, as far as it still suits; else the likeliest. */
static TnCombination opening_for(const TnSearch *search, TnToolset *toolset)
{
    const TnVariant *previous = search->proposer->wanted.previous;
    const TnSubject *subject = toolset->artefacts->subject;
    TnCombination known = tn_combination_parse(toolset, previous != NULL ? previous->name : "");
    TnCombination opening = {toolset, TN_METHOD_PGO | TN_METHOD_LTO | TN_METHOD_TUNE};

    if (subject->jvm != NULL)
        opening.methods = 0;
    else if (toolset->artefacts->training->workload->training_count == 0)
        opening = with_profile(opening, sample_method(search, false));
    else if (known.tunings != 0 && (known.methods & TN_METHODS_WITH_PROFILE))
        opening.methods = known.methods & ~TN_METHOD_BOLT;
    for (unsigned i = toolset->tunings->count; i-- > 0;) {
        const TnTuning *tuning = &toolset->tunings->items[i];

        if ((tuning->use == TN_TUNING_OPENING || (known.tunings & TN_TUNING_BIT(i)))
            && (tuning->permission & ~search->proposer->wanted.allowed) == 0
            && suits(search, opening, i))
            opening = tn_combination_with(opening, i);
    }
    return opening;
}

static TnCombination usable_part(TnCombination combination)
{
    combination.methods &= ~combination.toolset->unusable;
    if (!(combination.methods & TN_METHODS_WITH_PROFILE))
        combination.methods &= ~TN_METHOD_TUNE;
    return combination;
}

static void open_search(TnSearch *search)
{
    TnProposer *proposer = search->proposer;

    if (search->opening.toolset != NULL)
        return;
    search->opening = opening_for(search, proposer->own);
    search->steps_of_batch = search->subject->jvm != NULL ? 2 : steps_of_opening;
    tn_proposer_add_previous(proposer);
    if (!is_new(search, search->opening))
        return;

    TnCandidate *candidate = tn_proposer_add(proposer, search->opening, NULL);
    candidate->is_favoured = !proposer->wanted.previous_is_fresh;
    for (unsigned i = 0; search->opening.methods == 0 && i < proposer->own->tunings->count; i++)
        if (search->opening.tunings == TN_TUNING_BIT(i))
            candidate->change = proposer->own->tunings->items[i].name;
}

static bool has_failed(const TnSearch *search, TnCombination combination, unsigned method)
{
    const TnProposal *proposal = tn_proposer_find(search->proposer, combination);

    return (combination.toolset->unusable & method)
        || (proposal != NULL && tn_artefacts_find_failed(proposal->candidate->needs) != NULL);
}

/* Where exact counts can't be had, samples stand in for them. */
static TnCombination workable_opening(const TnSearch *search)
{
    TnCombination opening = search->opening;

    for (int choice = 0; choice < 2 && opening.methods != 0
         && has_failed(search, opening, opening.methods & TN_METHODS_WITH_PROFILE);
         choice++)
        opening = with_profile(opening, sample_method(search, choice > 0));
    return opening;
}

/* Unless the opening leads, one of its parts may be to blame. */
static void try_parts_of_opening(TnSearch *search)
{
    TnCombination opening = workable_opening(search);
    unsigned profile = opening.methods & TN_METHODS_WITH_PROFILE;
    const unsigned parts[] = {profile | TN_METHOD_TUNE, profile | TN_METHOD_LTO, TN_METHOD_LTO};

    if (search->subject->jvm != NULL || !is_worth_compiling(search)
        || (search->proposer->leader.methods & (TN_METHOD_LTO | TN_METHOD_TUNE))
        || search->proposer->leader.toolset != opening.toolset)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!has_failed(search, opening, profile) || !(parts[i] & profile))
            try(search, (TnCombination){opening.toolset, parts[i], opening.tunings}, TN_ROLE_ENTRY);
}

/* The profile alone costs next to nothing, since LTO has made its objects. The other parts can
 * wait, unless the opening was rejected. */
static void mend_opening(TnSearch *search)
{
    TnCombination opening = workable_opening(search);
    unsigned profile = opening.methods & TN_METHODS_WITH_PROFILE;
    const TnProposal *tried = tn_proposer_find(search->proposer, usable_part(opening));
    TnRole role = tn_combinations_are_equal(search->proposer->leader, usable_part(opening))
        ? TN_ROLE_SIMPLER
        : TN_ROLE_ENTRY;

    if (search->subject->jvm != NULL || !is_worth_compiling(search)
        || try(search, usable_part(opening), TN_ROLE_ENTRY) != NULL)
        return;
    if (!has_failed(search, opening, profile))
        try(search, (TnCombination){opening.toolset, profile, opening.tunings}, role);
    if (search->subject->lacks_level)
        try(search, (TnCombination){opening.toolset}, role);
    if (tried == NULL || !tried->is_sound)
        try_parts_of_opening(search);
}

static void try_toolchains_as(TnSearch *search, TnRole role)
{
    for (guint i = 0; is_worth_compiling(search) && i < search->others->len; i++) {
        TnToolset *toolset = search->others->pdata[i];
        TnCombination opening = opening_for(search, toolset);
        TnCandidate *candidate = NULL;

        if (opening.methods & TN_METHODS_FROM_SAMPLES)
            opening = with_profile(opening, 0);
        if ((candidate = try(search, usable_part(opening), role)) != NULL)
            candidate->change = toolset->name;
    }
}

static void try_toolchains(TnSearch *search)
{
    if (search->proposer->wanted.allowed & TN_ALLOW_COMPILER)
        try_toolchains_as(search, role_or_entry(search, TN_ROLE_STEP));
}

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
        || (tuning->time_in == NULL && !is_worth_compiling(search)))
        return false;
    if (pick == PROMISING || pick == HARMLESS)
        return last != NULL && last->is_sound && last->gain.rounds > 0
            && last->gain.speedup >= (pick == PROMISING ? promising_gain : harmless_gain);
    return last == NULL && (pick == OFFERED || is_called_for == (pick == CALLED_FOR));
}

static void try_tunings(TnSearch *search, Pick pick)
{
    TnCombination leader = search->proposer->leader;

    for (unsigned i = 0; i < leader.toolset->tunings->count && !is_full(search); i++) {
        const TnTuning *tuning = &leader.toolset->tunings->items[i];
        TnCombination changed = tn_combination_with(leader, i);
        TnCandidate *candidate =
            is_picked(search, i, pick) && is_new(search, changed) && suits(search, leader, i)
            ? try(search, changed, pick == OFFERED ? TN_ROLE_OFFER : TN_ROLE_STEP)
            : NULL;

        if (candidate == NULL)
            continue;
        candidate->change = tuning->name;
        candidate->changes_code = search->subject->jvm == NULL && *tuning->environment == NULL
            && *tuning->libraries == NULL && *tuning->link_flags == NULL;
    }
}

static void try_samples(TnSearch *search)
{
    TnCombination leader = search->proposer->leader;

    if (search->use == NULL || !is_worth_compiling(search)
        || leader.toolset != search->proposer->own)
        return;

    unsigned method = sample_method(search, false);
    for (guint i = 0; i < search->proposer->proposals->len; i++)
        if (((const TnProposal *)search->proposer->proposals->pdata[i])->combination.methods
            & method)
            return;
    try(search, with_profile(leader, method), role_or_entry(search, TN_ROLE_STEP));
}

static void try_steps(TnSearch *search)
{
    try_tunings(search, CALLED_FOR);
    try_tunings(search, PROMISING);
    if (search->proposer->situation->is_proved)
        try_samples(search);
    try_tunings(search, UNTRIED);
    try_samples(search);
    if (search->proposer->batch->len == 0)
        try_parts_of_opening(search);
}

static void try_steps_again(TnSearch *search)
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
    try(search, simpler, TN_ROLE_SIMPLER);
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
static void try_simpler(TnSearch *search)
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

static void try_bolt(TnSearch *search)
{
    for (guint i = 0; i < search->proposer->proposals->len; i++)
        if (((const TnProposal *)search->proposer->proposals->pdata[i])->combination.methods
            & TN_METHOD_BOLT)
            return;
    if (search->subject->jvm == NULL && is_worth_compiling(search)
        && take_time(search, steps_of_bolt))
        tn_proposer_add_bolt(search->proposer)->role = role_or_entry(search, TN_ROLE_STEP);
}

static void try_offers(TnSearch *search)
{
    search->proposer->leader.methods &= ~TN_METHOD_BOLT;
    if (!(search->proposer->wanted.allowed & TN_ALLOW_COMPILER))
        try_toolchains_as(search, TN_ROLE_OFFER);
    try_tunings(search, OFFERED);
}

static double steps_for_offers(const TnSearch *search)
{
    TnCombination leader = search->proposer->leader;
    double steps = search->proposer->wanted.allowed & TN_ALLOW_COMPILER
        ? 0
        : steps_of_opening * search->others->len;

    for (unsigned i = 0; i < leader.toolset->tunings->count; i++)
        if (is_picked(search, i, OFFERED) && suits(search, leader, i))
            steps += steps_of(search, tn_combination_with(leader, i));
    return MIN(steps, most_share_of_offers * search->seconds_at_first / search->seconds_a_step);
}

static double steps_for_bolt(const TnSearch *search)
{
    return tn_build_code_size(search->subject->baseline) >= CODE_WORTH_LAYING_OUT ? steps_of_bolt
                                                                                  : 0;
}

static double steps_for_simpler(const TnSearch *search)
{
    return search->proposer->leader.tunings != 0 ? 1 : 0;
}

static const struct {
    void (*propose)(TnSearch *search);
    double (*steps_to_reserve)(const TnSearch *search);
} stages[] = {
    {open_search},
    {mend_opening},
    {try_toolchains},
    {try_steps},
    {try_steps_again},
    {try_simpler, steps_for_simpler},
    {try_bolt, steps_for_bolt},
    {try_offers, steps_for_offers},
};

enum {
    FIRST_STAGE_THAT_YIELDS_TIME = 3,
};

static void run_stage(TnSearch *search)
{
    unsigned untried = search->untried;

    search->reserve = 0;
    for (size_t i = search->stage + 1;
         search->stage >= FIRST_STAGE_THAT_YIELDS_TIME && i < G_N_ELEMENTS(stages); i++)
        search->reserve +=
            stages[i].steps_to_reserve != NULL ? stages[i].steps_to_reserve(search) : 0;
    stages[search->stage].propose(search);
    if (search->proposer->batch->len > 0)
        search->untried = untried;
    else
        search->stage++;
}

static void learn_pace(TnSearch *search)
{
    gint64 now = g_get_monotonic_time();
    double seconds = (double)(now - search->batch_began) / G_USEC_PER_SEC;

    if (search->steps_of_batch > 0 && search->seconds_a_step > 0)
        search->seconds_a_step += (seconds - search->steps_of_batch * search->seconds_a_step)
            / (search->steps_of_batch + 2);
    else if (search->steps_of_batch > 0)
        search->seconds_a_step = seconds / search->steps_of_batch;
    else
        search->seconds_at_first = search->proposer->situation->seconds_left;
    search->steps_of_batch = 0;
    search->batch_began = now;
}

static void advise_on_libraries(const TnSearch *search)
{
    const TnToolset *own = search->proposer->own;
    g_autoptr(TnWords) names = tn_words_new(NULL);

    for (unsigned i = 0; i < own->tunings->count; i++) {
        const TnTuning *tuning = &own->tunings->items[i];

        if (*tuning->libraries != NULL
            && !tn_tuning_lacks_library(tuning, search->subject, search->use))
            return;
        tn_words_add(names, *tuning->libraries, NULL);
    }

    g_autofree char *list = g_strjoinv(", ", (char **)tn_words_argv(names));
    if (names->len > 0)
        tn_emit_note(own->artefacts->training->events,
                     "Much time goes to malloc. Another would be tried if one of these were "
                     "installed: %s.",
                     list);
}

/* The opening depends on the time in libraries, so the samples come first. */
bool tn_search_next(TnSearch *search, GError **error)
{
    TnArtefacts *artefacts = search->proposer->own->artefacts;

    learn_pace(search);
    if (search->opening.toolset == NULL && !tn_artefacts_make(artefacts, artefacts->all, error))
        return false;
    study_samples(search);
    while (search->proposer->batch->len == 0 && search->stage < G_N_ELEMENTS(stages))
        run_stage(search);
    search->proposer->is_done = search->proposer->batch->len == 0;
    if (search->proposer->is_done)
        advise_on_libraries(search);
    return true;
}

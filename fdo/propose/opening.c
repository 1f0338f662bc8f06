/* The first candidates of a search, under the project's toolchain and under others. */
#include "fdo/propose/search.h"

#include "fdo/family/family.h"

enum {
    LAST_GCC_WITH_POOR_AUTOFDO = 12,
};

/* GCC's AutoFDO makes little of a profile up to version 12, and may lose. */
unsigned tn_search_sample_method(const TnSearch *search, bool is_second_choice)
{
    const TnCompiler *compiler = search->subject->compilers[0];
    bool can_fit =
        tn_family_of(compiler)->fits_samples && tn_lab_host(search->subject->lab) == NULL;

    return can_fit && (compiler->major <= LAST_GCC_WITH_POOR_AUTOFDO) != is_second_choice
        ? TN_METHOD_GCDA
        : TN_METHOD_AUTOFDO;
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
        opening = tn_combination_with_profile(opening, tn_search_sample_method(search, false));
    else if (known.tunings != 0 && (known.methods & TN_METHODS_WITH_PROFILE))
        opening.methods = known.methods & ~TN_METHOD_BOLT;
    for (unsigned i = toolset->tunings->count; i-- > 0;) {
        const TnTuning *tuning = &toolset->tunings->items[i];

        if ((tuning->use == TN_TUNING_OPENING || (known.tunings & TN_TUNING_BIT(i)))
            && (tuning->permission & ~search->proposer->wanted.allowed) == 0
            && tn_search_suits(search, opening, i))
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

void tn_try_opening(TnSearch *search)
{
    TnProposer *proposer = search->proposer;

    if (search->opening.toolset != NULL)
        return;
    search->opening = opening_for(search, proposer->own);
    search->steps_of_batch = search->subject->jvm != NULL ? 2 : TN_STEPS_OF_OPENING;
    tn_proposer_add_previous(proposer);
    if (!tn_search_is_new(search, search->opening))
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
        opening = tn_combination_with_profile(opening, tn_search_sample_method(search, choice > 0));
    return opening;
}

/* Unless the opening leads, one of its parts may be to blame. */
void tn_try_parts_of_opening(TnSearch *search)
{
    TnCombination opening = workable_opening(search);
    unsigned profile = opening.methods & TN_METHODS_WITH_PROFILE;
    const unsigned parts[] = {profile | TN_METHOD_TUNE, profile | TN_METHOD_LTO, TN_METHOD_LTO};

    if (search->subject->jvm != NULL || !tn_search_is_worth_compiling(search)
        || (search->proposer->leader.methods & (TN_METHOD_LTO | TN_METHOD_TUNE))
        || search->proposer->leader.toolset != opening.toolset)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!has_failed(search, opening, profile) || !(parts[i] & profile))
            tn_search_try(search, (TnCombination){opening.toolset, parts[i], opening.tunings},
                          TN_ROLE_ENTRY);
}

/* The profile alone costs next to nothing, since LTO has made its objects. The other parts can
 * wait, unless the opening was rejected. */
void tn_try_mending_opening(TnSearch *search)
{
    TnCombination opening = workable_opening(search);
    unsigned profile = opening.methods & TN_METHODS_WITH_PROFILE;
    const TnProposal *tried = tn_proposer_find(search->proposer, usable_part(opening));
    TnRole role = tn_combinations_are_equal(search->proposer->leader, usable_part(opening))
        ? TN_ROLE_SIMPLER
        : TN_ROLE_ENTRY;

    if (search->subject->jvm != NULL || !tn_search_is_worth_compiling(search)
        || tn_search_try(search, usable_part(opening), TN_ROLE_ENTRY) != NULL)
        return;
    if (!has_failed(search, opening, profile))
        tn_search_try(search, (TnCombination){opening.toolset, profile, opening.tunings}, role);
    if (search->subject->lacks_level)
        tn_search_try(search, (TnCombination){opening.toolset}, role);
    if (tried == NULL || !tried->is_sound)
        tn_try_parts_of_opening(search);
}

/* The compiler alone takes one build. It serves where no profile has paid, and where a training
 * would take too long. */
static TnCandidate *try_toolchain(TnSearch *search, TnToolset *toolset, TnRole role)
{
    TnCombination opening = opening_for(search, toolset), alone = {toolset, 0, opening.tunings};
    TnCandidate *candidate = NULL;

    if (opening.methods & TN_METHODS_FROM_SAMPLES)
        opening = tn_combination_with_profile(opening, 0);
    opening = usable_part(opening);
    if (!tn_search_is_new(search, opening))
        return NULL;
    if (!(search->proposer->leader.methods & TN_METHODS_WITH_PROFILE))
        candidate = tn_search_try(search, alone, role);
    return candidate ?: tn_search_try(search, opening, role) ?: tn_search_try(search, alone, role);
}

void tn_try_toolchains(TnSearch *search, TnRole role)
{
    for (guint i = 0; tn_search_is_worth_compiling(search) && i < search->others->len; i++) {
        TnToolset *toolset = search->others->pdata[i];
        TnCandidate *candidate = try_toolchain(search, toolset, role);

        if (candidate != NULL)
            candidate->change = toolset->name;
    }
}

/* The order of a search's stages, and the time that each may take. */
#include "fdo/propose/search.h"

#include "fdo/artefact/samples.h"
#include "fdo/family/family.h"

enum {
    CODE_WORTH_LAYING_OUT = 1 << 20,
    FEWEST_UNITS_TO_TELL_APART = 8,
    SMALLEST_BATCH = 2,
};

static const double steps_of_training = 2.5, steps_of_running = 0.4;
static const double least_own_share = 0.05, own_share_to_mention = 0.6;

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

bool tn_search_suits(const TnSearch *search, TnCombination combination, unsigned index)
{
    return tn_tuning_suits(&combination.toolset->tunings->items[index],
                           combination.toolset->artefacts->subject, search->use,
                           (combination.methods & TN_METHOD_LTO) != 0);
}

static bool trains_twice(const TnToolset *toolset)
{
    return tn_family_of(toolset->artefacts->subject->compilers[0])->context_option != NULL;
}

static double steps_of(const TnSearch *search, TnCombination combination)
{
    TnCombination leader = search->proposer->leader;
    double steps = steps_of_running;

    if (search->subject->jvm != NULL)
        return 1;
    if (combination.toolset != leader.toolset && combination.methods == 0)
        return 1;
    if (combination.toolset != leader.toolset)
        return TN_STEPS_OF_OPENING
            + (trains_twice(combination.toolset) ? steps_of_training - 1 : 0);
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

bool tn_search_is_new(const TnSearch *search, TnCombination combination)
{
    bool is_baseline = combination.toolset == search->proposer->own && combination.methods == 0
        && combination.tunings == 0 && !search->subject->lacks_level;

    return !is_baseline && (combination.methods & combination.toolset->unusable) == 0
        && tn_proposer_find(search->proposer, combination) == NULL;
}

bool tn_search_is_full(const TnSearch *search)
{
    return search->proposer->batch->len >= MAX(tn_lab_width(search->subject->lab), SMALLEST_BATCH);
}

bool tn_search_take_time(TnSearch *search, double steps)
{
    if ((search->steps_of_batch + steps + search->reserve) * search->seconds_a_step
        > search->proposer->situation->seconds_left) {
        search->untried++;
        return false;
    }
    search->steps_of_batch += steps;
    return true;
}

TnCandidate *tn_search_try(TnSearch *search, TnCombination combination, TnRole role)
{
    if (tn_search_is_full(search) || !tn_search_is_new(search, combination)
        || !tn_search_take_time(search, steps_of(search, combination)))
        return NULL;

    TnCandidate *candidate =
        tn_proposer_add(search->proposer, combination, tn_search_hot_units(search));
    candidate->role = role;
    return candidate;
}

TnRole tn_search_role(const TnSearch *search, TnRole role)
{
    return search->proposer->situation->leader != NULL ? role : TN_ROLE_ENTRY;
}

static TnTimeUse *time_use_of(const TnSearch *search, const TnSamples *samples,
                              const TnWords *binaries)
{
    const TnLab *lab = search->subject->lab;

    return tn_time_use_new(samples, tn_words_argv(binaries), tn_lab_compiled_in(lab),
                           tn_lab_project(lab), search->proposer->wanted.kernel_share);
}

static void study(TnSearch *search, const TnSamples *samples, const TnWords *binaries)
{
    const TnArtefacts *artefacts = search->proposer->own->artefacts;
    bool is_first = search->use == NULL;

    g_clear_pointer(&search->use, tn_time_use_free);
    search->use = time_use_of(search, samples, binaries);
    if (!is_first || search->use->own >= own_share_to_mention)
        return;

    g_autofree char *elsewhere = tn_time_use_describe(search->use);
    g_autofree char *advice = tn_time_use_advise(search->use);
    tn_emit_note(artefacts->training->events,
                 "Only %.0f%% of the training's time is in the project's own code, with %s.%s %s",
                 100 * search->use->own, elsewhere,
                 search->use->own < least_own_share
                     ? _(" Compiler flags have next to nothing to gain, and are not searched.")
                     : "",
                 advice);
}

/* A tuning is judged by the benchmarks, so it must reach the sources that they spend time in. */
static bool study_benchmarks(TnSearch *search, const TnBuild *build, GError **error)
{
    const TnTraining *training = search->proposer->own->artefacts->training;

    if (training->workload->options->benches == NULL || tn_search_hot_units(search) == NULL)
        return true;

    g_autoptr(TnSamples) few = tn_training_glance_at_benchmarks(training, build, error);
    if (few == NULL) {
        if (tn_lab_is_broken(search->subject->lab))
            return false;
        g_clear_error(error);
        return true;
    }

    g_autoptr(TnWords) binaries = tn_build_binaries(build);
    g_autoptr(TnTimeUse) timed = time_use_of(search, few, binaries);
    tn_time_use_add_hot_units(search->use, timed);
    return true;
}

/* The opening depends on the time in libraries. Where the samples need a build of their own, a
 * glance at the baseline shows that, and the two builds can then run side by side. */
static bool study_samples(TnSearch *search, GError **error)
{
    TnArtefacts *artefacts = search->proposer->own->artefacts;
    const TnArtefact *samples = artefacts->samples;

    if (search->opening.toolset == NULL && samples != NULL && samples->variant != NULL
        && !samples->is_reused && !samples->is_done && samples->failure == NULL) {
        g_autoptr(TnSamples) few =
            tn_training_glance(artefacts->training, search->subject->baseline, error);
        g_autoptr(TnWords) binaries = tn_build_binaries(search->subject->baseline);

        if (few == NULL && tn_lab_is_broken(search->subject->lab))
            return false;
        g_clear_error(error);
        search->has_glanced = few != NULL;
        if (few != NULL)
            study(search, few, binaries);
        return true;
    }
    if (search->opening.toolset == NULL && !tn_artefacts_make(artefacts, artefacts->all, error))
        return false;

    const TnSampled *sampled = tn_artefacts_sampled(artefacts);
    if (sampled == NULL || (search->use != NULL && !search->has_glanced))
        return true;
    study(search, sampled->samples, sampled->binaries);
    search->has_glanced = false;
    return study_benchmarks(search, sampled->build, error);
}

bool tn_search_is_worth_compiling(const TnSearch *search)
{
    return search->use == NULL || search->use->own >= least_own_share;
}

static void try_allowed_toolchains(TnSearch *search)
{
    if (search->proposer->wanted.allowed & TN_ALLOW_COMPILER)
        tn_try_toolchains(search, tn_search_role(search, TN_ROLE_STEP));
}

static double steps_for_bolt(const TnSearch *search)
{
    return tn_build_code_size(search->subject->baseline) >= CODE_WORTH_LAYING_OUT ? TN_STEPS_OF_BOLT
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
    {tn_try_opening},
    {tn_try_mending_opening},
    {try_allowed_toolchains},
    {tn_try_what_is_called_for},
    {tn_try_offers},
    {tn_try_steps},
    {tn_try_steps_again},
    {tn_try_simpler, steps_for_simpler},
    {tn_try_bolt, steps_for_bolt},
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

bool tn_search_next(TnSearch *search, GError **error)
{
    learn_pace(search);
    if (!study_samples(search, error))
        return false;
    while (search->proposer->batch->len == 0 && search->stage < G_N_ELEMENTS(stages))
        run_stage(search);
    search->proposer->is_done = search->proposer->batch->len == 0;
    if (search->proposer->is_done)
        advise_on_libraries(search);
    return true;
}

static TnToolset *toolset_in(const TnSearch *search, const char *name)
{
    for (guint i = 0; i < search->others->len; i++) {
        TnToolset *toolset = search->others->pdata[i];

        if (g_str_has_prefix(name, toolset->name)
            && strchr("+", name[strlen(toolset->name)]) != NULL)
            return toolset;
    }
    return search->proposer->own;
}

bool tn_search_remake(TnSearch *search, GError **error)
{
    TnProposer *proposer = search->proposer;
    const char *wanted = proposer->wanted.remade;
    TnCombination whole = tn_combination_parse(toolset_in(search, wanted), wanted), first = whole;
    g_autofree char *name = tn_combination_name(whole);

    if (!g_str_equal(name, wanted))
        return tn_fail(error,
                       "%s needs a toolchain or a tuning that is not here\n"
                       "Run `tunan fdo` to search again.",
                       wanted);
    first.methods &= ~TN_METHOD_BOLT;
    if (proposer->proposals->len > 0
        || (first.methods != whole.methods && !tn_search_is_new(search, first))) {
        tn_proposer_add_bolt(proposer);
        return proposer->is_done = true;
    }
    if (!tn_artefacts_make(proposer->own->artefacts, proposer->own->artefacts->all, error)
        || !study_samples(search, error))
        return false;
    tn_proposer_add(proposer, first, tn_search_hot_units(search));
    proposer->is_done = first.methods == whole.methods;
    return true;
}

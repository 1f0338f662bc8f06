#include "fdo/artefact/samples.h"

#include "base/file.h"
#include "binary/elf.h"
#include "fdo/family/family.h"
#include "fdo/gcda/gcda.h"
#include "fdo/gcda/stages.h"
#include "fdo/profile/format.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    TnSampled sampled;
    bool is_made_from;
    const TnVariant *previous;
} Samples;

static void free_samples(void *data)
{
    Samples *own = data;

    g_clear_pointer(&own->sampled.profile, tn_profile_free);
    g_clear_pointer(&own->sampled.samples, tn_samples_free);
    g_clear_pointer(&own->sampled.releases, tn_releases_free);
    g_clear_pointer(&own->sampled.binaries, g_array_unref);
    g_free(own);
}

static const TnFdoOptions *options_of(const TnArtefacts *set)
{
    return set->training->workload->options;
}

static bool take_samples(TnArtefact *artefact, const TnBuild *build, const char *folder,
                         GError **error)
{
    const TnFdoOptions *options = options_of(artefact->set);
    g_autofree char *path = g_build_filename(folder, strrchr(artefact->path, '/'), NULL);
    g_autofree char *reason = NULL;

    if (options->profiles != NULL)
        return true;

    g_autoptr(TnSamples) samples =
        tn_training_sample(artefact->set->training, build, &reason, error);
    if (reason != NULL)
        tn_emit_note(artefact->set->training->events, "%s", reason);
    artefact->stops_run = !g_error_matches(*error, TN_ERROR, TN_ERROR_NOT_FOUND)
        || !g_str_equal(options->sampler ?: "auto", "auto");
    return samples != NULL && tn_samples_save(samples, path, error);
}

static bool read_samples(const TnArtefact *artefact, TnSamples *samples, GError **error)
{
    const TnFdoOptions *options = options_of(artefact->set);
    TnEvents *events = artefact->set->training->events;

    if (options->profiles == NULL && artefact->is_reused)
        tn_emit_note(events,
                     "Reusing the last run's samples, since the program and all that its "
                     "training reads are the same; --retrain takes new ones.");
    if (options->profiles == NULL)
        return tn_samples_load(samples, artefact->path, 1, events, error);
    for (char **name = options->profiles; *name != NULL; name++) {
        g_autofree char *path = g_canonicalize_filename(*name, options->folder);

        if (!tn_samples_load(samples, path, 1, events, error))
            return false;
    }
    return true;
}

static bool has_sampling_flags(const TnVariant *variant, const TnCompiler *compiler)
{
    g_auto(GStrv) flags = tn_profile_sampling_flags(compiler);
    const TnFamilyFlags *own =
        tn_family_of(compiler)->flags == TN_FOR_GCC ? &variant->gcc : &variant->clang;

    for (char **flag = flags; *flag != NULL; flag++)
        if (!g_ptr_array_find_with_equal_func(own->flags[TN_FLAGS_COMPILE], *flag, g_str_equal,
                                              NULL))
            return false;
    return true;
}

TnWords *tn_build_recorded(const TnBuild *build, const TnSamples *samples)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(build);
    TnWords *recorded = tn_words_new(NULL);

    for (const char *const *path = tn_words_argv(binaries); *path != NULL; path++) {
        g_autoptr(TnElf) elf = tn_elf_open(*path, NULL);

        if (elf != NULL && tn_samples_find(samples, *path, tn_elf_build_id(elf), NULL) != NULL)
            tn_words_add(recorded, *path, NULL);
    }
    return recorded;
}

static void take_if_recorded(TnSampled *sampled, const TnBuild *build, bool is_plain)
{
    g_autoptr(TnWords) recorded = tn_build_recorded(build, sampled->samples);

    if (sampled->binaries->len > 0 || recorded->len == 0)
        return;
    tn_words_extend(sampled->binaries, tn_words_argv(recorded));
    sampled->is_plain = is_plain;
}

static bool take_releases(const TnArtefact *artefact, const TnBuild *build, GError **error)
{
    const TnFdoOptions *options = options_of(artefact->set);
    TnSampled *sampled = artefact->data;
    g_autoptr(TnWords) today = tn_build_binaries(build), given = tn_words_new(NULL);

    for (char **name = options->binaries; name != NULL && *name != NULL; name++) {
        g_autofree char *path = g_canonicalize_filename(*name, options->folder);

        tn_words_add(given, path, NULL);
    }
    sampled->releases =
        tn_releases_find(sampled->samples, sampled->binaries, tn_words_argv(given), today, error);
    if (sampled->releases == NULL || sampled->releases->binaries->len == 0)
        return sampled->releases != NULL;

    /* Without build ids, a binary of today's is taken for its namesake, and the first of two
     * counts. */
    g_autoptr(TnWords) same = sampled->binaries;
    g_autofree char *names = g_strjoinv(", ", (char **)tn_words_argv(sampled->releases->binaries));
    sampled->binaries = tn_words_new(NULL);
    tn_words_extend(sampled->binaries, tn_words_argv(sampled->releases->binaries));
    tn_words_extend(sampled->binaries, tn_words_argv(same));
    tn_emit_note(artefact->set->training->events,
                 "The recording is of another release, %s: %.0f%% of its samples were carried over "
                 "to these sources.",
                 names, floor(100 * sampled->releases->carried));
    return true;
}

/* What runs in production is the project as it is, an older release, or an earlier winner.
 * Compilers are deterministic, so building that again gives the same build id. */
static bool find_recorded(const TnArtefact *artefact, const TnBuild *build, GError **error)
{
    const TnSubject *subject = artefact->set->subject;
    Samples *own = artefact->data;

    own->sampled.binaries = tn_words_new(NULL);
    take_if_recorded(&own->sampled, build, false);
    if (subject->has_debug_info || options_of(artefact->set)->binaries == NULL)
        take_if_recorded(&own->sampled, subject->baseline, true);
    if (!take_releases(artefact, build, error))
        return false;

    const TnBuild *previous = own->sampled.binaries->len == 0 && own->previous != NULL
        ? tn_lab_build(subject->lab, own->previous, NULL)
        : NULL;
    if (previous != NULL)
        take_if_recorded(&own->sampled, previous,
                         !has_sampling_flags(own->previous, subject->compilers[0]));
    return own->sampled.binaries->len > 0 || tn_releases_fail_missing(own->sampled.samples, error);
}

static bool check_coverage(const TnArtefact *artefact, GError **error)
{
    const TnTraining *training = artefact->set->training;
    const Samples *own = artefact->data;
    uint64_t hits = tn_profile_samples(own->sampled.profile), all = own->sampled.samples->records;
    bool is_recorded = options_of(artefact->set)->profiles != NULL;
    bool is_elsewhere = all >= 2 * TN_FEWEST_SAMPLES;

    if (hits == 0 && is_elsewhere && !is_recorded && !training->was_traced)
        return tn_workload_fail_unused(training->workload, TN_TRAINING_COMMAND,
                                       artefact->set->subject->baseline, error);
    /* A search has other things to try, for time that is outside the project. */
    if (hits >= TN_FEWEST_SAMPLES || !own->is_made_from
        || (is_elsewhere && !is_recorded && hits > 0 && options_of(artefact->set)->methods == NULL))
        return true;
    tn_fail(error, "too few samples: %ju of %ju fell in the project's code, and a profile needs %d",
            (uintmax_t)hits, (uintmax_t)all, TN_FEWEST_SAMPLES);
    if (is_recorded)
        return tn_error_hint(error, "Record this project's program, for longer.");
    return tn_error_hint(error, "%s: give it a larger input, for a second or more of real work.",
                         is_elsewhere ? _("The training spends its time in other code")
                                      : _("The training ends too soon, or mostly waits"));
}

static bool load_samples(TnArtefact *artefact, const TnBuild *build, GError **error)
{
    TnSampled *sampled = artefact->data;

    artefact->stops_run = true;
    sampled->build = build;
    sampled->samples = tn_samples_new();
    if (!read_samples(artefact, sampled->samples, error))
        return false;
    if (options_of(artefact->set)->profiles == NULL)
        sampled->binaries = tn_build_binaries(build);
    if (sampled->binaries != NULL || find_recorded(artefact, build, error))
        sampled->profile = tn_profile_build(sampled->samples, tn_words_argv(sampled->binaries),
                                            artefact->set->training->events, error);
    if (sampled->profile != NULL && check_coverage(artefact, error))
        return true;
    tn_remove_tree_whole(artefact->folder, NULL);
    return false;
}

static const TnArtefactKind samples_kind = {"samples", 2, false, take_samples, load_samples};

/* NULL where the baseline serves. Its debug information must be whole, and name the real sources.
 */
static TnVariant *variant_to_sample(const TnSubject *subject)
{
    g_autoptr(TnVariant) variant = tn_subject_variant(subject, N_("the program to sample"));
    bool baseline_serves = subject->has_debug_info && !subject->lacks_level;

    for (const TnCompiler *const *compiler = subject->compilers; *compiler != NULL; compiler++) {
        g_auto(GStrv) flags = tn_profile_sampling_flags(*compiler);

        for (char **flag = flags; *flag != NULL; flag++)
            tn_add_flag(variant, *compiler, *flag);
        baseline_serves &= tn_family_of(*compiler)->samples_plain_builds;
    }
    tn_subject_keep_debug_info(subject, variant);
    return baseline_serves ? NULL : g_steal_pointer(&variant);
}

TnArtefact *tn_want_samples(TnArtefacts *set, bool made_from, const TnVariant *previous)
{
    g_assert(set->all->len == 0);

    const TnFdoOptions *options = options_of(set);
    g_autoptr(TnVariant) variant = variant_to_sample(set->subject);
    g_autoptr(GString) key = g_string_new(options->sampler ?: "auto");
    Samples *own = g_new(Samples, 1);

    /* What is made from a recording is quickly made again. */
    if (options->profiles != NULL)
        g_string_append_printf(key, "%" G_GINT64_FORMAT, g_get_real_time());

    TnArtefact *artefact = tn_artefacts_want(
        set, &(TnArtefactRequest){&samples_kind, "training.rec", variant, .key = key->str});
    set->samples = artefact;
    *own = (Samples){.is_made_from = made_from, .previous = previous};
    artefact->data = own;
    artefact->free_data = free_samples;
    return artefact;
}

const TnSampled *tn_artefacts_sampled(const TnArtefacts *set)
{
    return set->samples != NULL && set->samples->is_done ? set->samples->data : NULL;
}

static TnArtefact *want_from_samples(TnArtefacts *set, TnArtefactRequest request)
{
    g_autoptr(GPtrArray) needs = g_ptr_array_new();

    g_ptr_array_add(needs, set->samples);
    request.needs = needs;
    return tn_artefacts_want(set, &request);
}

static bool write_profile(TnArtefact *artefact, const TnBuild *build, const char *folder,
                          GError **error)
{
    g_autofree char *path = g_build_filename(folder, strrchr(artefact->path, '/'), NULL);
    TnProfileFormat format;

    return tn_profile_format_probe(artefact->data, &format, error)
        && tn_profile_write(tn_artefacts_sampled(artefact->set)->profile, &format, path,
                            artefact->set->training->events, error);
}

TnArtefact *tn_want_sample_profile(TnArtefacts *set, const TnCompiler *compiler)
{
    static const TnArtefactKind kind = {"profile", 0, true, write_profile};
    TnArtefact *artefact = want_from_samples(
        set, (TnArtefactRequest){&kind, tn_family_of(compiler)->sample_profile, .key = ""});

    artefact->data = (void *)compiler;
    return artefact;
}

static const char notes_exchange[] = "fitted-counts";

static bool fit_counts(TnArtefact *artefact, const TnBuild *build, const char *folder,
                       GError **error)
{
    TnLab *lab = artefact->set->subject->lab;
    TnEvents *events = artefact->set->training->events;
    const TnSampled *sampled = tn_artefacts_sampled(artefact->set);
    g_autoptr(TnStep) step =
        tn_step_begin(events, "fit", "Fitting the samples to GCC's flow graphs");
    g_autofree char *named = tn_lab_exchange_path(lab, notes_exchange);
    g_autofree char *path = g_build_filename(folder, strrchr(artefact->path, '/'), NULL);
    g_autoptr(GPtrArray) units = tn_units_collect(build->result, build->image->folder,
                                                  tn_lab_project(lab), named, path, error);

    return units != NULL
        && tn_gcda_write(units, sampled->samples, tn_words_argv(sampled->binaries), events, error)
        && tn_step_done(step);
}

TnArtefact *tn_want_fitted_counts(TnArtefacts *set, const TnVariant *base)
{
    static const TnArtefactKind kind = {"fitted", 0, true, fit_counts};
    const char *project = tn_lab_project(set->subject->lab);
    g_autoptr(TnVariant) variant = tn_variant_copy(base, N_("the flow graphs"));
    g_autofree char *key = tn_variant_text(variant, project);
    g_autofree char *named = tn_lab_exchange_path(set->subject->lab, notes_exchange);

    tn_gcda_add_notes_flags(variant, project, set->subject->compilers[0], named);
    return want_from_samples(set, (TnArtefactRequest){&kind, "fitted-counts", variant, .key = key});
}

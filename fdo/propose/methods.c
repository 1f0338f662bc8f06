#include "fdo/propose/methods.h"

#include "fdo/artefact/counts.h"
#include "fdo/artefact/layout.h"
#include "fdo/artefact/samples.h"
#include "fdo/family/family.h"
#include "fdo/gcda/stages.h"

static bool check_training(const TnArtefacts *set, GError **error)
{
    return set->training->workload->training_count > 0
        || tn_fail_as(error, TN_ERROR_NOT_FOUND, "it needs a --train command");
}

static bool add_autofdo(TnArtefacts *set, TnCandidate *candidate, GError **error)
{
    const TnSampled *sampled = tn_artefacts_sampled(set);

    for (const TnCompiler *const *compiler = set->subject->compilers; *compiler != NULL;
         compiler++) {
        TnArtefact *profile = tn_want_sample_profile(set, *compiler);

        tn_candidate_need(candidate, profile);
        tn_family_of(*compiler)->use_samples(candidate->build, *compiler, profile->path,
                                             sampled != NULL && sampled->is_plain);
    }
    return true;
}

static bool add_pgo(TnArtefacts *set, TnCandidate *candidate, GError **error)
{
    const TnCompiler *compiler = set->subject->compilers[0];
    const TnFamily *family = tn_family_of(compiler);

    if (!check_training(set, error) || !family->check_counting(compiler, set->subject->lab, error))
        return false;
    family->name_counts(candidate->build, compiler, tn_lab_project(set->subject->lab));

    TnArtefact *counts = tn_want_counts(set, candidate->build);
    g_autofree char *use = g_strconcat("-fprofile-use=", counts->path, NULL);
    tn_candidate_need(candidate, counts);
    tn_add_flag(candidate->build, compiler, use);
    family->use_counts(candidate->build, compiler);
    return true;
}

/* It serves where pgo can't: for a production recording, or a program that never exits. */
static bool add_gcda(TnArtefacts *set, TnCandidate *candidate, GError **error)
{
    const TnCompiler *compiler = set->subject->compilers[0];
    const TnFamily *family = tn_family_of(compiler);
    TnLab *lab = set->subject->lab;

    if (!family->fits_samples || tn_lab_host(lab) != NULL)
        return tn_fail_as(error, TN_ERROR_NOT_FOUND, "it needs GCC, on this machine");
    if (!family->check_counting(compiler, lab, error))
        return false;

    TnArtefact *counts = tn_want_fitted_counts(set, candidate->build);
    tn_candidate_need(candidate, counts);
    tn_gcda_add_use_flags(candidate->build, tn_lab_project(lab), compiler, counts->path);
    return true;
}

/* Each family links only its own intermediate code, so only the busier gets it. */
static bool add_lto(TnArtefacts *set, TnCandidate *candidate, GError **error)
{
    const TnCompiler *compiler = set->subject->compilers[0];
    const GPtrArray *outputs = set->subject->baseline->result->outputs;
    guint objects = 0;

    for (guint i = 0; i < outputs->len; i++)
        objects += ((const TnOutput *)outputs->pdata[i])->kind == TN_OUTPUT_OBJECT;
    return tn_family_of(compiler)->add_lto(candidate->build, compiler, objects, error);
}

/* The compilers' limits on growth suit code of which nothing is known. With a profile only hot code
 * grows, so its tunings give it far more room. Counts after inlining depend on those. */
static bool add_tune(TnArtefacts *set, TnCandidate *candidate, GError **error)
{
    TnArtefact *counts = candidate->needs->pdata[0];
    TnArtefact *in_context = tn_want_counts_in_context(set, candidate->build, counts);

    if (in_context != NULL) {
        g_autoptr(TnVariant) before = candidate->build;

        candidate->build = tn_variant_move_input(before, counts->path, in_context->path);
        candidate->needs->pdata[0] = in_context;
    }
    return true;
}

static bool add_bolt(TnArtefacts *set, TnCandidate *candidate, GError **error)
{
    if (tn_lab_host(set->subject->lab) != NULL)
        return tn_fail_as(error, TN_ERROR_NOT_FOUND, "it does not work with --host");

    TnArtefact *layout = check_training(set, error)
        ? tn_want_layout(set, candidate->build, candidate->needs, error)
        : NULL;
    if (layout != NULL)
        g_ptr_array_add(candidate->needs, layout);
    return layout != NULL;
}

static const struct {
    const char *name;
    bool (*add)(TnArtefacts *set, TnCandidate *candidate, GError **error);
} all_methods[TN_METHOD_COUNT] = {{"autofdo", add_autofdo}, {"pgo", add_pgo},   {"gcda", add_gcda},
                                  {"lto", add_lto},         {"tune", add_tune}, {"bolt", add_bolt}};

bool tn_method_add(unsigned method, TnArtefacts *artefacts, const TnTunings *tunings,
                   TnCandidate *candidate, GError **error)
{
    for (unsigned i = 0; method == TN_METHOD_TUNE && i < tunings->count; i++)
        if (tunings->items[i].use == TN_TUNING_TUNE
            && tn_tuning_suits(&tunings->items[i], artefacts->subject, NULL,
                               tn_variant_has_lto(candidate->build)))
            tn_tuning_add(&tunings->items[i], artefacts->subject, NULL, candidate->build);
    return all_methods[g_bit_nth_lsf(method, -1)].add(artefacts, candidate, error);
}

unsigned tn_method_named(const char *name)
{
    for (size_t i = 0; i < TN_METHOD_COUNT; i++)
        if (g_ascii_strcasecmp(name, all_methods[i].name) == 0)
            return 1U << i;
    return 0;
}

bool tn_methods_parse(const char *list, unsigned *methods, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(list != NULL ? list : "", ", ", -1);

    *methods = 0;
    for (char **name = names; *name != NULL; name++) {
        *methods |= tn_method_named(*name);
        if (tn_method_named(*name) == 0 && **name != '\0')
            return tn_fail_as(error, TN_ERROR_USAGE,
                              "--try takes autofdo, pgo, gcda, lto, tune and bolt, not \"%s\"",
                              *name);
    }
    if ((*methods & TN_METHOD_TUNE) && !(*methods & TN_METHODS_WITH_PROFILE))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--try tune needs a profile: name autofdo, pgo or gcda too");
    return *methods != 0 || list == NULL
        || tn_fail_as(error, TN_ERROR_USAGE, "--try names nothing to try");
}

char *tn_methods_name(unsigned methods)
{
    GString *name = g_string_new(NULL);

    for (size_t i = 0; i < TN_METHOD_COUNT; i++)
        if (methods & 1U << i)
            g_string_append_printf(name, "%s%s", name->len > 0 ? "+" : "", all_methods[i].name);
    return g_string_free(name, false);
}

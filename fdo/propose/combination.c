#include "fdo/propose/combination.h"

#include "fdo/artefact/jvm_files.h"
#include "fdo/propose/methods.h"

/* NULL unless the combination has the one at INDEX. */
static const TnTuning *tuning_in(TnCombination combination, unsigned index)
{
    return combination.tunings & TN_TUNING_BIT(index) ? &combination.toolset->tunings->items[index]
                                                      : NULL;
}

bool tn_combinations_are_equal(TnCombination one, TnCombination other)
{
    return one.toolset == other.toolset && one.methods == other.methods
        && one.tunings == other.tunings;
}

char *tn_combination_name(TnCombination combination)
{
    g_autofree char *methods = tn_methods_name(combination.methods & ~TN_METHOD_BOLT);
    g_autoptr(TnWords) parts = tn_words_new(combination.toolset->name, NULL);

    tn_words_add(parts, *methods != '\0' ? methods : NULL, NULL);
    for (unsigned i = 0; i < TN_MOST_TUNINGS; i++)
        if (tuning_in(combination, i) != NULL)
            tn_words_add(parts, tuning_in(combination, i)->name, NULL);
    if (combination.methods & TN_METHOD_BOLT)
        tn_words_add(parts, "bolt", NULL);
    return parts->len > 0 ? g_strjoinv("+", (char **)tn_words_argv(parts)) : g_strdup("O2");
}

unsigned tn_combination_permissions(TnCombination combination)
{
    unsigned permissions = combination.toolset->name != NULL ? TN_ALLOW_COMPILER : 0;

    for (unsigned i = 0; i < TN_MOST_TUNINGS; i++)
        permissions |=
            tuning_in(combination, i) != NULL ? tuning_in(combination, i)->permission : 0;
    return permissions;
}

TnCombination tn_combination_with(TnCombination combination, unsigned index)
{
    const char *choice = combination.toolset->tunings->items[index].choice;

    for (unsigned i = 0; choice != NULL && i < TN_MOST_TUNINGS; i++)
        if (tuning_in(combination, i) != NULL
            && g_strcmp0(tuning_in(combination, i)->choice, choice) == 0)
            combination.tunings &= ~TN_TUNING_BIT(i);
    combination.tunings |= TN_TUNING_BIT(index);
    return combination;
}

TnCombination tn_combination_parse(TnToolset *toolset, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "+", -1);
    TnCombination combination = {toolset};

    for (char **part = parts; *part != NULL; part++)
        combination.methods |= tn_method_named(*part);
    for (unsigned i = 0; i < toolset->tunings->count; i++)
        if (g_strv_contains(TN_STRV(parts), toolset->tunings->items[i].name))
            combination.tunings |= TN_TUNING_BIT(i);
    return combination;
}

static void add_tunings(TnCombination combination, bool that_retrain, const TnWords *hot_units,
                        TnCandidate *candidate)
{
    for (unsigned i = 0; i < TN_MOST_TUNINGS; i++) {
        const TnTuning *tuning = tuning_in(combination, i);

        if (tuning != NULL && tuning->retrains == that_retrain)
            tn_tuning_add(tuning, combination.toolset->artefacts->subject, hot_units,
                          candidate->build);
    }
}

/* Counts are of one flow graph, so what changes that comes before them. */
static void compose_native(TnCombination combination, const TnWords *hot_units,
                           TnCandidate *candidate)
{
    TnToolset *toolset = combination.toolset;

    add_tunings(combination, true, NULL, candidate);
    for (unsigned method = 1; method < TN_METHOD_BOLT && candidate->obstacle == NULL; method <<= 1)
        if ((combination.methods & method)
            && !tn_method_add(method, toolset->artefacts, toolset->tunings, candidate,
                              &candidate->obstacle))
            toolset->unusable |= method;
    add_tunings(combination, false, hot_units, candidate);
}

static void compose_jvm(TnCombination combination, TnCandidate *candidate)
{
    TnArtefacts *set = combination.toolset->artefacts;
    g_autoptr(TnWords) options = tn_words_new(NULL);

    for (unsigned i = 0; i < TN_MOST_TUNINGS; i++) {
        const TnTuning *tuning = tuning_in(combination, i);

        if (tuning == NULL)
            continue;
        tn_words_extend(options, TN_STRV(tuning->flags));
        if (tuning->archive != NULL)
            tn_candidate_need(
                candidate,
                tn_want_jvm_archive(set,
                                    (TnJvmArchive){tuning->archive, TN_STRV(tuning->record),
                                                   TN_STRV(tuning->dump)}));
    }
    tn_candidate_need(candidate, tn_want_jvm_options(set, options));
    tn_candidate_need(candidate, tn_want_jvm_ignore_file(set));
    g_ptr_array_add(candidate->build->environment,
                    g_strdup_printf(TN_JVM_VARIABLE "=-XX:VMOptionsFile=%s/" TN_KEPT_FOLDER
                                                    "/jvm.options",
                                    tn_lab_project(set->subject->lab)));
}

TnCandidate *tn_combination_make(TnCombination combination, const TnWords *hot_units)
{
    const TnSubject *subject = combination.toolset->artefacts->subject;
    g_autofree char *name = tn_combination_name(combination);
    TnCandidate *candidate = tn_candidate_new(name, tn_subject_variant(subject, name));

    if (subject->jvm != NULL)
        compose_jvm(combination, candidate);
    else
        compose_native(combination, hot_units, candidate);
    candidate->build->allowed = tn_permissions_name(tn_combination_permissions(combination));
    return candidate;
}

TnCombination tn_combination_with_profile(TnCombination combination, unsigned method)
{
    combination.methods = (combination.methods & ~TN_METHODS_WITH_PROFILE) | method;
    return combination;
}

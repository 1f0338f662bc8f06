#include "fdo/propose/tuning.h"

#include "base/home.h"
#include "fdo/family/family.h"

enum {
    LARGE_CODE = 4 << 20,
};

static bool has_need(const char *need, const TnSubject *subject, bool has_lto)
{
    if (g_str_equal(need, "lto"))
        return has_lto;
    if (g_str_equal(need, "shared-library") || g_str_equal(need, "programs-only"))
        return subject->has_shared_library == g_str_equal(need, "shared-library");
    if (g_str_equal(need, "c++"))
        return subject->has_cxx;
    if (g_str_equal(need, "large-code"))
        return tn_build_code_size(subject->baseline) >= LARGE_CODE;
    return subject->jvm == NULL && g_str_has_prefix(subject->compilers[0]->target, need);
}

/* The user's own setting stands, unless it is a list that can be added to. */
static bool is_set_already(const char *setting)
{
    g_autofree char *name = g_strndup(setting, strcspn(setting, "="));

    return g_getenv(name) != NULL && tn_variable_separator(name) == NULL;
}

static bool is_called_for(const TnTuning *tuning, const TnSubject *subject, const TnTimeUse *use,
                          bool has_lto)
{
    for (char **need = tuning->needs; *need != NULL; need++)
        if (!has_need(*need, subject, has_lto))
            return false;
    for (char **setting = tuning->environment; *setting != NULL; setting++)
        if (is_set_already(*setting))
            return false;
    if (tuning->unless != NULL && g_regex_match(tuning->unless, subject->flags->str, 0, NULL))
        return false;
    return tuning->time_in == NULL
        || (use != NULL && tn_time_use_share(use, tuning->time_in) >= tuning->least_share);
}

/* A project that turns something off may have its reasons. */
static bool is_contradicted(const char *flag, const TnSubject *subject)
{
    bool is_negative = g_str_has_prefix(flag + 2, "no-");
    g_autofree char *opposite = g_strdup_printf(" %.2s%s%s ", flag, is_negative ? "" : "no-",
                                                flag + (is_negative ? strlen("-fno-") : 2));

    return strstr(subject->flags->str, opposite) != NULL;
}

static bool is_usable(const char *flag, const TnSubject *subject)
{
    if (subject->jvm != NULL)
        return tn_jvm_knows(subject->jvm, flag);

    const TnCompiler *compiler = subject->compilers[0];
    g_autoptr(TnWords) words = tn_family_of(compiler)->spell_tuning(flag);
    return strlen(flag) > 2 && !is_contradicted(flag, subject)
        && tn_compiler_accepts(compiler, tn_words_argv(words));
}

static guint count_usable(char **flags, const TnSubject *subject)
{
    guint count = 0;

    for (; *flags != NULL; flags++)
        count += is_usable(*flags, subject);
    return count;
}

static const char *find_library(const TnTuning *tuning, const TnSubject *subject)
{
    for (char **name = tuning->libraries; *name != NULL; name++) {
        g_autofree char *flag = g_strconcat("-l:", *name, NULL);

        if (tn_compiler_links(subject->compilers[0], (const char *[]){flag, NULL}, NULL))
            return *name;
    }
    return NULL;
}

bool tn_tuning_suits(const TnTuning *tuning, const TnSubject *subject, const TnTimeUse *use,
                     bool has_lto)
{
    return is_called_for(tuning, subject, use, has_lto)
        && count_usable(tuning->flags, subject) == g_strv_length(tuning->flags)
        && count_usable(tuning->record, subject) == g_strv_length(tuning->record)
        && (*tuning->flags != NULL || *tuning->optional_flags == NULL
            || count_usable(tuning->optional_flags, subject) > 0)
        && (*tuning->libraries == NULL || find_library(tuning, subject) != NULL)
        && (*tuning->link_flags == NULL
            || tn_compiler_links(subject->compilers[0], TN_STRV(tuning->link_flags), NULL));
}

bool tn_tuning_lacks_library(const TnTuning *tuning, const TnSubject *subject, const TnTimeUse *use)
{
    return *tuning->libraries != NULL && is_called_for(tuning, subject, use, false)
        && find_library(tuning, subject) == NULL;
}

static void add_flag(const TnTuning *tuning, const TnSubject *subject, const TnWords *units,
                     const char *flag, TnVariant *variant)
{
    const TnFamily *family = tn_family_of(subject->compilers[0]);
    g_autoptr(TnWords) words = family->spell_tuning(flag);
    bool has_lto = tn_variant_has_lto(variant);
    TnFlagKind kind = has_lto && !tuning->retrains ? TN_FLAGS_INTERMEDIATE : TN_FLAGS_COMPILE;

    if (!is_usable(flag, subject))
        return;
    if (units == NULL)
        tn_variant_addv(variant, family->flags, kind, tn_words_argv(words));
    for (guint i = 0; units != NULL && i < units->len; i++)
        for (guint j = 0; j < words->len; j++)
            g_ptr_array_add(
                tn_variant_unit(variant, family->flags, tn_words_argv(units)[i])->flags.flags[kind],
                g_strdup(tn_words_argv(words)[j]));

    g_autofree char *for_link = has_lto ? family->tuning_for_link(flag, units == NULL) : NULL;
    tn_variant_add(variant, family->flags, TN_FLAGS_LINK, for_link, NULL);
}

/* A shared library can't bring an allocator of its own into another's program. */
static void add_library(const char *name, const TnSubject *subject, TnVariant *variant)
{
    g_autofree char *flag = g_strconcat("-l:", name, NULL);

    if (subject->has_shared_library)
        g_ptr_array_add(variant->environment, g_strconcat("LD_PRELOAD=", name, NULL));
    else
        tn_variant_add(variant, tn_subject_families(subject), TN_FLAGS_LINK,
                       "-Wl,--push-state,--no-as-needed", flag, "-Wl,--pop-state", NULL);
}

static void add_include(const char *name, const TnSubject *subject, TnVariant *variant)
{
    g_autofree char *relative = g_build_filename("recipes/tuning", name, NULL);
    g_autofree char *path = tn_share_path(relative);
    g_autofree char *real = realpath(path, NULL) ?: g_strdup(path);

    tn_variant_add_input(variant, real);
    tn_variant_add(variant, tn_subject_families(subject), TN_FLAGS_COMPILE, "-isystem", real, NULL);
}

void tn_tuning_add(const TnTuning *tuning, const TnSubject *subject, const TnWords *hot_units,
                   TnVariant *variant)
{
    const TnWords *units = tuning->retrains || tuning->is_for_all_units ? NULL : hot_units;
    const char *library = find_library(tuning, subject);

    for (char **flag = tuning->flags; *flag != NULL; flag++)
        add_flag(tuning, subject, units, *flag, variant);
    for (char **flag = tuning->optional_flags; *flag != NULL; flag++)
        add_flag(tuning, subject, units, *flag, variant);
    tn_variant_addv(variant, tn_subject_families(subject), TN_FLAGS_LINK,
                    TN_STRV(tuning->link_flags));
    for (char **setting = tuning->environment; *setting != NULL; setting++)
        g_ptr_array_add(variant->environment, g_strdup(*setting));
    if (library != NULL)
        add_library(library, subject, variant);
    if (tuning->include != NULL)
        add_include(tuning->include, subject, variant);
}

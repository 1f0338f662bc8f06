#include "fdo/gcda/stages.h"

bool tn_gcc_strips_folder(const TnCompiler *compiler)
{
    return tn_compiler_accepts(compiler, (const char *const[]){"-fprofile-prefix-path=/", NULL});
}

/* GCC takes any -Wno- option in silence, until it has something else to say. */
const char *tn_gcc_missing_profile_flag(const TnCompiler *compiler)
{
    return tn_compiler_accepts(compiler, (const char *const[]){"-Wmissing-profile", NULL})
        ? "-Wno-missing-profile"
        : NULL;
}

/* Without the project's own folder in their names, the counts still fit when it moves. */
static void add_folder(TnVariant *variant, const char *option, const char *project,
                       const TnCompiler *compiler, const char *counts)
{
    g_autofree char *flag = g_strconcat(option, counts, NULL);
    g_autofree char *prefix = g_strconcat("-fprofile-prefix-path=", project, NULL);

    /* Samples say nothing of values. These come first, since -fprofile-use otherwise leaves
     * indirect calls to value profiles, and stops guessing their targets. */
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-fno-profile-values", "-fno-vpt", flag,
                   tn_gcc_strips_folder(compiler) ? prefix : NULL, NULL);
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_LINK, flag, NULL);
}

void tn_gcda_add_notes_flags(TnVariant *variant, const char *project, const TnCompiler *compiler,
                             const char *counts)
{
    /* An object that is put back from an earlier build comes without its notes. */
    g_autofree char *afresh = g_strdup_printf("-DTUNAN_NOTES=%" G_GINT64_FORMAT, g_get_real_time());

    add_folder(variant, "-fprofile-generate=", project, compiler, counts);
    /* With -g, the graphs also have the lines of statements that left no code. */
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-ftest-coverage", "-g", afresh, NULL);
    /* The graphs come before LTO, whose own compiles would only leave more notes in the tree. */
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-fno-lto", NULL);
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_LINK, "-fno-lto", NULL);
}

void tn_gcda_add_use_flags(TnVariant *variant, const char *project, const TnCompiler *compiler,
                           const char *counts)
{
    tn_variant_add_input(variant, counts);
    add_folder(variant, "-fprofile-use=", project, compiler, counts);
    /* A function may have changed since, and one that no sample hit has no counts. */
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-fprofile-correction",
                   "-Wno-coverage-mismatch", tn_gcc_missing_profile_flag(compiler), NULL);
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-fno-profile-use", "-fno-branch-probabilities",
                            NULL);
}

#include "base/file.h"
#include "fdo/family/family.h"
#include "fdo/profile/format.h"

enum {
    /* Full LTO makes the better code, but on one core; past this it is too slow. */
    MOST_OBJECTS_FOR_FULL_LTO = 200,
    MERGE_TIME_LIMIT = 3600,
};

static void use_samples(TnVariant *variant, const TnCompiler *compiler, const char *path,
                        bool plain)
{
    g_auto(GStrv) flags = tn_profile_use_flags(compiler, path);
    g_autofree char *use = g_strconcat("-fprofile-sample-use=", path, NULL);

    /* Static functions must be named as they were in the build that was sampled. */
    for (char **flag = flags; *flag != NULL; flag++)
        if (!plain || !g_str_equal(*flag, "-funique-internal-linkage-names"))
            tn_variant_add(variant, TN_FOR_CLANG, TN_FLAGS_COMPILE, *flag, NULL);
    /* With LTO, the profile is read again in the link. */
    tn_variant_add(variant, TN_FOR_CLANG, TN_FLAGS_LINK, use, NULL);
    tn_variant_add_fallback(variant, TN_FOR_CLANG, "-fno-profile-sample-use", NULL);
}

static bool check_counting(const TnCompiler *compiler, TnLab *lab, GError **error)
{
    g_autofree char *merger = tn_compiler_find_tool(compiler, "llvm-profdata");

    return tn_check_instrumented_link(compiler, error)
        && (merger != NULL
            || tn_fail_as(error, TN_ERROR_NOT_FOUND, "llvm-profdata %d is not installed",
                          compiler->major));
}

/* Clang names each static function after its source's path. Without that, it tells functions of one
 * name apart by their flow graphs. */
static void name_counts(TnVariant *variant, const TnCompiler *compiler, const char *project)
{
    const char *const flags[] = {"-mllvm", "-static-func-full-module-prefix=false", NULL};

    if (tn_compiler_accepts(compiler, flags))
        tn_variant_addv(variant, TN_FOR_CLANG, TN_FLAGS_COMPILE, flags);
}

/* Takes the tool and the counts' folder, and prints the counts. */
static const char merge_script[] = "\"$1\" merge -o \"$2/merged\" \"$2\"/*.prof* && \"$1\" show "
                                   "--all-functions --counts \"$2/merged\"";

/* A function is "  [FILE;]NAME:", and its counts follow in "Block counts: [1, 2]". */
static GHashTable *read_totals(GBytes *listing)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(listing, &size);
    g_autoptr(GRegex) regex =
        g_regex_new("^  (?:.*[:;])?([^\\s:;]+):\\n(?:    .*\\n)*?    Block counts: \\[(.*)\\]",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GHashTable *totals = tn_totals_new();

    g_regex_match_full(regex, size > 0 ? text : "", (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *counts = g_match_info_fetch(match, 2);
        guint64 total = 0;

        for (char *rest = counts, *count; (count = strsep(&rest, ",")) != NULL;)
            total += g_ascii_strtoull(count, NULL, 10);
        tn_totals_add(totals, name, total);
    }
    return totals;
}

static bool send_earlier(const TnRawCounts *raw, GError **error)
{
    g_autofree char *name = g_build_filename(raw->exchange, "earlier.profdata", NULL);
    g_autofree char *copy = tn_lab_exchange_path(raw->lab, name);

    return tn_clone_file(raw->earlier, copy, error) && tn_lab_exchange_send(raw->lab, name, error);
}

static GHashTable *collect_counts(const TnRawCounts *raw, const char *path, GError **error)
{
    g_autofree char *merger = tn_compiler_find_tool(raw->compiler, "llvm-profdata");
    g_autofree char *folder = tn_lab_exchange_path_there(raw->lab, raw->exchange);
    g_autofree char *name = g_build_filename(raw->exchange, "merged", NULL);
    g_autofree char *merged = tn_lab_exchange_path(raw->lab, name);
    const TnLabRun run = {
        (const char *[]){"/bin/sh", "-c", merge_script, "sh", merger, folder, NULL},
        .time_limit = MERGE_TIME_LIMIT, .tracing = TN_TRACE_IF_NEEDED};
    g_auto(TnOutcome) outcome = {0};

    if ((raw->earlier != NULL && !send_earlier(raw, error))
        || !tn_lab_run(raw->lab, &run, &outcome, error))
        return NULL;
    if (outcome.exit.status != 0) {
        g_autofree char *said = tn_outcome_ending(&outcome);

        tn_fail(error, "%s could not merge the counts\n%s", merger, said);
        return NULL;
    }
    return tn_lab_exchange_fetch(raw->lab, name, error) && tn_clone_file(merged, path, error)
        ? read_totals(outcome.output)
        : NULL;
}

static void use_counts(TnVariant *variant, const TnCompiler *compiler)
{
    tn_variant_add(variant, TN_FOR_CLANG, TN_FLAGS_COMPILE, "-Wno-backend-plugin", NULL);
    tn_variant_add_fallback(variant, TN_FOR_CLANG, "-fno-profile-use", NULL);
}

static bool add_lto(TnVariant *variant, const TnCompiler *compiler, guint objects, GError **error)
{
    const char *flag = objects > MOST_OBJECTS_FOR_FULL_LTO ? "-flto=thin" : "-flto";
    bool has_lld =
        tn_compiler_links(compiler, (const char *const[]){flag, "-fuse-ld=lld", NULL}, NULL);

    tn_variant_add(variant, TN_FOR_CLANG, TN_FLAGS_INTERMEDIATE, flag, NULL);
    tn_variant_add(variant, TN_FOR_CLANG, TN_FLAGS_LINK, flag, has_lld ? "-fuse-ld=lld" : NULL,
                   NULL);
    return has_lld || tn_compiler_links(compiler, (const char *const[]){flag, NULL}, NULL)
        || tn_fail_lto(compiler, flag, error);
}

/* NULL unless it is an option of LLVM's own. */
static const char *llvm_option(const char *flag)
{
    return g_str_has_prefix(flag, "-mllvm=") ? flag + strlen("-mllvm=") : NULL;
}

static TnWords *spell_tuning(const char *flag)
{
    return llvm_option(flag) != NULL ? tn_words_new("-mllvm", llvm_option(flag), NULL)
                                     : tn_words_new(flag, NULL);
}

/* Intermediate code does not record LLVM's options. */
static char *tuning_for_link(const char *flag, bool for_all)
{
    return llvm_option(flag) != NULL ? g_strconcat("-Wl,-plugin-opt=", llvm_option(flag), NULL)
                                     : g_strdup(for_all ? flag : NULL);
}

const TnFamily tn_family_clang = {
    .flags = TN_FOR_CLANG,
    .sample_profile = "autofdo.prof",
    .use_samples = use_samples,
    .counts_profile = "pgo.profdata",
    .dump_function = "__llvm_profile_dump",
    .context_option = "-fcs-profile-generate=",
    .check_counting = check_counting,
    .name_counts = name_counts,
    .collect_counts = collect_counts,
    .use_counts = use_counts,
    .remark_flags = (const char *const[]){"-Rpass=loop-vectorize", "-Rpass-analysis=loop-vectorize",
                                          "-Rpass-missed=loop-vectorize|inline", NULL},
    .add_lto = add_lto,
    .spell_tuning = spell_tuning,
    .tuning_for_link = tuning_for_link,
};

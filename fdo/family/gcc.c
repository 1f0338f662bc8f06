#include "base/cursor.h"
#include "base/file.h"
#include "binary/symbols.h"
#include "fdo/family/family.h"
#include "fdo/gcda/counters.h"
#include "fdo/gcda/stages.h"
#include "fdo/profile/format.h"

static void use_samples(TnVariant *variant, const TnCompiler *compiler, const char *path,
                        bool plain)
{
    g_auto(GStrv) flags = tn_profile_use_flags(compiler, path);

    tn_variant_addv(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, TN_STRV(flags));
    /* GCC 12's vectoriser divides by zero on some sampled profiles. */
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-fno-tree-loop-vectorize", NULL);
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-fno-auto-profile", NULL);
}

static bool check_counting(const TnCompiler *compiler, TnLab *lab, GError **error)
{
    return (compiler->major < 9 || tn_gcc_strips_folder(compiler)
            || tn_lab_require_own_path(lab, _("this GCC names its counts after its path"), error))
        && tn_check_instrumented_link(compiler, error);
}

/* GCC names each counts file after its object's path. */
static void name_counts(TnVariant *variant, const TnCompiler *compiler, const char *project)
{
    g_autofree char *flag = g_strconcat("-fprofile-prefix-path=", project, NULL);

    if (tn_gcc_strips_folder(compiler))
        tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, flag, NULL);
}

typedef struct {
    GHashTable *names; /* by tn_counters_key() */
    GHashTable *totals;
    int major;
} CountersSurvey;

/* A counts file knows a function only by number. The program has a gcov_fn_info for each, called
 * __gcov_.NAME, in which a pointer comes before those numbers. */
static void note_function(const char *symbol, TnCursor content, size_t pointer_size, void *data)
{
    CountersSurvey *survey = data;
    const char *name = symbol + strlen("__gcov_.");
    gint64 *key = g_new(gint64, 1);

    tn_cursor_take(&content, pointer_size);

    uint32_t id = tn_cursor_u32(&content);
    *key = tn_counters_key(id, tn_cursor_u32(&content));
    g_hash_table_insert(survey->names, key, g_strdup(name));
    tn_totals_add(survey->totals, name, 0);
}

static void add_total(gint64 key, uint64_t total, void *data)
{
    CountersSurvey *survey = data;
    const char *name = g_hash_table_lookup(survey->names, &key);

    if (name != NULL)
        tn_totals_add(survey->totals, name, total);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the project's folders */
static void read_counts(CountersSurvey *survey, const char *path)
{
    g_autoptr(GPtrArray) names = tn_list_folder(path, NULL);
    g_autoptr(GMappedFile) file = names == NULL ? g_mapped_file_new(path, false, NULL) : NULL;

    if (file != NULL && g_mapped_file_get_length(file) > 0)
        tn_counters_read(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                         survey->major, add_total, survey);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *below = g_build_filename(path, names->pdata[i], NULL);

        read_counts(survey, below);
    }
}

static GHashTable *collect_counts(const TnRawCounts *raw, const char *path, GError **error)
{
    g_autofree char *folder = tn_lab_exchange_path(raw->lab, raw->exchange);
    g_autoptr(TnWords) binaries = tn_build_binaries(raw->instrumented);
    g_autoptr(GHashTable) names =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);

    if (!tn_clone_tree(folder, path, error))
        return NULL;

    CountersSurvey survey = {names, tn_totals_new(), raw->compiler->major};
    for (const char *const *binary = tn_words_argv(binaries); *binary != NULL; binary++) {
        g_autoptr(TnElf) elf = tn_elf_open(*binary, NULL);

        if (elf != NULL)
            tn_variables_visit(elf, "__gcov_.", note_function, &survey);
    }
    read_counts(&survey, path);
    return survey.totals;
}

static void use_counts(TnVariant *variant, const TnCompiler *compiler)
{
    /* Threads race on the counters, and a function may have changed since it was trained. */
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-fprofile-correction",
                   "-Wno-coverage-mismatch", tn_gcc_missing_profile_flag(compiler), NULL);
    /* Else code that the training missed is optimised for size, and other inputs slow down. */
    tn_add_flag_if_known(variant, compiler, "-fprofile-partial-training");
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-fno-profile-use", "-fno-branch-probabilities",
                            NULL);
}

static bool add_lto(TnVariant *variant, const TnCompiler *compiler, guint objects, GError **error)
{
    const char *flag = tn_compiler_links(compiler, (const char *const[]){"-flto=auto", NULL}, NULL)
        ? "-flto=auto"
        : "-flto";

    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_INTERMEDIATE, flag, NULL);
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_LINK, flag, NULL);
    return tn_compiler_links(compiler, (const char *const[]){flag, NULL}, NULL)
        || tn_fail_lto(compiler, flag, error);
}

static TnWords *spell_tuning(const char *flag)
{
    return tn_words_new(flag, NULL);
}

/* Each function keeps the flags that it was compiled with, but for those of the whole program. */
static char *tuning_for_link(const char *flag, bool for_all)
{
    return g_strdup(for_all ? flag : NULL);
}

/* GCC prints a note even for a pass that it has, so only success counts. */
static bool has_pass(const TnCompiler *compiler, const char *name)
{
    g_autofree char *flag = g_strdup_printf("-fdisable-tree-%s=main", name);

    return tn_compiler_links(compiler, (const char *const[]){flag, "-c", NULL}, NULL);
}

/* GCC contracts in the pass `widening_mul`, and the vectoriser has patterns that do. What it finds
 * to fuse depends on which operations share a block, and the passes on loops change that.
 * `ifcvt` leaves marks that only `vect` removes, and on which GCC would crash. */
static void hold_functions(TnWords *flags, const TnCompiler *compiler, TnHold hold,
                           const char *symbols)
{
    static const char *const loop_passes[] = {
        "ifcvt", "vect",   "slp1",   "slp2",        "cunroll",   "unswitch",     "pcom",
        "ldist", "tracer", "lsplit", "split-paths", "unrolljam", "linterchange", "lversion"};

    if (hold == TN_HOLD_CONTRACTION)
        tn_words_printf(flags, "-fdisable-tree-widening_mul=%s", symbols);
    for (size_t i = 0; hold == TN_HOLD_LOOPS && i < G_N_ELEMENTS(loop_passes); i++)
        if (has_pass(compiler, loop_passes[i]))
            tn_words_printf(flags, "-fdisable-tree-%s=%s", loop_passes[i], symbols);
}

const TnFamily tn_family_gcc = {
    .flags = TN_FOR_GCC,
    .sample_profile = "autofdo.gcov",
    .samples_plain_builds = true,
    .use_samples = use_samples,
    .fits_samples = true,
    .counts_profile = "pgo-counts",
    .dump_function = "__gcov_dump",
    .runtime_flag = "-lgcov",
    .check_counting = check_counting,
    .name_counts = name_counts,
    .collect_counts = collect_counts,
    .use_counts = use_counts,
    .add_lto = add_lto,
    .spell_tuning = spell_tuning,
    .tuning_for_link = tuning_for_link,
    .remark_flags = (const char *const[]){"-fopt-info-vec-inline-missed-optimized", NULL},
    /* BOLT passes over functions that GCC has split. */
    .bolt_flag = "-fno-reorder-blocks-and-partition",
    /* Inlining goes by the caller's flags. A copy for constant arguments may lose its product. */
    .inlining_hold = (const char *const[]){"-fno-inline-functions", "-fno-inline-small-functions",
                                           "-fno-inline-functions-called-once",
                                           "--param=max-inline-insns-single=0",
                                           "--param=max-inline-insns-auto=0", "-fno-ipa-cp", NULL},
    .hold_functions = hold_functions,
};

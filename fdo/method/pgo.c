/* Exact counts, from a build that the compiler instruments. The two families' run-time
 * libraries don't mix, so in a project that uses both only the busier is instrumented. */
#include "base/file.h"
#include "fdo/freshness.h"
#include "fdo/method/method.h"

static const char stage[] = "pgo";
static const char context_stage[] = "pgo-in-context";
static const char merged_name[] = "pgo.profdata";
/* In the stages' keys: counts that name functions in another way would go unused. */
static const char naming[] = "without folders";

/* GCC names each counts file after its object's path, and Clang each static function after its
 * source's. Without the project's own folder in those, the profile still fits when the project is
 * checked out elsewhere. Clang tells functions of one name apart by their flow graphs. */
static void add_relative_names(const TnPipeline *pipeline, TnVariant *variant)
{
    const TnCompiler *compiler = pipeline->compilers[0];
    const char *const for_clang[] = {"-mllvm", TN_CLANG_WITHOUT_FOLDERS, NULL};
    g_autofree char *for_gcc =
        g_strconcat("-fprofile-prefix-path=", tn_tree_folder(pipeline->tree), NULL);

    if (compiler->family == TN_COMPILER_GCC && compiler->major >= 11)
        tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, for_gcc, NULL);
    if (compiler->family == TN_COMPILER_CLANG && tn_compiler_accepts(compiler, for_clang))
        tn_variant_addv(variant, TN_FOR_CLANG, TN_FLAGS_COMPILE, for_clang);
}

static bool check_tools(const TnCompiler *compiler, char **merger, GError **error)
{
    g_autofree char *said = NULL;

    if (!tn_compiler_links(compiler, (const char *const[]){"-fprofile-generate", NULL}, &said))
        return tn_fail_as(error, TN_ERROR_NOT_FOUND,
                          "%s can't link an instrumented program: install its profile run-time "
                          "library (compiler-rt)\n%s",
                          compiler->path, said != NULL ? said : "");
    if (compiler->family == TN_COMPILER_GCC)
        return true;
    *merger = tn_compiler_find_tool(compiler, "llvm-profdata");
    return *merger != NULL
        || tn_fail_as(error, TN_ERROR_NOT_FOUND, "llvm-profdata %d is not installed",
                      compiler->major);
}

static bool build_instrumented(TnPipeline *pipeline, const TnVariant *base, const char *option,
                               const char *counts, GError **error)
{
    g_autoptr(TnVariant) variant = tn_variant_copy(base, "with instrumentation");
    g_autofree char *there = tn_place_twin(pipeline->place, counts);
    g_autofree char *generate = g_strconcat(option, there, NULL);

    tn_add_flag(variant, pipeline->compilers[0], generate);

    /* Programs that the build itself ran have left counts, which are no training. */
    g_autoptr(TnBuildResult) build = tn_tree_build(pipeline->tree, variant, error);
    return build != NULL && tn_place_empty(pipeline->place, counts, error);
}

static bool train(TnPipeline *pipeline, const char *counts, GError **error)
{
    g_autoptr(TnStep) step =
        tn_step_begin(pipeline->events, "train", "Training the instrumented build");

    if (!tn_workload_train(pipeline->workload, NULL, NULL, error)
        || !tn_place_fetch(pipeline->place, counts, error))
        return false;

    g_autoptr(GPtrArray) files = tn_list_folder(counts, error);
    if (files != NULL && files->len == 0)
        return tn_fail(error,
                       "the instrumented program wrote no counts\n"
                       "It writes them when it calls exit, and not if a signal or _exit "
                       "ends it.");
    return files != NULL && tn_step_done(step);
}

/* EARLIER is a profile that this made before, or NULL. */
static bool merge(const TnPlace *place, const char *merger, const char *counts, const char *earlier,
                  const char *profile, GError **error)
{
    g_autofree char *also = earlier != NULL ? tn_place_twin(place, earlier) : NULL;
    g_autofree char *from = tn_place_twin(place, counts);
    g_autofree char *to = tn_place_twin(place, profile);
    g_autoptr(GString) said = g_string_new(NULL);
    const TnSpawn spawn = {(const char *const[]){merger, "merge", "-o", to, from, also, NULL},
                           .errors = {TN_STREAM_CAPTURE, .buffer = said}};
    TnExit exit;

    return tn_place_run(place, &spawn, &exit, error)
        && (exit.status == 0
            || tn_fail(error, "%s could not merge the counts\n%s", merger, g_strchomp(said->str)))
        && tn_place_fetch(place, profile, error);
}

static void add_use_flags(const TnPipeline *pipeline, const char *profile, TnVariant *variant)
{
    const TnCompiler *compiler = pipeline->compilers[0];
    g_autofree char *use = g_strconcat("-fprofile-use=", profile, NULL);

    tn_variant_add_input(variant, profile);
    tn_add_flag(variant, compiler, use);
    if (compiler->family == TN_COMPILER_CLANG) {
        tn_variant_add(variant, TN_FOR_CLANG, TN_FLAGS_COMPILE, "-Wno-backend-plugin", NULL);
        tn_variant_add_fallback(variant, TN_FOR_CLANG, "-fno-profile-use", NULL);
        return;
    }
    /* Threads race on the counters, and a function may have changed since it was trained. */
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-fprofile-correction",
                   "-Wno-coverage-mismatch", NULL);
    if (compiler->major >= 9)
        tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-Wno-missing-profile", NULL);
    /* Else code that the training missed is optimised for size, and other inputs slow down. */
    tn_add_flag_if_known(variant, compiler, "-fprofile-partial-training");
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-fno-profile-use", "-fno-branch-probabilities",
                            NULL);
}

static bool add_pgo(TnPipeline *pipeline, TnVariant *variant, char **remark, GError **error)
{
    g_autofree char *merger = NULL;
    bool fresh = false;

    if (pipeline->workload->training_count == 0)
        return tn_fail_as(error, TN_ERROR_NOT_FOUND, "it needs a --train command");
    if (!check_tools(pipeline->compilers[0], &merger, error))
        return false;

    add_relative_names(pipeline, variant);

    g_autofree char *folder = tn_stage_open(pipeline, stage, naming, &fresh, error);
    if (folder == NULL)
        return false;

    g_autofree char *counts = g_build_filename(folder, "pgo-counts", NULL);
    g_autofree char *profile =
        merger != NULL ? g_build_filename(folder, merged_name, NULL) : g_strdup(counts);
    if (!fresh
        && !(build_instrumented(pipeline, variant, "-fprofile-generate=", counts, error)
             && train(pipeline, counts, error)
             && (merger == NULL || merge(pipeline->place, merger, counts, NULL, profile, error))
             && tn_stage_finish(pipeline, stage, naming, error)))
        return false;
    if (pipeline->report->profile == NULL)
        pipeline->report->profile = g_strdup(profile);
    add_use_flags(pipeline, profile, variant);
    return true;
}

bool tn_pgo_count_in_context(TnPipeline *pipeline, TnVariant *variant, GError **error)
{
    g_autofree char *plain = g_build_filename(pipeline->folder, stage, merged_name, NULL);
    /* What is inlined depends on the flags, of which only LTO's vary. */
    g_autofree char *key =
        g_strdup_printf("%s %u", naming, variant->clang.flags[TN_FLAGS_LINK]->len);
    bool fresh = false;

    if (!g_ptr_array_find_with_equal_func(variant->inputs, plain, g_str_equal, NULL))
        return true;

    g_autofree char *folder = tn_stage_open(pipeline, context_stage, key, &fresh, error);
    if (folder == NULL)
        return false;

    g_autofree char *merger = tn_compiler_find_tool(pipeline->compilers[0], "llvm-profdata");
    g_autofree char *counts = g_build_filename(folder, "pgo-counts", NULL);
    g_autofree char *profile = g_build_filename(folder, merged_name, NULL);
    if (!fresh
        && !(build_instrumented(pipeline, variant, "-fcs-profile-generate=", counts, error)
             && train(pipeline, counts, error)
             && merge(pipeline->place, merger, counts, plain, profile, error)
             && tn_stage_finish(pipeline, context_stage, key, error)))
        return false;

    g_autoptr(TnVariant) moved = tn_variant_move_input(variant, plain, profile);
    TnVariant old = *variant;
    *variant = *moved;
    *moved = old;
    return true;
}

const TnMethod tn_method_pgo = {"pgo", 1, 2, add_pgo};

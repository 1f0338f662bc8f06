#include "build/build.h"

#include <string.h>

#include "build/remote/remote.h"
#include "build/site.h"
#include "build/system/libtool.h"
#include "build/system/system.h"
#include "build/targets/targets.h"
#include "build/variant/ageing.h"
#include "build/variant/census.h"
#include "build/variant/journal.h"
#include "build/variant/reach.h"
#include "build/variant/session.h"
#include "build/variant/stand_in.h"
#include "build/variant/store.h"

typedef struct {
    TnTree *tree;
    TnPlan *plan;
    TnCensus *census; /* NULL where neither this build nor the last changes any command */
    TnBuildResult *result;
    gint64 started;
} Build;

static bool uses_lto(const TnVariant *variant)
{
    const TnFamilyFlags *families[] = {&variant->gcc, &variant->clang};

    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (guint j = 0; j < families[i]->flags[TN_FLAGS_COMPILE]->len; j++)
            if (g_str_has_prefix(families[i]->flags[TN_FLAGS_COMPILE]->pdata[j], "-flto"))
                return true;
    return false;
}

/* An archive's index needs a tool that can read the objects: LTO's, or another architecture's. */
static void choose_binutils(const TnTree *tree, TnPlan *plan)
{
    const TnCompiler *compiler;
    g_autofree char *system_archiver = NULL;

    if (!tn_plan_changes_commands(plan))
        return;
    system_archiver = g_find_program_in_path("ar");
    if (!uses_lto(plan->variant) && tree->target == NULL
        && (system_archiver != NULL || tree->host != NULL))
        return;
    compiler = tn_tree_usual_compiler(tree);
    if (compiler == NULL)
        return;
    plan->archiver =
        tn_compiler_find_tool(compiler, compiler->family == TN_COMPILER_GCC ? "gcc-ar" : "llvm-ar");
    if (plan->toolchain != NULL && tree->target != NULL)
        plan->strip = tn_compiler_find_tool(compiler, "strip");
}

static guint digest_goals(const TnTree *tree)
{
    const TnWords *parts[] = {tree->command, tree->targets, tree->variables};
    guint digest = g_str_hash(tree->directory);

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (const char *const *word = tn_words_argv(parts[i]); *word != NULL; word++)
            digest = digest * 31 + g_str_hash(*word);
    return digest;
}

static TnPlan *make_plan(const TnTree *tree, const TnVariant *variant, TnConfigured configured,
                         GError **error)
{
    const char *name =
        variant != NULL && variant->name != NULL ? variant->name : tree->preset->name;
    g_autoptr(TnVariant) whole = tn_variant_copy(tree->preset, name);

    /* A tree that is configured for cross-compiling means it when it calls the native compiler. */
    bool substitutes = tree->target == NULL || configured != TN_CONFIGURED_FOR_TOOLCHAIN;
    TnPlan *plan;

    if (variant != NULL)
        tn_variant_merge(whole, variant);
    plan = tn_plan_new(whole, tree->folder, substitutes ? tree->toolchain : NULL, error);
    if (plan == NULL)
        return NULL;
    plan->launcher = tn_words_argv(tree->launcher);
    plan->colour = tree->colour;
    plan->remote = tree->remote != NULL;
    plan->project = tn_site_folder(tree);
    plan->intermediates = tree->remote != NULL
        ? g_build_filename(tree->remote->folder, TN_TARGETS_FOLDER, TN_INTERMEDIATES_FOLDER, NULL)
        : tn_tree_own_path(tree, TN_INTERMEDIATES_FOLDER);
    plan->remake_all = tree->remake_all;
    plan->in_workspace = tree->in_workspace && tree->remote == NULL;
    plan->seen_as = tree->seen_as;
    g_snprintf(plan->goals, sizeof plan->goals, "%x", digest_goals(tree));
    choose_binutils(tree, plan);
    if (whole->is_kept && whole->inputs->len > 0 && !tree->was_trained_here
        && (plan->fit = tn_read_recipe_script("fit", error)) == NULL)
        g_clear_pointer(&plan, tn_plan_free);
    return plan;
}

static void explain_dry_run(const TnTree *tree)
{
    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        const TnEntry *entry = tree->ledger->entries->pdata[i];

        if (entry->why_stale != NULL && tn_entry_exists(entry))
            tn_emit_note(tree->events, "Would remake %s: %s", tn_tree_show(tree, entry->path),
                         entry->why_stale);
    }
}

static void judge(const Build *build)
{
    TnTree *tree = build->tree;
    bool switches = strcmp(tree->ledger->state, build->plan->identity) != 0;

    build->plan->reuse = switches && !tree->remake_all;
    if (tn_judge_entries(tree->ledger, build->plan) > 0 && tree->explain && tree->dry_run)
        explain_dry_run(tree);
    if (switches && !tree->dry_run)
        tn_ledger_set_state(tree->ledger, TN_LEDGER_MIXED);
}

static void conclude(const Build *build)
{
    if (build->tree->dry_run)
        return;
    tn_ledger_set_state(build->tree->ledger, build->plan->identity);
    tn_build_result_list_outputs(build->result, build->tree->ledger);
}

static bool prepare(Build *build, GError **error)
{
    TnTree *tree = build->tree;
    bool varies =
        tn_plan_changes_commands(build->plan) || *tree->ledger->state != '\0' || tree->remake_all;

    if (strcmp(tree->ledger->state, build->plan->identity) != 0)
        tn_ledger_complete(&tree->ledger);
    tn_ledger_refresh(tree->ledger);
    if (varies && tree->system != TN_SYSTEM_TARGETS)
        build->census = tn_census_before(tree);
    judge(build);
    return tn_age_stale(tree, error);
}

static bool run_system(Build *build, GError **error)
{
    TnTree *tree = build->tree;
    bool built = tn_session_run(tree, build->plan, build->result, error);

    if (build->census != NULL
        && !tn_census_after(tree, build->census, build->plan, built ? error : NULL))
        built = false;
    if (build->result->steps->len > 0 || build->result->reused > 0 || build->census != NULL)
        tn_ledger_refresh(tree->ledger);
    tn_judge_entries(tree->ledger, build->plan);
    return built;
}

static void settle(const TnTree *tree)
{
    TnLedger *ledger = tree->ledger;

    if (tree->system != TN_SYSTEM_TARGETS || tree->dry_run || ledger->brief)
        return;
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (!entry->removed && entry->why_stale != NULL)
            return;
    }
    ledger->settled = ledger->changed = true;
}

static bool build_here(Build *build, GError **error)
{
    TnTree *tree = build->tree;

    /* Storing costs a little, so a project that never changes variant goes without. */
    if (build->plan->variant->name != NULL || g_file_test(tree->store, G_FILE_TEST_EXISTS))
        build->plan->store = tree->store;

    bool built = prepare(build, error) && run_system(build, error)
        && (build->census == NULL || tree->dry_run
            || tn_check_reach(tree, build->plan, build->started, error));
    tn_undo_ageing(tree);
    if (built && !tree->dry_run) {
        tn_note_jdk(tree);
        if (build->plan->variant->is_kept)
            tn_libtool_name_launcher(tree);
    }
    if (built) {
        conclude(build);
        settle(tree);
    }
    return tn_ledger_save(tree->ledger, built ? error : NULL) && built;
}

/* The plan's identities come from the inputs here; only the shims need their paths there. */
static bool build_there(Build *build, GError **error)
{
    TnTree *tree = build->tree;
    TnVariant *moved = tn_remote_variant(tree, build->plan->variant, error);

    if (moved == NULL)
        return false;
    tn_variant_free(build->plan->variant);
    build->plan->variant = moved;
    judge(build);
    if (!tn_ledger_save(tree->ledger, error)
        || !tn_remote_build(tree, build->plan, build->result, error))
        return false;
    tn_judge_entries(tree->ledger, build->plan);
    conclude(build);
    return tn_ledger_save(tree->ledger, error);
}

static char *program_asked_for(const TnTree *tree)
{
    for (guint i = tree->targets->len; tree->program == NULL && i-- > 0;) {
        g_autofree char *name =
            g_build_filename(tree->directory, tn_words_argv(tree->targets)[i], NULL);
        g_autofree char *path = tn_tree_path(tree, name);
        const TnEntry *entry = tn_ledger_find(tree->ledger, path);

        if (entry != NULL && tn_entry_kind(entry) == TN_OUTPUT_PROGRAM)
            return g_steal_pointer(&path);
    }
    return g_strdup(tree->program);
}

static bool configure_and_build(Build *build, const TnVariant *variant, GError **error)
{
    TnTree *tree = build->tree;
    g_autoptr(TnStep) step = NULL;
    TnConfigured configured;

    if ((tree->remote != NULL && !tn_remote_prepare(tree, error))
        || !tn_system_configure(tree, &configured, error))
        return false;
    build->result->setup_seconds = (double)(g_get_real_time() - build->started) / G_USEC_PER_SEC;
    if (configured == TN_CONFIGURED_NOT_YET) {
        tn_emit_note(tree->events, "Would configure with %s, and then build", tn_tree_system(tree));
        return true;
    }
    build->plan = make_plan(tree, variant, configured, error);
    if (build->plan == NULL)
        return false;

    /* Whether a winner is made shows only afterwards. */
    const char *name =
        build->plan->variant->is_kept && !tree->in_workspace ? NULL : build->plan->variant->name;
    step = name != NULL ? tn_step_begin(tree->events, "build", "Building %s", name)
                        : tn_step_begin(tree->events, "build", "Building");
    return (tree->remote != NULL ? build_there : build_here)(build, error) && tn_step_done(step);
}

TnBuildResult *tn_tree_build(TnTree *tree, const TnVariant *variant, GError **error)
{
    Build build = {.tree = tree, .result = tn_build_result_new(), .started = g_get_real_time()};
    bool built = configure_and_build(&build, variant, error);

    build.result->seconds = (double)(g_get_real_time() - build.started) / G_USEC_PER_SEC;
    g_clear_pointer(&build.plan, tn_plan_free);
    g_clear_pointer(&build.census, g_hash_table_unref);
    g_clear_pointer(&tree->failed, tn_build_result_free);
    if (!built)
        tree->failed = g_steal_pointer(&build.result);
    else if (!tree->dry_run)
        build.result->program = program_asked_for(tree);
    return build.result;
}

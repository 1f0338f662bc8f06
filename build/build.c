#include "build/build.h"

#include <string.h>

#include "build/ageing.h"
#include "build/census.h"
#include "build/journal.h"
#include "build/record.h"
#include "build/remote.h"
#include "build/session.h"
#include "build/system.h"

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
    plan = tn_plan_new(whole, substitutes ? tree->toolchain : NULL, error);
    if (plan == NULL)
        return NULL;
    plan->launcher = tn_words_argv(tree->launcher);
    plan->colour = tree->colour;
    plan->remote = tree->remote != NULL;
    choose_binutils(tree, plan);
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

    build->plan->reuse = switches;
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
    bool varies = tn_plan_changes_commands(build->plan) || *tree->ledger->state != '\0';

    if (strcmp(tree->ledger->state, build->plan->identity) != 0)
        tn_ledger_complete(&tree->ledger);
    tn_ledger_refresh(tree->ledger);
    if (varies && tree->system != TN_SYSTEM_TARGETS)
        build->census = tn_census_before(tree);
    judge(build);
    return tn_age_stale(tree->ledger, error);
}

static bool run_pass(Build *build, GError **error)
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

static bool is_linked(const TnEntry *entry)
{
    return tn_entry_exists(entry) && tn_entry_kind(entry) != TN_OUTPUT_OBJECT;
}

/* Adds the stale objects that went into something which this variant has otherwise made. */
static void find_stale_inputs(const Build *build, const TnEntry *entry, GPtrArray *stubborn)
{
    g_autofree char *why_stale = tn_plan_why_stale(build->plan, entry);
    const char *cursor = entry->record, *path;

    while (why_stale == NULL && (path = tn_record_next(&cursor, "input")) != NULL) {
        TnEntry *input = tn_ledger_find(build->tree->ledger, path);

        if (input != NULL && input->origin == TN_ORIGIN_RECORDED && input->why_stale != NULL
            && tn_entry_exists(input) && !g_ptr_array_find(stubborn, input, NULL))
            g_ptr_array_add(stubborn, input);
    }
}

static bool made_now(const Build *build, const TnEntry *entry)
{
    return g_ascii_strtoll(tn_record_value(entry->record, "started"), NULL, 10) >= build->started;
}

/* Stale outputs that an old time stamp did not get remade, though this build seems to be about
 * them. Most that stay stale are not: they belong to other targets. */
static GPtrArray *find_stubborn(const Build *build)
{
    const TnLedger *ledger = build->tree->ledger;
    GPtrArray *stubborn = g_ptr_array_new();
    bool any_current = false;

    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (!is_linked(entry))
            continue;
        any_current |= entry->why_stale == NULL;
        if (entry->why_stale != NULL && made_now(build, entry))
            find_stale_inputs(build, entry, stubborn);
    }
    if (any_current || stubborn->len > 0 || build->tree->targets->len > 0)
        return stubborn;
    for (guint i = 0; i < ledger->entries->len; i++) {
        TnEntry *entry = ledger->entries->pdata[i];

        if (is_linked(entry) && tn_entry_kind(entry) != TN_OUTPUT_ARCHIVE)
            g_ptr_array_add(stubborn, entry);
    }
    return stubborn;
}

/* A rule with no prerequisites runs only if its target is missing. */
static bool insist(Build *build, GError **error)
{
    TnTree *tree = build->tree;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) stubborn = NULL;

    g_hash_table_unref(build->census);
    build->census = tn_census_before(tree);
    tn_judge_entries(tree->ledger, build->plan);
    stubborn = find_stubborn(build);
    if (stubborn->len == 0) {
        tn_undo_ageing(tree->ledger);
        return true;
    }
    if (!tn_age_stale(tree->ledger, error) || !tn_set_aside(tree->ledger, stubborn, error))
        return false;
    if (run_pass(build, &failure))
        return true;
    if (g_error_matches(failure, TN_ERROR, TN_ERROR_INTERRUPTED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    tn_emit_note(tree->events, "That was a try without files that no rule makes; they are back");
    return run_pass(build, error);
}

static bool has_current_program(const TnLedger *ledger)
{
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (is_linked(entry) && entry->why_stale == NULL)
            return true;
    }
    return false;
}

/* Insisting runs the command again, which only make is known to bear and to need. */
static bool runs_make(const TnTree *tree)
{
    g_autofree char *line = g_strjoinv(" ", (char **)tn_words_argv(tree->command));

    return tree->system == TN_SYSTEM_COMMAND
        ? g_regex_match_simple("\\bg?make\\b", line, G_REGEX_RAW, 0)
        : tree->system != TN_SYSTEM_MAVEN;
}

static bool needs_insisting(const Build *build)
{
    g_autoptr(GPtrArray) stubborn = NULL;

    if (build->census == NULL || build->tree->dry_run || !runs_make(build->tree))
        return false;
    stubborn = find_stubborn(build);
    return stubborn->len > 0
        || (g_hash_table_size(build->census) > 0 && !has_current_program(build->tree->ledger));
}

static void warn_of_stubborn(const Build *build)
{
    g_autoptr(GPtrArray) stubborn = find_stubborn(build);

    for (guint i = 0; i < stubborn->len; i++) {
        const TnEntry *entry = stubborn->pdata[i];

        tn_emit_warning(build->tree->events, "the build has no rule that remakes %s, though %s",
                        tn_tree_show(build->tree, entry->path), entry->why_stale);
    }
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
    g_autofree char *store = tn_tree_own_path(tree, "store");
    bool built;

    /* Storing costs a little, so a project that never changes variant goes without. */
    if (build->plan->variant->name != NULL || g_file_test(store, G_FILE_TEST_EXISTS))
        build->plan->store = store;
    built = prepare(build, error) && run_pass(build, error);
    if (built && needs_insisting(build)) {
        built = insist(build, error);
        warn_of_stubborn(build);
    }
    build->plan->store = NULL;
    tn_undo_ageing(tree->ledger);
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
    step = tn_step_begin(tree->events, "build", "Building%s%s",
                         build->plan->variant->name ? " " : "", build->plan->variant->name ?: "");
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

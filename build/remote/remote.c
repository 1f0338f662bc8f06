#include "build/remote/remote.h"

#include <string.h>

#include "base/file.h"
#include "build/remote/agents.h"
#include "build/site.h"
#include "build/system/system.h"
#include "build/variant/journal.h"
#include "build/variant/record.h"
#include "build/variant/session.h"
#include "build/variant/stand_in.h"
#include "build/variant/store.h"

static const TnAgents helpers = {
    "helpers",
    "helpers",
    N_("tunan's helpers"),
    (const char *const[]){"tunan-hook.so", "tunan-shim", "tunan-graph", NULL},
    (const char *const[]){"agent/shim/*.[ch]", "agent/graph/*.[ch]", "agent/trace/*.[ch]", NULL},
    "shim=agent/shim\n"
    "compile -O1 -shared -fPIC -fvisibility=hidden -o tunan-hook.so $shim/hook.c $shim/tools.c "
    "-ldl\n"
    "rm $shim/hook.c\n"
    "compile -O1 -c $shim/*.c agent/trace/*.c\n"
    "compile -o tunan-shim ./*.o\n"
    "compile -O1 -o tunan-graph agent/graph/*.c files.o text.o tools.o\n",
};

static const char close_script[] =
    "for session in session-*; do\n"
    "    [ ! -f \"$session/journal\" ] || TUNAN_SHIM_SESSION=$session helpers/tunan-shim --close\n"
    "done </dev/null\n";

/* The hook's path has no quoting in LD_PRELOAD, so one with a space goes by a descriptor. */
static const char hooked_script[] =
    "hook=$1; PATH=$PATH:$TUNAN_SHIM_SESSION/bin; shift\n"
    "case $hook in *[\\ :]*) exec 9<\"$hook\"; hook=/proc/$$/fd/9 ;; esac\n"
    "LD_PRELOAD=$hook \"$@\"; exit";

char *tn_remote_path(const TnTree *tree, const char *path)
{
    return g_canonicalize_filename(tn_tree_show(tree, path), tree->remote->folder);
}

static void add_removal(const TnTree *tree, GString *script, const TnWords *paths)
{
    g_autoptr(TnWords) there = tn_words_new(NULL);

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = tn_remote_path(tree, tn_words_argv(paths)[i]);

        tn_words_add(there, path, NULL);
    }
    tn_script_for_each(script, "rm -f", tn_words_argv(there));
}

/* `result` is NULL for the sessions of earlier runs. */
static bool close_sessions(TnTree *tree, TnBuildResult *result, GError **error)
{
    g_autoptr(GString) journal = g_string_new(NULL);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) local = NULL;
    g_autoptr(TnWords) unfinished = NULL;

    if (!tn_mirror_script(tree->remote, close_script, journal, error))
        return false;
    if (journal->len == 0 && result == NULL)
        return true;
    local = tn_records_replace_path(journal->str, journal->len, tree->remote->folder, tree->folder);
    unfinished = tn_journal_apply(tree, local->str, local->len, result);
    add_removal(tree, script, unfinished);
    g_string_append(
        script,
        "rm -rf session-*\n"
        "cd store 2>/dev/null || exit 0\n"
        "kept=0; for name in $(ls -t); do\n"
        "    [ $((kept += 1)) -le " G_STRINGIFY(TN_STORE_FOLDERS_KEPT) " ] || rm -rf \"./$name\"\n"
                                                                       "done\n");
    return tn_ledger_save(tree->ledger, error)
        && tn_mirror_script(tree->remote, script->str, NULL, error);
}

bool tn_remote_prepare(TnTree *tree, GError **error)
{
    if (tn_tree_has(tree, "CMakeCache.txt") || tn_tree_has(tree, "meson-private"))
        return tn_fail(
            error,
            "%s is a build folder, configured for this machine\n"
            "To build on %s, run tunan in a source folder that is not configured itself.",
            tree->folder, tree->host->name);
    return tn_mirror_sync(tree->remote, error)
        && (tree->system == TN_SYSTEM_MAVEN
            || (tn_agents_deploy(tree->remote, &helpers,
                                 tree->toolchain ? tree->toolchain->cc : NULL, error)
                && close_sessions(tree, NULL, error)));
}

TnVariant *tn_remote_variant(const TnTree *tree, const TnVariant *variant, GError **error)
{
    g_autoptr(TnVariant) moved = tn_variant_copy(variant, variant->name);

    for (guint i = 0; i < variant->inputs->len; i++) {
        g_autofree char *name = g_path_get_basename(variant->inputs->pdata[i]);
        g_autofree char *there = g_strdup_printf("%s/inputs/%u/%s", tree->remote->root, i, name);
        g_autoptr(TnVariant) before = g_steal_pointer(&moved);

        if (!tn_mirror_send(tree->remote, variant->inputs->pdata[i], there, error))
            return NULL;
        moved = tn_variant_move_input(before, variant->inputs->pdata[i], there);
    }
    return tn_variant_move_input(moved, tree->folder, tree->remote->folder);
}

static void add_stand_in(GString *script, const char *path, TnOutputKind kind)
{
    g_autofree char *stand_in = tn_libtool_stand_in(path, kind);
    g_autofree char *quoted = NULL;
    bool is_pattern = stand_in != NULL && g_str_has_suffix(stand_in, "*.la");

    if (stand_in == NULL)
        return;
    if (is_pattern)
        *strrchr(stand_in, '*') = '\0';
    quoted = g_shell_quote(stand_in);
    g_string_append_printf(script,
                           "for f in %s%s; do [ ! -f \"$f\" ] || " TN_AGE_COMMAND " \"$f\"; done\n",
                           quoted, is_pattern ? "*.la" : "");
}

static void add_stale_removal(const TnTree *tree, GString *script)
{
    g_autoptr(TnWords) stale = tn_words_new(NULL);

    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        const TnEntry *entry = tree->ledger->entries->pdata[i];
        g_autofree char *there = NULL;

        if (entry->why_stale == NULL || !tn_entry_exists(entry))
            continue;
        there = tn_remote_path(tree, entry->path);
        add_stand_in(script, there, tn_entry_kind(entry));
        tn_words_add(stale, entry->path, NULL);
    }
    add_removal(tree, script, stale);
    if (stale->len > 0 && tree->system == TN_SYSTEM_CMAKE)
        g_string_append(script,
                        "find tree -path '*-stamp/*-build' -type f -exec " TN_AGE_COMMAND
                        " {} + || :\n");
}

static void add_session(GString *script, const TnPlan *plan, const char *session,
                        const char *plan_path)
{
    g_autoptr(TnWords) links = tn_spare_names(plan);

    tn_script_for_each(script, "set --", (const char *[]){session, plan_path, NULL});
    g_string_append(script,
                    "mkdir \"$1\" \"$1/bin\"; cd \"$1\"; mv \"$2\" plan; : >journal\n"
                    "ln -s ../helpers/tunan-shim shim; cd bin\n");
    for (guint i = 0; i < links->len; i += 2)
        tn_script_for_each(
            script, "ln -s",
            (const char *[]){tn_words_argv(links)[i + 1], tn_words_argv(links)[i], NULL});
}

static bool begin_session(TnTree *tree, TnPlan *plan, const char *session, const char *hook,
                          GError **error)
{
    g_autofree char *store = g_build_filename(tree->remote->root, "store", NULL);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) bytes = NULL;
    g_autofree char *path = NULL;

    plan->store = plan->variant->name != NULL ? store : NULL;
    bytes = tn_plan_bytes(plan, hook);
    plan->store = NULL;
    path = tn_site_put(tree, "plan", bytes, error);
    if (path == NULL)
        return false;
    if (!tree->dry_run)
        add_stale_removal(tree, script);
    add_session(script, plan, session, path);
    return tn_mirror_script(tree->remote, script->str, NULL, error);
}

static bool run_hooked(TnTree *tree, TnPlan *plan, const TnWords *command, TnWords *environment,
                       TnBuildResult *result, GError **error)
{
    g_autofree char *session =
        g_strdup_printf("%s/session-%08x", tree->remote->root, g_random_int());
    g_autofree char *hook = tn_site_helper(tree, "tunan-hook.so");
    g_autoptr(TnWords) prefix = tn_words_new("sh", "-c", hooked_script, "sh", hook, NULL);
    bool built;

    if (!begin_session(tree, plan, session, hook, error))
        return false;
    tn_session_add_settings(environment, session);
    built = tn_site_run(
        tree, &(TnSiteCommand){_("the build"), command, tree->directory, environment, prefix},
        error);
    return close_sessions(tree, result, built ? error : NULL) && built;
}

bool tn_remote_build(TnTree *tree, TnPlan *plan, TnBuildResult *result, GError **error)
{
    g_autoptr(TnWords) environment = tn_words_new(NULL);
    g_autoptr(TnWords) command = NULL;

    if (!tn_system_command(tree, &command, environment, error))
        return false;
    if (command == NULL)
        return true;
    if (tree->system == TN_SYSTEM_MAVEN ? !tn_site_run(
            tree, &(TnSiteCommand){_("the build"), command, tree->directory, environment}, error)
                                        : !run_hooked(tree, plan, command, environment, result,
                                                      error))
        return false;
    return tree->dry_run || tn_remote_fetch_products(tree, plan, error);
}

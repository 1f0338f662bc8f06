/* From the targets asked for to the graph runner's command line. */

#include "build/targets/targets.h"

#include <string.h>

#include "base/file.h"
#include "build/site.h"

static bool can_be_run(const TnTree *tree, const TnBuildTarget *target)
{
    return target->kind == TN_TARGET_PROGRAM
        || (target->kind == TN_TARGET_JAR
            && (*target->section == '\0'
                || tn_project_text(tree->project, target->section, "main-class") != NULL));
}

static void add_goal(TnTree *tree, const TnBuildTarget *target, TnWords *goals)
{
    tn_words_add(goals, tn_words_argv(target->outputs)[0], NULL);
    if (can_be_run(tree, target)) {
        g_free(tree->program);
        tree->program = tn_tree_path(tree, tn_words_argv(target->outputs)[0]);
    }
}

static void add_all(TnTree *tree, const GPtrArray *targets, TnWords *goals)
{
    for (guint i = 0; i < targets->len; i++)
        if (!((TnBuildTarget *)targets->pdata[i])->always)
            add_goal(tree, targets->pdata[i], goals);
}

/* A program and a library may share a name. */
static bool add_named(TnTree *tree, const GPtrArray *targets, const char *name, TnWords *goals)
{
    guint before = goals->len;

    for (guint i = 0; i < targets->len; i++) {
        const TnBuildTarget *target = targets->pdata[i];

        if (strcmp(target->name, name) == 0
            || g_strv_contains(tn_words_argv(target->outputs), name))
            add_goal(tree, target, goals);
    }
    return goals->len > before;
}

static bool choose_goals(TnTree *tree, const GPtrArray *targets, TnWords *options, TnWords *goals,
                         GError **error)
{
    if (tree->targets->len == 0 || *((TnBuildTarget *)targets->pdata[0])->section == '\0') {
        add_all(tree, targets, goals);
        return true;
    }
    for (const char *const *name = tn_words_argv(tree->targets); *name != NULL; name++) {
        if (add_named(tree, targets, *name, goals))
            continue;
        if (strcmp(*name, "all") == 0) {
            add_all(tree, targets, goals);
        } else if (strcmp(*name, "clean") == 0) {
            tn_words_add(options, "-c", NULL);
        } else {
            tn_fail(error, "tunan.ini has no target \"%s\"", *name);
            return tn_targets_suggest(targets, *name, error);
        }
    }
    return true;
}

static bool make_objects_folder(const TnTree *tree, GError **error)
{
    g_autofree char *folder = tn_tree_path(tree, TN_TARGETS_FOLDER);
    g_autofree char *ignore = g_build_filename(folder, ".gitignore", NULL);

    return tree->remote != NULL || tree->dry_run || g_file_test(ignore, G_FILE_TEST_EXISTS)
        || (tn_make_folders(folder, error) && tn_write_file(ignore, "*\n", 2, error));
}

TnWords *tn_targets_command(TnTree *tree, GError **error)
{
    g_autoptr(GPtrArray) targets = tn_targets_read(tree, error);
    g_autofree char *runner = tn_site_helper(tree, "tunan-graph"), *path = NULL;
    g_autoptr(TnWords) argv = tn_words_new(runner, NULL);
    g_autoptr(TnWords) goals = tn_words_new(NULL);
    g_autoptr(GString) manifest = NULL;
    g_autofree char *usual_path = tn_tree_own_path(tree, "manifest");
    TnStamp before;

    if (targets == NULL || !choose_goals(tree, targets, argv, goals, error)
        || !make_objects_folder(tree, error))
        return NULL;
    g_array_set_size(tree->declared, 0);
    for (guint i = 0; i < targets->len; i++)
        tn_words_extend(tree->declared,
                        tn_words_argv(((TnBuildTarget *)targets->pdata[i])->outputs));
    manifest = tn_targets_manifest(tree, targets);
    before = tn_stamp(usual_path);
    path = tn_site_put(tree, "manifest", manifest, error);
    if (path == NULL)
        return NULL;
    tree->commands_differ |= strcmp(before.text, tn_stamp(usual_path).text) != 0;
    tn_words_printf(argv, "-j%d", tree->jobs);
    tn_words_add(argv, tree->keep_going ? "-k" : NULL, NULL);
    tn_words_add(argv, tree->dry_run ? "-n" : NULL, NULL);
    tn_words_add(argv, tree->explain ? "-e" : NULL, NULL);
    tn_words_add(argv, path, TN_TARGETS_FOLDER "/log", NULL);
    tn_words_extend(argv, tn_words_argv(goals));
    return g_steal_pointer(&argv);
}

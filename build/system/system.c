#include "build/system/system.h"

#include <string.h>

#include "base/process.h"
#include "build/site.h"
#include "build/targets/targets.h"

static bool has_jobserver(const TnTree *tree)
{
    return tree->remote == NULL && strstr(g_getenv("MAKEFLAGS") ?: "", "-j") != NULL;
}

/* A hand-written makefile may not bear parallel jobs; one that was generated does. */
static int jobs_for_make(const TnTree *tree)
{
    if (tree->jobs != 0 || has_jobserver(tree) || tree->remote != NULL
        || tree->system != TN_SYSTEM_CMAKE)
        return tree->jobs;
    return (int)g_get_num_processors();
}

static TnWords *make_command(const TnTree *tree)
{
    TnWords *argv = tn_words_new("make", NULL);
    int jobs = jobs_for_make(tree);

    if (jobs > 0)
        tn_words_printf(argv, "-j%d", jobs);
    if (tree->keep_going)
        tn_words_add(argv, "-k", NULL);
    if (tree->dry_run)
        tn_words_add(argv, "-n", NULL);
    tn_words_extend(argv, tn_words_argv(tree->variables));
    tn_words_extend(argv, tn_words_argv(tree->targets));
    if (jobs < 0)
        tn_words_add(argv, "-j", NULL);
    return argv;
}

static TnWords *ninja_command(const TnTree *tree, TnWords *environment)
{
    TnWords *argv = tn_words_new("ninja", NULL);

    if (tree->jobs != 0)
        tn_words_printf(argv, "-j%d", MAX(tree->jobs, 0));
    if (tree->keep_going)
        tn_words_add(argv, "-k0", NULL);
    if (tree->dry_run)
        tn_words_add(argv, "-n", "-v", NULL);
    tn_words_extend(argv, tn_words_argv(tree->targets));
    tn_words_extend(environment, tn_words_argv(tree->variables));
    return argv;
}

static TnWords *maven_command(const TnTree *tree)
{
    TnWords *argv =
        tn_words_new(tn_tree_has(tree, "mvnw") ? "./mvnw" : "mvn", "--batch-mode", NULL);

    if (tree->jobs > 0)
        tn_words_printf(argv, "--threads=%d", tree->jobs);
    if (tree->keep_going)
        tn_words_add(argv, "--fail-at-end", NULL);
    for (guint i = 0; i < tree->variables->len; i++)
        tn_words_printf(argv, "-D%s", tn_words_argv(tree->variables)[i]);
    tn_words_extend(argv, tn_words_argv(tree->targets));
    if (tree->targets->len == 0)
        tn_words_add(argv, "package", NULL);
    return argv;
}

/* Any make that the command runs takes its options from MAKEFLAGS. */
static TnWords *own_command(const TnTree *tree, TnWords *environment)
{
    TnWords *argv = tn_words_new(NULL);
    g_autoptr(GString) flags = g_string_new(tree->remote == NULL ? g_getenv("MAKEFLAGS") : NULL);

    if (tree->jobs != 0)
        g_string_append_printf(flags, " -j%.0d", MAX(tree->jobs, 0));
    if (tree->keep_going)
        g_string_append(flags, " -k");
    if (flags->len > 0)
        tn_words_printf(environment, "MAKEFLAGS=%s", flags->str);
    tn_words_extend(environment, tn_words_argv(tree->variables));
    tn_words_extend(argv, tn_words_argv(tree->command));
    return argv;
}

/* For a command that has no dry run of its own. */
static TnWords *only_show_in_dry_run(const TnTree *tree, TnWords *argv)
{
    g_autofree char *line = NULL;

    if (!tree->dry_run)
        return argv;
    line = tn_shell_join(tn_words_argv(argv));
    tn_emit_output(line, 1, tree->events);
    g_array_unref(argv);
    return NULL;
}

bool tn_system_command(TnTree *tree, TnWords **argv, TnWords *environment, GError **error)
{
    switch (tree->system) {
    case TN_SYSTEM_TARGETS:
        *argv = tn_targets_command(tree, error);
        return *argv != NULL;
    case TN_SYSTEM_COMMAND:
        *argv = only_show_in_dry_run(tree, own_command(tree, environment));
        break;
    case TN_SYSTEM_MAVEN:
        *argv = only_show_in_dry_run(tree, maven_command(tree));
        break;
    case TN_SYSTEM_NINJA:
    case TN_SYSTEM_MESON:
        *argv = ninja_command(tree, environment);
        break;
    case TN_SYSTEM_CMAKE:
        *argv = tn_site_has(tree, tree->directory, "build.ninja") ? ninja_command(tree, environment)
                                                                  : make_command(tree);
        break;
    default:
        *argv = make_command(tree);
    }
    return true;
}

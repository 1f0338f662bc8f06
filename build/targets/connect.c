/* How the targets of tunan.ini depend on one another. */

#include "build/targets/targets.h"

#include <string.h>

#include "base/file.h"
#include "build/scan.h"

static TnBuildTarget *find_library(const GPtrArray *targets, const TnBuildTarget *user,
                                   const char *name)
{
    for (guint i = 0; i < targets->len; i++) {
        TnBuildTarget *target = targets->pdata[i];
        bool suits = user->kind == TN_TARGET_JAR
            ? target->kind == TN_TARGET_JAR
            : target->kind == TN_TARGET_STATIC || target->kind == TN_TARGET_SHARED;

        if (suits && strcmp(target->name, name) == 0)
            return target;
    }
    return NULL;
}

static bool refuse_cycle(const TnTree *tree, const GPtrArray *path, const TnBuildTarget *again,
                         GError **error)
{
    const TnBuildTarget *last = path->pdata[path->len - 1];
    g_autoptr(GString) cycle = g_string_new(NULL);

    for (guint i = 0; i < path->len; i++)
        if (cycle->len > 0 || path->pdata[i] == again)
            g_string_append_printf(cycle, "%s -> ", ((TnBuildTarget *)path->pdata[i])->name);
    return tn_project_fail(tree->project, last->section, "libraries", error,
                           "the libraries form a cycle: %s%s", cycle->str, again->name);
}

/* Puts the libraries of the last target in `path` in front of those in `found`. */
static bool collect_libraries(const TnTree *tree, const GPtrArray *targets, GPtrArray *path,
                              GPtrArray *found, GError **error)
{
    const TnBuildTarget *user = path->pdata[path->len - 1];
    g_auto(GStrv) names = tn_target_words(tree, user, "libraries");

    for (guint i = g_strv_length(names); i-- > 0;) {
        TnBuildTarget *library = find_library(targets, user, names[i]);

        if (library == NULL || g_ptr_array_find(found, library, NULL))
            continue;
        if (g_ptr_array_find(path, library, NULL))
            return refuse_cycle(tree, path, library, error);
        g_ptr_array_add(path, library);
        if (!collect_libraries(tree, targets, path, found, error))
            return false;
        g_ptr_array_set_size(path, (int)path->len - 1);
        g_ptr_array_insert(found, 0, library);
    }
    return true;
}

bool tn_targets_suggest(const GPtrArray *targets, const char *name, GError **error)
{
    g_autoptr(TnWords) names = tn_words_new(NULL);
    g_autofree char *listed = NULL;
    const char *nearest;

    for (guint i = 0; i < targets->len; i++)
        tn_words_add(names, ((TnBuildTarget *)targets->pdata[i])->name, NULL);
    nearest = tn_nearest_spelling(name, tn_words_argv(names));
    listed = g_strjoinv(", ", (char **)tn_words_argv(names));
    return nearest != NULL ? tn_error_hint(error, "Did you mean \"%s\"?", nearest)
                           : tn_error_hint(error, "The targets are: %s.", listed);
}

static bool read_needs(const TnTree *tree, const GPtrArray *targets, TnBuildTarget *target,
                       GError **error)
{
    g_auto(GStrv) names = tn_target_words(tree, target, "needs");

    for (char **name = names; *name != NULL; name++) {
        TnBuildTarget *needed = tn_targets_find(targets, *name);

        if (needed == NULL) {
            tn_project_fail(tree->project, target->section, "needs", error,
                            "there is no target \"%s\"", *name);
            return tn_targets_suggest(targets, *name, error);
        }
        g_ptr_array_add(target->needs, needed);
    }
    return true;
}

static bool makes_header(const TnBuildTarget *target)
{
    for (guint i = 0; target->kind == TN_TARGET_COMMAND && i < target->outputs->len; i++)
        if (tn_is_header(tn_words_argv(target->outputs)[i]))
            return true;
    return false;
}

static bool reads_output_of(const TnBuildTarget *target, const TnBuildTarget *other)
{
    for (guint i = 0; i < other->outputs->len; i++)
        if (g_strv_contains(tn_words_argv(target->sources), tn_words_argv(other->outputs)[i]))
            return true;
    return false;
}

static void collect_prerequisites(const GPtrArray *targets, TnBuildTarget *target,
                                  GHashTable *found)
{
    if (!g_hash_table_add(found, target))
        return;
    for (guint i = 0; i < targets->len; i++)
        if (g_ptr_array_find(target->libraries, targets->pdata[i], NULL)
            || g_ptr_array_find(target->needs, targets->pdata[i], NULL)
            || reads_output_of(target, targets->pdata[i]))
            collect_prerequisites(targets, targets->pdata[i], found);
}

/* Who includes a generated header is known only after a compile, so every target waits for all of
 * them, except the tools that they are made with. */
static void wait_for_headers(const GPtrArray *targets)
{
    g_autoptr(GHashTable) tools = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) makers = g_ptr_array_new();

    for (guint i = 0; i < targets->len; i++) {
        if (makes_header(targets->pdata[i])) {
            g_ptr_array_add(makers, targets->pdata[i]);
            collect_prerequisites(targets, targets->pdata[i], tools);
        }
    }
    for (guint i = 0; i < targets->len; i++) {
        TnBuildTarget *target = targets->pdata[i];

        if (target->kind <= TN_TARGET_SHARED && !g_hash_table_contains(tools, target))
            g_ptr_array_extend(target->needs, makers, NULL, NULL);
    }
}

bool tn_targets_connect(const TnTree *tree, const GPtrArray *targets, GError **error)
{
    for (guint i = 0; i < targets->len; i++) {
        TnBuildTarget *target = targets->pdata[i];
        g_autoptr(GPtrArray) path = g_ptr_array_new();

        g_ptr_array_add(path, target);
        if (!collect_libraries(tree, targets, path, target->libraries, error)
            || !read_needs(tree, targets, target, error))
            return false;
    }
    wait_for_headers(targets);
    return true;
}

char *tn_way_between(const TnTree *tree, const char *from, const char *to)
{
    g_autofree char *from_path = tn_tree_path(tree, from), *to_path = tn_tree_path(tree, to);
    g_autofree char *folder = g_path_get_dirname(from_path);
    g_autofree char *way = tn_relative_path(folder, to_path);
    const char *name = strrchr(way, '/');

    return name != NULL ? g_strdup_printf("/%.*s", (int)(name - way), way) : g_strdup("");
}

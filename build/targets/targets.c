#include "build/targets/targets.h"

#include <string.h>

#include "base/file.h"
#include "build/scan.h"
#include "build/targets/glob.h"

static const char *const section_kinds[] = {"command", "library", "program", "jar"};

bool tn_targets_are_declared(const TnProject *project)
{
    for (size_t i = 0; i < G_N_ELEMENTS(section_kinds); i++) {
        g_auto(GStrv) names = tn_project_names(project, section_kinds[i]);

        if (names[0] != NULL)
            return true;
    }
    return false;
}

bool tn_goals_are_sources(const TnTree *tree)
{
    for (guint i = 0; i < tree->targets->len; i++)
        if (tn_source_language(tn_words_argv(tree->targets)[i]) == NULL)
            return false;
    return tree->targets->len > 0;
}

char **tn_target_words(const TnTree *tree, const TnBuildTarget *target, const char *key)
{
    return tn_project_words(tree->project, target->section, key);
}

static void free_target(void *data)
{
    TnBuildTarget *target = data;

    g_array_unref(target->sources);
    g_array_unref(target->outputs);
    g_ptr_array_unref(target->libraries);
    g_ptr_array_unref(target->needs);
    g_free(target->name);
    g_free(target->section);
    g_free(target);
}

/* One spelling for each file, so that the graph knows an output when it is an input. */
static char *tidy_path(const TnTree *tree, const char *path)
{
    g_autofree char *absolute = tn_tree_path(tree, path);
    const char *shown = tn_tree_show(tree, absolute);

    return g_strconcat(*shown == '-' || *shown == '@' ? "./" : "", shown, NULL);
}

static void add_path(const TnTree *tree, TnWords *paths, const char *path)
{
    char *tidy = tidy_path(tree, path);

    g_array_append_val(paths, tidy);
}

static void name_outputs(const TnTree *tree, TnBuildTarget *target)
{
    static const char *const formats[] = {"%s", "lib%s.a", "lib%s.so", "%s.jar",
                                          TN_TARGETS_FOLDER "/%s.command"};
    const char *output = tn_project_text(tree->project, target->section, "output");
    g_auto(GStrv) outputs = tn_target_words(tree, target, "outputs");
    g_autofree char *usual = g_strdup_printf(formats[target->kind], target->name);

    for (char **path = outputs; *path != NULL; path++)
        add_path(tree, target->outputs, *path);
    target->always = target->kind == TN_TARGET_COMMAND && target->outputs->len == 0;
    if (target->outputs->len == 0)
        add_path(tree, target->outputs, output ?: usual);
}

static TnBuildTarget *add_target(const TnTree *tree, GPtrArray *targets, TnBuildTargetKind kind,
                                 const char *name, const char *section)
{
    TnBuildTarget *target = g_new(TnBuildTarget, 1);

    *target = (TnBuildTarget){kind,
                              g_strdup(name),
                              g_strdup(section),
                              tn_words_new(NULL),
                              tn_words_new(NULL),
                              g_ptr_array_new(),
                              g_ptr_array_new()};
    name_outputs(tree, target);
    g_assert(target->outputs->len > 0);
    g_ptr_array_add(targets, target);
    return target;
}

static TnBuildTargetKind kind_of(const TnTree *tree, const char *section)
{
    if (g_str_has_prefix(section, "library"))
        return g_strcmp0(tn_project_text(tree->project, section, "type"), "shared") == 0
            ? TN_TARGET_SHARED
            : TN_TARGET_STATIC;
    if (g_str_has_prefix(section, "jar"))
        return TN_TARGET_JAR;
    return g_str_has_prefix(section, "command") ? TN_TARGET_COMMAND : TN_TARGET_PROGRAM;
}

TnBuildTarget *tn_targets_find(const GPtrArray *targets, const char *name)
{
    for (guint i = 0; i < targets->len; i++) {
        TnBuildTarget *target = targets->pdata[i];

        if (strcmp(target->name, name) == 0
            || g_strv_contains(tn_words_argv(target->outputs), name))
            return target;
    }
    return NULL;
}

static bool is_generated(const GPtrArray *targets, const char *path)
{
    const TnBuildTarget *maker = tn_targets_find(targets, path);

    return maker != NULL && g_strv_contains(tn_words_argv(maker->outputs), path);
}

static bool suggest_file(const TnTree *tree, const char *path, GError **error)
{
    g_autofree char *absolute = tn_tree_path(tree, path);
    g_autofree char *folder = g_path_get_dirname(absolute), *name = g_path_get_basename(absolute);
    g_autoptr(GPtrArray) names = tn_list_folder(folder, NULL);
    const char *nearest;

    if (names == NULL)
        return false;
    g_ptr_array_add(names, NULL);
    nearest = tn_nearest_spelling(name, TN_STRV(names->pdata));
    return nearest != NULL
        && tn_error_hint(error, "Did you mean %.*s%s?", (int)(strlen(path) - strlen(name)), path,
                         nearest);
}

static bool refuse_source(const TnTree *tree, const TnBuildTarget *target, const char *key,
                          const char *path, GError **error)
{
    const char *format = tn_is_pattern(path) ? N_("no file matches %s") : N_("there is no file %s");

    if (*target->section == '\0')
        tn_fail(error, format, path);
    else
        tn_project_fail(tree->project, target->section, key, error, format, path);
    return suggest_file(tree, path, error);
}

static void expand(const TnTree *tree, const GPtrArray *targets, const TnBuildTarget *target,
                   const char *pattern, TnWords *paths)
{
    if (is_generated(targets, pattern) || tn_tree_has(tree, pattern)) {
        tn_words_add(paths, pattern, NULL);
        return;
    }
    if (!tn_is_pattern(pattern))
        return;
    for (guint i = 0; i < targets->len; i++) {
        const TnBuildTarget *maker = targets->pdata[i];

        for (guint j = 0;
             maker->kind == TN_TARGET_COMMAND && maker != target && j < maker->outputs->len; j++)
            if (tn_pattern_matches(pattern, tn_words_argv(maker->outputs)[j]))
                tn_words_add(paths, tn_words_argv(maker->outputs)[j], NULL);
    }
    tn_expand_pattern(tree->folder, pattern, paths);
}

static bool is_excluded(const char *path, const TnWords *patterns)
{
    for (guint i = 0; i < patterns->len; i++)
        if (tn_pattern_matches(tn_words_argv(patterns)[i], path))
            return true;
    return false;
}

/* A command's own outputs are never its inputs, even once a pattern matches them. */
static TnWords *exclusions(const TnTree *tree, const TnBuildTarget *target)
{
    g_auto(GStrv) patterns = tn_target_words(tree, target, "exclude");
    TnWords *excluded = tn_words_new(NULL);

    for (char **pattern = patterns; *pattern != NULL; pattern++)
        add_path(tree, excluded, *pattern);
    if (target->kind == TN_TARGET_COMMAND)
        tn_words_extend(excluded, tn_words_argv(target->outputs));
    return excluded;
}

static bool read_sources(const TnTree *tree, const GPtrArray *targets, TnBuildTarget *target,
                         const char *key, const char *const *patterns, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(TnWords) excluded = exclusions(tree, target);

    for (; *patterns != NULL; patterns++) {
        g_autofree char *pattern = tidy_path(tree, *patterns);
        g_autoptr(TnWords) paths = tn_words_new(NULL);

        expand(tree, targets, target, pattern, paths);
        if (paths->len == 0)
            return refuse_source(tree, target, key, pattern, error);

        for (char **path = (char **)tn_words_argv(paths); *path != NULL; path++) {
            if (g_hash_table_contains(taken, *path) || is_excluded(*path, excluded))
                continue;
            g_hash_table_add(taken, *path);
            g_array_append_val(target->sources, *path);
            *path = NULL;
        }
    }
    return true;
}

/* Headers are let through, since a pattern for a whole folder brings them in. */
static bool check_languages(const TnTree *tree, const TnBuildTarget *target, GError **error)
{
    bool any = false;

    for (guint i = 0; i < target->sources->len; i++) {
        const char *path = tn_words_argv(target->sources)[i], *language = tn_source_language(path);

        any |= language != NULL;
        if (language != NULL ? (strcmp(language, "java") == 0) == (target->kind == TN_TARGET_JAR)
                             : tn_is_header(path))
            continue;
        if (*target->section == '\0')
            return tn_fail(error, "Java can't be built together with another language");
        return tn_project_fail(
            tree->project, target->section, "sources", error,
            "%s is not a source that [%s] can compile\nLeave it out with `exclude`.", path,
            target->section);
    }
    return any
        || tn_project_fail(tree->project, target->section, "sources", error, "[%s] has no sources",
                           target->section);
}

static bool read_own_sources(const TnTree *tree, const GPtrArray *targets, TnBuildTarget *target,
                             GError **error)
{
    const char *key = target->kind == TN_TARGET_COMMAND ? "inputs" : "sources";
    g_auto(GStrv) patterns = tn_target_words(tree, target, key);

    if (!read_sources(tree, targets, target, key, TN_STRV(patterns), error))
        return false;
    if (target->kind != TN_TARGET_COMMAND)
        return check_languages(tree, target, error);
    return tn_project_text(tree->project, target->section, "run") != NULL
        || tn_project_fail(tree->project, target->section, NULL, error, "[%s] has no `run`",
                           target->section);
}

static bool check_output(const TnTree *tree, const TnBuildTarget *target, GError **error)
{
    const char *output = tn_words_argv(target->outputs)[0];
    g_autofree char *path = tn_tree_path(tree, output);
    bool clashes = target->kind != TN_TARGET_COMMAND
        && (g_file_test(path, G_FILE_TEST_IS_DIR) || tn_source_language(output) != NULL);

    if (clashes && *target->section == '\0')
        return tn_fail(error,
                       "can't write the program %s: a folder or source has that name\n"
                       "Declare it in tunan.ini with another `output`.",
                       output);
    return !clashes
        || tn_project_fail(
            tree->project, target->section, "output", error,
            "can't write %s: a folder or source has that name\nSet another `output`.", output);
}

static bool read_declared(const TnTree *tree, GPtrArray *targets, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(section_kinds); i++) {
        g_auto(GStrv) names = tn_project_names(tree->project, section_kinds[i]);

        for (char **name = names; *name != NULL; name++) {
            g_autofree char *section = g_strjoin(" ", section_kinds[i], *name, NULL);

            add_target(tree, targets, kind_of(tree, section), *name, section);
        }
    }
    for (guint i = 0; i < targets->len; i++)
        if (!check_output(tree, targets->pdata[i], error)
            || !read_own_sources(tree, targets, targets->pdata[i], error))
            return false;
    return tn_targets_connect(tree, targets, error);
}

/* It is named after the first source, as make would name it. */
static bool read_given_sources(const TnTree *tree, GPtrArray *targets, GError **error)
{
    const char *first = tn_words_argv(tree->targets)[0];
    g_autofree char *name = g_path_get_basename(first);
    TnBuildTarget *target;

    *strrchr(name, '.') = '\0';
    target =
        add_target(tree, targets,
                   g_str_has_suffix(first, ".java") ? TN_TARGET_JAR : TN_TARGET_PROGRAM, name, "");
    return read_sources(tree, targets, target, NULL, tn_words_argv(tree->targets), error)
        && check_languages(tree, target, error) && check_output(tree, target, error);
}

GPtrArray *tn_targets_read(const TnTree *tree, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(free_target);

    if (!read_declared(tree, targets, error))
        return NULL;
    if (tn_goals_are_sources(tree) && !is_generated(targets, tn_words_argv(tree->targets)[0])) {
        g_ptr_array_set_size(targets, 0);
        if (!read_given_sources(tree, targets, error))
            return NULL;
    }
    return g_steal_pointer(&targets);
}

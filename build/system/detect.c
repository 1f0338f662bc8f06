#include "build/system/system.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "build/targets/targets.h"

static const char *const system_names[] = {
    "make", "autotools", "cmake", "meson", "ninja", "maven", "targets", "command",
};

typedef struct {
    const char *file;
    TnSystem system;
} Sign;

/* Of a folder that is ready to build. */
static const Sign configured_signs[] = {
    {"CMakeCache.txt", TN_SYSTEM_CMAKE},
    {"meson-private/coredata.dat", TN_SYSTEM_MESON},
    {"config.status", TN_SYSTEM_AUTOTOOLS},
};

/* Of a source folder, the one that counts most first. */
static const Sign source_signs[] = {
    {"GNUmakefile", TN_SYSTEM_MAKE},     {"makefile", TN_SYSTEM_MAKE},
    {"Makefile", TN_SYSTEM_MAKE},        {"build.ninja", TN_SYSTEM_NINJA},
    {"CMakeLists.txt", TN_SYSTEM_CMAKE}, {"meson.build", TN_SYSTEM_MESON},
    {"configure", TN_SYSTEM_AUTOTOOLS},  {"configure.ac", TN_SYSTEM_AUTOTOOLS},
    {"pom.xml", TN_SYSTEM_MAVEN},
};

const char *tn_system_name(const TnTree *tree)
{
    return system_names[tree->system];
}

/* `wanted` is a system, or negative for any. */
static const Sign *find_sign(const TnTree *tree, const char *directory, const Sign *signs,
                             size_t count, int wanted)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(directory, signs[i].file, NULL);

        if ((wanted < 0 || wanted == (int)signs[i].system) && tn_tree_has(tree, path))
            return &signs[i];
    }
    return NULL;
}

static bool file_mentions(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *content = NULL;

    return g_file_get_contents(path, &content, NULL, NULL) && strstr(content, text) != NULL;
}

static bool cmake_home_is(const char *folder, const char *source)
{
    static const char key[] = "\nCMAKE_HOME_DIRECTORY:INTERNAL=";
    g_autofree char *path = g_build_filename(folder, "CMakeCache.txt", NULL);
    g_autofree char *cache = NULL, *home = NULL;
    char *value;

    if (!g_file_get_contents(path, &cache, NULL, NULL) || (value = strstr(cache, key)) == NULL)
        return false;
    value += strlen(key);
    value[strcspn(value, "\n")] = '\0';
    home = realpath(value, NULL);
    return g_strcmp0(home, source) == 0;
}

/* A subfolder may as well be a bundled project that was configured by itself. */
static bool builds_this_project(const TnTree *tree, const char *directory, TnSystem system)
{
    g_autofree char *folder = tn_tree_path(tree, directory);

    if (system == TN_SYSTEM_CMAKE)
        return cmake_home_is(folder, tree->folder);
    if (system == TN_SYSTEM_MESON)
        return tn_tree_has(tree, "meson.build");
    return file_mentions(folder, "config.status", "\nsrcdir='..'\n");
}

static void collect_configured(const TnTree *tree, const char *parent, int wanted, TnWords *found)
{
    g_autofree char *path = tn_tree_path(tree, parent);
    g_autoptr(GPtrArray) names = tn_list_folder(path, NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *directory = g_build_filename(parent, names->pdata[i], NULL);
        const Sign *sign =
            find_sign(tree, directory, configured_signs, G_N_ELEMENTS(configured_signs), wanted);

        if (sign != NULL && builds_this_project(tree, directory, sign->system))
            tn_words_add(found, directory, NULL);
    }
}

static bool find_build_folder(TnTree *tree, int wanted, GError **error)
{
    g_autoptr(TnWords) found = tn_words_new(NULL);
    g_autofree char *listed = NULL;

    if (find_sign(tree, ".", configured_signs, G_N_ELEMENTS(configured_signs), wanted) != NULL) {
        tree->directory = g_strdup(".");
        return true;
    }
    if (!tn_tree_has(tree, "CMakeLists.txt") && !tn_tree_has(tree, "meson.build")
        && !tn_tree_has(tree, "configure"))
        return true;
    collect_configured(tree, "", wanted, found);
    if (found->len == 0)
        collect_configured(tree, "build", wanted, found);
    if (found->len <= 1 || g_strv_contains(tn_words_argv(found), "build")) {
        tree->directory = g_strdup(found->len > 1 ? "build" : tn_words_argv(found)[0]);
        return true;
    }
    listed = g_strjoinv(", ", (char **)tn_words_argv(found));
    return tn_fail(error,
                   "%s has several configured build folders: %s\n"
                   "Choose one with -C, or with `directory` under [build] in tunan.ini.",
                   tree->folder, listed);
}

static int system_named_in_settings(const TnTree *tree)
{
    const char *name = tn_project_text(tree->project, "build", "system");

    for (size_t i = 0; name != NULL && i < G_N_ELEMENTS(system_names); i++)
        if (strcmp(name, system_names[i]) == 0)
            return (int)i;
    return -1;
}

bool tn_system_refuse(const char *folder, GError **error)
{
    return tn_fail(error,
                   "found nothing to build in %s\n"
                   "It has no Makefile, CMakeLists.txt, meson.build, configure, build.ninja or "
                   "pom.xml.\nName the sources (`tunan build hello.c`), or declare targets with "
                   "`tunan init`.",
                   folder)
        || tn_hint_build_command(error);
}

static const Sign *find_system(const TnTree *tree, int wanted)
{
    const Sign *sign = NULL;

    if (tree->directory != NULL)
        sign = find_sign(tree, tree->directory, configured_signs, G_N_ELEMENTS(configured_signs),
                         wanted)
            ?: find_sign(tree, tree->directory, source_signs, 4, wanted);
    return sign ?: find_sign(tree, ".", source_signs, G_N_ELEMENTS(source_signs), wanted);
}

static bool use_targets(TnTree *tree)
{
    g_free(tree->directory);
    tree->directory = g_strdup(".");
    tree->system = TN_SYSTEM_TARGETS;
    return true;
}

bool tn_system_detect(TnTree *tree, GError **error)
{
    int wanted = system_named_in_settings(tree);
    const Sign *sign;

    if (tree->command->len > 0) {
        tree->system = TN_SYSTEM_COMMAND;
        tree->directory = g_strdup(".");
        return true;
    }
    if (wanted < 0 && tn_targets_are_declared(tree->project))
        return use_targets(tree);
    tree->directory = g_strdup(tn_project_text(tree->project, "build", "directory"));
    if (tree->directory == NULL && !find_build_folder(tree, wanted, error))
        return false;
    sign = find_system(tree, wanted);
    if (sign == NULL && wanted < 0)
        return tn_goals_are_sources(tree) ? use_targets(tree)
                                          : tn_system_refuse(tree->folder, error);
    tree->system = sign != NULL ? sign->system : (TnSystem)wanted;
    if (tree->directory == NULL)
        tree->directory = g_strdup(
            tree->system == TN_SYSTEM_CMAKE || tree->system == TN_SYSTEM_MESON ? "build" : ".");
    return true;
}

char *tn_system_of_folder(const char *folder)
{
    const TnTree tree = {.folder = folder};
    const Sign *sign = find_sign(&tree, ".", configured_signs, G_N_ELEMENTS(configured_signs), -1)
        ?: find_system(&tree, -1);

    return sign != NULL ? g_strdup(system_names[sign->system]) : NULL;
}

bool tn_system_exists(const TnProject *project)
{
    g_autofree char *system = tn_system_of_folder(tn_project_folder(project));

    return system != NULL || tn_targets_are_declared(project)
        || tn_project_text(project, "build", "command") != NULL
        || tn_project_text(project, "build", "system") != NULL
        || tn_project_text(project, "build", "directory") != NULL;
}

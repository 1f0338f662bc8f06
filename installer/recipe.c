#include "installer/recipe.h"

#include "base/file.h"
#include "base/home.h"
#include "installer/store.h"
#include "installer/version.h"

#include <string.h>

#define FORMAT 1
#define SUFFIX ".ini"
#define DIGEST_SUFFIX "-sha256"

static const char *const recipe_keys[] = {
    "format",    "description", "bundle",      "mirror", "folder",        "channel",
    "packages",  "cc",          "cxx",         "fc",     "java",          "path",
    "libraries", "programs",    "environment", "smoke",  "signature-key", "keep-outside-links",
    "needs",     NULL,
};

/* The keys of a [version] section, as base/ini.h spells them. */
static const char *const version_keys[] = {
    "aarch64", "aarch64-sha256", "x86-64", "x86-64-sha256", "riscv64", "riscv64-sha256",
    "ppc64le", "ppc64le-sha256", NULL,
};

static GPtrArray *recipe_folders(void)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) named = g_strsplit(g_getenv("TUNAN_RECIPES") ?: "", ":", 0);
    g_autofree char *site = tn_store_of_site();

    for (char **folder = named; *folder != NULL; folder++)
        if (**folder != '\0')
            g_ptr_array_add(folders, g_canonicalize_filename(*folder, NULL));
    g_ptr_array_add(folders, tn_home_path(TN_HOME_CONFIG, "recipes"));
    if (site != NULL)
        g_ptr_array_add(folders, g_build_filename(site, "recipes", NULL));
    g_ptr_array_add(folders, tn_share_path("recipes"));
    return folders;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **tn_recipe_names(void)
{
    g_autoptr(GPtrArray) folders = recipe_folders();
    GPtrArray *names = g_ptr_array_new();

    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GPtrArray) files = tn_list_folder(folders->pdata[i], NULL);

        for (guint j = 0; files != NULL && j < files->len; j++) {
            char *name = files->pdata[j];

            if (!g_str_has_suffix(name, SUFFIX))
                continue;
            *strrchr(name, '.') = '\0';
            if (tn_version_is_word(name)
                && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_strdup(name));
        }
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

static char *find_recipe(const char *name, GError **error)
{
    g_autoptr(GPtrArray) folders = recipe_folders();

    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *path = g_strconcat(folders->pdata[i], "/", name, SUFFIX, NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }

    g_auto(GStrv) names = tn_recipe_names();
    const char *nearest = tn_nearest_spelling(name, (const char *const *)names);
    tn_fail_as(error, TN_ERROR_NOT_FOUND, "there is no recipe for %s", name);
    if (nearest != NULL)
        tn_error_hint(error, "Did you mean %s?", nearest);
    tn_error_hint(error, "See `tunan list --available`, or install an archive with --from.");
    return NULL;
}

char *tn_recipe_locate(const char *location, const char *folder, GError **error)
{
    if (strstr(location, "://") == NULL) {
        g_autofree char *path = g_canonicalize_filename(location, folder);

        return g_filename_to_uri(path, NULL, error);
    }
    if (g_regex_match_simple("^(https?://[^/]|file:///)", location, G_REGEX_CASELESS | G_REGEX_RAW,
                             0))
        return g_uri_escape_string(location, "%:/?#[]@!$&'()*+,;=", false);

    g_autofree char *shown = tn_release_public_url(location);
    tn_fail(error, "%s is neither a path nor an https, http or file URL", shown);
    return NULL;
}

/* Turns a value that is set into a URL; a path begins at the recipe's folder. */
static bool locate_key(const TnIni *ini, const char *section, const char *key, char **value,
                       GError **error)
{
    g_autofree char *folder = g_path_get_dirname(tn_ini_path(ini));
    g_autofree char *written = g_steal_pointer(value);

    return written == NULL || (*value = tn_recipe_locate(written, folder, NULL)) != NULL
        || tn_ini_fail(ini, section, key, error, "give a path, or an https, http or file URL");
}

static void free_build(void *data)
{
    TnRecipeBuild *build = data;

    g_free(build->version);
    g_free(build->architecture);
    g_free(build->location);
    g_free(build->sha256);
    g_free(build);
}

static bool read_build(TnRecipe *recipe, const TnIni *ini, const char *section, const char *key,
                       GError **error)
{
    g_autofree char *digest_key = g_strconcat(key, DIGEST_SUFFIX, NULL);
    const char *digest = tn_ini_get(ini, section, digest_key);
    TnRecipeBuild *build = g_new(TnRecipeBuild, 1);

    *build = (TnRecipeBuild){g_strdup(strchr(section, ' ') + 1),
                             g_strdup(tn_architecture_canonical(key)),
                             g_strdup(tn_ini_get(ini, section, key)),
                             digest != NULL ? tn_release_parse_digest(digest) : NULL};
    g_ptr_array_add(recipe->builds, build);
    if (digest != NULL && build->sha256 == NULL)
        return tn_ini_fail(ini, section, digest_key, error, "a digest is 64 hexadecimal digits");
    if (*build->location == '\0')
        return tn_ini_fail(ini, section, key, error, "give the archive's file name or URL");
    return (recipe->mirror != NULL && strstr(build->location, "://") == NULL)
        || locate_key(ini, section, key, &build->location, error);
}

static bool read_version(TnRecipe *recipe, const TnIni *ini, const char *section, GError **error)
{
    if (!g_str_has_prefix(section, "version ") || !tn_version_is_word(strchr(section, ' ') + 1))
        return tn_ini_fail(ini, section, NULL, error,
                           "expected [recipe] or [version VERSION], not [%s]", section);
    if (!tn_ini_check_keys(ini, section, version_keys, error))
        return false;
    for (const char *const *key = tn_ini_keys(ini, section); *key != NULL; key++)
        if (!g_str_has_suffix(*key, DIGEST_SUFFIX)
            && !read_build(recipe, ini, section, *key, error))
            return false;
    return true;
}

static bool check_environment(const TnIni *ini, char **variables, GError **error)
{
    for (; variables != NULL && *variables != NULL; variables++) {
        if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*=", *variables, 0, 0))
            return tn_ini_fail(ini, "recipe", "environment", error, "'%s' is not NAME=VALUE",
                               *variables);
        if (g_str_has_prefix(*variables, "PATH=")
            || g_str_has_prefix(*variables, "LD_LIBRARY_PATH="))
            return tn_ini_fail(ini, "recipe", "environment", error,
                               "name these folders with the key path or libraries");
    }
    return true;
}

static bool check_format(const TnIni *ini, GError **error)
{
    int format = FORMAT;

    return tn_ini_get_int(ini, "recipe", "format", &format, error)
        && (format == FORMAT
            || tn_ini_fail(ini, "recipe", "format", error, "this format needs a newer tunan"));
}

static bool read_common(TnRecipe *recipe, const TnIni *ini, GError **error)
{
    if (!check_format(ini, error) || !tn_ini_check_keys(ini, "recipe", recipe_keys, error)
        || (recipe->common = tn_release_read(ini, "recipe", error)) == NULL
        || (recipe->bundle = tn_ini_get_words(ini, "recipe", "bundle", error)) == NULL)
        return false;
    if (recipe->bundle[0] == NULL)
        g_clear_pointer(&recipe->bundle, g_strfreev);
    if (recipe->common->packages != NULL && recipe->common->channel == NULL)
        recipe->common->channel = g_strdup("conda-forge");
    recipe->description = g_strdup(tn_ini_get(ini, "recipe", "description") ?: "");
    recipe->mirror = g_strdup(tn_ini_get(ini, "recipe", "mirror"));
    recipe->folder = g_strdup(tn_ini_get(ini, "recipe", "folder"));
    return check_environment(ini, recipe->common->variables, error)
        && locate_key(ini, "recipe", "mirror", &recipe->mirror, error)
        && locate_key(ini, "recipe", "signature-key", &recipe->common->signature_key, error);
}

static int newest_first(const void *a, const void *b)
{
    return tn_version_compare((*(TnRecipeBuild *const *)b)->version,
                              (*(TnRecipeBuild *const *)a)->version);
}

static bool read_recipe(TnRecipe *recipe, const TnIni *ini, GError **error)
{
    if (!read_common(recipe, ini, error))
        return false;
    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++)
        if (!g_str_equal(*section, "recipe") && !read_version(recipe, ini, *section, error))
            return false;
    g_ptr_array_sort(recipe->builds, newest_first);
    if ((recipe->bundle != NULL) + (recipe->common->packages != NULL) + (recipe->builds->len > 0)
        != 1)
        return tn_ini_fail(ini, "recipe", NULL, error,
                           "a recipe has one of: [version] sections, packages, or a bundle");
    if (recipe->common->signature_key != NULL && recipe->builds->len == 0)
        return tn_ini_fail(ini, "recipe", "signature-key", error, "only an archive can be signed");
    return true;
}

TnRecipe *tn_recipe_load(const char *name, GError **error)
{
    g_autofree char *path = find_recipe(name, error);
    g_autoptr(TnIni) ini = path != NULL ? tn_ini_load(path, error) : NULL;
    g_autoptr(TnRecipe) recipe = g_new0(TnRecipe, 1);

    recipe->builds = g_ptr_array_new_with_free_func(free_build);
    if (ini == NULL || !read_recipe(recipe, ini, error))
        return NULL;
    recipe->common->name = g_strdup(name);
    return g_steal_pointer(&recipe);
}

void tn_recipe_free(TnRecipe *recipe)
{
    g_free(recipe->description);
    g_free(recipe->mirror);
    g_free(recipe->folder);
    g_strfreev(recipe->bundle);
    g_clear_pointer(&recipe->common, tn_release_free);
    g_ptr_array_unref(recipe->builds);
    g_free(recipe);
}

const TnRecipeBuild *tn_recipe_choose(const TnRecipe *recipe, const char *prefix,
                                      const char *architecture)
{
    const TnRecipeBuild *newest = NULL;

    for (guint i = 0; i < recipe->builds->len; i++) {
        const TnRecipeBuild *build = recipe->builds->pdata[i];

        if (architecture != NULL && !g_str_equal(build->architecture, architecture))
            continue;
        if (g_strcmp0(build->version, prefix) == 0)
            return build;
        if (newest == NULL && tn_version_matches(build->version, prefix))
            newest = build;
    }
    return newest;
}

const char *tn_recipe_summary(const TnRecipe *recipe)
{
    return *recipe->description != '\0' ? _(recipe->description) : "";
}

char *tn_recipe_describe_builds(const TnRecipe *recipe)
{
    GString *text = g_string_new(NULL);

    for (const char *const *key = version_keys; *key != NULL; key++) {
        const char *architecture = tn_architecture_canonical(*key);
        size_t start = text->len;

        for (guint i = 0; i < recipe->builds->len; i++) {
            const TnRecipeBuild *build = recipe->builds->pdata[i];

            if (!g_str_equal(build->architecture, architecture))
                continue;
            if (text->len == start)
                g_string_append_printf(text, "%s%s: %s", start > 0 ? "; " : "", architecture,
                                       build->version);
            else
                g_string_append_printf(text, ", %s", build->version);
        }
    }
    return g_string_free(text, false);
}

char *tn_recipe_url(const TnRecipe *recipe, const TnRecipeBuild *build, const char *mirror)
{
    bool is_whole = strstr(build->location, "://") != NULL;

    if (is_whole && mirror == NULL)
        return g_strdup(build->location);

    const char *file = is_whole ? strrchr(build->location, '/') + 1 : build->location;
    g_autofree char *url =
        g_build_path("/", mirror ?: recipe->mirror, recipe->folder ?: "", file, NULL);
    return tn_recipe_locate(url, NULL, NULL);
}

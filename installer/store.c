#include "installer/store.h"

#include "base/file.h"
#include "base/home.h"
#include "installer/version.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_RECEIPT = 1 << 20,
};

TnInstalled *tn_installed_new(const char *shelf, TnRelease *release)
{
    TnInstalled *installed = g_new(TnInstalled, 1);

    *installed = (TnInstalled){release, g_strdup(shelf),
                               g_build_filename(shelf, release->name, release->version, NULL)};
    return installed;
}

void tn_installed_free(TnInstalled *installed)
{
    tn_release_free(installed->release);
    g_free(installed->shelf);
    g_free(installed->root);
    g_free(installed);
}

char *tn_store_of_site(void)
{
    const char *store = g_getenv("TUNAN_STORE");

    return store != NULL && *store != '\0' ? g_canonicalize_filename(store, NULL) : NULL;
}

char **tn_store_shelves(void)
{
    g_autofree char *own = tn_home_path(TN_HOME_DATA, "toolchains");
    g_autofree char *site = tn_store_of_site();
    char **shelves = g_new0(char *, 3);

    shelves[0] = g_build_filename(own, tn_architecture(), NULL);
    if (site != NULL && !g_str_equal(site, own))
        shelves[1] = g_build_filename(site, tn_architecture(), NULL);
    return shelves;
}

static bool can_create(const char *path)
{
    g_autofree char *existing = g_strdup(path);

    while (access(existing, F_OK) != 0 && errno == ENOENT && strrchr(existing, '/') != existing)
        *strrchr(existing, '/') = '\0';
    return access(existing, W_OK) == 0;
}

char *tn_store_writable_shelf(void)
{
    g_auto(GStrv) shelves = tn_store_shelves();

    return g_strdup(shelves[1] != NULL && can_create(shelves[1]) ? shelves[1] : shelves[0]);
}

TnInstalled *tn_store_read(const char *shelf, const char *name, const char *version)
{
    g_autofree char *path = g_build_filename(shelf, name, version, TN_STORE_RECEIPT, NULL);
    g_autofree char *text = tn_read_file(path, LARGEST_RECEIPT, NULL, NULL);
    g_autoptr(TnRelease) release = text != NULL ? tn_release_parse(text) : NULL;

    if (release == NULL || !g_str_equal(release->name, name)
        || g_strcmp0(release->version, version) != 0)
        return NULL;
    return tn_installed_new(shelf, g_steal_pointer(&release));
}

static void list_versions(const char *shelf, const char *name, GPtrArray *list)
{
    g_autofree char *folder = g_build_filename(shelf, name, NULL);
    g_autoptr(GPtrArray) versions = tn_list_folder(folder, NULL);

    for (guint i = 0; versions != NULL && i < versions->len; i++) {
        TnInstalled *installed = tn_store_read(shelf, name, versions->pdata[i]);

        if (installed != NULL)
            g_ptr_array_add(list, installed);
    }
}

GPtrArray *tn_store_list(const char *name)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)tn_installed_free);
    g_auto(GStrv) shelves = tn_store_shelves();

    for (char **shelf = shelves; *shelf != NULL; shelf++) {
        g_autoptr(GPtrArray) names = tn_list_folder(*shelf, NULL);

        for (guint i = 0; names != NULL && i < names->len; i++)
            if (name == NULL || g_str_equal(name, names->pdata[i]))
                list_versions(*shelf, names->pdata[i], list);
    }
    tn_store_sort(list);
    return list;
}

static int compare_installed(const void *a, const void *b)
{
    const TnRelease *first = (*(TnInstalled *const *)a)->release;
    const TnRelease *second = (*(TnInstalled *const *)b)->release;

    return strcmp(first->name, second->name) ?: tn_version_compare(second->version, first->version);
}

void tn_store_sort(GPtrArray *installed)
{
    g_ptr_array_sort(installed, compare_installed);
}

const TnInstalled *tn_store_choose(const GPtrArray *installed, const char *name, const char *prefix)
{
    const TnInstalled *newest = NULL;

    for (guint i = 0; i < installed->len; i++) {
        const TnInstalled *one = installed->pdata[i];

        if (!g_str_equal(one->release->name, name))
            continue;
        if (g_strcmp0(one->release->version, prefix) == 0)
            return one;
        if (newest == NULL && tn_version_matches(one->release->version, prefix))
            newest = one;
    }
    return newest;
}

bool tn_store_fail_missing(const GPtrArray *installed, const char *name, const char *prefix,
                           GError **error)
{
    g_autofree char *spec = g_strjoin("@", name, prefix, NULL);
    g_autoptr(GString) others = g_string_new(NULL);

    for (guint i = 0; i < installed->len; i++) {
        const TnRelease *release = ((const TnInstalled *)installed->pdata[i])->release;

        if (g_str_equal(release->name, name))
            g_string_append_printf(others, "%s%s", others->len > 0 ? ", " : _(", only "),
                                   release->version);
    }
    return tn_fail_as(error, TN_ERROR_NOT_FOUND,
                      "%s is not installed%s\n"
                      "Get it with `tunan install %s`, or see `tunan list`.",
                      spec, others->str, spec);
}

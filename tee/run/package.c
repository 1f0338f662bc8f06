#include "tee/run/package.h"

#include "base/file.h"
#include "base/process.h"
#include "tee/key.h"

#include <stdlib.h>
#include <string.h>

static bool take_copy(const char *from, const char *to, GError **error)
{
    if (!g_file_test(from, G_FILE_TEST_IS_REGULAR))
        return tn_fail(error, "there is no %s\n`tunan build` makes the package and its signature.",
                       from);
    return tn_copy_file(from, to, error);
}

static bool verify_and_unpack(TnPackage *package, const TnTeeApplication *application,
                              GError **error)
{
    g_autofree char *archive = tn_scratch_path(package->scratch, "package.tar");
    g_autofree char *signature = g_strconcat(archive, ".sig", NULL);
    g_autofree char *folder = tn_scratch_path(package->scratch, ".");
    const char *argv[] = {"tar", "-xof", archive, "-C", folder, NULL};
    bool genuine = false;

    if (!take_copy(application->package, archive, error)
        || !take_copy(application->signature, signature, error)
        || !tn_tee_verify(application->project, archive, signature, &genuine, error))
        return false;
    if (!genuine)
        return tn_fail(error,
                       "%s is refused: it does not match its signature\nIt was tampered with or "
                       "damaged, or another key signed it. Nothing of it was run.\n`tunan build` "
                       "makes it anew.",
                       application->package);

    g_autofree char *output = tn_run_for_output(&(TnSpawn){argv}, error);

    package->digest = output != NULL ? tn_file_digest(archive, error) : NULL;
    return package->digest != NULL;
}

/* The key may have signed other applications too, and other files. */
static bool read_manifest(TnPackage *package, const TnTeeApplication *application, GError **error)
{
    g_autofree char *path = tn_scratch_path(package->scratch, TN_TEE_MANIFEST);
    const char *name = NULL;
    int format = 0;

    package->manifest = json_load_file(path, 0, NULL);
    json_unpack(package->manifest, "{si ss ss}", "format", &format, "name", &name, "main",
                &package->main);
    if (format != TN_TEE_FORMAT || package->main == NULL || tn_tee_language(package->main) == NULL)
        return tn_fail(error,
                       "%s is not a package that this tunan can read\n`tunan build` makes it anew.",
                       application->package);
    return strcmp(name, application->name) == 0
        || tn_fail(
               error,
               "%s is refused: it is the package of %s, not of %s\n`tunan build` makes it anew.",
               application->package, name, application->name);
}

/* A package may be run where there are no sources, so a missing one is no change. */
static const char *first_changed(json_t *digests, const char *folder)
{
    const char *name;
    json_t *digest;

    json_object_foreach(digests, name, digest) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *now = tn_file_digest(path, NULL);

        if (now != NULL && g_strcmp0(now, json_string_value(digest)) != 0)
            return name;
    }
    return NULL;
}

static void warn_if_stale(const TnPackage *package, const TnTeeApplication *application,
                          TnEvents *events)
{
    const char *folder = tn_project_folder(application->project);
    const char *changed = first_changed(json_object_get(package->manifest, "sources"), folder)
        ?: first_changed(json_object_get(package->manifest, "files"), folder);

    if (changed != NULL || strcmp(package->main, application->main) != 0)
        tn_emit_warning(events, "%s has changed since the package was made: run `tunan build`",
                        changed ?: "`main`");
}

TnPackage *tn_package_open(const TnTeeApplication *application, TnEvents *events, GError **error)
{
    g_autoptr(TnStep) step =
        tn_step_begin(events, "verify", "Checking the signature of %s", application->name);
    g_autoptr(TnPackage) package = g_new0(TnPackage, 1);

    package->scratch = tn_scratch_new(error);
    if (package->scratch == NULL || !verify_and_unpack(package, application, error)
        || !read_manifest(package, application, error))
        return NULL;
    tn_step_done(step);
    warn_if_stale(package, application, events);
    return g_steal_pointer(&package);
}

void tn_package_free(TnPackage *package)
{
    tn_scratch_free(package->scratch);
    json_decref(package->manifest);
    g_free(package->digest);
    g_free(package);
}

const char *tn_package_find_source(const TnPackage *package, const char *folder, const char *file,
                                   GError **error)
{
    json_t *sources = json_object_get(package->manifest, "sources"), *digest;
    g_autofree char *path = g_canonicalize_filename(file, folder);
    g_autofree char *real = realpath(path, NULL), *ending = g_strconcat("/", file, NULL);
    void *exact = json_object_iter_at(sources, tn_path_within(folder, path))
        ?: json_object_iter_at(sources, tn_path_within(folder, real ?: path));
    const char *name, *found = NULL;

    if (exact != NULL)
        return json_object_iter_key(exact);
    json_object_foreach(sources, name, digest) {
        if (!g_str_has_suffix(name, ending))
            continue;
        if (found != NULL) {
            tn_fail(error, "%s may be %s or %s\nGive more of its path.", file, found, name);
            return NULL;
        }
        found = name;
    }
    if (found == NULL)
        tn_fail(error, "%s is not a source of the package", file);
    return found;
}

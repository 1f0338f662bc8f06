#include "installer/staging.h"

#include "base/file.h"
#include "installer/version.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGING ".staging"
#define PREVIOUS "previous" /* the tree that was in place; its presence marks work in place */

static bool adopt_permissions(const char *shelf, GError **error)
{
    g_autofree char *store = g_path_get_dirname(shelf);
    struct stat status;

    if (!tn_make_folders(store, error))
        return false;
    if (stat(store, &status) != 0)
        return tn_fail_errno(error, "cannot read the store %s", store);
    umask((~status.st_mode & 077) | S_IWOTH);
    return true;
}

static bool undo(const char *folder, const char *root, GError **error)
{
    g_autofree char *previous = g_build_filename(folder, PREVIOUS, NULL);
    g_autofree char *receipt = g_build_filename(root, TN_STORE_RECEIPT, NULL);
    g_autofree char *versions = g_path_get_dirname(root);

    if (g_file_test(previous, G_FILE_TEST_EXISTS) && !g_file_test(receipt, G_FILE_TEST_EXISTS)) {
        if (!tn_remove_tree(root, error))
            return false;
        /* Where there was no tree, an empty folder stood for it. */
        if (rmdir(previous) != 0 && rename(previous, root) != 0)
            return tn_fail_errno(error, "cannot restore %s", root);
    }
    rmdir(versions);
    return tn_remove_tree(folder, error);
}

TnStaging *tn_staging_open(const char *shelf, const TnRelease *release, TnEvents *events,
                           GError **error)
{
    g_autofree char *area = g_build_filename(shelf, STAGING, NULL);
    g_autofree char *label = tn_release_label(release);
    g_autoptr(TnStaging) staging = g_new0(TnStaging, 1);

    staging->folder = g_strdup_printf("%s/%s@%s@", area, release->name, release->version);
    staging->root = g_build_filename(shelf, release->name, release->version, NULL);
    staging->previous = g_build_filename(staging->folder, PREVIOUS, NULL);
    if (adopt_permissions(shelf, error) && tn_make_folders(area, error))
        staging->claim = tn_claim_take(staging->folder, label, events, error);
    if (staging->claim == NULL) {
        tn_error_hint(error,
                      "Changing a store takes the right to write in it, and room. Ask its keeper, "
                      "or set TUNAN_HOME for another.");
        return NULL;
    }
    if (!undo(staging->folder, staging->root, error))
        return NULL;
    if (mkdir(staging->folder, 0770) != 0) {
        tn_fail_errno(error, "cannot create %s", staging->folder);
        return NULL;
    }
    return g_steal_pointer(&staging);
}

void tn_staging_close(TnStaging *staging)
{
    if (staging->claim != NULL) {
        undo(staging->folder, staging->root, NULL);
        tn_claim_free(staging->claim);
    }
    g_free(staging->folder);
    g_free(staging->root);
    g_free(staging->previous);
    g_free(staging);
}

static bool move_aside(const TnStaging *staging, const char *name, GError **error)
{
    g_autofree char *aside = g_build_filename(staging->folder, name, NULL);

    return rename(staging->root, aside) == 0 || errno == ENOENT
        || tn_fail_errno(error, "cannot remove %s", staging->root);
}

bool tn_staging_discard(TnStaging *staging, GError **error)
{
    return move_aside(staging, "discarded", error);
}

bool tn_staging_commit(TnStaging *staging, const char *tree, GError **error)
{
    g_autofree char *versions = g_path_get_dirname(staging->root);
    g_autofree char *shelf = g_path_get_dirname(versions);

    if (!tn_staging_discard(staging, error))
        return false;
    /* Work on another version removes the name's folder whenever that is empty. */
    while (rename(tree, staging->root) != 0)
        if (errno != ENOENT || access(tree, F_OK) != 0
            || (mkdir(versions, 0777) != 0 && errno != EEXIST))
            return tn_fail_errno(error, "cannot create %s", staging->root);
    return tn_sync(versions, error) && tn_sync(shelf, error);
}

bool tn_staging_make_way(TnStaging *staging, GError **error)
{
    return move_aside(staging, PREVIOUS, error) && tn_make_folders(staging->previous, error);
}

unsigned tn_staging_sweep(const char *shelf, bool dry_run)
{
    g_autofree char *area = g_build_filename(shelf, STAGING, NULL);
    g_autoptr(GPtrArray) entries = tn_list_folder(area, NULL);
    unsigned count = 0;

    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        g_auto(GStrv) parts = g_strsplit(entries->pdata[i], "@", 3);

        if (g_strv_length(parts) != 3 || !tn_version_is_word(parts[0])
            || !tn_version_is_word(parts[1]) || !adopt_permissions(shelf, NULL))
            continue;

        g_autofree char *folder = g_strdup_printf("%s/%s@%s@", area, parts[0], parts[1]);
        g_autofree char *root = g_build_filename(shelf, parts[0], parts[1], NULL);
        g_autoptr(TnClaim) claim = tn_claim_try(folder);
        if (claim != NULL && g_file_test(folder, G_FILE_TEST_EXISTS))
            count += dry_run || undo(folder, root, NULL);
    }
    return count;
}

bool tn_staging_write_receipt(const char *root, const TnRelease *release, GError **error)
{
    g_autofree char *path = g_build_filename(root, TN_STORE_RECEIPT, NULL);
    g_autofree char *aside = g_strconcat(path, ".new", NULL);
    g_autofree char *records = g_path_get_dirname(path);
    g_autoptr(TnRelease) shown = tn_release_copy(release);

    if (release->url != NULL) {
        g_free(shown->url);
        shown->url = tn_release_public_url(release->url);
    }
    if (release->channel != NULL) {
        g_free(shown->channel);
        shown->channel = tn_release_public_url(release->channel);
    }

    g_autofree char *text = tn_release_print(shown);
    return tn_write_file(aside, text, strlen(text), error) && tn_sync_file_system(root, error)
        && tn_move_file(aside, path, error) && tn_sync(records, error);
}

#include "installer/fetch/tree.h"

#include "base/error.h"
#include "base/file.h"
#include "installer/fetch/manifest.h"
#include "installer/store.h"

#include <string.h>
#include <sys/stat.h>

/* The kernel gives up here too, so a longer chain leads nowhere. */
#define MOST_LINKS 40

typedef struct {
    const char *root;
    size_t top_length; /* of the top folder's name and its slash, or zero */
    bool keep_outside_links;
    TnManifest *manifest;
} Settling;

/* Whether following `path` within `root`, link by link, ever leaves `root`. */
static bool leads_outside(const char *root, const char *path)
{
    g_autoptr(GString) reached = g_string_new(root);
    g_autoptr(GString) rest = g_string_new(path);

    for (int links = 0; rest->len > 0 && links <= MOST_LINKS;) {
        g_autofree char *part = g_strndup(rest->str, strcspn(rest->str, "/"));
        size_t before = reached->len;

        g_string_erase(rest, 0, (gssize)MIN(strlen(part) + 1, rest->len));
        if (part[0] == '\0' || g_str_equal(part, "."))
            continue;
        if (g_str_equal(part, "..")) {
            if (before == strlen(root))
                return true;
            g_string_truncate(reached, strrchr(reached->str, '/') - reached->str);
            continue;
        }

        g_string_append_printf(reached, "/%s", part);
        g_autofree char *target = g_file_read_link(reached->str, NULL);
        if (target == NULL)
            continue;
        if (target[0] == '/')
            return true;
        g_string_truncate(reached, before);
        g_string_prepend(g_string_prepend_c(rest, '/'), target);
        links++;
    }
    return false;
}

static char *top_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autofree char *name = listing != NULL ? g_strdup(g_dir_read_name(listing)) : NULL;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;

    if (name == NULL || g_dir_read_name(listing) != NULL || g_str_equal(name, "bin")
        || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return NULL;
    return g_steal_pointer(&name);
}

static bool settle_entry(const TnManifestEntry *extracted, void *context, GError **error)
{
    const Settling *settling = context;
    TnManifestEntry entry = *extracted;

    if (strlen(entry.path) < settling->top_length)
        return true;
    entry.path += settling->top_length;
    if (g_str_equal(entry.path, TN_STORE_RECORDS)
        || g_str_has_prefix(entry.path, TN_STORE_RECORDS "/"))
        return true;
    if (entry.kind == TN_ENTRY_LINK && !settling->keep_outside_links
        && leads_outside(settling->root, entry.path)) {
        g_autofree char *path = g_strescape(entry.path, NULL);
        g_autofree char *target = g_strescape(entry.detail, NULL);

        return tn_fail(error,
                       "refusing the archive: its link '%s' leads outside the folder, to '%s'\n"
                       "If that is meant, pass --keep-outside-links.",
                       path, target);
    }
    tn_manifest_add(settling->manifest, &entry);
    return true;
}

char *tn_tree_settle(const char *folder, const char *journal, bool keep_outside_links,
                     GError **error)
{
    g_autofree char *top = top_folder(folder);
    g_autofree char *root = g_build_filename(folder, top, NULL);
    g_autofree char *records = g_build_filename(root, TN_STORE_RECORDS, NULL);
    g_autofree char *path = g_build_filename(root, TN_STORE_MANIFEST, NULL);

    /* An archive packed from a store brings records, which say nothing that can be trusted. */
    if (!tn_remove_tree(records, error) || !tn_make_folders(records, error))
        return NULL;

    g_autoptr(TnManifest) manifest = tn_manifest_open(path, error);
    Settling settling = {root, top != NULL ? strlen(top) + 1 : 0, keep_outside_links, manifest};
    if (manifest == NULL || !tn_manifest_read(journal, settle_entry, &settling, error)
        || !tn_manifest_flush(manifest, error))
        return NULL;
    return g_steal_pointer(&root);
}

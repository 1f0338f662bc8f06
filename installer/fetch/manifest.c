#include "installer/fetch/manifest.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "installer/fetch/sha256.h"
#include "installer/store.h"

#include <string.h>
#include <sys/stat.h>

#define FIRST_LINE "tunan manifest 1\n"

TnManifest *tn_manifest_open(const char *path, GError **error)
{
    bool is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
    TnManifest *manifest = fopen(path, "ae");

    if (manifest == NULL)
        tn_fail_errno(error, "cannot write %s", path);
    else if (is_new)
        fputs(FIRST_LINE, manifest);
    return manifest;
}

static void put_field(TnManifest *manifest, const char *text, char end)
{
    for (; *text != '\0'; text++)
        if (*text == '\\' || *text == '\n' || *text == end)
            fputs(*text == '\\' ? "\\\\" : *text == '\n' ? "\\n" : "\\t", manifest);
        else
            putc_unlocked(*text, manifest);
    putc_unlocked(end, manifest);
}

void tn_manifest_add(TnManifest *manifest, const TnManifestEntry *entry)
{
    fprintf(manifest, "%c\t%" G_GUINT64_FORMAT "\t", entry->kind, entry->size);
    put_field(manifest, entry->detail ?: "", '\t');
    put_field(manifest, entry->path, '\n');
}

bool tn_manifest_flush(TnManifest *manifest, GError **error)
{
    return (fflush(manifest) == 0 && !ferror(manifest))
        || tn_fail_errno(error, "cannot write the manifest");
}

static bool visit_line(char *line, TnEntryVisitor visit, void *context, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", 4);

    if (g_strv_length(fields) != 4 || !g_str_has_suffix(line, "\n") || strlen(fields[0]) != 1
        || !strchr("dfxl", fields[0][0]))
        return tn_fail(error, "its manifest is damaged");

    g_autofree char *detail = g_strcompress(fields[2]);
    g_autofree char *path = g_strcompress(fields[3]);
    path[strlen(path) - 1] = '\0';

    TnManifestEntry entry = {fields[0][0], g_ascii_strtoull(fields[1], NULL, 10), detail, path};
    return visit(&entry, context, error);
}

bool tn_manifest_read(const char *path, TnEntryVisitor visit, void *context, GError **error)
{
    g_autoptr(TnManifest) manifest = fopen(path, "re");
    g_autofree char *line = NULL;
    size_t capacity = 0;

    if (manifest == NULL)
        return tn_fail_errno(error, "cannot read %s", path);
    if (getline(&line, &capacity, manifest) < 0 || !g_str_equal(line, FIRST_LINE))
        return tn_fail(error, "its manifest is damaged");
    while (getline(&line, &capacity, manifest) >= 0)
        if (!visit_line(line, visit, context, error))
            return false;
    return !ferror(manifest) || tn_fail_errno(error, "cannot read %s", path);
}

static void free_entry(void *data)
{
    TnManifestEntry *entry = data;

    g_free(entry->detail);
    g_free(entry->path);
    g_free(entry);
}

static bool remember(const TnManifestEntry *entry, void *entries, GError **error G_GNUC_UNUSED)
{
    TnManifestEntry *copy = g_new(TnManifestEntry, 1);

    *copy =
        (TnManifestEntry){entry->kind, entry->size, g_strdup(entry->detail), g_strdup(entry->path)};
    g_hash_table_replace(entries, copy->path, copy);
    return true;
}

GHashTable *tn_manifest_load(const char *root, GError **error)
{
    g_autofree char *path = g_build_filename(root, TN_STORE_MANIFEST, NULL);
    g_autoptr(GHashTable) entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_entry);

    return tn_manifest_read(path, remember, entries, error) ? g_steal_pointer(&entries) : NULL;
}

static bool list_folder(const char *root, const char *folder, GPtrArray *paths, GError **error)
{
    g_autofree char *full = g_build_filename(root, folder, NULL);
    struct stat status;

    if (folder[0] != '\0' && (lstat(full, &status) != 0 || !S_ISDIR(status.st_mode)))
        return true;

    g_autoptr(GPtrArray) names = tn_list_folder(full, error);
    for (guint i = 0; names != NULL && i < names->len; i++)
        if (folder[0] != '\0' || !g_str_equal(names->pdata[i], TN_STORE_RECORDS))
            g_ptr_array_add(paths, g_build_filename(folder, names->pdata[i], NULL));
    return names != NULL;
}

GPtrArray *tn_manifest_walk(const char *root, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    if (!list_folder(root, folder, paths, error))
        return NULL;
    for (guint i = 0; i < paths->len; i++)
        if (!list_folder(root, paths->pdata[i], paths, error))
            return NULL;
    return g_steal_pointer(&paths);
}

static bool record_one(TnManifest *manifest, const char *root, char *path, GError **error)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    g_autofree char *detail = NULL;
    TnManifestEntry entry = {.kind = TN_ENTRY_FOLDER, .path = path};
    struct stat status;

    if (lstat(full, &status) != 0)
        return tn_fail_errno(error, "cannot read %s", full);
    if (S_ISLNK(status.st_mode)) {
        entry.kind = TN_ENTRY_LINK;
        entry.detail = detail = g_file_read_link(full, error);
    } else if (S_ISREG(status.st_mode)) {
        entry.kind = status.st_mode & S_IXUSR ? TN_ENTRY_PROGRAM : TN_ENTRY_FILE;
        entry.size = status.st_size;
        entry.detail = detail = tn_sha256_of_file(full, error);
    }
    if (entry.kind != TN_ENTRY_FOLDER && detail == NULL)
        return false;
    tn_manifest_add(manifest, &entry);
    return true;
}

bool tn_manifest_record(const char *root, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(root, TN_STORE_MANIFEST, NULL);
    g_autoptr(GPtrArray) paths = tn_manifest_walk(root, folder, error);
    g_autoptr(TnManifest) manifest = paths != NULL ? tn_manifest_open(path, error) : NULL;

    if (manifest == NULL)
        return false;
    for (guint i = 0; i < paths->len; i++)
        if (!tn_check_interrupt(error) || !record_one(manifest, root, paths->pdata[i], error))
            return false;
    return tn_manifest_flush(manifest, error);
}

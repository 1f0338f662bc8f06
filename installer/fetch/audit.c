#include "installer/fetch/audit.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "installer/fetch/manifest.h"
#include "installer/fetch/sha256.h"
#include "installer/store.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define ADDED_FOLDER TN_STORE_RECORDS "/added"

static bool changed_since(const struct stat *status, const struct timespec *time)
{
    return time == NULL || status->st_ctim.tv_sec > time->tv_sec
        || (status->st_ctim.tv_sec == time->tv_sec && status->st_ctim.tv_nsec >= time->tv_nsec);
}

static const char *problem_of_file(const char *path, const TnManifestEntry *entry,
                                   const struct stat *status, const struct timespec *since)
{
    if (!S_ISREG(status->st_mode) || (guint64)status->st_size != entry->size)
        return "changed";
    if (!(status->st_mode & S_IXUSR) != (entry->kind == TN_ENTRY_FILE)
        || (status->st_mode & (S_ISUID | S_ISGID)))
        return "mode";
    if (!changed_since(status, since))
        return NULL;

    g_autofree char *digest = tn_sha256_of_file(path, NULL);
    return digest == NULL ? "unreadable" : g_str_equal(digest, entry->detail) ? NULL : "changed";
}

/* With `since`, a file's content is trusted unless its inode changed after that time. */
static const char *problem_of(const char *root, const TnManifestEntry *entry,
                              const struct timespec *since)
{
    g_autofree char *path = g_build_filename(root, entry->path, NULL);
    struct stat status;

    if (lstat(path, &status) != 0)
        return errno == EACCES ? "unreadable" : "missing";
    if (entry->kind == TN_ENTRY_FOLDER)
        return S_ISDIR(status.st_mode) ? NULL : "changed";
    if (entry->kind != TN_ENTRY_LINK)
        return problem_of_file(path, entry, &status, since);

    g_autofree char *target = g_file_read_link(path, NULL);
    return g_strcmp0(target, entry->detail) == 0 ? NULL : "changed";
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const TnManifestEntry *)a)->path, ((const TnManifestEntry *)b)->path);
}

/* Each folder comes before what it holds. */
static GList *in_order(GHashTable *entries)
{
    return g_list_sort(g_hash_table_get_values(entries), compare_paths);
}

static GPtrArray *list_added(const char *root, GHashTable *entries, GError **error)
{
    g_autoptr(GPtrArray) paths = tn_manifest_walk(root, "", error);
    GPtrArray *added = paths != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;

    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *full = g_build_filename(root, path, NULL);
        struct stat status;

        /* A debugger's Python writes its byte code as it runs. */
        if (!g_hash_table_contains(entries, path) && strstr(path, "/__pycache__/") == NULL
            && lstat(full, &status) == 0 && !S_ISDIR(status.st_mode))
            g_ptr_array_add(added, g_strdup(path));
    }
    return added;
}

static void add_problem(json_t *problems, const char *path, const char *problem)
{
    if (problem != NULL)
        json_array_append_new(problems,
                              json_pack("{so ss}", "path", tn_json_text(path), "problem", problem));
}

static bool check_entries(const char *root, GHashTable *entries, const struct timespec *since,
                          TnStep *step, json_t *problems, GError **error)
{
    g_autoptr(GList) ordered = in_order(entries);
    guint64 done = 0, total = 0;

    for (const GList *item = ordered; item != NULL; item = item->next)
        total += ((const TnManifestEntry *)item->data)->size;
    for (const GList *item = ordered; item != NULL; item = item->next) {
        const TnManifestEntry *entry = item->data;

        if (!tn_check_interrupt(error))
            return false;
        add_problem(problems, entry->path, problem_of(root, entry, since));
        done += entry->size;
        if (step != NULL && entry->size > 0)
            tn_step_progress(step, done, total, TN_UNIT_BYTES);
    }
    return true;
}

json_t *tn_audit(const char *root, TnAuditDepth depth, TnStep *step, GError **error)
{
    g_autofree char *manifest = g_build_filename(root, TN_STORE_MANIFEST, NULL);
    g_autoptr(GHashTable) entries = tn_manifest_load(root, NULL);
    g_autoptr(json_t) problems = json_array();
    struct stat status;

    if (stat(manifest, &status) != 0 || entries == NULL) {
        add_problem(problems, TN_STORE_MANIFEST,
                    g_file_test(manifest, G_FILE_TEST_EXISTS) ? "changed" : "missing");
        return g_steal_pointer(&problems);
    }
    if (!check_entries(root, entries, depth == TN_AUDIT_QUICK ? &status.st_mtim : NULL, step,
                       problems, error))
        return NULL;
    if (depth == TN_AUDIT_QUICK)
        return g_steal_pointer(&problems);

    g_autoptr(GPtrArray) added = list_added(root, entries, error);
    for (guint i = 0; added != NULL && i < added->len; i++)
        add_problem(problems, added->pdata[i], "added");
    return added != NULL ? g_steal_pointer(&problems) : NULL;
}

static bool move(const char *from_root, const char *to_root, const char *path, GError **error)
{
    g_autofree char *from = g_build_filename(from_root, path, NULL);
    g_autofree char *to = g_build_filename(to_root, path, NULL);
    g_autofree char *folder = g_path_get_dirname(to);

    if (!tn_make_folders(folder, error))
        return false;
    if (rename(from, to) == 0)
        return true;
    /* A folder stands where a file belongs, or the reverse. */
    if (errno != EISDIR && errno != ENOTDIR)
        return tn_fail_errno(error, "cannot replace %s", to);
    return tn_remove_tree(to, error)
        && (rename(from, to) == 0 || tn_fail_errno(error, "cannot replace %s", to));
}

static bool set_added_aside(const char *from, const char *to, GHashTable *entries, GError **error)
{
    g_autofree char *aside = g_build_filename(to, ADDED_FOLDER, NULL);
    g_autoptr(GPtrArray) added = list_added(from, entries, error);

    for (guint i = 0; added != NULL && i < added->len; i++)
        if (!move(from, aside, added->pdata[i], error))
            return false;
    return added != NULL;
}

bool tn_audit_rescue(const char *old, const char *root, GError **error)
{
    g_autofree char *earlier = g_build_filename(old, ADDED_FOLDER, NULL);
    g_autoptr(GHashTable) entries = tn_manifest_load(root, error);

    return entries != NULL
        && (!g_file_test(earlier, G_FILE_TEST_EXISTS) || move(old, root, ADDED_FOLDER, error))
        && set_added_aside(old, root, entries, error);
}

bool tn_audit_mend(const char *root, const char *fresh, GError **error)
{
    g_autoptr(GHashTable) entries = tn_manifest_load(fresh, error);

    if (entries == NULL || !set_added_aside(root, root, entries, error))
        return false;

    g_autoptr(GList) ordered = in_order(entries);
    for (const GList *item = ordered; item != NULL; item = item->next) {
        const TnManifestEntry *entry = item->data;

        if (!tn_check_interrupt(error)
            || (problem_of(root, entry, NULL) != NULL && !move(fresh, root, entry->path, error)))
            return false;
    }
    return move(fresh, root, TN_STORE_MANIFEST, error);
}

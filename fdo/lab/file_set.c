#include "fdo/lab/file_set.h"

#include "base/file.h"
#include "build/scan.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

TnFileSet *tn_file_set_new(void)
{
    TnFileSet *scope = g_new(TnFileSet, 1);

    *scope = (TnFileSet){tn_words_new(NULL), tn_words_new(NULL)};
    return scope;
}

void tn_file_set_free(TnFileSet *scope)
{
    g_array_unref(scope->roots);
    g_array_unref(scope->shared);
    g_free(scope);
}

bool tn_path_is_under(const char *folder, const char *path)
{
    return g_str_equal(folder, path) || tn_path_within(folder, path) != path;
}

static bool is_under_any(const TnWords *folders, const char *path)
{
    for (const char *const *folder = tn_words_argv(folders); *folder != NULL; folder++)
        if (tn_path_is_under(*folder, path))
            return true;
    return false;
}

void tn_file_set_add_root(TnFileSet *scope, const char *root)
{
    if (is_under_any(scope->roots, root))
        return;
    for (guint i = scope->roots->len; i-- > 0;)
        if (tn_path_is_under(root, tn_words_argv(scope->roots)[i]))
            g_array_remove_index(scope->roots, i);
    tn_words_add(scope->roots, root, NULL);
}

bool tn_file_set_holds(const TnFileSet *scope, const char *path)
{
    return is_under_any(scope->roots, path) && !is_under_any(scope->shared, path);
}

TnFileState tn_file_state(const char *path)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return (TnFileState){0};
    return (TnFileState){status.st_mode, status.st_size, status.st_mtim, status.st_ctim,
                         status.st_ino};
}

static bool are_equal(struct timespec one, struct timespec other)
{
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

/* Some file systems keep whole seconds, so a copy there has lost its fraction. */
bool tn_file_states_match(const TnFileState *one, const TnFileState *other)
{
    bool is_whole = one->modified.tv_nsec == 0 || other->modified.tv_nsec == 0;

    if (S_ISDIR(one->mode) || S_ISFIFO(one->mode) || one->mode == 0)
        return (one->mode & S_IFMT) == (other->mode & S_IFMT);
    return one->mode == other->mode && one->size == other->size
        && (is_whole ? one->modified.tv_sec == other->modified.tv_sec
                     : are_equal(one->modified, other->modified));
}

bool tn_file_is_untouched(const TnFileState *before, const TnFileState *after)
{
    return tn_file_states_match(before, after)
        && (!S_ISREG(before->mode)
            || (before->inode == after->inode && are_equal(before->changed, after->changed)));
}

TnListing *tn_listing_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void tn_listing_put(TnListing *listing, const char *path, TnFileState state)
{
    TnFileState *copy = g_new(TnFileState, 1);

    *copy = state;
    g_hash_table_insert(listing, g_strdup(path), copy);
}

typedef struct {
    const TnFileSet *scope;
    size_t prefix_length;
    TnListing *listing;
    TnWords *repositories;
} ListingWalk;

static bool is_repository(const char *path)
{
    static const char *const names[] = {"/.git", "/.hg", "/.svn", NULL};

    return g_strv_contains(names, strrchr(path, '/'));
}

static void list_path(const ListingWalk *walk, GString *path)
{
    const char *name = path->str + walk->prefix_length;
    TnFileState state = tn_file_state(path->str);

    if (g_strv_contains(tn_words_argv(walk->scope->shared), name))
        return;
    if (S_ISDIR(state.mode) && is_repository(name)) {
        if (walk->repositories != NULL)
            tn_words_add(walk->repositories, name, NULL);
        return;
    }
    if (S_ISDIR(state.mode) || S_ISLNK(state.mode) || S_ISFIFO(state.mode)
        || (S_ISREG(state.mode) && access(path->str, R_OK) == 0))
        tn_listing_put(walk->listing, name, state);

    DIR *folder = S_ISDIR(state.mode) ? opendir(path->str) : NULL;
    size_t length = path->len;
    if (folder == NULL)
        return;
    for (const struct dirent *item; (item = readdir(folder)) != NULL;) {
        if (g_str_equal(item->d_name, ".") || g_str_equal(item->d_name, ".."))
            continue;
        list_path(walk, g_string_append(g_string_append_c(path, '/'), item->d_name));
        g_string_truncate(path, length);
    }
    closedir(folder);
}

TnListing *tn_file_set_list(const TnFileSet *scope, const char *prefix, TnWords *repositories)
{
    const ListingWalk walk = {scope, strlen(prefix), tn_listing_new(), repositories};

    for (const char *const *root = tn_words_argv(scope->roots); *root != NULL; root++) {
        g_autoptr(GString) path = g_string_new(prefix);

        list_path(&walk, g_string_append(path, *root));
    }
    return walk.listing;
}

GPtrArray *tn_sorted_keys(GHashTable *table)
{
    GPtrArray *keys = g_ptr_array_sized_new(g_hash_table_size(table));
    GHashTableIter each;
    void *key;

    for (g_hash_table_iter_init(&each, table); g_hash_table_iter_next(&each, &key, NULL);)
        g_ptr_array_add(keys, key);
    g_ptr_array_sort(keys, tn_compare_strings);
    return keys;
}

bool tn_is_named_as_source(const char *path)
{
    return tn_source_language(path) != NULL || tn_is_header(path)
        || g_regex_match_simple("/((GNU)?[Mm]akefile[^/]*|CMakeLists\\.txt|meson\\.build|configure"
                                "|tunan\\.ini|[^/]+\\.(mk|cmake|am|ac|in|[ly]|sh|py|pl|ld))$",
                                path, G_REGEX_RAW, 0);
}

static bool is_open_as(int descriptor, const char *path)
{
    struct stat stream, file;

    return fstat(descriptor, &stream) == 0 && stat(path, &file) == 0 && stream.st_dev == file.st_dev
        && stream.st_ino == file.st_ino;
}

bool tn_is_incidental(const char *path)
{
    return is_open_as(STDOUT_FILENO, path) || is_open_as(STDERR_FILENO, path)
        || g_regex_match_simple("(\\.log|\\.sw[a-p]|~|/nohup\\.out|/slurm-[^/]*\\.out)$", path,
                                G_REGEX_RAW, 0);
}

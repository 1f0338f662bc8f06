/* The snapshot of the user's folder, and the workspaces that are made from it. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "build/scan.h"
#include "build/system/system.h"

#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A data set may be larger than the whole of the home's disk. */
static const off_t largest_copied = 256 << 20;

guint64 tn_free_bytes(const char *folder)
{
    struct statvfs disk;

    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return G_MAXUINT64;
    return (guint64)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
}

static void share(TnLab *lab, const char *path)
{
    if (tn_file_set_holds(lab->scope, path)) {
        tn_words_add(lab->scope->shared, path, NULL);
        tn_words_add(lab->borrowed, path, NULL);
    }
}

static bool define_scope(TnLab *lab, GError **error)
{
    g_autofree char *named = tn_tree_build_folder(lab->tree);
    g_autofree char *build_folder = realpath(named, NULL) ?: g_strdup(named);

    tn_file_set_add_root(lab->scope, lab->options.folder);
    tn_file_set_add_root(lab->scope, build_folder);
    for (const char *const *root = tn_words_argv(lab->needs->roots); *root != NULL; root++)
        tn_file_set_add_root(lab->scope, *root);
    for (TnHomeKind kind = TN_HOME_DATA; kind <= TN_HOME_CONFIG; kind++) {
        g_autofree char *home = tn_home_path(kind, NULL);
        g_autofree char *real = realpath(home, NULL);

        if (real != NULL && g_strv_contains(tn_words_argv(lab->scope->roots), real))
            return tn_fail(error,
                           "%s is both the project's folder and tunan's home\n"
                           "Set TUNAN_HOME to another folder.",
                           real);
        if (real != NULL)
            share(lab, real);
    }
    /* A mount needs a folder to cover. */
    return lab->way == TN_LAB_IN_PLACE || tn_path_is_under(lab->options.folder, build_folder)
        || tn_make_folders(build_folder, error);
}

static bool may_share(const TnLab *lab, const char *path, const TnFileState *state)
{
    TnOutputKind kind;

    return S_ISREG(state->mode) && state->size > largest_copied && !lab->needs->copies_all
        && lab->can_trace && !lab->needs->untraced_builds && !lab->needs->untraced_runs
        && !tn_sniff_product(path, &kind);
}

static void leave_out_large_files(TnLab *lab, TnListing *listing)
{
    GHashTableIter each;
    void *path, *value;

    for (g_hash_table_iter_init(&each, listing); g_hash_table_iter_next(&each, &path, &value);) {
        const TnFileState *state = value;

        if (may_share(lab, path, state)) {
            share(lab, path);
            tn_listing_put(lab->outside, path, *state);
            g_hash_table_iter_remove(&each);
        } else {
            lab->size += (guint64)state->size;
        }
    }
}

/* In place takes one copy, and the other ways two. */
static bool check_room(TnLab *lab, GError **error)
{
    guint64 room = tn_free_bytes(lab->folder);
    g_autofree char *size = g_format_size(lab->size), *left = g_format_size(room);

    if (lab->size >= room || (lab->size >= room / 2 && lab->mirror != NULL))
        return tn_fail(error,
                       "there is no room to copy the project, which takes %s, and %s has %s left\n"
                       "Set TUNAN_HOME to a larger disk, or move data out of the project.",
                       size, lab->state, left);
    if (lab->size >= room / 2 && lab->way != TN_LAB_IN_PLACE) {
        lab->way = lab->needs->way = TN_LAB_IN_PLACE;
        g_free(lab->needs->why);
        lab->needs->why = g_strdup_printf(_("%s has no room for a second copy of it"), lab->state);
    }
    return true;
}

static bool is_history(const char *path)
{
    static const char *const names[] = {"/objects", "/lfs", "/store", "/pristine", NULL};

    return g_strv_contains(names, strrchr(path, '/'));
}

/* A build may ask it for the version, which a commit made meanwhile must not change. What it has of
 * the history is large and only ever added to, so that is borrowed. */
static bool copy_repository(TnLab *lab, const char *path, GError **error)
{
    g_autofree char *copy = g_strconcat(lab->snapshot->folder, path, NULL);
    TnFileState state = tn_file_state(path);

    if (!S_ISDIR(state.mode)) {
        tn_clone_file(path, copy, NULL);
        return true;
    }
    if (is_history(path)) {
        tn_words_add(lab->borrowed, path, NULL);
        return true;
    }

    g_autoptr(GPtrArray) names = tn_list_folder(path, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);

        if (!copy_repository(lab, inner, error))
            return false;
    }
    return tn_make_folders(copy, error);
}

/* A folder with nothing to build may hold a Java program, but a large one is more likely a mistake.
 */
static bool check_purpose(const TnLab *lab, GError **error)
{
    const guint64 large = 256 << 20;
    g_autofree char *lines = tn_shell_join(lab->options.lines);

    return lab->has_build || lab->size < large
        || g_regex_match_simple("java|\\.jar|gradle", lines, G_REGEX_RAW | G_REGEX_CASELESS, 0)
        || tn_system_refuse(lab->options.folder, error);
}

bool tn_lab_take_snapshot(TnLab *lab, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(lab->events, "snapshot", "Copying the project");

    if (!define_scope(lab, error))
        return false;

    g_autoptr(TnListing) listing = tn_file_set_list(lab->scope, "", lab->repositories);
    leave_out_large_files(lab, listing);
    if (!check_purpose(lab, error) || !check_room(lab, error))
        return false;

    guint64 by_room = tn_free_bytes(lab->folder) / 4 / MAX(lab->size, 1);
    if (lab->way != TN_LAB_IN_PLACE && lab->mirror == NULL)
        lab->places = (unsigned)CLAMP(by_room, 1, TN_LAB_MOST_PLACES);

    g_autoptr(GPtrArray) paths = tn_sorted_keys(listing);
    lab->snapshot = tn_image_new(NULL, lab->images_folder);
    for (guint i = 0; i < paths->len; i++) {
        const TnFileState *state = g_hash_table_lookup(listing, paths->pdata[i]);

        tn_step_progress(step, i, paths->len, TN_UNIT_ITEMS);
        if (!tn_check_interrupt(error)
            || !tn_image_take(lab->snapshot, "", paths->pdata[i], *state, error))
            return false;
    }
    if (lab->way == TN_LAB_IN_PLACE || lab->mirror != NULL)
        g_array_set_size(lab->repositories, 0);
    for (const char *const *path = tn_words_argv(lab->repositories); *path != NULL; path++)
        if (!copy_repository(lab, *path, error))
            return false;
    return tn_step_done(step);
}

/* In a namespace, the real one is mounted on an empty file or folder. */
static bool borrow(const TnLab *lab, const TnWorkspace *workspace, const char *path, GError **error)
{
    g_autofree char *here = g_strconcat(workspace->prefix, path, NULL);
    g_autofree char *folder = g_path_get_dirname(here);

    if (!tn_make_folders(folder, error))
        return false;
    if (lab->way == TN_LAB_COPY)
        return symlink(path, here) == 0 || tn_fail_errno(error, "cannot create %s", here);
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? tn_make_folders(here, error)
                                                 : tn_write_file(here, "", 0, error);
}

static bool furnish(const TnLab *lab, const TnWorkspace *workspace, GError **error)
{
    for (const char *const *path = tn_words_argv(lab->repositories); *path != NULL; path++) {
        g_autofree char *from = g_strconcat(lab->snapshot->folder, *path, NULL);
        g_autofree char *to = g_strconcat(workspace->prefix, *path, NULL);

        if (!tn_clone_tree(from, to, error))
            return false;
    }
    for (const char *const *path = tn_words_argv(lab->borrowed); *path != NULL; path++)
        if (!borrow(lab, workspace, *path, error))
            return false;
    return lab->way != TN_LAB_COPY || lab->mirror != NULL
        || tn_relocation_surround(lab, workspace, error);
}

TnWorkspace *tn_lab_workspace(TnLab *lab, unsigned index, GError **error)
{
    g_assert(index <= lab->workspaces->len);
    g_assert(!lab->is_published);

    if (index < lab->workspaces->len)
        return lab->workspaces->pdata[index];
    if (lab->way == TN_LAB_IN_PLACE) {
        g_ptr_array_add(lab->workspaces,
                        tn_workspace_new_in_place(lab->scope, lab->snapshot, lab->undo));
        return lab->workspaces->pdata[index];
    }

    g_autofree char *real = realpath(lab->folder, NULL) ?: g_strdup(lab->folder);
    g_autofree char *prefix = g_strdup_printf("%s/workspace-%u", real, index);
    g_ptr_array_add(lab->workspaces, tn_workspace_new(lab->scope, prefix));
    return furnish(lab, lab->workspaces->pdata[index], error) ? lab->workspaces->pdata[index]
                                                              : NULL;
}

char *tn_workspace_project(const TnLab *lab, const TnWorkspace *workspace)
{
    return g_strconcat(workspace->prefix, lab->options.folder, NULL);
}

char *tn_lab_view(const TnLab *lab, const TnWorkspace *workspace)
{
    return lab->way == TN_LAB_COPY ? tn_workspace_project(lab, workspace)
                                   : g_strdup(lab->options.folder);
}

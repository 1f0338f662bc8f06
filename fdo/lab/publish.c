/* Putting the winner in the user's folder. All that can fail for want of room comes first, and what
 * is left is a quick run of renames, which the guardian undoes if tunan dies in the middle. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "build/transfer.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    TnLab *lab;
    GHashTable *holders; /* by path: the image that has the last word on each file to change */
    GPtrArray *paths;    /* those, sorted */
    char *backup;        /* the prefix of the copies of what they held */
    char *suffix;        /* of the name beside each, where its new content waits on another disk */
} Commit;

static void clear_commit(Commit *commit)
{
    g_clear_pointer(&commit->paths, g_ptr_array_unref);
    g_hash_table_unref(commit->holders);
    g_free(commit->backup);
    g_free(commit->suffix);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Commit, clear_commit)

static char *find_moved_input(const TnLab *lab, GHashTable *made)
{
    g_autoptr(TnListing) now = tn_file_set_list(lab->scope, "", NULL);
    TnListing *const listings[] = {lab->snapshot->files, now};

    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        g_autoptr(GPtrArray) paths = tn_sorted_keys(listings[i]);

        for (guint j = 0; j < paths->len; j++) {
            const char *path = paths->pdata[j];
            const TnFileState *was = g_hash_table_lookup(listings[0], path) ?: &(TnFileState){0};
            const TnFileState *is = g_hash_table_lookup(now, path) ?: &(TnFileState){0};

            if (!tn_file_states_match(was, is) && !g_hash_table_contains(made, path)
                && tn_lab_is_input(lab, path, false))
                return g_strdup(path);
        }
    }
    return g_strdup(tn_lab_changed_outside(lab));
}

static gboolean is_no_recipe(void *path, void *holder, void *kept_folder)
{
    return !tn_path_is_under(kept_folder, path);
}

static mode_t new_mode(const Commit *commit, const char *path)
{
    const TnImage *holder = g_hash_table_lookup(commit->holders, path);

    return ((const TnFileState *)g_hash_table_lookup(holder->files, path))->mode;
}

static char *new_content(const Commit *commit, const char *path)
{
    return tn_image_file(g_hash_table_lookup(commit->holders, path), path);
}

/* Adds to NOTED each path that may change. */
static bool back_up(const Commit *commit, const char *path, GPtrArray *noted, GError **error)
{
    g_autofree char *copy = g_strconcat(commit->backup, path, NULL);
    g_autofree char *folder = g_path_get_dirname(copy);
    mode_t mode = tn_file_state(path).mode;

    g_ptr_array_add(noted, g_strdup(path));
    g_ptr_array_add(noted, g_strconcat(path, commit->suffix, NULL));
    if (S_ISDIR(mode))
        return tn_make_folders(copy, error);
    return mode == 0
        || (tn_make_folders(folder, error)
            && (link(path, copy) == 0 || tn_clone_file(path, copy, error)));
}

/* Where a rename will do, nothing is put beside the file. */
static bool stage(const Commit *commit, const char *path, GError **error)
{
    g_autofree char *content = new_content(commit, path);
    g_autofree char *beside = g_strconcat(path, commit->suffix, NULL);
    struct stat ours, theirs;

    if (content == NULL || S_ISDIR(new_mode(commit, path))
        || (stat(commit->lab->folder, &ours) == 0 && stat(commit->lab->options.folder, &theirs) == 0
            && ours.st_dev == theirs.st_dev))
        return true;
    return tn_clone_file(content, beside, error);
}

static bool replace(const Commit *commit, const char *path, GError **error)
{
    g_autofree char *content = new_content(commit, path);
    g_autofree char *beside = g_strconcat(path, commit->suffix, NULL);

    if (content == NULL)
        return true;
    if (S_ISDIR(new_mode(commit, path)))
        return tn_make_folders(path, error);
    if (tn_file_state(beside).mode == 0 && rename(content, path) == 0)
        return true;
    return (tn_file_state(beside).mode != 0 || tn_clone_file(content, beside, error))
        && (rename(beside, path) == 0 || tn_fail_errno(error, "cannot replace %s", path));
}

static bool for_each_path(const Commit *commit,
                          bool (*step)(const Commit *commit, const char *path, GError **error),
                          GError **error)
{
    for (guint i = 0; i < commit->paths->len; i++)
        if (!step(commit, commit->paths->pdata[i], error))
            return false;
    return true;
}

static bool change_files(const Commit *commit, GError **error)
{
    TnLab *lab = commit->lab;
    g_autoptr(GPtrArray) noted = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < commit->paths->len; i++)
        if (!back_up(commit, commit->paths->pdata[i], noted, error))
            return false;

    g_autoptr(TnUndo) undo = tn_undo_begin(lab->folder, lab->scope, commit->backup, false, error);
    if (undo == NULL || !tn_undo_note(undo, noted, error) || !for_each_path(commit, stage, error)
        || !tn_check_interrupt(error) || !for_each_path(commit, replace, error))
        return false;
    for (guint i = commit->paths->len; i-- > 0;)
        if (new_mode(commit, commit->paths->pdata[i]) == 0)
            (void)remove(commit->paths->pdata[i]);
    return tn_sync_file_system(lab->options.folder, error) && tn_undo_forget(lab->folder, error);
}

static void keep_unrecorded(const Commit *commit, const TnTree *tree)
{
    const TnLab *lab = commit->lab;
    g_autofree char *replaced = tn_replaced_folder(lab->state);

    for (guint i = 0; i < commit->paths->len; i++) {
        const char *path = commit->paths->pdata[i];
        g_autofree char *copy = g_strconcat(commit->backup, path, NULL);
        g_autofree char *lasting = g_build_filename(replaced, tn_lab_show(lab, path), NULL);

        if (S_ISREG(tn_file_state(copy).mode) && !tn_tree_has_record(tree, path, copy))
            tn_move_file(copy, lasting, NULL);
    }
}

/* In place, the folder is first put back, so that one way of publishing serves all. */
static bool take_folder(TnLab *lab, GError **error)
{
    if (lab->undo == NULL) {
        lab->tree = tn_lab_lock_tree(lab, error);
        return lab->tree != NULL;
    }
    if (!tn_lab_check_edits(lab, error))
        return false;
    g_clear_pointer(&lab->undo, tn_undo_free);
    return tn_undo_roll_back(lab->folder, false, error);
}

bool tn_lab_publish(TnLab *lab, const TnBuild *winner, char **moved, GError **error)
{
    g_autofree char *kept_folder = g_build_filename(lab->options.folder, TN_KEPT_FOLDER, NULL);
    g_auto(Commit) commit = {lab, tn_image_flatten(winner->image, lab->snapshot),
                             .backup = g_build_filename(lab->folder, "backup", NULL),
                             .suffix =
                                 g_strdup_printf(".%08x%08x", g_random_int(), g_random_int())};

    lab->is_published = true;
    if (!take_folder(lab, error))
        return false;
    *moved = find_moved_input(lab, commit.holders);
    if (*moved != NULL)
        g_hash_table_foreach_remove(commit.holders, is_no_recipe, kept_folder);
    commit.paths = tn_sorted_keys(commit.holders);
    if (!change_files(&commit, error))
        return false;
    keep_unrecorded(&commit, lab->tree);
    return *moved != NULL
        || ((lab->mirror == NULL || tn_host_lab_publish(lab, winner->image, error))
            && tn_state_transfer((TnStatePlace){winner->state, lab->options.folder},
                                 (TnStatePlace){lab->state, lab->options.folder}, lab->options.host,
                                 error));
}

#include "fdo/lab/workspace.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <unistd.h>

/* Times can't tell two images' files apart, since builds run side by side. */
typedef struct {
    TnFileState state;
    unsigned image; /* the id of the one that it came from */
    bool is_link;
} HeldFile;

static const TnFileState absent;

static void hold(TnWorkspace *workspace, const char *path, HeldFile held)
{
    HeldFile *copy = g_new(HeldFile, 1);

    *copy = held;
    g_hash_table_insert(workspace->held, g_strdup(path), copy);
}

TnWorkspace *tn_workspace_new(const TnFileSet *scope, const char *prefix)
{
    TnWorkspace *workspace = g_new(TnWorkspace, 1);

    *workspace =
        (TnWorkspace){scope, g_strdup(prefix), .held = tn_listing_new(),
                      .foreign = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return workspace;
}

TnWorkspace *tn_workspace_new_in_place(const TnFileSet *scope, const TnImage *snapshot,
                                       TnUndo *undo)
{
    TnWorkspace *workspace = tn_workspace_new(scope, "");
    GHashTableIter each;
    void *path, *state;

    workspace->undo = undo;
    workspace->image = snapshot;
    for (g_hash_table_iter_init(&each, snapshot->files);
         g_hash_table_iter_next(&each, &path, &state);)
        hold(workspace, path, (HeldFile){*(TnFileState *)state, snapshot->id});
    return workspace;
}

void tn_workspace_free(TnWorkspace *workspace)
{
    g_hash_table_unref(workspace->held);
    g_hash_table_unref(workspace->foreign);
    g_free(workspace->prefix);
    g_free(workspace);
}

static void note_change(TnWorkspace *workspace, TnListing *changes, const char *path,
                        const TnFileState *state)
{
    if (g_hash_table_contains(workspace->foreign, path))
        return;
    if (workspace->undo == NULL || tn_undo_claims(workspace->undo, path))
        tn_listing_put(changes, path, *state);
    else
        g_hash_table_add(workspace->foreign, g_strdup(path));
}

/* A new link to a file is no change to it. */
TnListing *tn_workspace_changes(TnWorkspace *workspace)
{
    g_autoptr(TnListing) now = tn_file_set_list(workspace->scope, workspace->prefix, NULL);
    TnListing *changes = tn_listing_new();
    GHashTableIter each;
    void *path, *value;

    for (g_hash_table_iter_init(&each, now); g_hash_table_iter_next(&each, &path, &value);) {
        const HeldFile *held = g_hash_table_lookup(workspace->held, path);

        if (held == NULL
            || !(held->is_link ? tn_file_states_match : tn_file_is_untouched)(&held->state, value))
            note_change(workspace, changes, path, value);
    }
    for (g_hash_table_iter_init(&each, workspace->held);
         g_hash_table_iter_next(&each, &path, &value);)
        if (((HeldFile *)value)->state.mode != 0 && !g_hash_table_contains(now, path))
            note_change(workspace, changes, path, &absent);
    return changes;
}

static const TnFileState *state_in(const TnImage *holder, const char *path)
{
    return holder != NULL ? g_hash_table_lookup(holder->files, path) : &absent;
}

/* Maps each path that is not as WANTED has it to its holder there, or to NULL. */
static GHashTable *find_differences(TnWorkspace *workspace, GHashTable *wanted, bool for_build)
{
    g_autoptr(TnListing) changes = tn_workspace_changes(workspace);
    GHashTable *differences = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTable *const tables[] = {changes, workspace->held, wanted};
    GHashTableIter each;
    void *path;

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (g_hash_table_iter_init(&each, tables[i]);
             g_hash_table_iter_next(&each, &path, NULL);) {
            const TnImage *holder = g_hash_table_lookup(wanted, path);
            const HeldFile *held = g_hash_table_lookup(workspace->held, path);
            bool is_there = held != NULL && holder != NULL && held->image == holder->id
                && !(for_build && held->is_link);

            if ((tables[i] == changes || !is_there)
                && !g_hash_table_contains(workspace->foreign, path))
                g_hash_table_insert(differences, g_strdup(path), (void *)holder);
        }
    return differences;
}

/* In place, a folder stays if somebody else has put a file in it. */
static bool clear_path(const TnWorkspace *workspace, const char *path, const TnImage *holder,
                       GError **error)
{
    g_autofree char *here = g_strconcat(workspace->prefix, path, NULL);
    bool is_folder = S_ISDIR(tn_file_state(here).mode);

    if (is_folder && S_ISDIR(state_in(holder, path)->mode))
        return true;
    if (is_folder && workspace->undo != NULL)
        rmdir(here);
    return (is_folder && workspace->undo != NULL) || tn_remove_tree(here, error);
}

static bool fill_path(TnWorkspace *workspace, const char *path, const TnImage *holder,
                      bool for_build, GError **error)
{
    const TnFileState *state = state_in(holder, path);
    g_autofree char *here = g_strconcat(workspace->prefix, path, NULL);

    g_hash_table_remove(workspace->held, path);
    if (state->mode == 0)
        return true;

    g_autofree char *copy = g_strconcat(holder->folder, path, NULL);
    bool is_object = holder->is_build && S_ISREG(state->mode) && g_str_has_suffix(path, ".o");
    TnFileState copied = is_object ? tn_file_state(copy) : *state;
    if (!tn_file_states_match(&copied, state))
        return tn_fail(error,
                       "a command changed %s, which the build made\n"
                       "Have the training and the benchmark leave objects alone.",
                       path);

    bool is_link = is_object && !for_build && workspace->undo == NULL && link(copy, here) == 0;
    if (!is_link
        && !(S_ISDIR(state->mode) ? tn_make_folders(here, error)
                                  : tn_clone_file(copy, here, error)))
        return false;
    hold(workspace, path, (HeldFile){tn_file_state(here), holder->id, is_link});
    return true;
}

bool tn_workspace_activate(TnWorkspace *workspace, const TnImage *image, bool for_build,
                           GError **error)
{
    g_autoptr(GHashTable) wanted = tn_image_flatten(image, NULL);
    g_autoptr(GHashTable) differences = find_differences(workspace, wanted, for_build);
    g_autoptr(GPtrArray) paths = tn_sorted_keys(differences);

    workspace->image = image;
    if (workspace->undo != NULL && !tn_undo_note(workspace->undo, paths, error))
        return false;
    for (guint i = paths->len; i-- > 0;)
        if (!clear_path(workspace, paths->pdata[i],
                        g_hash_table_lookup(differences, paths->pdata[i]), error))
            return false;
    for (guint i = 0; i < paths->len; i++)
        if (!tn_check_interrupt(error)
            || !fill_path(workspace, paths->pdata[i],
                          g_hash_table_lookup(differences, paths->pdata[i]), for_build, error))
            return false;
    return true;
}

TnImage *tn_workspace_capture(TnWorkspace *workspace, const char *images, GError **error)
{
    g_autoptr(TnImage) image = tn_image_new(workspace->image, images);
    g_autoptr(TnListing) changes = tn_workspace_changes(workspace);
    GHashTableIter each;
    void *path, *value;

    for (g_hash_table_iter_init(&each, changes); g_hash_table_iter_next(&each, &path, &value);) {
        if (!tn_image_take(image, workspace->prefix, path, *(TnFileState *)value, error))
            return NULL;
        hold(workspace, path, (HeldFile){*(TnFileState *)value, image->id});
    }
    workspace->image = image;
    return g_steal_pointer(&image);
}

/* A project's folder under `projects/`, as far as it matters here:
 *
 *   project               the machine that used it last, a newline, and the project's path
 *   build/lock            held by whoever has the tree open
 *   build/store/NAME/     a variant's outputs (agent/shim/store.h)
 *   fdo/                  the last training's artefacts, and the report
 *   lab/, lab.lock        the optimiser's workspaces (fdo/lab/guardian.h)
 *   replaced/DAY/         copies of the user's files */

#include "build/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "build/state.h"

#define NOTE "project"
#define REPORT "report.html"

typedef struct {
    char *state, *path;
    guint64 bytes;
    gint64 written; /* microseconds */
} Removable;

typedef struct {
    const TnSweepBounds *bounds;
    TnEvents *events;
    GArray *variants, *profiles, *copies, *projects; /* of Item */
} Sweep;

static char *read_note(const char *state)
{
    g_autofree char *path = g_build_filename(state, NOTE, NULL);

    return tn_read_file(path, 2 * (size_t)PATH_MAX, NULL, NULL);
}

void tn_sweep_note_use(const char *state_folder, const char *project)
{
    g_autofree char *path = g_build_filename(state_folder, NOTE, NULL);
    g_autofree char *note = g_strconcat(g_get_host_name(), "\n", project, NULL);
    g_autofree char *old = read_note(state_folder);

    if (g_strcmp0(note, old) != 0)
        tn_write_file(path, note, strlen(note), NULL);
    else
        utimensat(AT_FDCWD, path, NULL, 0);
}

/* A home may be shared with machines whose folders can't be seen from here. */
static bool project_is_gone(const char *state)
{
    g_autofree char *note = read_note(state);
    g_autofree char *ours = g_strconcat(g_get_host_name(), "\n", NULL);

    return note != NULL && g_str_has_prefix(note, ours) && access(note + strlen(ours), F_OK) != 0
        && errno == ENOENT;
}

/* With no lock file there is no holder, and `*fd` is -1. */
static bool try_one_lock(const Sweep *sweep, const char *state, const char *name, int *fd)
{
    g_autofree char *path = g_build_filename(state, name, NULL);
    bool looks = sweep->bounds->dry_run;
    struct flock lock = {.l_type = looks ? F_RDLCK : F_WRLCK, .l_whence = SEEK_SET};

    *fd = open(path, (looks ? O_RDONLY : O_RDWR) | O_CLOEXEC);
    return *fd >= 0 ? fcntl(*fd, F_OFD_SETLK, &lock) == 0 : errno == ENOENT;
}

typedef struct {
    int tree, lab;
} Locks;

static void unlock(Locks *locks)
{
    tn_close(&locks->tree);
    tn_close(&locks->lab);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Locks, unlock)

/* False if a tunan holds either. */
static bool try_lock(const Sweep *sweep, const char *state, Locks *locks)
{
    return try_one_lock(sweep, state, "build/lock", &locks->tree)
        && try_one_lock(sweep, state, TN_LAB_FOLDER ".lock", &locks->lab);
}

static void measure(const char *path, const char *spared, Removable *item)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return;
    if (!S_ISDIR(status.st_mode)) {
        item->bytes += (guint64)status.st_size;
        item->written = MAX(item->written,
                            status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000);
        return;
    }

    g_autoptr(GPtrArray) names = tn_list_folder(path, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);

        if (g_strcmp0(names->pdata[i], spared) != 0)
            measure(inner, NULL, item);
    }
}

/* NULL if there is no file in it. */
static Removable *add_item(GArray *items, const char *state, const char *below, const char *spared)
{
    g_autofree char *path = g_build_filename(state, below, NULL);
    Removable item = {0};

    measure(path, spared, &item);
    if (item.written == 0)
        return NULL;
    item.state = g_strdup(state);
    item.path = g_steal_pointer(&path);
    g_array_append_val(items, item);
    return &g_array_index(items, Removable, items->len - 1);
}

static void add_each_below(GArray *items, const char *state, const char *folder)
{
    g_autofree char *path = g_build_filename(state, folder, NULL);
    g_autoptr(GPtrArray) names = tn_list_folder(path, NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *below = g_build_filename(folder, names->pdata[i], NULL);

        add_item(items, state, below, NULL);
    }
}

/* A dead lab that has something to undo is the project's only way back. */
static void add_dead_lab(const Sweep *sweep, const char *state)
{
    g_autofree char *undo = g_build_filename(state, TN_LAB_FOLDER, "undo", NULL);
    Removable *lab =
        access(undo, F_OK) != 0 ? add_item(sweep->variants, state, TN_LAB_FOLDER, NULL) : NULL;

    if (lab != NULL)
        lab->written = 0;
}

/* A copy has the time of its original, so its age is its folder's. */
static void add_replaced(const Sweep *sweep, const char *state)
{
    guint first = sweep->copies->len;
    struct stat status;

    add_each_below(sweep->copies, state, TN_REPLACED_FOLDER);
    for (guint i = first; i < sweep->copies->len; i++) {
        Removable *item = &g_array_index(sweep->copies, Removable, i);

        if (lstat(item->path, &status) == 0)
            item->written = status.st_mtim.tv_sec * G_USEC_PER_SEC;
    }
}

static void survey_project(const Sweep *sweep, const char *state)
{
    g_auto(Locks) lock = {-1, -1};

    if (!try_lock(sweep, state, &lock)) {
        const char *cause = errno == EAGAIN ? _("a tunan is at work there") : g_strerror(errno);
        g_autofree char *note = read_note(state);

        tn_emit_note(sweep->events, "Leaving out %s: %s",
                     note != NULL && strchr(note, '\n') ? strchr(note, '\n') + 1 : state, cause);
        return;
    }
    add_each_below(sweep->variants, state, "build/store");
    add_dead_lab(sweep, state);
    add_replaced(sweep, state);
    add_item(sweep->profiles, state, "fdo", REPORT);
    if (project_is_gone(state))
        add_item(sweep->projects, state, NULL, NULL);
}

static bool remove_training(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = tn_list_folder(folder, NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);

        if (strcmp(names->pdata[i], REPORT) != 0 && !tn_remove_tree_whole(path, error))
            return false;
    }
    return true;
}

static int newest_first(const void *left, const void *right)
{
    gint64 a = ((const Removable *)left)->written, b = ((const Removable *)right)->written;

    return (a < b) - (a > b);
}

static bool is_old(const Sweep *sweep, const Removable *item)
{
    return item->written / G_USEC_PER_SEC <= sweep->bounds->oldest;
}

static bool hold_to(const Sweep *sweep, GArray *items, guint64 most,
                    bool (*remove)(const char *path, GError **error), guint64 *freed,
                    GError **error)
{
    guint64 seen = 0;

    g_array_sort(items, newest_first);
    for (guint i = 0; i < items->len; i++) {
        const Removable *item = &g_array_index(items, Removable, i);
        g_auto(Locks) lock = {-1, -1};

        seen += item->bytes;
        if ((seen <= most && !is_old(sweep, item)) || !try_lock(sweep, item->state, &lock))
            continue;
        if (!tn_check_interrupt(error) || (!sweep->bounds->dry_run && !remove(item->path, error)))
            return false;
        *freed += item->bytes;
    }
    return true;
}

/* Only those long unused, since a folder may be on a disk that is not mounted today. */
static bool forget_projects(const Sweep *sweep, unsigned *count, GError **error)
{
    for (guint i = 0; i < sweep->projects->len; i++) {
        const Removable *item = &g_array_index(sweep->projects, Removable, i);
        g_auto(Locks) lock = {-1, -1};

        if (!is_old(sweep, item) || !try_lock(sweep, item->state, &lock)
            || !project_is_gone(item->state))
            continue;
        /* NFS keeps an open file's folder from being removed. */
        unlock(&lock);
        if (!sweep->bounds->dry_run && !tn_remove_tree(item->path, error))
            return false;
        ++*count;
    }
    return true;
}

static void clear_item(void *data)
{
    Removable *item = data;

    g_free(item->state);
    g_free(item->path);
}

static GArray *new_items(void)
{
    GArray *items = g_array_new(false, false, sizeof(Removable));

    g_array_set_clear_func(items, clear_item);
    return items;
}

bool tn_sweep_projects(const TnSweepBounds *bounds, TnSwept *swept, TnEvents *events,
                       GError **error)
{
    g_autofree char *folder = tn_home_path(TN_HOME_DATA, "projects");
    g_autoptr(GPtrArray) names = tn_list_folder(folder, NULL);
    g_autoptr(GArray) variants = new_items(), profiles = new_items(), projects = new_items();
    g_autoptr(GArray) copies = new_items();
    const Sweep sweep = {bounds, events, variants, profiles, copies, projects};

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *state = g_build_filename(folder, names->pdata[i], NULL);

        survey_project(&sweep, state);
    }
    return hold_to(&sweep, variants, bounds->variant_bytes, tn_remove_tree, &swept->variant_bytes,
                   error)
        && hold_to(&sweep, profiles, bounds->profile_bytes, remove_training, &swept->profile_bytes,
                   error)
        && hold_to(&sweep, copies, G_MAXUINT64, tn_remove_tree, &swept->variant_bytes, error)
        && forget_projects(&sweep, &swept->projects, error);
}

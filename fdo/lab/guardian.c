#include "fdo/lab/guardian.h"

#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "build/build.h"
#include "fdo/lab/undo.h"

#include <fcntl.h>
#include <signal.h>

enum {
    POLL_MICROSECONDS = 5000,
    MOST_POLLS = 300, /* a process that can't be killed must not keep the folder from its owner */
};

struct TnGuard {
    char *lab;
    TnEvents *events;
    int lock, owner, lifeline;
    TnProcess *guardian;
};

char *tn_lab_folder(const char *project)
{
    g_autofree char *state = tn_project_state_folder(project);

    return g_build_filename(state, TN_LAB_FOLDER, NULL);
}

static bool is_locked(const char *lab, const char *name)
{
    g_autofree char *path = g_build_filename(lab, name, NULL);
    tn_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};

    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool clear_away(const char *lab, bool late, GError **error)
{
    for (int polls = 0; polls < MOST_POLLS && is_locked(lab, "commands"); polls++)
        g_usleep(POLL_MICROSECONDS);
    return tn_undo_roll_back(lab, late, error) && tn_remove_tree(lab, error);
}

static bool clear_away_late(const char *lab, TnEvents *events, GError **error)
{
    g_autofree char *state = g_path_get_dirname(lab);

    if (tn_undo_is_pending(lab))
        tn_emit_note(events,
                     "Putting the folder back as it was before `tunan fdo` was cut off. Copies of "
                     "what that replaces go in %s/%s.",
                     state, TN_REPLACED_FOLDER);
    return clear_away(lab, true, error);
}

static void announce_wait(void *events)
{
    tn_emit_note(events, "Waiting for another `tunan fdo` of this project");
}

static int take_lock(const char *lab, TnEvents *events, GError **error)
{
    g_autofree char *path = g_strconcat(lab, ".lock", NULL);
    g_autofree char *state = g_path_get_dirname(lab);

    return tn_make_state_folder(state, error) ? tn_lock_file(path, announce_wait, events, error)
                                              : -1;
}

/* It shares the lock as its standard output, and is sent a signal that means nothing. */
static bool start_guardian(TnGuard *guard, GError **error)
{
    g_autofree char *program = tn_libexec_path("tunan-lab");
    int ends[2];

    if (!tn_open_pipe(ends, error))
        return false;

    tn_autofd int watched = ends[0];
    guard->lifeline = ends[1];
    guard->guardian = tn_process_start(
        &(TnSpawn){(const char *[]){program, "guard", guard->lab, NULL}, "/",
                   .input = {TN_STREAM_FD, watched}, .output = {TN_STREAM_FD, guard->lock},
                   .own_group = true, .death_signal = SIGWINCH},
        error);
    return guard->guardian != NULL;
}

static bool make_lab(TnGuard *guard, GError **error)
{
    g_autofree char *owner = g_build_filename(guard->lab, "owner", NULL);
    g_autofree char *commands = g_build_filename(guard->lab, "commands", NULL);

    /* The copies lose the permissions of the folders that were above them. */
    if (mkdir(guard->lab, 0700) != 0)
        return tn_fail_errno(error, "cannot create the folder %s", guard->lab);
    guard->owner = tn_lock_file(owner, NULL, NULL, error);
    return guard->owner >= 0 && tn_write_file(commands, "", 0, error);
}

static void release(TnGuard *guard)
{
    if (guard->lifeline >= 0)
        tn_write_all(guard->lifeline, "", 1, "the guardian", NULL);
    tn_close(&guard->lifeline);
    while (guard->guardian != NULL && tn_process_exit(guard->guardian) == NULL)
        tn_poll_once();
    g_clear_pointer(&guard->guardian, tn_process_free);
    tn_close(&guard->owner);
    tn_close(&guard->lock);
    g_free(guard->lab);
    g_free(guard);
}

TnGuard *tn_guard_begin(const char *lab, TnEvents *events, GError **error)
{
    TnGuard *guard = g_new(TnGuard, 1);

    *guard = (TnGuard){g_strdup(lab), events, take_lock(lab, events, error), -1, -1};
    if (guard->lock >= 0 && clear_away_late(lab, events, error) && start_guardian(guard, error)
        && make_lab(guard, error))
        return guard;
    release(guard);
    return NULL;
}

/* NFS keeps the folder of an open file from being removed. */
void tn_guard_end(TnGuard *guard)
{
    g_autoptr(GError) error = NULL;

    tn_close(&guard->owner);
    if (!clear_away(guard->lab, false, &error))
        tn_emit_warning(guard->events, "%s", error->message);
    release(guard);
}

bool tn_guard_watch(const char *lab, GError **error)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    char dismissed;

    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        (void)signal(signals[i], SIG_IGN);
    return TEMP_FAILURE_RETRY(read(STDIN_FILENO, &dismissed, 1)) == 1
        || clear_away(lab, false, error);
}

bool tn_guard_mend(const char *folder, TnEvents *events, GError **error)
{
    g_autofree char *lab = tn_lab_folder(folder);

    if (!tn_undo_is_pending(lab) || is_locked(lab, "owner"))
        return true;

    tn_autofd int lock = take_lock(lab, NULL, error);
    return lock >= 0 && clear_away_late(lab, events, error);
}

/* jdb or pdb at its own prompt. It is in a process group of its own, or on a host, so tunan reads
 * the keyboard for it. */
#include "base/file.h"
#include "tee/run/languages.h"
#include "tee/run/open.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    int pipe;
    guint watch;
} Keyboard;

static gboolean pass_typing(int fd, GIOCondition condition, void *data)
{
    Keyboard *keyboard = data;
    char typed[4096];
    ssize_t length = read(fd, typed, sizeof typed);

    if (length > 0 && tn_write_all(keyboard->pipe, typed, (size_t)length, _("the debugger"), NULL))
        return G_SOURCE_CONTINUE;
    tn_close(&keyboard->pipe);
    keyboard->watch = 0;
    return G_SOURCE_REMOVE;
}

static bool converse(TnTeeTask *task, const TnTeeLanguage *language, int *status, GError **error)
{
    int ends[2];

    if (!tn_open_pipe(ends, error))
        return false;

    tn_autofd int input = ends[0];
    Keyboard keyboard = {ends[1]};
    TnSpawn spawn = {.input = {TN_STREAM_FD, input},
                     .output = {TN_STREAM_INHERIT},
                     .errors = {TN_STREAM_INHERIT}};
    g_auto(GStrv) argv = tn_tee_site_command(task->site, language->prompt_script,
                                             (const char *const *)task->arguments, &spawn);
    TnExit exit = {0};

    tn_emit_note(task->session->events, "Target: %s", task->session->description);
    for (const char *const *line = task->request->setup; line != NULL && *line != NULL; line++)
        dprintf(keyboard.pipe, "%s\n", *line);
    keyboard.watch = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, pass_typing, &keyboard);

    bool ran = tn_run(&spawn, &exit, error);

    g_clear_handle_id(&keyboard.watch, g_source_remove);
    tn_close(&keyboard.pipe);
    *status = exit.status;
    return ran;
}

bool tn_tee_hand_off(const TnDebugRequest *request, TnEvents *events, int *status, GError **error)
{
    g_autoptr(TnSession) session = tn_session_new(events);
    TnTeeTask task;
    const TnTeeLanguage *language = tn_tee_task_init(&task, session, request, error)
        ? tn_tee_deploy_with_debugger(&task, error)
        : NULL;
    bool ran = language != NULL && converse(&task, language, status, error);

    tn_tee_task_clear(&task);
    return ran;
}

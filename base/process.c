#include "base/process.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 16 << 20,
    GRACE_MILLISECONDS = 3000,
};

/* Our end of a pipe from the child. */
typedef struct {
    TnProcess *process;
    int stream;
    int fd;
    guint watch;
    GString *buffer; /* the caller's, or our unfinished line */
    bool by_line;
} ChildPipeReader;

struct TnProcess {
    pid_t pid;
    bool own_group, interactive, ended;
    gint64 started;
    guint deadline;
    TnExit exit;
    ChildPipeReader readers[2];
    TnLineFunc on_line;
    void (*on_exit)(void *data);
    void *data;
};

typedef struct {
    const TnSpawn *spawn;
    int fds[3]; /* -1 where the stream is inherited */
    pid_t parent;
} ChildSetup;

static void deliver_lines(ChildPipeReader *reader, bool finished)
{
    TnProcess *process = reader->process;
    GString *pending = reader->buffer;
    size_t start = 0;

    while (start < pending->len) {
        char *end = memchr(pending->str + start, '\n', pending->len - start);

        if (end == NULL && !finished && pending->len - start < LONGEST_LINE)
            break;
        if (end == NULL)
            end = pending->str + pending->len;
        *end = '\0';
        if (process->on_line != NULL)
            process->on_line(pending->str + start, reader->stream, process->data);
        start = (size_t)(end - pending->str) + 1;
    }
    g_string_erase(pending, 0, (gssize)MIN(start, pending->len));
}

static ssize_t read_some(ChildPipeReader *reader)
{
    char chunk[1 << 16];
    ssize_t got = TEMP_FAILURE_RETRY(read(reader->fd, chunk, sizeof chunk));

    if (got > 0)
        g_string_append_len(reader->buffer, chunk, got);
    if (got > 0 && reader->by_line)
        deliver_lines(reader, false);
    return got;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
    ChildPipeReader *reader = data;

    if (read_some(reader) > 0)
        return G_SOURCE_CONTINUE;
    reader->watch = 0;
    return G_SOURCE_REMOVE;
}

/* Takes only what the pipe holds now: a daemon that the child left behind may keep it open. */
static void finish_reader(ChildPipeReader *reader)
{
    int left = 0;

    if (reader->fd < 0)
        return;
    ioctl(reader->fd, FIONREAD, &left);
    for (ssize_t got = 1; left > 0 && got > 0; left -= (int)got)
        got = read_some(reader);
    if (reader->by_line) {
        deliver_lines(reader, true);
        g_string_free(reader->buffer, true);
    }
    g_clear_handle_id(&reader->watch, g_source_remove);
    tn_close(&reader->fd);
}

static void on_child_exit(GPid pid, int status, void *data)
{
    TnProcess *process = data;

    process->exit.seconds = (double)(g_get_monotonic_time() - process->started) / G_USEC_PER_SEC;
    process->exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->exit.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    g_clear_handle_id(&process->deadline, g_source_remove);
    finish_reader(&process->readers[0]);
    finish_reader(&process->readers[1]);
    process->ended = true;
    if (process->on_exit != NULL)
        process->on_exit(process->data);
}

/* Gives the child's descriptor for one of its standard streams. It is always a new one above 2,
 * so that putting the three in place can't overwrite another. */
static bool open_stream(TnProcess *process, const TnStream *stream, int number, int *fd,
                        GError **error)
{
    tn_autofd int opened = -1;
    int ends[2];

    if (stream->kind == TN_STREAM_INHERIT)
        return true;
    if (stream->kind == TN_STREAM_NULL) {
        opened = open("/dev/null", O_RDWR | O_CLOEXEC);
    } else if (stream->kind != TN_STREAM_FD && pipe2(ends, O_CLOEXEC) == 0) {
        bool by_line = stream->kind == TN_STREAM_LINES;
        ChildPipeReader *reader = &process->readers[number == STDERR_FILENO];

        *reader = (ChildPipeReader){process, number, ends[0], 0, stream->buffer, by_line};
        if (by_line)
            reader->buffer = g_string_new(NULL);
        reader->watch = g_unix_fd_add(reader->fd, G_IO_IN | G_IO_HUP, on_readable, reader);
        opened = ends[1];
    }
    *fd = fcntl(stream->kind == TN_STREAM_FD ? stream->fd : opened, F_DUPFD_CLOEXEC, 3);
    return *fd >= 0 || tn_fail_errno(error, "cannot connect a program's standard streams");
}

static void set_up_child(void *data)
{
    const ChildSetup *setup = data;
    int death_signal = setup->spawn->death_signal;

    for (int number = 0; number < 3; number++)
        if (setup->fds[number] >= 0)
            dup2(setup->fds[number], number);
    if (setup->spawn->own_group)
        setpgid(0, 0);
    (void)signal(SIGPIPE, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, death_signal != 0 ? death_signal : SIGTERM);
    if (getppid() != setup->parent)
        _exit(EXIT_FAILURE);
}

/* GLib's own message would name the program again. */
static const char *reason_of(const GError *cause)
{
    static const int causes[][2] = {
        {G_SPAWN_ERROR_ACCES, EACCES},    {G_SPAWN_ERROR_PERM, EPERM},
        {G_SPAWN_ERROR_NOEXEC, ENOEXEC},  {G_SPAWN_ERROR_NOTDIR, ENOTDIR},
        {G_SPAWN_ERROR_ISDIR, EISDIR},    {G_SPAWN_ERROR_LOOP, ELOOP},
        {G_SPAWN_ERROR_TXTBUSY, ETXTBSY}, {G_SPAWN_ERROR_NAMETOOLONG, ENAMETOOLONG},
        {G_SPAWN_ERROR_NOMEM, ENOMEM},    {G_SPAWN_ERROR_IO, EIO},
        {G_SPAWN_ERROR_TOO_BIG, E2BIG},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        if (g_error_matches(cause, G_SPAWN_ERROR, causes[i][0]))
            return g_strerror(causes[i][1]);
    return cause->message;
}

static bool fork_child(TnProcess *process, ChildSetup *setup, GError **error)
{
    const TnSpawn *spawn = setup->spawn;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN
        | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_SEARCH_PATH | G_SPAWN_SEARCH_PATH_FROM_ENVP;
    g_autoptr(GError) cause = NULL;

    process->started = g_get_monotonic_time();
    if (g_spawn_async(spawn->folder, (char **)spawn->argv, (char **)spawn->environment, flags,
                      set_up_child, setup, &process->pid, &cause))
        return true;
    if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
        return tn_fail_as(error, TN_ERROR_NOT_FOUND, "cannot run %s: no such program",
                          spawn->argv[0]);
    if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_CHDIR))
        return tn_fail(error, "cannot run %s: cannot enter the folder %s", spawn->argv[0],
                       spawn->folder);

    return tn_fail(error, "cannot run %s: %s", spawn->argv[0], reason_of(cause));
}

static gboolean on_deadline(void *data)
{
    TnProcess *process = data;

    process->deadline = 0;
    process->exit.timed_out = true;
    tn_process_signal(process, SIGKILL);
    return G_SOURCE_REMOVE;
}

TnProcess *tn_process_start(const TnSpawn *spawn, GError **error)
{
    g_autoptr(TnProcess) process = g_new(TnProcess, 1);
    ChildSetup setup = {spawn, {-1, -1, -1}, getpid()};

    *process = (TnProcess){.own_group = spawn->own_group,
                           .interactive = spawn->interactive,
                           .readers = {{.fd = -1}, {.fd = -1}},
                           .on_line = spawn->on_line,
                           .data = spawn->data};

    bool started = open_stream(process, &spawn->input, STDIN_FILENO, &setup.fds[0], error)
        && open_stream(process, &spawn->output, STDOUT_FILENO, &setup.fds[1], error)
        && open_stream(process, &spawn->errors, STDERR_FILENO, &setup.fds[2], error)
        && fork_child(process, &setup, error);
    for (int number = 0; number < 3; number++)
        tn_close(&setup.fds[number]);
    if (!started) {
        on_child_exit(0, 0, process);
        return NULL;
    }
    process->on_exit = spawn->on_exit;
    g_child_watch_add(process->pid, on_child_exit, process);
    if (spawn->time_limit > 0)
        process->deadline =
            g_timeout_add_seconds((guint)spawn->time_limit + 1, on_deadline, process);
    return g_steal_pointer(&process);
}

pid_t tn_process_pid(const TnProcess *process)
{
    return process->pid;
}

const TnExit *tn_process_exit(const TnProcess *process)
{
    return process->ended ? &process->exit : NULL;
}

void tn_process_signal(TnProcess *process, int number)
{
    if (process->own_group)
        kill(-process->pid, number);
    else if (!process->ended)
        kill(process->pid, number);
}

static gboolean kill_outright(void *process)
{
    tn_process_signal(process, SIGKILL);
    return G_SOURCE_CONTINUE;
}

static void stop(TnProcess *process, int number)
{
    guint timer = g_timeout_add(GRACE_MILLISECONDS, kill_outright, process);

    tn_process_signal(process, number);
    while (!process->ended)
        tn_poll_once();
    g_source_remove(timer);
}

bool tn_process_wait(TnProcess *process, TnExit *exit, GError **error)
{
    for (;;) {
        if (process->interactive && tn_interrupt_signal() == SIGINT)
            tn_clear_interrupt();
        if (process->ended || tn_interrupt_signal() != 0)
            break;
        tn_poll_once();
    }
    if (!process->ended)
        stop(process, SIGTERM);
    *exit = process->exit;
    return tn_check_interrupt(error);
}

void tn_process_free(TnProcess *process)
{
    process->on_line = NULL;
    process->on_exit = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(process->readers); i++)
        if (!process->readers[i].by_line) {
            /* The caller's buffer may be gone already. */
            g_clear_handle_id(&process->readers[i].watch, g_source_remove);
            tn_close(&process->readers[i].fd);
        }
    if (!process->ended)
        stop(process, SIGTERM);
    g_free(process);
}

bool tn_run(const TnSpawn *spawn, TnExit *exit, GError **error)
{
    g_autoptr(TnProcess) process = tn_process_start(spawn, error);

    return process != NULL && tn_process_wait(process, exit, error);
}

char *tn_run_for_output(const TnSpawn *spawn, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    TnSpawn captured = *spawn;
    TnExit exit;

    captured.output = (TnStream){TN_STREAM_CAPTURE, .buffer = output};
    captured.errors = (TnStream){TN_STREAM_CAPTURE, .buffer = errors};
    if (!tn_run(&captured, &exit, error))
        return NULL;
    if (exit.status == 0)
        return g_string_free(g_steal_pointer(&output), false);

    g_autofree char *how = tn_exit_describe(&exit);
    g_autofree char *said = tn_last_lines(errors->str, 10);
    tn_fail(error, "%s %s%s%s", spawn->argv[0], how, *said != '\0' ? "\n" : "", said);
    return NULL;
}

char *tn_exit_describe(const TnExit *exit)
{
    if (exit->timed_out)
        /* Translators: this and the next two follow a program's name. */
        return g_strdup_printf(_("had not ended after %.0f s, and was killed"), exit->seconds);
    if (exit->signal != 0)
        return g_strdup_printf(_("was killed by signal %d (%s)"), exit->signal,
                               g_strsignal(exit->signal));
    return g_strdup_printf(_("exited with status %d"), exit->status);
}

char *tn_last_lines(const char *text, unsigned count)
{
    const char *end = text + strlen(text);

    while (end > text && end[-1] == '\n')
        end--;

    const char *start = end;
    while (start > text && (start[-1] != '\n' || --count > 0))
        start--;
    return g_strndup(start, (size_t)(end - start));
}

char *tn_shell_join(const char *const *argv)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
    GString *line = g_string_new(NULL);

    for (size_t i = 0; argv[i] != NULL; i++) {
        const char *word = argv[i];
        bool assignment = i == 0 && strchr(word, '=') != NULL;
        bool safe = *word != '\0' && word[strspn(word, plain)] == '\0' && !assignment;
        g_autofree char *quoted = safe ? g_strdup(word) : g_shell_quote(word);

        g_string_append_printf(line, "%s%s", i > 0 ? " " : "", quoted);
    }
    return g_string_free(line, false);
}

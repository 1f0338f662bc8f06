#include "debug/launch/remote.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "debug/channel.h"
#include "debug/memcheck/setup.h"

#include <glib-unix.h>
#include <string.h>
#include <unistd.h>

enum {
    START_SECONDS = 120,
    RUNNING_MILLISECONDS = 100
};

#define GREETING "tunan-shell "

/* gdbserver does not notice the end of its input while the program runs, so cat does. sshd
 * gives each command a process group of its own, and the program dies with its tracer. The
 * wrapper's words reach a shell as they are. */
static const char stub_script[] =
    "echo " GREETING "$$; read -r holder; streams=/proc/$holder/fd; SHELL=/bin/sh; export SHELL\n"
    "{ cat; kill -s KILL 0; } | {\n"
    "gdbserver --once --multi --wrapper env \"<$streams/0\" \">$streams/1\" \"2>$streams/2\" -- - "
    "\"$@\"\n"
    "kill -s KILL 0; }";

static const char waiting_script[] = "echo " GREETING "$$; exec cat >/dev/null";

static const char holder_script[] = "[ -t 0 ] && stty -echo; echo " GREETING "$$\n"
                                    "while [ -d \"/proc/$1\" ]; do sleep 0.2 || sleep 1; done";

/* A stop makes gdbserver notice that its input has ended, and SIGCONT is one that does no harm.
 * It would then detach with its breakpoints still set, and the next one reached would kill the
 * process. So awk notes each Z packet that no z has undone, and at the end writes that z. */
static const char attach_script[] =
    "trap '' PIPE; export LC_ALL=C; "
    "{ undo=$(tee /dev/fd/3 | tr '$#;' '\\n\\n\\n' | awk '"
    "/^[Zz][0-4],[0-9a-f]+,[0-9a-f]+$/ { set[\"z\" substr($0, 2)] = /^Z/ } "
    "END { for (i = 32; i < 127; i++) code[sprintf(\"%c\", i)] = i; "
    "for (z in set) if (set[z]) { sum = 0; "
    "for (i = 1; i <= length(z); i++) sum += code[substr(z, i, 1)]; "
    "printf \"$%s#%02x\", z, sum % 256 } }'); "
    "kill -s CONT \"$1\" 2>/dev/null; [ -z \"$undo\" ] || { sleep 1; printf %s \"$undo\"; }; } "
    "3>&1 | "
    "gdbserver --once --attach - \"$1\" | { cat; cat >/dev/null; }";

typedef struct Remote Remote;

typedef struct {
    Remote *remote;
    TnChannel *channel;
    GString *early; /* all that came up to its greeting; start-up files may print too */
    gint64 pid;
    bool closed;
} Shell;

struct Remote {
    TnStub stub;
    Shell server, holder;
    TnChannel *debugger;
    GString *messages;
    TnProgramOutputFunc on_output;
    void *data;
    bool shares_terminal;
    guint keyboard; /* first a timer, then the watch that passes typed input on */
};

static gboolean pass_typing(int fd, GIOCondition condition, void *data)
{
    Remote *remote = data;
    char typed[4096];
    ssize_t length = read(fd, typed, sizeof typed);

    if (length < 0 || (condition & G_IO_HUP) != 0) {
        remote->keyboard = 0;
        return G_SOURCE_REMOVE;
    }
    tn_channel_write(remote->holder.channel, length > 0 ? typed : "\004", (size_t)MAX(length, 1));
    return G_SOURCE_CONTINUE;
}

static gboolean take_keyboard(void *data)
{
    ((Remote *)data)->keyboard = g_unix_fd_add(STDIN_FILENO, G_IO_IN, pass_typing, data);
    return G_SOURCE_REMOVE;
}

/* lldb before version 19 counts on the stub to step back over a breakpoint that has been hit, but
 * does not ask for that, and gdbserver does it only when asked. */
static bool ask_for_step_back(Remote *remote, const char *bytes, size_t length)
{
    const char *start = memmem(bytes, length, "$qSupported:", strlen("$qSupported:"));
    const char *end = start != NULL ? memchr(start, '#', length - (size_t)(start - bytes)) : NULL;
    unsigned sum = 0;

    if (end == NULL || end + 3 != bytes + length
        || memmem(bytes, length, "swbreak+", strlen("swbreak+")) != NULL)
        return false;

    g_autoptr(GString) packet = g_string_append(g_string_new_len(bytes, end - bytes), ";swbreak+");

    for (size_t i = (size_t)(start - bytes) + 1; i < packet->len; i++)
        sum += (unsigned char)packet->str[i];
    g_string_append_printf(packet, "#%02x", sum & 0xff);
    tn_channel_write(remote->server.channel, packet->str, packet->len);
    return true;
}

/* The keyboard is the program's while it runs, which is from a resumption until the stub answers.
 */
static void from_debugger(const char *bytes, size_t length, void *data)
{
    Remote *remote = data;
    bool resumes = memmem(bytes, length, "$vCont;", strlen("$vCont;")) != NULL
        || memmem(bytes, length, "$c#", strlen("$c#")) != NULL;

    if (length == 0)
        tn_channel_close(remote->server.channel);
    if (!ask_for_step_back(remote, bytes, length))
        tn_channel_write(remote->server.channel, bytes, length);
    if (resumes && remote->shares_terminal && remote->keyboard == 0)
        remote->keyboard = g_timeout_add(RUNNING_MILLISECONDS, take_keyboard, remote);
}

static void pass_on(Shell *shell, const char *bytes, size_t length)
{
    Remote *remote = shell->remote;

    if (shell == &remote->server) {
        g_clear_handle_id(&remote->keyboard, g_source_remove);
        tn_channel_write(remote->debugger, bytes, length);
    } else if (remote->on_output != NULL) {
        remote->on_output(STDOUT_FILENO, bytes, length, remote->data);
    } else {
        tn_write_all(STDOUT_FILENO, bytes, length, _("standard output"), NULL);
    }
}

static void from_shell(const char *bytes, size_t length, void *data)
{
    Shell *shell = data;

    shell->closed = length == 0;
    if (shell->closed && shell == &shell->remote->server)
        tn_channel_close(shell->remote->debugger);
    if (shell->pid != 0) {
        pass_on(shell, bytes, length);
        return;
    }
    g_string_append_len(shell->early, bytes, (gssize)length);

    const char *greeting = strstr(shell->early->str, GREETING);

    /* Nothing follows the greeting until both shells have been told of each other. */
    if (greeting != NULL && strchr(greeting, '\n') != NULL)
        shell->pid = g_ascii_strtoll(greeting + strlen(GREETING), NULL, 10);
}

static void from_holder_errors(const char *line, int stream, void *data)
{
    Remote *remote = data;

    remote->on_output(stream, line, strlen(line), remote->data);
    remote->on_output(stream, "\n", 1, remote->data);
}

static bool start_shell(Shell *shell, const TnTarget *target, const char *const *words,
                        TnSpawn spawn, TnHostMode mode, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_auto(GStrv) argv =
        tn_host_command(request->host, words, request->host_folder, request->variables, mode);
    gint64 deadline = tn_deadline(START_SECONDS);

    spawn.argv = (const char *const *)argv;
    spawn.own_group = true;
    shell->channel = tn_channel_spawn(&spawn, from_shell, shell, error);
    if (shell->channel == NULL)
        return false;
    while (shell->pid == 0 && !shell->closed && tn_poll_until(deadline))
        continue;
    return tn_check_interrupt(error)
        && (shell->pid != 0
            || tn_host_explain_failure(request->host, shell->remote->messages->str, error));
}

static bool start_server(Remote *remote, const TnTarget *target, GError **error)
{
    g_autoptr(TnWords) words = tn_words_new(NULL);
    TnSpawn spawn = {.input = {TN_STREAM_FD},
                     .errors = {TN_STREAM_CAPTURE, .buffer = remote->messages}};

    tn_sanitizer_add_launcher(words, target);
    tn_words_add(words, "sh", "-c",
                 tn_target_is_debugged_there(target) ? waiting_script : stub_script, "sh",
                 target->remote_program, NULL);
    tn_words_extend(words, target->request->command + 1);
    return start_shell(&remote->server, target, tn_words_argv(words), spawn, TN_HOST_STREAMS,
                       error);
}

static bool start_holder(Remote *remote, const TnTarget *target, GError **error)
{
    g_autofree char *server = g_strdup_printf("%" G_GINT64_FORMAT, remote->server.pid);
    const char *words[] = {"sh", "-c", holder_script, "sh", server, NULL};
    TnSpawn spawn = {.errors = {remote->on_output != NULL ? TN_STREAM_LINES : TN_STREAM_INHERIT},
                     .on_line = from_holder_errors,
                     .data = remote};

    if (remote->shares_terminal)
        spawn.input.kind = TN_STREAM_FD;
    else if (target->request->pass_input)
        spawn.input.kind = TN_STREAM_INHERIT;
    if (!start_shell(&remote->holder, target, words, spawn,
                     remote->shares_terminal ? TN_HOST_TERMINAL : TN_HOST_STREAMS, error))
        return false;

    g_autofree char *holder = g_strdup_printf("%" G_GINT64_FORMAT "\n", remote->holder.pid);

    tn_channel_write(remote->server.channel, holder, strlen(holder));
    return true;
}

static bool is_busy(TnStub *stub)
{
    Remote *remote = (Remote *)stub;

    /* gdbserver would wait to run the program again. */
    if (remote->holder.channel == NULL)
        return false;
    tn_channel_close(remote->server.channel);
    return tn_process_exit(tn_channel_process(remote->holder.channel)) == NULL;
}

static void destroy(TnStub *stub)
{
    Remote *remote = (Remote *)stub;
    gint64 deadline = tn_deadline(2);

    g_clear_handle_id(&remote->keyboard, g_source_remove);
    remote->shares_terminal = false;
    while (is_busy(stub) && tn_poll_until(deadline))
        continue;
    if (remote->debugger != NULL)
        tn_channel_close(remote->debugger);
    tn_channel_free(remote->server.channel);
    tn_channel_free(remote->holder.channel);
    tn_channel_free(remote->debugger);
    g_string_free(remote->server.early, TRUE);
    g_string_free(remote->holder.early, TRUE);
    g_string_free(remote->messages, TRUE);
    g_free(remote);
}

/* gdb holds this ssh itself, so that it can take its breakpoints out even if tunan is killed. */
static bool prepare_to_attach(TnTarget *target, GError **error)
{
    g_autofree char *pid = g_strdup_printf("%d", target->request->pid);
    g_auto(GStrv) argv = tn_host_command(
        target->request->host, (const char *[]){"sh", "-c", attach_script, "sh", pid, NULL}, NULL,
        NULL, TN_HOST_STREAMS);
    g_autofree char *line = tn_shell_join((const char *const *)argv);

    if (target->kind == TN_DEBUGGER_LLDB)
        return tn_fail(
            error, "lldb cannot attach to a process on another host here\nLeave out --debugger.");
    target->connect = g_strconcat("target remote | exec ", line, NULL);
    return true;
}

static void use_holder_streams(const Remote *remote, TnTarget *target)
{
    g_autofree char *arguments = tn_shell_join(target->request->command + 1);
    g_autofree char *streams = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/fd", remote->holder.pid);

    tn_target_add_setup(target, "set args %s <%s/0 >%s/1 2>%s/2", arguments, streams, streams,
                        streams);
}

bool tn_remote_start(TnTarget *target, TnProgramOutputFunc on_output, void *data, GError **error)
{
    bool there = tn_target_is_debugged_there(target);

    if (!there && !target->host_has_stub)
        return tn_fail(error,
                       "%s has no gdbserver\nInstall the package gdbserver (gdb-gdbserver "
                       "with dnf) there, or put a copy on its PATH.",
                       target->request->host->name);
    if (!there && target->kind != TN_DEBUGGER_LLDB) {
        tn_target_add_setup(target, "set remotetimeout 120");
        tn_target_add_setup(target, "set remote exec-file %s", target->remote_program);
    }
    if (target->request->pid != 0)
        return there || prepare_to_attach(target, error);

    g_autofree char *socket = tn_scratch_path(target->scratch, ".stub");
    Remote *remote = g_new(Remote, 1);

    *remote = (Remote){.stub = {is_busy, destroy},
                       .server = {remote, .early = g_string_new(NULL)},
                       .holder = {remote, .early = g_string_new(NULL)},
                       .messages = g_string_new(NULL),
                       .on_output = on_output,
                       .data = data,
                       .shares_terminal = on_output == NULL && isatty(STDIN_FILENO)};
    target->stub = &remote->stub;
    remote->debugger = tn_channel_listen(socket, from_debugger, remote, error);
    if (remote->debugger == NULL || !start_server(remote, target, error)
        || !start_holder(remote, target, error))
        return false;
    if (there)
        use_holder_streams(remote, target);
    else
        tn_target_connect_to(target, socket);
    return true;
}

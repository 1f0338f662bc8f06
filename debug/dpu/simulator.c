#include "debug/dpu/simulator.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "debug/channel.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    START_SECONDS = 120
};

typedef struct {
    TnStub stub;
    TnProcess *process;
} Simulator;

const TnExit *tn_dpu_simulator_exit(const TnStub *stub)
{
    return tn_process_exit(((const Simulator *)stub)->process);
}

static bool is_busy(TnStub *stub)
{
    return tn_dpu_simulator_exit(stub) == NULL;
}

static void destroy(TnStub *stub)
{
    tn_process_free(((Simulator *)stub)->process);
    g_free(stub);
}

static void on_line(const char *line, int stream, void *session)
{
    size_t length = strlen(line);

    /* A serial port ends its lines with CR LF. */
    tn_session_output(session, 0, stream, line, length - g_str_has_suffix(line, "\r"));
    tn_session_output(session, 0, stream, "\n", 1);
}

static bool table_has_listener(pid_t pid, const char *table, int port)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/net/%s", (int)pid, table);
    g_autofree char *sockets = tn_read_file(path, 16 << 20, NULL, NULL);
    g_autofree char *pattern = g_strdup_printf(":%04X 0+:0000 0A ", (unsigned)port);

    return sockets != NULL && g_regex_match_simple(pattern, sockets, 0, 0);
}

/* Until the process has left our network, its tables are this machine's. */
static bool listens_in_private(pid_t pid, int port)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/net", (int)pid);
    g_autofree char *its = g_file_read_link(path, NULL);
    g_autofree char *ours = g_file_read_link("/proc/self/ns/net", NULL);

    return its != NULL && g_strcmp0(its, ours) != 0
        && (table_has_listener(pid, "tcp", port) || table_has_listener(pid, "tcp6", port));
}

static bool is_ready(const Simulator *simulator, const TnDpuProfile *profile, const char *socket)
{
    if (profile->port != 0)
        return listens_in_private(tn_process_pid(simulator->process), profile->port);
    return strstr(profile->connect ?: "", "{socket}") == NULL || access(socket, F_OK) == 0;
}

static bool await_stub(Simulator *simulator, const TnDpuProfile *profile, const char *socket,
                       GError **error)
{
    gint64 deadline = tn_deadline(START_SECONDS);

    while (!is_ready(simulator, profile, socket) && tn_interrupt_signal() == 0) {
        const TnExit *exit = tn_process_exit(simulator->process);
        g_autofree char *fate = exit != NULL ? tn_exit_describe(exit) : NULL;

        if (fate != NULL || g_get_monotonic_time() > deadline)
            return tn_ini_fail(profile->ini, "target", "start", error,
                               "%s %s before its stub could be reached\nSee what it printed, and "
                               "check this line.",
                               profile->start[0], fate != NULL ? fate : _("took too long"));
        tn_poll_until(tn_deadline(0.01));
    }
    return tn_check_interrupt(error);
}

/* Anybody on the machine could connect to a port, so it is opened in a network of its own. */
static void go_private(TnWords *argv)
{
    tn_words_add(argv, "unshare", "--map-root-user", "--net", "sh", "-c",
                 "PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec \"$@\"", "sh", NULL);
}

static char *bridge_into_private(pid_t pid, int port)
{
    return g_strdup_printf("target remote | exec nsenter --target %d --user --net "
                           "--preserve-credentials bash -c 'exec 3<>/dev/tcp/127.0.0.1/%d || exit; "
                           "cat <&0 >&3 & cat <&3; kill $!'",
                           (int)pid, port);
}

static TnProcess *spawn(const TnTarget *target, const TnDpuProfile *profile,
                        const char *const *pairs, TnSession *session, GError **error)
{
    g_autoptr(TnWords) argv = tn_words_new(NULL);

    if (profile->port != 0)
        go_private(argv);
    for (char **word = profile->start; *word != NULL; word++) {
        g_autofree char *expanded = tn_dpu_expand(*word, pairs);

        tn_words_add(argv, expanded, NULL);
    }

    TnSpawn how = {.argv = tn_words_argv(argv),
                   .folder = target->request->folder,
                   .environment = (const char *const *)target->environment,
                   .output = {TN_STREAM_LINES},
                   .errors = {TN_STREAM_LINES},
                   .on_line = on_line,
                   .data = session,
                   .own_group = true,
                   .death_signal = SIGKILL};
    TnProcess *process = tn_process_start(&how, error);

    if (process == NULL)
        tn_error_hint(error, "Install it, or correct `start` in %s.", tn_ini_path(profile->ini));
    return process;
}

bool tn_dpu_start(TnTarget *target, const TnDpuProfile *profile, TnSession *session, GError **error)
{
    g_autofree char *socket = tn_scratch_path(target->scratch, "stub");
    g_autofree char *folder = g_path_get_dirname(tn_ini_path(profile->ini));
    const char *pairs[] = {"{program}", target->program, "{socket}", socket,
                           "{folder}",  folder,          NULL};

    if (profile->connect != NULL)
        target->connect = tn_dpu_expand(profile->connect, pairs);
    if (profile->start[0] == NULL)
        return true;

    TnProcess *process = spawn(target, profile, pairs, session, error);

    if (process == NULL)
        return false;

    Simulator *simulator = g_new(Simulator, 1);

    *simulator = (Simulator){{is_busy, destroy}, process};
    target->stub = &simulator->stub;
    if (profile->port != 0)
        target->connect = bridge_into_private(tn_process_pid(process), profile->port);
    return await_stub(simulator, profile, socket, error);
}

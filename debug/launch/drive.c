#include "debug/launch/drive.h"

#include "agent/rank/protocol.h"
#include "base/file.h"
#include "base/home.h"
#include "debug/channel.h"
#include "debug/cuda/backend.h"
#include "debug/launch/emulator.h"
#include "debug/launch/remote.h"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

/* One of the program's two output streams. It is a terminal so that the program writes each
 * line at once, and none is lost in a buffer when it crashes. */
typedef struct {
    TnSession *session;
    int stream;
    TnChannel *channel;
    char *path;
    int slave; /* held open, or the master would report an end before the program has begun */
} ProgramStream;

typedef struct {
    TnLauncher launcher;
    TnTarget *target;
    ProgramStream outputs[2];
} Single;

TnWords *tn_target_driven_argv(const TnTarget *target, const char *const *further)
{
    TnWords *argv = tn_target_debugger_argv(target);

    tn_words_add(argv, "-nx", "--interpreter=mi", "-iex", "set debuginfod enabled off", NULL);
    tn_gdb_argv_add_bounds(argv);
    /* This cannot be set once cuda-gdb has attached, which it does before it reads a command. */
    if (target->kind == TN_DEBUGGER_CUDA_GDB)
        tn_words_add(argv, "-iex", "set mi-async on", NULL);
    tn_words_extend(argv, further);
    if (target->kind == TN_DEBUGGER_CUDA_GDB && target->request->pid != 0)
        tn_cuda_argv_attach(argv, target->request->pid);
    return argv;
}

static bool add_backend(TnSession *session, const TnTarget *target, TnGdbOptions options,
                        const TnGdbTarget *ranks, int count, GError **error)
{
    const TnDebugRequest *request = target->request;
    const TnToolchain *toolchain = request->toolchain;
    TnCudaOptions cuda = {&session->array_length,
                          toolchain != NULL && toolchain->installed ? toolchain->root : NULL};

    g_assert(count == 1 || (count > 1 && target->kind != TN_DEBUGGER_CUDA_GDB));
    options.name = target->debugger;
    options.timeout = tn_request_timeout(request);

    TnBackend *backend = target->kind == TN_DEBUGGER_CUDA_GDB
        ? tn_cuda_backend_new(&options, ranks, &cuda, &session->listener, error)
        : tn_gdb_backend_new(&options, ranks, count, &session->listener, error);
    g_autoptr(TnRanks) held = tn_ranks_new();

    for (int i = 0; i < count; i++)
        tn_ranks_add(held, ranks[i].rank);
    if (backend != NULL)
        tn_session_add_backend_of(session, backend, held);
    if (target->gpus != NULL && session->description == NULL)
        session->description = g_strdup(target->gpus);
    return backend != NULL;
}

bool tn_session_join_gdb(TnSession *session, const TnTarget *target, const char *socket,
                         const TnGdbTarget *rank, GError **error)
{
    return add_backend(session, target, (TnGdbOptions){.socket = socket}, rank, 1, error);
}

static char **command_on_host(const TnDebugRequest *request, const char *const *argv)
{
    g_autoptr(TnWords) variables = tn_words_new(NULL);

    tn_words_extend(variables, request->variables);
    tn_words_add(variables, "SHELL=/bin/sh", NULL);
    return tn_host_command(request->host, argv, request->host_folder, tn_words_argv(variables),
                           TN_HOST_STREAMS);
}

bool tn_fail_lldb(GError **error)
{
    return tn_fail(error,
                   "lldb can debug only one process, at its own prompt\n"
                   "Leave out --debugger: --batch, --mpi, --job and editors drive gdb.");
}

bool tn_session_start_gdb(TnSession *session, const TnTarget *target, const char *const *further,
                          const TnGdbTarget *ranks, int count, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_autoptr(TnWords) words = tn_target_driven_argv(target, further);
    const char *const *argv = tn_words_argv(words);
    g_auto(GStrv) ssh = tn_target_is_debugged_there(target) ? command_on_host(request, argv) : NULL;
    /* The shell has to be one whose quoting and redirections we know. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(target->environment), "SHELL", "/bin/sh", TRUE);
    TnGdbOptions options = {
        .argv = ssh != NULL ? (const char *const *)ssh : argv,
        .environment = (const char *const *)environment,
        .folder = request->folder,
        .is_elsewhere = ssh != NULL,
        .pass_input =
            request->pass_input && target->connect == NULL && ssh == NULL && !session->is_job,
    };

    if (target->kind == TN_DEBUGGER_LLDB)
        return tn_fail_lldb(error);
    return add_backend(session, target, options, ranks, count, error);
}

static void on_program_output(int stream, const char *bytes, size_t length, void *session)
{
    tn_session_output(session, 0, stream, bytes, length);
}

static void on_terminal_output(const char *bytes, size_t length, void *data)
{
    const ProgramStream *output = data;

    on_program_output(output->stream, bytes, length, output->session);
}

static bool open_output(ProgramStream *output, GError **error)
{
    tn_autofd int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    struct termios modes;

    if (master >= 0 && unlockpt(master) == 0) {
        output->path = g_strdup(ptsname(master));
        output->slave = open(output->path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    }
    if (output->slave < 0 || tcgetattr(output->slave, &modes) != 0)
        return tn_fail_errno(error, "cannot make a terminal for the program");
    cfmakeraw(&modes);
    tcsetattr(output->slave, TCSANOW, &modes);
    output->channel = tn_channel_new(tn_steal_fd(&master), on_terminal_output, output);
    return true;
}

static bool is_busy(TnLauncher *launcher)
{
    TnStub *stub = ((Single *)launcher)->target->stub;

    return stub != NULL && stub->is_busy(stub);
}

static void destroy(TnLauncher *launcher)
{
    Single *single = (Single *)launcher;

    tn_target_free(single->target);
    for (size_t i = 0; i < G_N_ELEMENTS(single->outputs); i++) {
        tn_channel_free(single->outputs[i].channel);
        tn_close(&single->outputs[i].slave);
        g_free(single->outputs[i].path);
    }
    g_free(single);
}

/* gdb's descriptor 3 is our standard input, or empty. */
static char *redirections(const Single *single)
{
    const TnDebugRequest *request = single->target->request;
    GString *text = g_string_new(request->terminal == NULL || request->pass_input ? " <&3" : "");

    g_string_append(text, " 3<&-");
    for (int i = 0; i < 2; i++) {
        const char *file = request->output_files[i];
        g_autofree char *quoted = file != NULL ? g_shell_quote(file) : NULL;

        if (quoted != NULL)
            g_string_append_printf(text, " %s>>%s", i == 0 ? "" : "2", quoted);
        else if (request->terminal == NULL)
            g_string_append_printf(text, " %s>%s", i == 0 ? "" : "2", single->outputs[i].path);
    }
    return g_string_free(text, FALSE);
}

/* gdb is given its own value of NAME, and the program must get the user's. */
static void restore_variable(TnTarget *target, const char *name)
{
    const char *value = g_environ_getenv(target->environment, name);

    if (value != NULL)
        tn_target_add_setup(target, "set environment %s=%s", name, value);
    else
        tn_target_add_setup(target, "unset environment %s", name);
}

static void prepare_native(Single *single)
{
    TnTarget *target = single->target;
    g_autofree char *arguments = tn_shell_join(target->request->command + 1);
    g_autofree char *streams = redirections(single);

    if (target->request->terminal != NULL)
        tn_target_add_setup(target, "set inferior-tty %s", target->request->terminal);
    tn_target_add_setup(target, "set args %s%s", arguments, streams);
    tn_target_add_setup(target, "unset environment LINES");
    tn_target_add_setup(target, "unset environment COLUMNS");
    restore_variable(target, "SHELL");
    restore_variable(target, "LANGUAGE");
}

static bool launch(TnSession *session, Single *single, GError **error)
{
    TnTarget *target = single->target;

    if (target->request->host != NULL)
        return tn_remote_start(target, on_program_output, session, error);
    if (session->attached || session->is_core)
        return true;
    if (!open_output(&single->outputs[0], error) || !open_output(&single->outputs[1], error))
        return false;
    if (!tn_target_is_emulated(target)) {
        prepare_native(single);
        return true;
    }

    TnSpawn streams = {.input = {target->request->pass_input ? TN_STREAM_INHERIT : TN_STREAM_NULL},
                       .output = {TN_STREAM_FD, single->outputs[0].slave},
                       .errors = {TN_STREAM_FD, single->outputs[1].slave},
                       .own_group = true};

    return tn_emulator_start(target, &streams, error);
}

/* With -iex, so that the user's own wrapper takes its place. */
static bool start_with_cuda_library(TnSession *session, const TnTarget *target,
                                    const TnGdbTarget *process, GError **error)
{
    g_autofree char *here = tn_libexec_path(TN_CUDA_LIBRARY);
    g_autofree char *there =
        tn_target_is_debugged_there(target) ? tn_remote_send(target, here) : NULL;
    g_autofree char *preload = tn_cuda_preload_command(there != NULL ? there : here);

    return tn_session_start_gdb(session, target, (const char *[]){"-iex", preload, NULL}, process,
                                1, error);
}

static bool connect_single(TnSession *session, const TnTarget *target, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_autofree char *attach = g_strdup_printf("attach %d", request->pid);
    const char *core[] = {"-c", request->core, target->program, NULL};
    TnGdbTarget process = {.program = target->program, .connect = target->connect};

    if (session->is_core)
        return tn_session_start_gdb(session, target, core, &(TnGdbTarget){0}, 1, error);
    if (session->attached && target->kind == TN_DEBUGGER_CUDA_GDB)
        return tn_session_start_gdb(session, target, NULL, &(TnGdbTarget){.attached = true}, 1,
                                    error);
    if (tn_target_is_debugged_there(target))
        process.program = target->remote_program;
    if (process.connect == NULL)
        process.connect = session->attached ? attach : "starti";
    if (target->stub != NULL)
        process.interrupt_by_signal = target->stub->interrupt_by_signal;
    if (target->kind == TN_DEBUGGER_CUDA_GDB)
        return start_with_cuda_library(session, target, &process, error);
    return tn_session_start_gdb(session, target, NULL, &process, 1, error);
}

bool tn_session_launch(TnSession *session, TnTarget *target, GError **error)
{
    Single *single = g_new(Single, 1);

    g_assert(session->launcher == NULL);
    *single =
        (Single){{NULL, is_busy, destroy},
                 target,
                 {{session, STDOUT_FILENO, .slave = -1}, {session, STDERR_FILENO, .slave = -1}}};
    session->launcher = &single->launcher;
    session->program =
        g_strdup(target->remote_program != NULL ? target->remote_program : target->program);
    if (target->kind == TN_DEBUGGER_CUDA_GDB)
        session->kind = "cuda";
    tn_session_set_size(session, 1);
    return launch(session, single, error) && connect_single(session, target, error)
        && tn_session_wait_still(session, NULL, TN_NO_DEADLINE, error);
}

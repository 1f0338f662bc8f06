#include "debug/launch/emulator.h"

#include "base/interrupt.h"
#include "debug/channel.h"

#include <signal.h>
#include <unistd.h>

typedef struct {
    TnStub stub;
    TnProcess *qemu;
} Emulator;

static bool is_busy(TnStub *stub)
{
    return tn_process_exit(((Emulator *)stub)->qemu) == NULL;
}

/* qemu would hand any other signal to the stopped program. */
static void destroy(TnStub *stub)
{
    tn_process_signal(((Emulator *)stub)->qemu, SIGKILL);
    tn_process_free(((Emulator *)stub)->qemu);
    g_free(stub);
}

static char *find_qemu(const TnTarget *target, GError **error)
{
    g_autofree char *name = g_strconcat("qemu-", target->architecture, NULL);
    g_autofree char *static_name = g_strconcat(name, "-static", NULL);
    char *path = tn_toolchain_find_tool(target->request->toolchain, name);

    if (path == NULL)
        path = g_find_program_in_path(static_name);
    if (path == NULL)
        tn_fail(error,
                "the program is for %s, and there is no %s to run it here\n"
                "Install qemu-user, or debug it on such a machine with --host.",
                target->architecture, name);
    return path;
}

static char *compiler_sysroot(const TnToolchain *toolchain)
{
    const char *argv[] = {toolchain != NULL ? toolchain->cc : NULL, "-print-sysroot", NULL};
    char *printed = argv[0] != NULL ? tn_run_for_output(&(TnSpawn){.argv = argv}, NULL) : NULL;

    return printed != NULL ? g_strchomp(printed) : NULL;
}

/* The folder below which the program's loader and libraries are. */
static char *find_sysroot(const TnTarget *target, GError **error)
{
    g_autofree char *compilers = compiler_sysroot(target->request->toolchain);
    g_autofree char *debian = g_strdup_printf("/usr/%s-linux-gnu", target->architecture);
    g_autofree char *fedora = g_strconcat(debian, "/sys-root", NULL);
    const char *roots[] = {g_environ_getenv(target->environment, "QEMU_LD_PREFIX"), compilers,
                           debian, fedora, "/"};

    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        g_autofree char *loader = g_build_filename(roots[i], target->interpreter, NULL);

        if (roots[i] != NULL && *roots[i] != '\0' && g_file_test(loader, G_FILE_TEST_EXISTS))
            return g_strdup(roots[i]);
    }
    tn_fail(error,
            "the program needs %s, which is in no sysroot that tunan knows\n"
            "Set QEMU_LD_PREFIX to the folder that holds the libraries for %s.",
            target->interpreter, target->architecture);
    return NULL;
}

/* gdb does not try a Unix socket twice. */
static bool await_socket(TnStub *stub, const char *socket, GError **error)
{
    while (access(socket, F_OK) != 0 && is_busy(stub) && tn_interrupt_signal() == 0)
        tn_poll_until(tn_deadline(0.01));
    return tn_check_interrupt(error)
        && (is_busy(stub)
            || tn_fail(error,
                       "qemu ended before a debugger could reach it\n"
                       "It must be version 5.1 or later, to use a Unix socket."));
}

bool tn_emulator_start(TnTarget *target, const TnSpawn *streams, GError **error)
{
    g_autofree char *qemu = find_qemu(target, error);
    g_autofree char *sysroot = qemu != NULL ? find_sysroot(target, error) : NULL;
    g_autofree char *socket = tn_scratch_path(target->scratch, "qemu");
    g_autoptr(TnWords) argv = tn_words_new(NULL);
    TnSpawn spawn = *streams;

    if (sysroot == NULL)
        return false;
    tn_words_add(argv, qemu, "-g", socket, "-L", sysroot, target->program, NULL);
    tn_words_extend(argv, target->request->command + 1);
    spawn.argv = tn_words_argv(argv);
    spawn.folder = target->request->folder;
    spawn.environment = (const char *const *)target->environment;
    spawn.death_signal = SIGKILL;

    TnProcess *process = tn_process_start(&spawn, error);

    if (process == NULL)
        return false;

    Emulator *emulator = g_new(Emulator, 1);

    *emulator = (Emulator){{is_busy, destroy, tn_process_pid(process)}, process};
    target->stub = &emulator->stub;
    if (target->kind != TN_DEBUGGER_LLDB) {
        tn_target_add_setup(target, "set sysroot %s", sysroot);
        tn_target_add_setup(target, "set can-use-hw-watchpoints 0");
    }
    tn_target_connect_to(target, socket);
    return await_socket(target->stub, socket, error);
}

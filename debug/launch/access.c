#include "debug/launch/access.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <unistd.h>

bool tn_check_yama(int scope, bool attaching, bool privileged, GError **error)
{
    if (scope >= 3)
        return tn_fail(
            error,
            "this machine forbids debugging: kernel.yama.ptrace_scope is %d\n"
            "Only a restart can lower that. A core dump can still be opened, with --core.",
            scope);
    if (privileged || scope == 0 || (scope == 1 && !attaching))
        return true;
    tn_fail(error,
            scope == 1
                ? N_("this machine lets only root attach to a running process: "
                     "kernel.yama.ptrace_scope is %d")
                : N_("this machine lets only root use a debugger: kernel.yama.ptrace_scope is %d"),
            scope);
    if (scope == 1)
        tn_error_hint(error, "Start the program under tunan instead: tunan debug -- PROGRAM");
    return tn_error_hint(error, "An administrator can allow it: sysctl kernel.yama.ptrace_scope=0");
}

/* A number from a process's status, or -1. */
static gint64 status_field(int pid, const char *name, unsigned base)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *label = g_strdup_printf("\n%s:", name);
    g_autofree char *status = tn_read_file(path, 1 << 20, NULL, NULL);
    const char *field = status != NULL ? strstr(status, label) : NULL;

    return field != NULL ? g_ascii_strtoll(field + strlen(label), NULL, base) : -1;
}

static bool check_policy(bool attaching, GError **error)
{
    g_autofree char *scope = tn_read_file("/proc/sys/kernel/yama/ptrace_scope", 64, NULL, NULL);
    gint64 capabilities = status_field(getpid(), "CapEff", 16);

    return scope == NULL
        || tn_check_yama((int)g_ascii_strtoll(scope, NULL, 10), attaching,
                         (capabilities & (1 << CAP_SYS_PTRACE)) != 0, error);
}

static bool check_process(int pid, GError **error)
{
    /* The kernel guards this file with the very test that it applies to attaching. */
    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", pid);
    gint64 owner = status_field(pid, "Uid", 10);
    gint64 tracer = status_field(pid, "TracerPid", 10);
    tn_autofd int fd = open(memory, O_RDONLY | O_CLOEXEC);

    if (owner < 0)
        return tn_fail_as(error, TN_ERROR_NOT_FOUND, "there is no process %d", pid);
    if (tracer > 0)
        return tn_fail(error,
                       "process %d is already being traced by process %d\n"
                       "Quit that debugger or tracer first.",
                       pid, (int)tracer);
    if (fd >= 0)
        return true;
    if (owner != geteuid() && geteuid() != 0)
        return tn_fail(error, "process %d belongs to another user (id %u)\nRun tunan as that user.",
                       pid, (unsigned)owner);
    return check_policy(true, error)
        && tn_fail(
               error,
               "the kernel does not allow attaching to process %d\n"
               "It has ended, is set-user-id or has asked not to be traced, or a security "
               "module forbids it.\nStart the program under tunan instead: tunan debug -- PROGRAM",
               pid);
}

bool tn_check_ptrace(const TnDebugRequest *request, GError **error)
{
    if (request->pid != 0)
        return check_process(request->pid, error);
    /* A job's ranks may be on nodes with another policy, and their stubs report it. */
    return request->core != NULL || request->mpi != NULL || request->job != NULL
        || check_policy(false, error);
}

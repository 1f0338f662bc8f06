#include "agent/trace/trace.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* Newer than the oldest headers, and the same on every architecture. */
enum {
    CALL_IO_URING_SETUP = 425,
    CALL_PIDFD_OPEN = 434,
    CALL_OPENAT2 = 437,
    CALL_FACCESSAT2 = 439,
    FILTER_ALLOWS_SPECULATION = 4,
};

/* Arguments are counted from 1, so that 0 is none. */
typedef struct {
    unsigned char folder, path;
} PathArguments;

typedef struct {
    long number;
    Access access;
    PathArguments first, second;
    unsigned char flags; /* of an open */
    Habit habit;
} SystemCall;

static const SystemCall calls[] = {
    {SYS_openat, ACCESS_READ, {1, 2}, .flags = 3},
    {CALL_OPENAT2, ACCESS_READ, {1, 2}, .flags = 3},
    {SYS_execve, ACCESS_RUN, {0, 1}},
    {SYS_execveat, ACCESS_RUN, {1, 2}},
    {SYS_newfstatat, ACCESS_PROBE, {1, 2}},
    {SYS_statx, ACCESS_PROBE, {1, 2}},
    {SYS_faccessat, ACCESS_PROBE, {1, 2}},
    {CALL_FACCESSAT2, ACCESS_PROBE, {1, 2}},
    {SYS_chdir, ACCESS_PROBE, {0, 1}},
    {SYS_renameat, ACCESS_WRITE, {1, 2}, {3, 4}},
    {SYS_renameat2, ACCESS_WRITE, {1, 2}, {3, 4}},
    {SYS_unlinkat, ACCESS_WRITE, {1, 2}},
    {SYS_mkdirat, ACCESS_WRITE, {1, 2}},
    {SYS_mknodat, ACCESS_WRITE, {1, 2}},
    {SYS_linkat, ACCESS_WRITE, {3, 4}},
    {SYS_symlinkat, ACCESS_WRITE, {2, 3}},
    {SYS_fchmodat, ACCESS_WRITE, {1, 2}},
    {SYS_utimensat, ACCESS_WRITE, {1, 2}},
    {SYS_truncate, ACCESS_WRITE, {0, 1}},
    {SYS_connect, ACCESS_UNSEEN},
    {CALL_IO_URING_SETUP, ACCESS_UNSEEN},
    {SYS_bind, ACCESS_HABIT, .habit = HABIT_ADDRESS},
    {SYS_shmget, ACCESS_HABIT, .habit = HABIT_ADDRESS},
    {SYS_semget, ACCESS_HABIT, .habit = HABIT_ADDRESS},
    {SYS_msgget, ACCESS_HABIT, .habit = HABIT_ADDRESS},
    {SYS_mq_open, ACCESS_HABIT, .habit = HABIT_ADDRESS},
    {SYS_setitimer, ACCESS_HABIT, .habit = HABIT_TIMER},
    {SYS_timer_create, ACCESS_HABIT, .habit = HABIT_TIMER},
    {SYS_timerfd_create, ACCESS_HABIT, .habit = HABIT_TIMER},
    {SYS_nanosleep, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_clock_nanosleep, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_pselect6, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_ppoll, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_fsync, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_fdatasync, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_pipe2, ACCESS_HABIT, .habit = HABIT_STREAM},
    {SYS_epoll_create1, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_rt_sigtimedwait, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_io_setup, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_getrandom, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_rt_sigaction, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_setsid, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_setpgid, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_socketpair, ACCESS_HABIT, .habit = HABIT_STREAM},
#ifdef SYS_open
    {SYS_alarm, ACCESS_HABIT, .habit = HABIT_TIMER},
    {SYS_select, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_poll, ACCESS_HABIT, .habit = HABIT_WAIT},
    {SYS_pipe, ACCESS_HABIT, .habit = HABIT_STREAM},
    {SYS_epoll_create, ACCESS_HABIT, .habit = HABIT_NOTICES_STOP},
    {SYS_open, ACCESS_READ, {0, 1}, .flags = 2},
    {SYS_creat, ACCESS_WRITE, {0, 1}},
    {SYS_stat, ACCESS_PROBE, {0, 1}},
    {SYS_lstat, ACCESS_PROBE, {0, 1}},
    {SYS_access, ACCESS_PROBE, {0, 1}},
    {SYS_rename, ACCESS_WRITE, {0, 1}, {0, 2}},
    {SYS_unlink, ACCESS_WRITE, {0, 1}},
    {SYS_mkdir, ACCESS_WRITE, {0, 1}},
    {SYS_rmdir, ACCESS_WRITE, {0, 1}},
    {SYS_mknod, ACCESS_WRITE, {0, 1}},
    {SYS_link, ACCESS_WRITE, {0, 2}},
    {SYS_symlink, ACCESS_WRITE, {0, 2}},
    {SYS_chmod, ACCESS_WRITE, {0, 1}},
    {SYS_utime, ACCESS_WRITE, {0, 1}},
    {SYS_utimes, ACCESS_WRITE, {0, 1}},
#endif
};

#define CALL_COUNT (sizeof calls / sizeof *calls)

#ifdef __aarch64__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#define ARGUMENTS(r) 0, (r).regs[0], (r).regs[1], (r).regs[2], (r).regs[3]
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#define ARGUMENTS(r) 0, (r).rdi, (r).rsi, (r).rdx, (r).r10
#endif

/* A stop carries the call's index in the table. Returns the number of instructions. */
static unsigned short write_rule(struct sock_filter *code, unsigned index, bool writes_only)
{
    const SystemCall *call = &calls[index];
    const struct sock_filter always[] = {
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call->number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | index),
    };
    const struct sock_filter if_it_writes[] = {
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call->number, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                 offsetof(struct seccomp_data, args) + (call->flags - 1) * sizeof(uint64_t)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_ACCMODE | O_CREAT | O_TRUNC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | index),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    bool looks_at_flags = writes_only && call->flags != 0 && call->number != CALL_OPENAT2;
    size_t size = looks_at_flags ? sizeof if_it_writes : sizeof always;

    memcpy(code, looks_at_flags ? if_it_writes : always, size);
    return (unsigned short)(size / sizeof *code);
}

static TraceDepth depth_of(const SystemCall *call)
{
    if (call->access == ACCESS_HABIT)
        return TRACE_HABITS;
    return call->access == ACCESS_WRITE || call->flags != 0 ? TRACE_WRITES : TRACE_FILES;
}

static void install_filter(TraceDepth depth)
{
    struct sock_filter code[7 + 5 * CALL_COUNT] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        /* A traced child's pidfd is ready before its parent can have its status, which GLib 2.74
         * then takes for 0. Programs do without, as they must before Linux 5.3. */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL_PIDFD_OPEN, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
    };
    unsigned short length = 6;

    for (unsigned i = 0; i < CALL_COUNT; i++)
        if (depth_of(&calls[i]) <= depth)
            length += write_rule(code + length, i, depth == TRACE_WRITES);
    code[length++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

    /* Before Linux 5.16, a filter otherwise slows the program by turning off store bypassing. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, FILTER_ALLOWS_SPECULATION,
                &(struct sock_fprog){length, code});
}

/* The command itself, if its habits are traced. */
static pid_t watched;

pid_t trace_fork(TraceDepth depth)
{
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK
        | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    int gate[2];
    char seized;

    if (pipe2(gate, O_CLOEXEC) != 0)
        return fork();

    pid_t child = fork();
    if (child > 0 && ptrace(PTRACE_SEIZE, child, NULL, options) == 0 && write(gate[1], "", 1) != 1)
        kill(child, SIGKILL);
    close(gate[1]);
    if (child == 0 && read(gate[0], &seized, 1) == 1)
        install_filter(depth);
    close(gate[0]);
    watched = depth == TRACE_HABITS ? child : 0;
    return child;
}

/* Returns how many bytes there were before the first page that is not mapped. */
static size_t read_memory(pid_t thread, uint64_t address, void *bytes, size_t size)
{
    enum {
        SMALLEST_PAGE = 4096
    };
    size_t first = SMALLEST_PAGE - address % SMALLEST_PAGE;

    if (first > size)
        first = size;

    /* NOLINTBEGIN(performance-no-int-to-ptr): these are another process's addresses */
    const struct iovec there[] = {{(void *)address, first},
                                  {(void *)(address + first), size - first}};
    /* NOLINTEND(performance-no-int-to-ptr) */
    ssize_t got = process_vm_readv(thread, &(struct iovec){bytes, size}, 1, there, 2, 0);

    return got > 0 ? (size_t)got : 0;
}

typedef struct {
    pid_t thread;
    uint64_t arguments[5];
    AccessFunction report;
    void *data;
} Stop;

static bool read_folder(const Stop *stop, int descriptor, char folder[PATH_MAX])
{
    char link[64];

    if (descriptor == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%d/cwd", stop->thread);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", stop->thread, descriptor);

    ssize_t length = readlink(link, folder, PATH_MAX - 1);
    folder[length > 0 ? length : 0] = '\0';
    return folder[0] == '/';
}

/* Below /dev and /proc a link would lead to the tracer's own descriptors. */
static void report_file(const Stop *stop, Access access, const char *path, bool follows_links)
{
    char target[PATH_MAX];

    stop->report(access, path, stop->data);
    if (follows_links && strncmp(path, "/dev/", 5) != 0 && strncmp(path, "/proc/", 6) != 0
        && readlink(path, target, sizeof target) > 0 && realpath(path, target) != NULL)
        stop->report(access, target, stop->data);
}

static void report_path(const Stop *stop, Access access, PathArguments where, bool follows_links)
{
    char name[PATH_MAX], path[2 * PATH_MAX];
    uint64_t address = stop->arguments[where.path];

    /* With no name, the call is about a descriptor, whose opening has been seen. */
    if (address == 0)
        return;

    size_t size = read_memory(stop->thread, address, name, sizeof name);
    if (size == 0 || memchr(name, '\0', size) == NULL) {
        stop->report(ACCESS_UNSEEN, "", stop->data);
    } else if (name[0] == '/') {
        report_file(stop, access, name, follows_links);
    } else if (name[0] != '\0'
               && read_folder(stop, where.folder ? (int)stop->arguments[where.folder] : AT_FDCWD,
                              path)) {
        stpcpy(stpcpy(path + strlen(path), "/"), name);
        report_file(stop, access, path, follows_links);
    }
}

static void report_open(const Stop *stop, const SystemCall *call)
{
    uint64_t flags = stop->arguments[call->flags];

    if (call->number == CALL_OPENAT2)
        read_memory(stop->thread, flags, &flags, sizeof flags);
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return;
    if (flags & (O_PATH | O_DIRECTORY)) {
        report_path(stop, flags & O_PATH ? ACCESS_PROBE : ACCESS_LIST, call->first, false);
        return;
    }
    if ((flags & O_ACCMODE) != O_WRONLY && !(flags & (O_TRUNC | O_EXCL)))
        report_path(stop, ACCESS_READ, call->first, false);
    if ((flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC)))
        report_path(stop, ACCESS_WRITE, call->first, true);
}

/* glibc asks this cache for each user's name, whether or not it is running. */
static bool connects_to_name_cache(const Stop *stop)
{
    struct sockaddr_un address = {0};

    read_memory(stop->thread, stop->arguments[2], &address, sizeof address - 1);
    return address.sun_family == AF_UNIX && strstr(address.sun_path, "/nscd/") != NULL;
}

/* False for a 32-bit program, which has fewer, and whose calls the filter lets through. */
static bool read_arguments(Stop *stop)
{
    struct user_regs_struct registers;
    struct iovec buffer = {&registers, sizeof registers};

    if (ptrace(PTRACE_GETREGSET, stop->thread, NT_PRSTATUS, &buffer) != 0
        || buffer.iov_len != sizeof registers)
        return false;
    memcpy(stop->arguments, (uint64_t[]){ARGUMENTS(registers)}, sizeof stop->arguments);
    return true;
}

static bool is_shell(pid_t thread)
{
    char link[64], program[PATH_MAX] = "";

    snprintf(link, sizeof link, "/proc/%d/exe", thread);

    const char *name =
        readlink(link, program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    return name != NULL
        && (strcmp(name, "/dash") == 0 || strcmp(name, "/bash") == 0 || strcmp(name, "/sh") == 0);
}

/* A parent gets SIGCHLD when its child stops, which a shell expects. */
static bool handles_stops(const Stop *stop)
{
    uint64_t handler = 0;

    if (stop->arguments[1] != SIGCONT && stop->arguments[1] != SIGCHLD)
        return false;
    read_memory(stop->thread, stop->arguments[2], &handler, sizeof handler);
    return handler > (uintptr_t)SIG_IGN && !is_shell(stop->thread);
}

static bool shows_habit(const Stop *stop, const SystemCall *call)
{
    enum {
        LONGEST_WHOLE_RANDOM_READ = 256
    };

    if (call->number == SYS_getrandom)
        return stop->arguments[2] > LONGEST_WHOLE_RANDOM_READ;
    if (call->number == SYS_setpgid)
        return stop->thread != watched || stop->arguments[1] != 0;
    return call->number != SYS_rt_sigaction || handles_stops(stop);
}

static void report_habit(const Stop *stop, Habit habit)
{
    stop->report(ACCESS_HABIT, (const char[]){(char)habit, '\0'}, stop->data);
}

static void report_call(Stop *stop)
{
    unsigned long index = CALL_COUNT;

    if (ptrace(PTRACE_GETEVENTMSG, stop->thread, NULL, &index) != 0 || index >= CALL_COUNT
        || !read_arguments(stop))
        return;

    const SystemCall *call = &calls[index];
    if (call->access == ACCESS_UNSEEN) {
        if (call->number != SYS_connect || !connects_to_name_cache(stop))
            stop->report(ACCESS_UNSEEN, "", stop->data);
    } else if (call->access == ACCESS_HABIT) {
        if (shows_habit(stop, call))
            report_habit(stop, call->habit);
    } else if (call->flags != 0) {
        report_open(stop, call);
    } else {
        report_path(stop, call->access, call->first, false);
        report_path(stop, call->access, call->second, false);
    }
}

void trace_serve(pid_t thread, int status, AccessFunction report, void *data)
{
    Stop stop = {.thread = thread, .report = report, .data = data};
    int event = status >> 16;

    if (!WIFSTOPPED(status))
        return;
    if (event == PTRACE_EVENT_SECCOMP)
        report_call(&stop);
    if (event == PTRACE_EVENT_CLONE && watched != 0)
        report_habit(&stop, HABIT_THREAD);
    if (event == PTRACE_EVENT_EXEC && !read_arguments(&stop))
        report(ACCESS_UNSEEN, "", data);

    /* After Ctrl-Z it stays stopped, as it would with no tracer. */
    if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP)
        ptrace(PTRACE_LISTEN, thread, NULL, NULL);
    else
        ptrace(PTRACE_CONT, thread, NULL, (long)(event == 0 ? WSTOPSIG(status) : 0));
}

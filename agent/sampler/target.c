#include "agent/sampler/target.h"

#include "agent/sampler/failure.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

uint64_t tn_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * TN_SECOND + (uint64_t)now.tv_nsec;
}

static sigset_t awaited_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGUSR1);
    return signals;
}

static _Noreturn void run_when_told(char **command, int gate)
{
    char byte;

    if (read(gate, &byte, 1) == 1) {
        execvp(command[0], command);
        int cause = errno;
        send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(127);
}

static bool fork_command(TnSampledProgram *target)
{
    int gate[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0 || (target->pid = fork()) < 0)
        return tn_fail("cannot run %s: %s", target->command[0], strerror(errno));
    if (target->pid == 0) {
        close(gate[0]);
        run_when_told(target->command, gate[1]);
    }
    close(gate[1]);
    target->gate = gate[0];
    /* Orphans stay our descendants, so we can still find them, and Yama lets us trace them. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return true;
}

/* The tracer must stay until the last transfer is finished, and a tracee can't be handed over. So
 * it is a child, and the process that the caller waits for only passes signals on. */
static _Noreturn void stand_in_front(pid_t tracer, sigset_t signals)
{
    for (int number = 0, status; sigwait(&signals, &number) == 0 && number != SIGUSR2;)
        if (number != SIGCHLD)
            kill(tracer, number);
        else if (waitpid(tracer, &status, WNOHANG) == tracer)
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    _exit(0);
}

static bool step_behind(TnSampledProgram *target, sigset_t signals)
{
    sigaddset(&signals, SIGUSR2);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    target->front = getpid();

    pid_t tracer = fork();
    if (tracer < 0)
        return tn_fail("cannot start the sampler: %s", strerror(errno));
    if (tracer > 0)
        stand_in_front(tracer, signals);
    prctl(PR_SET_PDEATHSIG, SIGUSR1);
    target->ended = getppid() != target->front;
    return true;
}

void tn_target_dismiss_caller(const TnSampledProgram *target)
{
    if (getppid() != target->front)
        return;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    kill(target->front, SIGUSR2);
}

static bool exists(pid_t pid)
{
    return kill(pid, 0) == 0 || errno != ESRCH;
}

/* Samplers keep a few open for each thread. */
static void allow_most_files(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

bool tn_target_prepare(TnSampledProgram *target)
{
    sigset_t signals = awaited_signals();

    if (target->command == NULL && !exists(target->pid))
        return tn_fail("there is no process %d", target->pid);
    if (target->command != NULL && !fork_command(target))
        return false;
    /* Only after the fork, so that the command inherits none of this. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_TIMERSLACK, 1);
    allow_most_files();
    return target->command != NULL || step_behind(target, signals);
}

bool tn_target_start(TnSampledProgram *target)
{
    int cause = 0;

    target->started = tn_now();
    if (target->command == NULL)
        return true;
    send(target->gate, "", 1, MSG_NOSIGNAL);
    bool failed = read(target->gate, &cause, sizeof cause) == sizeof cause;
    close(target->gate);
    return !failed || tn_fail("cannot run %s: %s", target->command[0], strerror(cause));
}

static void obey(TnSampledProgram *target, const siginfo_t *received)
{
    /* The terminal signals the whole group, so the command has had its own. */
    bool from_terminal = received->si_code == SI_KERNEL;

    if (target->command == NULL || received->si_signo == SIGUSR1)
        target->ended = true;
    else if (!from_terminal && !target->ended)
        kill(target->pid, received->si_signo);
}

void tn_target_sleep(TnSampledProgram *target, uint64_t deadline)
{
    uint64_t now = tn_now();
    uint64_t end = target->started + target->duration;

    if (target->command == NULL && now < end && end < deadline)
        deadline = end;

    uint64_t left = deadline > now ? deadline - now : 0;
    struct timespec timeout = {(time_t)(left / TN_SECOND), (long)(left % TN_SECOND)};
    sigset_t signals = awaited_signals();
    siginfo_t received;

    if (sigtimedwait(&signals, &received, &timeout) > 0 && received.si_signo != SIGCHLD)
        obey(target, &received);
}

pid_t tn_target_reap(TnSampledProgram *target, int *status)
{
    pid_t pid = waitpid(-1, status, WNOHANG | __WALL);

    if (pid == target->pid && !WIFSTOPPED(*status)) {
        target->ended = target->has_exited = true;
        if (target->command != NULL)
            target->status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
    }
    return pid > 0 ? pid : 0;
}

bool tn_target_finished(const TnSampledProgram *target)
{
    if (target->ended || target->command != NULL)
        return target->ended;
    return tn_now() - target->started >= target->duration || !exists(target->pid);
}

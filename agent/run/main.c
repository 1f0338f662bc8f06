/* The optimiser's runner: see protocol.h. */

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "agent/run/descendants.h"
#include "agent/run/log.h"
#include "agent/run/mounts.h"
#include "agent/run/options.h"
#include "agent/run/turns.h"
#include "agent/shim/files.h"

#define SECOND 1000000000LL

typedef struct {
    sigset_t signals, usual_mask;
    bool traces;
    const char *stop; /* why nothing more may run, as a line of the report */

    /* Of the last command. */
    pid_t child; /* 0 once it has ended */
    int status;
    bool timed_out;
    long long began, ended;
    Turns turns;
} Runner;

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

/* Serves the children, and then waits for news of them until `deadline`. False if there are none.
 */
static bool serve(Runner *runner, long long deadline)
{
    int status = 0;
    pid_t thread = waitpid(-1, &status, WNOHANG | __WALL);

    if (thread == runner->child && thread > 0 && !WIFSTOPPED(status)) {
        runner->ended = now();
        runner->status = status;
        runner->child = 0;
    } else if (thread > 0) {
        trace_serve(thread, status, log_access, &runner->stop);
    }

    long long left = thread == 0 ? deadline - now() : 0;
    const struct timespec wait = {left > 0 ? left / SECOND : 0, left > 0 ? left % SECOND : 0};
    int number = sigtimedwait(&runner->signals, NULL, &wait);
    if (number > 0 && number != SIGCHLD)
        runner->stop = runner->stop ?: "error it was told to stop";
    return thread >= 0;
}

/* SIGTERM comes first, so that a server can clean up and write its counts. */
static void end_descendants(Runner *runner)
{
    enum {
        KILLS = 100
    };

    for (int round = 0; round < KILLS && serve(runner, 0); round++) {
        long long deadline = now() + (round == 0 ? SECOND / 2 : SECOND / 20);

        signal_descendants(round == 0 ? SIGTERM : SIGKILL);
        while (now() < deadline && serve(runner, deadline))
            continue;
    }
}

/* In a process group of its own, a script's `kill 0` does not reach this process. */
static _Noreturn void become(const Runner *runner, char *const *argv, int output)
{
    List settings = option_values("--set");

    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &runner->usual_mask, NULL);
    for (size_t i = 0; i < settings.length; i++)
        putenv((char *)settings.items[i]);
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    execvp(argv[0], argv);
    fprintf(stderr, "cannot run %s: %s\n", argv[0], strerror(errno));
    _exit(127);
}

static void await_turn(Runner *runner)
{
    runner->turns = turns_read();

    long long delay = turns_delay(&runner->turns, now());
    nanosleep(&(struct timespec){delay / SECOND, delay % SECOND}, NULL);
}

static bool run(Runner *runner, char *const *argv, int output)
{
    double limit = strtod(option_value("--limit") ?: "1e9", NULL);
    TraceDepth depth = (TraceDepth)strtol(option_value("--depth") ?: "0", NULL, 10);

    serve(runner, 0);
    if (runner->stop != NULL)
        return false;
    await_turn(runner);
    runner->began = now();
    runner->child = runner->traces ? trace_fork(depth) : fork();
    if (runner->child == 0)
        become(runner, argv, output);
    if (runner->child < 0)
        runner->stop = format_text("error cannot start %s: %s", argv[0], strerror(errno));

    pid_t group = runner->child;
    long long deadline = runner->began + (long long)(limit * (double)SECOND);
    while (runner->child > 0 && runner->stop == NULL && now() < deadline) {
        long long next = turns_keep(&runner->turns, group, now());

        serve(runner, next < deadline ? next : deadline);
    }
    turns_end(&runner->turns, group, now());
    runner->timed_out = runner->child > 0 && runner->stop == NULL;
    return runner->child == 0 && runner->status == 0;
}

/* What it prints is no part of a result, and matters only if it fails. */
static bool prepare(Runner *runner)
{
    const char *line = option_value("--prepare");
    int output = line != NULL ? memfd_create("prepare", MFD_CLOEXEC) : -1;

    if (line == NULL || run(runner, (char *const *)LIST("/bin/sh", "-c", line).items, output))
        return true;
    fputs(read_descriptor(output, NULL) ?: "", stderr);
    return false;
}

static const char *enter_workspace(void)
{
    const char *lock = option_value("--lock"), *folder = option_value("--folder");
    List from = option_values("--from"), to = option_values("--to");
    int held = lock != NULL ? open(lock, O_RDONLY | O_CLOEXEC) : -1;

    if (lock != NULL && fcntl(held, F_SETLKW, &(struct flock){.l_type = F_RDLCK}) != 0)
        return format_text("cannot lock %s: %s", lock, strerror(errno));

    const char *failure = from.length > 0 ? mount_privately(&from, &to) : NULL;
    if (failure == NULL && folder != NULL && (chdir(folder) != 0 || setenv("PWD", folder, 1) != 0))
        return format_text("cannot enter %s: %s", folder, strerror(errno));
    return failure;
}

static const char *take_core(void)
{
    const char *core = option_value("--core");
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(strtol(core ?: "0", NULL, 10), &set);
    return core == NULL || sched_setaffinity(0, sizeof set, &set) == 0
        ? NULL
        : format_text("cannot run on core %s: %s", core, strerror(errno));
}

static long long nanoseconds(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * 1000LL;
}

static void report_usage(FILE *file)
{
    struct rusage used;

    getrusage(RUSAGE_CHILDREN, &used);
    fprintf(file, "cpu-nanoseconds %lld\nsystem-nanoseconds %lld\n",
            nanoseconds(used.ru_utime) + nanoseconds(used.ru_stime), nanoseconds(used.ru_stime));
    fprintf(file, "memory %lld\npreemptions %ld\n", used.ru_maxrss * 1024LL, used.ru_nivcsw);
}

static int report(FILE *file, const Runner *runner, bool prepared)
{
    int killer = runner->timed_out    ? SIGKILL
        : WIFSIGNALED(runner->status) ? WTERMSIG(runner->status)
                                      : 0;

    fprintf(file, "status %d\nsignal %d\ntimed-out %d\nnanoseconds %lld\n",
            killer != 0 ? 128 + killer : WEXITSTATUS(runner->status), killer, runner->timed_out,
            runner->ended - runner->began - runner->turns.waited);
    report_usage(file);
    fprintf(file, "prepare-failed %d\n%s\n", !prepared, runner->stop ?: "");
    return fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const int signals[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    Runner runner = {0};

    options_read(argv);

    FILE *file = fopen(option_value("--report"), "we");
    if (file == NULL)
        die("cannot write %s: %s", option_value("--report"), strerror(errno));
    runner.traces = log_open();

    const char *failure = enter_workspace() ?: take_core();
    if (failure != NULL)
        runner.stop = format_text("error %s", failure);
    sigemptyset(&runner.signals);
    for (size_t i = 0; i < LENGTH(signals); i++)
        sigaddset(&runner.signals, signals[i]);
    sigprocmask(SIG_BLOCK, &runner.signals, &runner.usual_mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    bool prepared = prepare(&runner);
    if (prepared)
        run(&runner, options_command(), -1);
    end_descendants(&runner);
    return report(file, &runner, prepared);
}

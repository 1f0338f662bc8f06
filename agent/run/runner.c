#include "agent/run/runner.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "agent/run/descendants.h"
#include "agent/run/log.h"
#include "agent/run/options.h"

long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

long long time_limit(void)
{
    return (long long)(strtod(option_value("--limit") ?: "1e9", NULL) * (double)SECOND);
}

static long long nanoseconds(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * 1000LL;
}

static void add_usage(Usage *usage, const struct rusage *used)
{
    usage->cpu += nanoseconds(used->ru_utime) + nanoseconds(used->ru_stime);
    usage->system += nanoseconds(used->ru_stime);
    usage->preemptions += used->ru_nivcsw;
    if (used->ru_maxrss * 1024LL > usage->memory)
        usage->memory = used->ru_maxrss * 1024LL;
}

Usage usage_of_children(void)
{
    struct rusage used;
    Usage usage = {0};

    getrusage(RUSAGE_CHILDREN, &used);
    add_usage(&usage, &used);
    return usage;
}

bool runner_wait(Runner *runner, long long deadline)
{
    struct rusage used = {0};
    int status = 0;
    pid_t thread = wait4(-1, &status, WNOHANG | __WALL, &used);

    if (thread > 0 && !WIFSTOPPED(status) && thread != runner->child && !runner->traces)
        add_usage(&runner->usage, &used);
    if (thread == runner->child && thread > 0 && !WIFSTOPPED(status)) {
        runner->ended = now();
        runner->status = status;
        runner->child = 0;
    } else if (thread == runner->server && thread > 0 && !WIFSTOPPED(status)) {
        runner->server_status = status;
        runner->server = 0;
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

bool runner_end_all(Runner *runner, long long grace, pid_t spared)
{
    enum {
        KILLS = 100
    };
    int round = 0;

    for (; round < KILLS && runner_wait(runner, 0); round++) {
        long long deadline = now() + (round == 0 ? grace : SECOND / 20);

        signal_descendants(round == 0 ? SIGTERM : SIGKILL, round == 0 ? spared : 0);
        while (now() < deadline && runner_wait(runner, deadline))
            continue;
    }
    return round <= 1;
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

pid_t runner_start(Runner *runner, const List *argv, int output)
{
    TraceDepth depth = (TraceDepth)strtol(option_value("--depth") ?: "0", NULL, 10);
    pid_t child = runner->traces ? trace_fork(depth) : fork();

    if (child == 0)
        become(runner, (char *const *)argv->items, output);
    if (child < 0)
        runner->stop = format_text("error cannot start %s: %s", argv->items[0], strerror(errno));
    return child;
}

bool runner_run(Runner *runner, const List *argv, int output, long long limit)
{
    runner_wait(runner, 0);
    if (runner->stop != NULL)
        return false;
    await_turn(runner);
    runner->began = now();
    runner->child = runner_start(runner, argv, output);

    pid_t group = runner->child;
    long long deadline = runner->began + limit;
    while (runner->child > 0 && runner->stop == NULL && now() < deadline) {
        long long next = turns_keep(&runner->turns, group, now());

        runner_wait(runner, next < deadline ? next : deadline);
    }
    turns_end(&runner->turns, group, now());
    runner->timed_out = runner->child > 0 && runner->stop == NULL;
    return runner->child == 0 && runner->status == 0;
}

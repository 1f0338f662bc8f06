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
#include <sys/wait.h>
#include <unistd.h>

#include "agent/run/log.h"
#include "agent/run/mounts.h"
#include "agent/run/options.h"
#include "agent/run/server.h"
#include "agent/shim/files.h"

/* What it prints is no part of a result, and matters only if it fails. */
static bool prepare(Runner *runner)
{
    const char *line = option_value("--prepare");
    int output = line != NULL ? memfd_create("prepare", MFD_CLOEXEC) : -1;
    List argv = LIST("/bin/sh", "-c", line);

    if (line == NULL || runner_run(runner, &argv, output, time_limit()))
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

/* With a server, its own. */
static void report_usage(FILE *file, const Runner *runner)
{
    Usage usage = option_value("--serve") != NULL ? runner->usage : usage_of_children();

    fprintf(file, "cpu-nanoseconds %lld\nsystem-nanoseconds %lld\nmemory %lld\npreemptions %lld\n",
            usage.cpu, usage.system, usage.memory, usage.preemptions);
}

static int report(FILE *file, const Runner *runner, bool prepared)
{
    int killer = runner->timed_out    ? SIGKILL
        : WIFSIGNALED(runner->status) ? WTERMSIG(runner->status)
                                      : 0;

    fprintf(file, "status %d\nsignal %d\ntimed-out %d\nnanoseconds %lld\n",
            killer != 0 ? 128 + killer : WEXITSTATUS(runner->status), killer, runner->timed_out,
            runner->ended - runner->began - runner->turns.waited);
    report_usage(file, runner);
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
    List command = list_of((const char *const *)options_command());
    if (prepared && option_value("--serve") != NULL)
        run_with_server(&runner, &command, file);
    else if (prepared)
        runner_run(&runner, &command, -1, time_limit());
    runner_end_all(&runner, SECOND / 2, 0);
    return report(file, &runner, prepared);
}

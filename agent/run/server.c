#include "agent/run/server.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/run/options.h"
#include "agent/shim/files.h"

#define TIME_TO_START (120 * SECOND)
#define TIME_TO_STOP (30 * SECOND)

static bool is_ready(Runner *runner, long long limit)
{
    List argv = LIST("/bin/sh", "-c", option_value("--ready"));
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool succeeded = runner_run(runner, &argv, nowhere, limit);

    close(nowhere);
    if (runner->child > 0)
        kill(-runner->child, SIGKILL);
    while (runner->child > 0)
        runner_wait(runner, now() + SECOND);
    runner->timed_out = false;
    return succeeded;
}

/* A daemon's first process ends with 0. */
static const char *describe_end(const Runner *runner, const char *when)
{
    int status = runner->server_status;

    if (runner->server != 0 || status == 0)
        return NULL;
    return WIFSIGNALED(status) ? format_text("was killed by signal %d %s", WTERMSIG(status), when)
                               : format_text("exited with status %d %s", WEXITSTATUS(status), when);
}

static const char *await_server(Runner *runner)
{
    long long began = now(), limit = time_limit() < TIME_TO_START ? time_limit() : TIME_TO_START;

    while (!is_ready(runner, began + limit - now()) && runner->stop == NULL) {
        long long again = now() + SECOND / 200 + (now() - began) / 10;
        bool has_children = true;

        while (now() < again && has_children)
            has_children = runner_wait(runner, again);
        if (!has_children || describe_end(runner, "") != NULL)
            return describe_end(runner, "before it was ready") ?: "ended before it was ready";
        if (now() > began + limit)
            return format_text("was not ready within %lld seconds", limit / SECOND);
    }
    return NULL;
}

/* A shell reports its child's signal in its own status. */
static bool has_crashed(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;

    return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGILL
        || number == SIGFPE;
}

/* A sampler in front of the server would pass the signal on a second time. */
static const char *stop_server(Runner *runner, bool is_wrapped)
{
    if (!runner_end_all(runner, TIME_TO_STOP, is_wrapped ? runner->server : 0))
        return format_text("did not stop within %lld seconds of SIGTERM", TIME_TO_STOP / SECOND);
    return has_crashed(runner->server_status) ? describe_end(runner, "as it stopped") : NULL;
}

static const char *run_load(Runner *runner, const List *load)
{
    int output = memfd_create("warm-up", MFD_CLOEXEC);

    if (option_value("--warm") == NULL || runner_run(runner, load, output, time_limit()))
        runner_run(runner, load, -1, time_limit());
    else
        fputs(read_descriptor(output, NULL) ?: "", stderr);
    runner_wait(runner, 0);
    return describe_end(runner, "under the load");
}

void run_with_server(Runner *runner, const List *load, FILE *report)
{
    List argv = option_values("--serve");
    int output = memfd_create("server", MFD_CLOEXEC);

    if (option_value("--check-absent") != NULL && is_ready(runner, SECOND)) {
        fputs("server-failed was not started, since --ready succeeds without it\n", report);
        return;
    }
    fcntl(output, F_SETFL, O_APPEND);
    runner->usage = (Usage){0};
    runner->server = runner_start(runner, &argv, output);

    const char *failure = await_server(runner) ?: run_load(runner, load);
    const char *late_failure = failure == NULL && runner->child == 0
        ? stop_server(runner, !equal(argv.items[0], "/bin/sh"))
        : NULL;
    if ((failure ?: late_failure) == NULL || runner->stop != NULL)
        return;
    fprintf(report, "server-failed %s\n", failure ?: late_failure);
    fputs(read_descriptor(output, NULL) ?: "", stderr);
}

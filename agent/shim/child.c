#include "agent/shim/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "agent/shim/files.h"
#include "agent/shim/session.h"
#include "agent/trace/trace.h"

_Noreturn void become(const List *argv)
{
    execvp(argv->items[0], (char *const *)argv->items);
    fprintf(stderr, "tunan: cannot run %s: %s\n", argv->items[0], strerror(errno));
    _exit(127);
}

static int open_capture(void)
{
    char *path = format_text("%s/said-XXXXXX", session_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);

    if (descriptor < 0)
        die("cannot make a file in %s: %s", session_folder(), strerror(errno));
    unlink(path);
    return descriptor;
}

static void note_access(Access access, const char *path, void *accesses)
{
    list_add(accesses, format_text("%c%s", access, path));
}

int run_child(const List *argv, int captured, char **said)
{
    return run_traced(argv, captured, said, NULL);
}

int run_traced(const List *argv, int captured, char **said, List *accesses)
{
    int capture = said != NULL ? open_capture() : -1, status = 0;
    pid_t child = accesses != NULL ? trace_fork(TRACE_FILES) : fork();

    if (child < 0)
        die("cannot start %s: %s", argv->items[0], strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (said != NULL)
            dup2(capture, captured);
        become(argv);
    }
    for (pid_t thread = 0; thread != child || WIFSTOPPED(status);) {
        thread = waitpid(-1, &status, __WALL);
        if (thread > 0)
            trace_serve(thread, status, note_access, accesses);
        else if (errno != EINTR)
            die("cannot wait for %s: %s", argv->items[0], strerror(errno));
    }
    if (said != NULL) {
        *said = read_descriptor(capture, NULL) ?: allocate(1);
        close(capture);
    }
    return status;
}

_Noreturn void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

long long microseconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (long long)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* tunan-ssh SSH ARGUMENT...: runs ssh, and drops what the host prints before the mark: its banner,
 * its message of the day, and whatever the login's start-up files say. If no mark comes, the
 * command never began, and all of that goes to standard error. It ends as ssh does.
 *
 * It is a program, since rsync and gdb start ssh themselves. */
#include "agent/ssh/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SSH_FAILED = 255,
    BUFFER_SIZE = 1 << 16,
};

typedef struct {
    int from, to;
    bool has_begun;
    size_t held;
    char buffer[BUFFER_SIZE];
} Stream;

static void __attribute__((noreturn)) die(const char *what)
{
    fprintf(stderr, "cannot run %s: %s\n", what, strerror(errno));
    _exit(SSH_FAILED);
}

/* ssh makes its input non-blocking, which may be one socket with our output. */
static void write_all(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(fd, bytes, size);

        if (written < 0 && errno != EAGAIN && errno != EINTR)
            _exit(SSH_FAILED);
        if (written < 0) {
            poll(&(struct pollfd){fd, POLLOUT}, 1, -1);
            continue;
        }
        bytes += written;
        size -= (size_t)written;
    }
}

static void drop(Stream *stream, size_t size)
{
    memmove(stream->buffer, stream->buffer + size, stream->held -= size);
}

/* Returns whether there was anything to read. */
static bool pass_on(Stream *stream)
{
    static const char mark[] = TN_SSH_MARK "\n";
    ssize_t got = read(stream->from, stream->buffer + stream->held, BUFFER_SIZE - stream->held);

    if (got == 0)
        stream->from = -1;
    if (got <= 0)
        return false;
    stream->held += (size_t)got;

    const char *found =
        stream->has_begun ? NULL : memmem(stream->buffer, stream->held, mark, strlen(mark));
    if (found != NULL)
        drop(stream, (size_t)(found - stream->buffer) + strlen(mark));
    stream->has_begun |= found != NULL;
    if (stream->has_begun) {
        write_all(stream->to, stream->buffer, stream->held);
        stream->held = 0;
    } else if (stream->held == BUFFER_SIZE) {
        drop(stream, BUFFER_SIZE / 2);
    }
    return true;
}

static pid_t start(char **argv, Stream *streams, const sigset_t *mask)
{
    int output[2], errors[2];
    pid_t parent = getpid();
    pid_t child = pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0)
        die(argv[0]);
    if (child == 0) {
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent
            && dup2(output[1], STDOUT_FILENO) >= 0 && dup2(errors[1], STDERR_FILENO) >= 0)
            execvp(argv[0], argv);
        die(argv[0]);
    }
    close(STDIN_FILENO);
    close(output[1]);
    close(errors[1]);
    streams[0].from = output[0];
    streams[1].from = errors[0];
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    fcntl(errors[0], F_SETFL, O_NONBLOCK);
    return child;
}

/* A shared connection outlives ssh, and may keep its standard error open. */
static int relay(pid_t child, Stream *streams, int signals)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        struct pollfd ready[] = {
            {streams[0].from, POLLIN}, {streams[1].from, POLLIN}, {signals, POLLIN}};
        struct signalfd_siginfo signal;

        poll(ready, 3, -1);
        for (int i = 0; i < 2; i++)
            if (ready[i].revents != 0)
                pass_on(&streams[i]);
        if (ready[2].revents != 0)
            (void)!read(signals, &signal, sizeof signal);
    }
    for (int i = 0; i < 2; i++) {
        while (streams[i].from >= 0 && pass_on(&streams[i]))
            continue;
        write_all(STDERR_FILENO, streams[i].buffer, streams[i].held);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : SSH_FAILED;
}

int main(int argc, char **argv)
{
    static Stream streams[] = {{.to = STDOUT_FILENO}, {.to = STDERR_FILENO}};
    sigset_t children, mask;

    if (argc < 2) {
        fputs("tunan-ssh is for tunan to run\n", stderr);
        return SSH_FAILED;
    }
    (void)signal(SIGCHLD, SIG_DFL);
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, &mask);

    int signals = signalfd(-1, &children, SFD_CLOEXEC);
    if (signals < 0)
        die(argv[1]);
    return relay(start(argv + 1, streams, &mask), streams, signals);
}

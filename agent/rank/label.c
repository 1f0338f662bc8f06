#include "agent/rank/label.h"

#include "agent/rank/link.h"
#include "agent/rank/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LABEL_SIZE = 64,
    WAKE_MILLISECONDS = 200,
    /* A launcher ends all ranks when one fails, and they may be about to report too. */
    FAILURE_SECONDS = 2,
    CRASH_SECONDS = 60
};

typedef struct {
    char label[LABEL_SIZE];
    char line[PIPE_BUF - 2 * LABEL_SIZE]; /* a longer one is passed on in pieces */
    size_t line_length;
    char batch[PIPE_BUF];
    size_t batch_length;
} LabelledOutput;

/* A launcher passes on whatever one read gives it, so a line that two reads share would get
 * another rank's in its middle. */
static void flush(LabelledOutput *output)
{
    struct stat stream;
    int unread = 0;

    while (fstat(STDERR_FILENO, &stream) == 0 && S_ISFIFO(stream.st_mode)
           && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0
           && poll(&(struct pollfd){.fd = STDERR_FILENO}, 1, 1) == 0)
        continue;
    tn_write_all(STDERR_FILENO, output->batch, output->batch_length);
    output->batch_length = 0;
}

static void end_line(LabelledOutput *output, char separator)
{
    if (output->batch_length + output->line_length + LABEL_SIZE + 2 > sizeof output->batch)
        flush(output);
    output->batch_length += (size_t)snprintf(
        output->batch + output->batch_length, sizeof output->batch - output->batch_length,
        "%s%c%.*s\n", output->label, separator, (int)output->line_length, output->line);
    output->line_length = 0;
}

/* False at its end. */
static bool pass_on(LabelledOutput *output, int errors)
{
    char bytes[1 << 16];
    ssize_t length = read(errors, bytes, sizeof bytes);

    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] != '\n')
            output->line[output->line_length++] = bytes[i];
        if (bytes[i] == '\n' || output->line_length == sizeof output->line)
            end_line(output, ' ');
    }
    flush(output);
    return length > 0;
}

/* What the program has started may keep the pipe open after its own end. */
static int watch(LabelledOutput *output, pid_t child, int errors)
{
    struct pollfd pipe = {errors, POLLIN, 0};
    int status = 0;

    while (waitpid(child, &status, pipe.fd >= 0 ? WNOHANG : 0) == 0) {
        if (poll(&pipe, 1, WAKE_MILLISECONDS) > 0 && !pass_on(output, errors))
            pipe.fd = -1;
    }
    if (poll(&pipe, 1, 0) > 0)
        pass_on(output, errors);
    if (output->line_length > 0)
        end_line(output, ' ');
    return status;
}

static pid_t start(char **command, int *errors)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0)
        tn_rank_die("cannot start the program");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDERR_FILENO);
        execvp(command[0], command);
        tn_rank_die(command[0]);
    }
    /* The launcher sends these to the whole group, for the program. */
    (void)signal(SIGUSR1, SIG_IGN);
    (void)signal(SIGUSR2, SIG_IGN);
    close(ends[1]);
    *errors = ends[0];
    return child;
}

int tn_label_run(char **command)
{
    static LabelledOutput output;
    int rank = 0;
    int size = 1;
    int errors = -1;

    if (!tn_environment_rank(environ, &rank, &size))
        tn_rank_die("the launcher gave this process no rank");
    (void)snprintf(output.label, sizeof output.label, TN_RANK_CHECK " %d/%d", rank, size);
    end_line(&output, '=');
    flush(&output);

    pid_t child = start(command, &errors);
    int ending = watch(&output, child, errors);
    int status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);

    output.line_length = (size_t)snprintf(output.line, sizeof output.line, "%d", status);
    end_line(&output, '=');
    flush(&output);
    if (status != 0)
        sleep(WIFSIGNALED(ending) ? CRASH_SECONDS : FAILURE_SECONDS);
    return status;
}

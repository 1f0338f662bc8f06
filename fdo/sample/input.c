#include "fdo/sample/input.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

struct TnInput {
    char *name;
    int fd;
    bool regular;
    int failure; /* an errno */
    uint64_t size;
    uint64_t offset; /* of window[first] */
    size_t first, end;
    uint8_t window[TN_INPUT_WINDOW];
};

TnInput *tn_input_open(const char *path, GError **error)
{
    bool standard = g_str_equal(path, "-");
    tn_autofd int fd =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0) {
        tn_fail_errno(error, "cannot read %s", path);
        return NULL;
    }

    TnInput *input = g_new0(TnInput, 1);

    input->name = g_strdup(standard ? _("standard input") : path);
    input->regular = S_ISREG(status.st_mode);
    input->size = input->regular ? (uint64_t)status.st_size : 0;
    input->fd = tn_steal_fd(&fd);
    return input;
}

void tn_input_free(TnInput *input)
{
    tn_close(&input->fd);
    g_free(input->name);
    g_free(input);
}

const char *tn_input_name(const TnInput *input)
{
    return input->name;
}

static ssize_t read_more(TnInput *input)
{
    uint8_t *room = input->window + input->end;
    size_t size = TN_INPUT_WINDOW - input->end;
    uint64_t offset = input->offset + (input->end - input->first);
    struct pollfd readable = {.fd = input->fd, .events = POLLIN};

    if (input->regular)
        return input->offset >= input->size ? 0 : pread(input->fd, room, size, (off_t)offset);
    /* A signal always ends poll, but may restart read. */
    return poll(&readable, 1, -1) < 0 ? -1 : read(input->fd, room, size);
}

static void fill(TnInput *input, size_t size)
{
    memmove(input->window, input->window + input->first, input->end - input->first);
    input->end -= input->first;
    input->first = 0;
    while (input->end < size && input->failure == 0 && tn_interrupt_signal() == 0) {
        ssize_t count = read_more(input);

        if (count == 0)
            return;
        if (count > 0)
            input->end += (size_t)count;
        else if (errno != EINTR)
            input->failure = errno;
    }
}

TnCursor tn_input_peek(TnInput *input, uint64_t size)
{
    size = MIN(size, TN_INPUT_WINDOW);
    if (input->end - input->first < size)
        fill(input, size);
    return tn_cursor(input->window + input->first, MIN(size, input->end - input->first));
}

TnCursor tn_input_read(TnInput *input, uint64_t size)
{
    TnCursor cursor = tn_input_peek(input, size);

    input->first += tn_cursor_left(&cursor);
    input->offset += tn_cursor_left(&cursor);
    return cursor;
}

bool tn_input_skip(TnInput *input, uint64_t size)
{
    while (size > 0) {
        TnCursor skipped = tn_input_read(input, size);

        if (tn_cursor_left(&skipped) == 0)
            return false;
        size -= tn_cursor_left(&skipped);
    }
    return true;
}

uint64_t tn_input_offset(const TnInput *input)
{
    return input->offset;
}

bool tn_input_can_seek(const TnInput *input)
{
    return input->regular;
}

void tn_input_seek(TnInput *input, uint64_t offset)
{
    input->offset = offset;
    input->first = input->end = 0;
}

uint64_t tn_input_size(const TnInput *input)
{
    return input->size;
}

bool tn_input_check(TnInput *input, GError **error)
{
    if (input->failure == 0 && tn_interrupt_signal() == 0)
        return true;
    g_clear_error(error);
    errno = input->failure;
    return tn_check_interrupt(error) && tn_fail_errno(error, "cannot read %s", input->name);
}

bool tn_input_damaged(GError **error, uint64_t offset, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    g_autofree char *cause = g_strdup_vprintf(_(format), arguments);

    va_end(arguments);
    return tn_fail(error,
                   "the file is damaged at byte %ju: %s\n"
                   "Copy it again, in binary mode, or record it again.",
                   (uintmax_t)offset, cause);
}

#include "agent/sampler/descriptors.h"

#include "agent/sampler/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <termios.h>
#include <unistd.h>

/* Newer than the oldest headers that we build with, and the same on every architecture. */
#define NUMBER_OF_PIDFD_OPEN 434
#define NUMBER_OF_PIDFD_GETFD 438

#define MEMORY_DEVICES 1 /* their major number */

static TnFileKind socket_kind(const char *path)
{
    char protocol[32] = "";

    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    if (strncmp(protocol, "TCP", 3) == 0 || strncmp(protocol, "MPTCP", 5) == 0)
        return TN_FILE_TCP;
    return strcmp(protocol, "UNIX-STREAM") == 0 ? TN_FILE_UNIX_STREAM : TN_FILE_MESSAGES;
}

TnFileKind tn_descriptor_kind(pid_t tid, int fd)
{
    char path[64];
    struct stat file;

    snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, fd);
    if (stat(path, &file) != 0)
        return TN_FILE_OTHER;
    switch (file.st_mode & S_IFMT) {
    case S_IFREG:
    case S_IFBLK:
        return TN_FILE_PLAIN;
    case S_IFIFO:
        return TN_FILE_PIPE;
    case S_IFSOCK:
        return socket_kind(path);
    case S_IFCHR:
        return major(file.st_rdev) == MEMORY_DEVICES ? TN_FILE_MEMORY : TN_FILE_DEVICE;
    default:
        return TN_FILE_OTHER;
    }
}

/* With a timer between bytes, a terminal's read may be short anyway. Its master has no VMIN, though
 * it answers with the other side's. */
static uint64_t least_read_of(int fd)
{
    struct termios terminal;
    char name[64];
    int least = 1;
    socklen_t size = sizeof least;

    if (getsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &least, &size) == 0)
        return (uint64_t)least;
    return tcgetattr(fd, &terminal) == 0 && !(terminal.c_lflag & ICANON)
            && terminal.c_cc[VTIME] == 0 && ptsname_r(fd, name, sizeof name) != 0
        ? terminal.c_cc[VMIN]
        : 1;
}

uint64_t tn_descriptor_least_read(pid_t tid, int fd)
{
    int process = (int)syscall(NUMBER_OF_PIDFD_OPEN, tn_thread_status(tid, "Tgid", 10), 0);
    int copy = process >= 0 ? (int)syscall(NUMBER_OF_PIDFD_GETFD, process, fd, 0) : -1;
    uint64_t least = copy >= 0 ? least_read_of(copy) : 1;

    if (copy >= 0)
        close(copy);
    if (process >= 0)
        close(process);
    return least;
}

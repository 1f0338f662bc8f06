/* What a thread's file descriptor is open on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum {
    TN_FILE_OTHER,
    TN_FILE_PLAIN, /* a regular file or a block device */
    TN_FILE_PIPE,
    TN_FILE_TCP,
    TN_FILE_UNIX_STREAM,
    TN_FILE_MESSAGES, /* any other socket */
    TN_FILE_MEMORY,   /* /dev/zero, /dev/urandom and their like */
    TN_FILE_DEVICE,   /* any other character device */
} TnFileKind;

TnFileKind tn_descriptor_kind(pid_t tid, int fd);

/* How many bytes a read waits for: a socket's SO_RCVLOWAT, or a terminal's VMIN. It is 1 before
 * Linux 5.6, which gives no way to ask. */
uint64_t tn_descriptor_least_read(pid_t tid, int fd);

#pragma once

/* Seeing which files a command and all its descendants use.
 *
 * A seccomp filter stops them at the system calls that take a path, and at no other, so they run at
 * almost their full speed. Unlike a preloaded library, that sees static programs and the loader
 * too. A traced command can't gain privileges or be traced by another, and can't outlive its
 * tracer. */

#include <stdbool.h>
#include <sys/types.h>

/* Each value is a letter, for a log. */
typedef enum {
    ACCESS_PROBE = 'p', /* asked whether it is there */
    ACCESS_READ = 'r',
    ACCESS_LIST = 'l', /* a folder's names */
    ACCESS_RUN = 'x',
    ACCESS_WRITE = 'w',  /* made, changed, renamed or removed; through a link, its target too */
    ACCESS_UNSEEN = '?', /* input that has no path, such as a server's; the path is "" */
} Access;

/* Called before the system call runs, so the file may not exist. `path` is absolute. */
typedef void (*AccessFunction)(Access access, const char *path, void *data);

/* fork(), with the child traced. Where the kernel refuses, the child runs untraced, and no access
 * is ever reported. With `writes_only`, calls that can't write are not stopped. */
pid_t trace_fork(bool writes_only);

/* For each status that waitpid(-1, …, __WALL) gives: if it is a stop, reports its access and lets
 * the thread go on. */
void trace_serve(pid_t thread, int status, AccessFunction report, void *data);

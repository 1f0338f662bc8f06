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
    ACCESS_HABIT = 'h',  /* the path is the letter of a Habit */
} Access;

/* What bears on whether a command can share the machine with a copy of itself. */
typedef enum {
    HABIT_ADDRESS = 'a',      /* it takes a port, or another name that all processes share */
    HABIT_TIMER = 't',        /* it asks for a signal or an event after some time */
    HABIT_THREAD = 'm',       /* it has more than one */
    HABIT_WAIT = 'w',         /* it sleeps, polls, or waits for a disk */
    HABIT_NOTICES_STOP = 'n', /* SIGSTOP would cut a call short, run a handler, or miss a process */
    HABIT_STREAM = 's', /* it has a pipe or a pair of sockets, whose writes SIGSTOP cuts short */
} Habit;

typedef enum {
    TRACE_WRITES, /* calls that can't write are not stopped, so it costs next to nothing */
    TRACE_FILES,
    TRACE_HABITS, /* and files */
} TraceDepth;

/* Called before the system call runs, so the file may not exist. `path` is absolute. */
typedef void (*AccessFunction)(Access access, const char *path, void *data);

/* fork(), with the child traced. Where the kernel refuses, the child runs untraced, and no access
 * is ever reported. */
pid_t trace_fork(TraceDepth depth);

/* For each status that waitpid(-1, …, __WALL) gives: if it is a stop, reports its access and lets
 * the thread go on. */
void trace_serve(pid_t thread, int status, AccessFunction report, void *data);

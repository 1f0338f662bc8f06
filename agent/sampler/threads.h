/* The threads of a process and of its descendants, as /proc shows them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    pid_t tid;

    /* From the last look. */
    char state; /* as proc(5) has it; 'X' once the thread is gone */
    bool running, has_siblings;
    uint64_t cpu_time; /* in clock ticks */
    uint64_t faults;
    char name[16];
    uint64_t layout; /* changes when the process execs */

    uint64_t busy_at;   /* when it was first seen, or last seen to use the CPU */
    uint64_t accounted; /* for the sampler: how much of its run time samples stand for */
    void *track;        /* likewise: anything else that it keeps */
} TnWatchedThread;

typedef struct {
    TnWatchedThread *items; /* by tid */
    size_t count;
} TnThreads;

/* Lists the threads anew, and keeps what is known of those that are still there. The agent's own
 * thread is left out, so its pid as `root` means everything that it started. */
void tn_threads_list(TnThreads *threads, pid_t root);

/* Calls `visit` for each thread that the process has now. */
void tn_threads_visit(pid_t pid, void (*visit)(pid_t pid, pid_t tid, void *data), void *data);

/* Looks at the thread's state, and returns whether it is running. */
bool tn_thread_look(TnWatchedThread *thread, uint64_t now);
/* Likewise from the text of its file "stat", which is empty if it is gone. */
bool tn_thread_take_stat(TnWatchedThread *thread, const char *text, uint64_t now);

/* The nanoseconds that a stopped thread has spent on a CPU; 0 if this kernel does not count them.
 */
uint64_t tn_thread_run_time(pid_t tid);

/* NULL if it is not listed. */
TnWatchedThread *tn_threads_find(const TnThreads *threads, pid_t tid);

/* A number from the line of /proc/TID/status that starts with `field`, or 0. */
uint64_t tn_thread_status(pid_t tid, const char *field, int base);

/* A descriptor for /proc/TID/NAME, or -1. */
int tn_thread_open(pid_t tid, const char *name);

/* Reads the start of /proc/TID/NAME as a string. */
bool tn_thread_read(pid_t tid, const char *name, char *text, size_t size);

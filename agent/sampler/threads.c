#include "agent/sampler/threads.h"

#include "agent/sampler/failure.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of /proc/TID/stat, as proc(5) numbers them. */
enum {
    STAT_STATE = 3,
    STAT_MINOR_FAULTS = 10,
    STAT_USER_TIME = 14,
    STAT_SYSTEM_TIME = 15,
    STAT_THREADS = 20,
    STAT_START_TIME = 22,
    STAT_CODE_START = 26,
    STAT_CODE_END = 27,
    STAT_STACK_START = 28,
};

typedef struct {
    pid_t *items;
    size_t count;
} Pids;

static void add_pid(Pids *pids, pid_t pid)
{
    pids->items = tn_make_room(pids->items, pids->count, sizeof pid);
    pids->items[pids->count++] = pid;
}

static void add_children(Pids *processes, pid_t pid, pid_t tid)
{
    char path[64];
    char *word = NULL;
    size_t size = 0;

    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, tid);
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return;
    while (getdelim(&word, &size, ' ', file) > 1)
        add_pid(processes, (pid_t)strtol(word, NULL, 10));
    free(word);
    fclose(file);
}

static int by_tid(const void *left, const void *right)
{
    return ((const TnWatchedThread *)left)->tid - ((const TnWatchedThread *)right)->tid;
}

typedef struct {
    const TnThreads *known;
    TnThreads found;
    Pids processes;
} ThreadListing;

static void add_thread(pid_t pid, pid_t tid, void *data)
{
    ThreadListing *listing = data;
    TnThreads *found = &listing->found;
    TnWatchedThread thread = {.pid = pid, .tid = tid};
    const TnWatchedThread *before = tn_threads_find(listing->known, tid);

    found->items = tn_make_room(found->items, found->count, sizeof thread);
    found->items[found->count++] = before != NULL && before->pid == pid ? *before : thread;
    add_children(&listing->processes, pid, tid);
}

void tn_threads_visit(pid_t pid, void (*visit)(pid_t pid, pid_t tid, void *data), void *data)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(path);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (tid > 0)
            visit(pid, tid, data);
    }
    closedir(folder);
}

void tn_threads_list(TnThreads *threads, pid_t root)
{
    ThreadListing listing = {threads};
    Pids *processes = &listing.processes;
    pid_t self = getpid();

    if (root == self)
        add_children(processes, self, self);
    else
        add_pid(processes, root);
    for (size_t i = 0; i < processes->count; i++)
        if (processes->items[i] != self)
            tn_threads_visit(processes->items[i], add_thread, &listing);
    if (listing.found.count > 0)
        qsort(listing.found.items, listing.found.count, sizeof(TnWatchedThread), by_tid);
    free(processes->items);
    free(threads->items);
    *threads = listing.found;
}

int tn_thread_open(pid_t tid, const char *name)
{
    char path[96];

    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", tid, tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool tn_thread_read(pid_t tid, const char *name, char *text, size_t size)
{
    int fd = tn_thread_open(tid, name);

    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool tn_thread_look(TnWatchedThread *thread, uint64_t now)
{
    char text[1024] = "";

    tn_thread_read(thread->tid, "stat", text, sizeof text);
    return tn_thread_take_stat(thread, text, now);
}

bool tn_thread_take_stat(TnWatchedThread *thread, const char *text, uint64_t now)
{
    uint64_t fields[STAT_STACK_START + 1] = {0};
    /* The thread's name comes before, in brackets, and may hold anything. */
    char *at = strrchr(text, ')');

    thread->running = at != NULL && at[2] == 'R';
    thread->state = (char)(at != NULL ? at[2] : 'X');
    if (at == NULL)
        return false;

    const char *name = text + strcspn(text, "(") + 1;
    snprintf(thread->name, sizeof thread->name, "%.*s", (int)(at - name), name);
    at += strlen(") R");
    for (int field = STAT_STATE + 1; field <= STAT_STACK_START; field++)
        fields[field] = strtoull(at, &at, 10);

    uint64_t cpu_time = fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME];
    if (thread->running || thread->busy_at == 0 || cpu_time != thread->cpu_time)
        thread->busy_at = now;
    thread->cpu_time = cpu_time;
    thread->faults = fields[STAT_MINOR_FAULTS];
    thread->has_siblings = fields[STAT_THREADS] > 1;
    thread->layout = fields[STAT_START_TIME] + 3 * fields[STAT_CODE_START]
        + 5 * fields[STAT_CODE_END] + 7 * fields[STAT_STACK_START];
    return thread->running;
}

uint64_t tn_thread_run_time(pid_t tid)
{
    char text[96];

    return tn_thread_read(tid, "schedstat", text, sizeof text) ? strtoull(text, NULL, 10) : 0;
}

TnWatchedThread *tn_threads_find(const TnThreads *threads, pid_t tid)
{
    TnWatchedThread key = {.tid = tid};

    return threads->count > 0 ? bsearch(&key, threads->items, threads->count, sizeof key, by_tid)
                              : NULL;
}

uint64_t tn_thread_status(pid_t tid, const char *field, int base)
{
    char text[16384];
    char label[32];

    snprintf(label, sizeof label, "\n%s:", field);
    const char *line =
        tn_thread_read(tid, "status", text, sizeof text) ? strstr(text, label) : NULL;
    return line != NULL ? strtoull(line + strlen(label), NULL, base) : 0;
}

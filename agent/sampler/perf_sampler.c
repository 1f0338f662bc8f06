/* Samples through perf_event_open. An event that children inherit must be bound to one CPU, so
 * there is an event for each thread and CPU, and a ring for each CPU. */
#include "agent/sampler/failure.h"
#include "agent/sampler/perf_records.h"
#include "agent/sampler/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Half of what perf_event_mlock_kb grants a user by default, for each CPU. */
#define RING_SIZE ((size_t)256 * 1024)
#define DRAIN_INTERVAL (10 * TN_MILLISECOND)

typedef struct {
    int fd;
    struct perf_event_mmap_page *page; /* NULL for a CPU that has none */
    size_t size;
} Ring;

typedef struct {
    TnSampler base;
    TnSampledProgram *target;
    TnThreads threads; /* those that were there at the start */
    Ring *rings;
    int cpus;
    int *events;
    size_t event_count;
    TnPerfRecords records;
} PerfSampler;

static bool map_ring(Ring *ring, int fd)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    /* Other recordings by this user may have taken most of the allowance. */
    for (size_t size = RING_SIZE; size >= page; size /= 2) {
        void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

        if (memory != MAP_FAILED) {
            *ring = (Ring){fd, memory, page + size};
            return true;
        }
    }
    return tn_fail("there is no room for perf's buffers (kernel.perf_event_mlock_kb)");
}

static bool open_event(PerfSampler *sampler, struct perf_event_attr *attributes, pid_t tid, int cpu)
{
    Ring *ring = &sampler->rings[cpu];
    int fd = tn_perf_event_open(attributes, tid, cpu);

    /* A thread that has just gone, an offline CPU, or a CPU of another kind in a hybrid. */
    if (fd < 0 && (errno == ESRCH || errno == ENODEV || errno == ENOENT))
        return true;
    if (fd < 0)
        return tn_fail("the kernel refuses perf events on process %d (%s)", sampler->target->pid,
                       strerror(errno));
    sampler->events = tn_make_room(sampler->events, sampler->event_count, sizeof fd);
    sampler->events[sampler->event_count++] = fd;
    if (ring->page == NULL)
        return map_ring(ring, fd);
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0
        || tn_fail("perf events cannot share a buffer (%s)", strerror(errno));
}

static bool open_events(PerfSampler *sampler, struct perf_event_attr *attributes)
{
    attributes->enable_on_exec = sampler->target->command != NULL;
    attributes->disabled = attributes->enable_on_exec;
    tn_threads_list(&sampler->threads, sampler->target->pid);
    for (size_t i = 0; i < sampler->threads.count; i++)
        for (int cpu = 0; cpu < sampler->cpus; cpu++)
            if (!open_event(sampler, attributes, sampler->threads.items[i].tid, cpu))
                return false;
    return sampler->event_count > 0
        || tn_fail("no thread of process %d takes perf events", sampler->target->pid);
}

/* The kernel reports only what is mapped from now on. */
static void read_existing_maps(PerfSampler *sampler, TnTally *tally)
{
    for (size_t i = 0; i < sampler->threads.count; i++) {
        const TnWatchedThread *thread = &sampler->threads.items[i];
        TnMaps *maps = tn_maps_of(&sampler->records.maps, thread->pid);

        maps->threads++;
        if (maps->count == 0)
            tn_maps_read(maps, &tally->binaries, thread->tid);
    }
}

static void drain_rings(PerfSampler *sampler)
{
    for (int cpu = 0; cpu < sampler->cpus; cpu++)
        if (sampler->rings[cpu].page != NULL)
            tn_perf_records_drain(&sampler->records, sampler->rings[cpu].page);
}

static void run(TnSampler *base, TnTally *tally)
{
    PerfSampler *sampler = (PerfSampler *)base;
    int status;

    if (sampler->target->command == NULL)
        read_existing_maps(sampler, tally);
    while (!tn_target_finished(sampler->target)) {
        /* Whatever is older than the last round's newest record has reached its ring by now. */
        uint64_t settled = sampler->records.newest;

        tn_target_sleep(sampler->target, tn_now() + DRAIN_INTERVAL);
        while (tn_target_reap(sampler->target, &status) != 0)
            continue;
        drain_rings(sampler);
        tn_perf_records_count(&sampler->records, tally, settled);
    }
    tn_perf_records_count(&sampler->records, tally, UINT64_MAX);
}

static void free_sampler(TnSampler *base)
{
    PerfSampler *sampler = (PerfSampler *)base;

    for (int cpu = 0; cpu < sampler->cpus; cpu++)
        if (sampler->rings[cpu].page != NULL)
            munmap(sampler->rings[cpu].page, sampler->rings[cpu].size);
    for (size_t i = 0; i < sampler->event_count; i++)
        close(sampler->events[i]);
    tn_perf_records_clear(&sampler->records);
    free(sampler->threads.items);
    free(sampler->events);
    free(sampler->rings);
    free(sampler);
}

TnSampler *tn_perf_sampler_open(TnSampledProgram *target, const TnSampling *sampling)
{
    struct perf_event_attr attributes;
    const char *event = tn_perf_event_choose(sampling, &attributes);

    if (event == NULL)
        return NULL;

    PerfSampler *sampler = tn_allocate(1, sizeof *sampler);
    sampler->base = (TnSampler){event, run, free_sampler};
    sampler->target = target;
    sampler->records.branches = sampling->branches;
    sampler->cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    sampler->rings = tn_allocate((size_t)sampler->cpus, sizeof(Ring));
    if (open_events(sampler, &attributes))
        return &sampler->base;
    free_sampler(&sampler->base);
    return NULL;
}

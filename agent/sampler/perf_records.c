#include "agent/sampler/perf_records.h"

#include "agent/sampler/failure.h"

#include <stdlib.h>
#include <string.h>

#define DEEPEST_BRANCH_STACK 128

/* The layouts that <linux/perf_event.h> describes, for the attributes in perf_event.c. */
typedef struct {
    struct perf_event_header header;
    uint64_t ip;
    TnPerfIdentity identity;
    uint64_t depth;
    struct perf_branch_entry branches[]; /* newest first */
} PerfSampleRecord;

typedef struct {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t address, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char name[];
} Mmap;

typedef struct {
    struct perf_event_header header;
    uint32_t pid, parent; /* of a COMM record, only `pid` */
    uint32_t tid, parent_tid;
} PerfTaskRecord;

typedef struct {
    struct perf_event_header header;
    uint64_t id, count;
} Lost;

static uint64_t time_of(const struct perf_event_header *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        return ((const PerfSampleRecord *)record)->identity.time;
    return ((const TnPerfIdentity *)((const char *)record + record->size) - 1)->time;
}

static void enqueue(TnPerfRecords *records, struct perf_event_header *record)
{
    TnQueuedRecord queued = {time_of(record), records->sequence++, record};

    records->queue = tn_make_room(records->queue, records->count, sizeof queued);
    records->queue[records->count++] = queued;
    if (queued.time > records->newest)
        records->newest = queued.time;
}

void tn_perf_records_drain(TnPerfRecords *records, struct perf_event_mmap_page *ring)
{
    const char *data = (const char *)ring + ring->data_offset;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

    for (uint64_t tail = ring->data_tail; tail < head;) {
        size_t at = tail % ring->data_size;
        size_t size = ((const struct perf_event_header *)(data + at))->size;
        size_t before_wrap = size < ring->data_size - at ? size : ring->data_size - at;
        char *record = tn_allocate(size, 1);

        memcpy(record, data + at, before_wrap);
        memcpy(record + before_wrap, data, size - before_wrap);
        enqueue(records, (struct perf_event_header *)record);
        tail += size;
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

static void count_sample(TnPerfRecords *records, TnTally *tally, const PerfSampleRecord *sample)
{
    const TnMaps *maps = tn_maps_of(&records->maps, (pid_t)sample->identity.pid);
    TnJump jumps[DEEPEST_BRANCH_STACK];
    size_t depth = records->branches ? sample->depth : 0;

    if (depth > DEEPEST_BRANCH_STACK)
        depth = DEEPEST_BRANCH_STACK;
    for (size_t i = 0; i < depth; i++)
        jumps[depth - 1 - i] = (TnJump){sample->branches[i].from, sample->branches[i].to};
    tn_tally_sample(tally, maps, sample->ip, 1);
    tn_tally_jumps(tally, maps, jumps, depth, 1);
}

static void note_mmap(TnPerfRecords *records, TnTally *tally, const Mmap *mmap)
{
    TnLiveMapping mapping = {mmap->address, mmap->address + mmap->length, mmap->offset, 0};

    tn_maps_add(tn_maps_of(&records->maps, (pid_t)mmap->pid), &tally->binaries, mapping, mmap->name,
                mmap->inode);
}

static void note_task(TnPerfRecords *records, const PerfTaskRecord *task)
{
    TnMapsTable *table = &records->maps;
    TnMaps *maps = tn_maps_of(table, (pid_t)task->pid);

    if (task->header.type == PERF_RECORD_FORK) {
        if (task->pid != task->parent)
            tn_maps_copy(maps, tn_maps_of(table, (pid_t)task->parent));
        maps->threads++;
    } else if (task->header.type == PERF_RECORD_EXIT) {
        if (--maps->threads <= 0)
            tn_maps_forget(table, maps->pid);
    } else if ((task->header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
        maps->count = 0;
        maps->threads = 1;
    }
}

static void count_record(TnPerfRecords *records, TnTally *tally,
                         const struct perf_event_header *record)
{
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        count_sample(records, tally, (const PerfSampleRecord *)record);
        break;
    case PERF_RECORD_MMAP2:
        note_mmap(records, tally, (const Mmap *)record);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_COMM:
    case PERF_RECORD_EXIT:
        note_task(records, (const PerfTaskRecord *)record);
        break;
    case PERF_RECORD_LOST:
        tally->header.lost += ((const Lost *)record)->count;
        break;
    default:
        break;
    }
}

static int by_time(const void *left_record, const void *right_record)
{
    const TnQueuedRecord *left = left_record;
    const TnQueuedRecord *right = right_record;

    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return left->sequence < right->sequence ? -1 : 1;
}

void tn_perf_records_count(TnPerfRecords *records, TnTally *tally, uint64_t until)
{
    size_t done = 0;

    if (records->count == 0)
        return;
    qsort(records->queue, records->count, sizeof *records->queue, by_time);
    for (; done < records->count && records->queue[done].time <= until; done++) {
        count_record(records, tally, records->queue[done].record);
        free(records->queue[done].record);
    }
    records->count -= done;
    memmove(records->queue, records->queue + done, records->count * sizeof *records->queue);
}

void tn_perf_records_clear(TnPerfRecords *records)
{
    for (size_t i = 0; i < records->count; i++)
        free(records->queue[i].record);
    free(records->queue);
    tn_maps_table_clear(&records->maps);
}

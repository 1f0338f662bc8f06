#include "fdo/sample/perf_record.h"

enum {
    WORD = sizeof(uint64_t)
};

/* What sample_id_all appends to every record other than a sample, in order. */
static const uint64_t trailer_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID
    | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

TnPerfRecord *tn_perf_record_new(TnPerfRecordKind kind, size_t extra_size)
{
    TnPerfRecord *record = g_malloc(sizeof *record + extra_size);

    *record = (TnPerfRecord){.kind = kind, .size = (uint32_t)(sizeof *record + extra_size)};
    record->pid = record->tid = record->cpu = TN_PERF_UNKNOWN;
    return record;
}

static size_t size_of_fields(uint64_t present, uint64_t fields)
{
    return WORD * (size_t)__builtin_popcountll(present & fields);
}

static void skip_fields(TnCursor *body, uint64_t present, uint64_t fields)
{
    tn_cursor_take(body, size_of_fields(present, fields));
}

/* A cursor over `count` items, where the count comes from the file. */
static TnCursor slice_items(TnCursor *body, uint64_t count, size_t item_size)
{
    return tn_cursor_slice(body, MIN(count, UINT32_MAX) * item_size);
}

/* Events may differ in their layout, but perf sees to it that the id has the same place in all. */
static const TnPerfEvent *find_event(const TnPerfHeader *header, const TnPerfFrame *frame)
{
    const TnPerfEvent *first = header->events->pdata[0];
    uint64_t type = first->sample_type;
    bool leading = (type & PERF_SAMPLE_IDENTIFIER) != 0;
    TnCursor body = frame->body;

    if (header->events->len == 1 || (type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)) == 0)
        return first;
    if (frame->type != PERF_RECORD_SAMPLE) {
        size_t after = leading ? 0 : size_of_fields(type, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);

        tn_cursor_take(&body, tn_cursor_left(&body) - after - WORD);
    } else if (!leading) {
        skip_fields(&body, type,
                    PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
    }

    uint64_t id = tn_cursor_u64(&body);

    /* The records that perf makes up itself bear 0. */
    return id == 0 ? first : g_hash_table_lookup(header->ids, &id);
}

static void read_task_and_time(TnCursor *body, uint64_t type, TnPerfRecord *record)
{
    if ((type & PERF_SAMPLE_TID) != 0) {
        record->pid = tn_cursor_u32(body);
        record->tid = tn_cursor_u32(body);
    }
    if ((type & PERF_SAMPLE_TIME) != 0)
        record->time = tn_cursor_u64(body);
    if (record->time == UINT64_MAX)
        record->time = 0;
}

static void skip_counter_values(TnCursor *body, uint64_t format)
{
    uint64_t counters = (format & PERF_FORMAT_GROUP) != 0 ? tn_cursor_u64(body) : 1;

    skip_fields(body, format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
    slice_items(body, counters,
                WORD + size_of_fields(format, PERF_FORMAT_ID | TN_PERF_FORMAT_LOST));
}

static TnCursor slice_branches(TnCursor *body, const TnPerfEvent *event)
{
    uint64_t count = (event->sample_type & PERF_SAMPLE_BRANCH_STACK) != 0 ? tn_cursor_u64(body) : 0;

    if ((event->sample_type & PERF_SAMPLE_BRANCH_STACK) != 0)
        skip_fields(body, event->branch_type, TN_PERF_BRANCH_HARDWARE_INDEX);
    return slice_items(body, count, TN_PERF_BRANCH_SIZE);
}

static TnPerfRecord *build_sample(const TnPerfRecord *start, TnCursor chain, TnCursor branches)
{
    size_t depth = tn_cursor_left(&chain) / WORD;
    size_t count = tn_cursor_left(&branches) / TN_PERF_BRANCH_SIZE;
    TnPerfRecord *record = tn_perf_record_new(TN_PERF_SAMPLE, (depth + 2 * count) * WORD);
    uint64_t *word = record->words;

    record->time = start->time;
    record->pid = start->pid;
    record->tid = start->tid;
    record->sample = start->sample;
    record->sample.chain_depth = (uint32_t)depth;
    record->sample.branch_count = (uint32_t)count;
    for (size_t i = 0; i < depth; i++)
        *word++ = tn_cursor_u64(&chain);
    for (size_t i = 0; i < count; i++) {
        *word++ = tn_cursor_u64(&branches);
        *word++ = tn_cursor_u64(&branches);
        tn_cursor_u64(&branches);
    }
    return record;
}

/* Whatever newer kernels add comes after the branch stack, where reading stops. */
static TnPerfRecord *decode_sample(const TnPerfEvent *event, TnPerfFrame *frame)
{
    if (event == NULL)
        return tn_perf_record_new(TN_PERF_SAMPLE, 0);

    TnCursor *body = &frame->body;
    uint64_t type = event->sample_type;
    unsigned mode = frame->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    TnPerfRecord start = {.pid = TN_PERF_UNKNOWN, .sample.event = event};

    skip_fields(body, type, PERF_SAMPLE_IDENTIFIER);
    if ((type & PERF_SAMPLE_IP) != 0)
        start.sample.ip = tn_cursor_u64(body);
    read_task_and_time(body, type, &start);
    skip_fields(body, type,
                PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU
                    | PERF_SAMPLE_PERIOD);
    if ((type & PERF_SAMPLE_READ) != 0)
        skip_counter_values(body, event->read_format);

    TnCursor chain =
        slice_items(body, (type & PERF_SAMPLE_CALLCHAIN) != 0 ? tn_cursor_u64(body) : 0, WORD);

    if ((type & PERF_SAMPLE_RAW) != 0)
        tn_cursor_take(body, tn_cursor_u32(body));

    TnCursor branches = slice_branches(body, event);

    if (mode == PERF_RECORD_MISC_KERNEL)
        start.sample.ip = 0;
    /* A guest's addresses mean nothing in the process that runs it. */
    if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        start.pid = TN_PERF_UNKNOWN;
    return body->overrun ? NULL : build_sample(&start, chain, branches);
}

static TnPerfRecord *new_task_record(TnPerfRecordKind kind, uint32_t pid, uint32_t tid)
{
    TnPerfRecord *record = tn_perf_record_new(kind, 0);

    record->pid = pid;
    record->tid = tid;
    return record;
}

static TnPerfRecord *decode_map(TnPerfFrame *frame)
{
    TnCursor *body = &frame->body;
    unsigned mode = frame->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    TnCursor fixed = tn_cursor_slice(body, 4 * (size_t)WORD);
    TnCursor identity = tn_cursor_slice(body, frame->type == PERF_RECORD_MMAP2 ? 4 * WORD : 0);
    const char *path = tn_cursor_string(body);

    if (mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_CPUMODE_UNKNOWN)
        return NULL;

    TnPerfRecord *record = tn_perf_record_new(TN_PERF_MAP, strlen(path) + 1);

    memcpy(record->words, path, strlen(path) + 1);
    record->pid = tn_cursor_u32(&fixed);
    record->tid = tn_cursor_u32(&fixed);
    record->map.start = tn_cursor_u64(&fixed);
    record->map.end = record->map.start + tn_cursor_u64(&fixed);
    record->map.offset = tn_cursor_u64(&fixed);
    record->map.build_id_size = 0;
    if ((frame->misc & TN_PERF_MISC_MMAP_BUILD_ID) != 0) {
        uint8_t size = tn_cursor_u8(&identity);

        tn_cursor_take(&identity, 3);
        record->map.build_id_size = MIN(size, TN_PERF_BUILD_ID_SIZE);
        for (size_t i = 0; i < TN_PERF_BUILD_ID_SIZE; i++)
            record->map.build_id[i] = tn_cursor_u8(&identity);
    }
    return record;
}

static TnPerfRecord *decode_fork_or_exit(TnPerfFrame *frame)
{
    uint32_t pid = tn_cursor_u32(&frame->body);
    uint32_t parent = tn_cursor_u32(&frame->body);
    uint32_t tid = tn_cursor_u32(&frame->body);
    /* For a process that was running already, perf lists the mappings itself. */
    bool copies = pid != parent && pid == tid && (frame->misc & TN_PERF_MISC_FORK_OF_RUNNING) == 0;
    TnPerfRecord *record = new_task_record(frame->type == PERF_RECORD_EXIT ? TN_PERF_EXIT
                                               : copies                    ? TN_PERF_FORK
                                                                           : TN_PERF_THREAD,
                                           pid, tid);

    record->parent = parent;
    return record;
}

static TnPerfRecord *decode_task(TnPerfFrame *frame, TnPerfRecordKind kind)
{
    uint32_t pid = tn_cursor_u32(&frame->body);

    return new_task_record(kind, pid, tn_cursor_u32(&frame->body));
}

static TnPerfRecord *decode_side_record(TnPerfFrame *frame, const TnPerfRecord *trailer)
{
    bool leaving = (frame->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
    bool executes = (frame->misc & PERF_RECORD_MISC_COMM_EXEC) != 0;

    switch (frame->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return decode_map(frame);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return decode_fork_or_exit(frame);
    case PERF_RECORD_COMM:
        return decode_task(frame, executes ? TN_PERF_EXEC : TN_PERF_THREAD);
    case PERF_RECORD_ITRACE_START:
        return decode_task(frame, TN_PERF_SWITCH);
    case PERF_RECORD_SWITCH_CPU_WIDE:
        if (leaving)
            return decode_task(frame, TN_PERF_SWITCH);
        return new_task_record(TN_PERF_SWITCH, trailer->pid, trailer->tid);
    case PERF_RECORD_SWITCH:
        return leaving ? NULL : new_task_record(TN_PERF_SWITCH, trailer->pid, trailer->tid);
    default:
        return NULL;
    }
}

static void read_trailer(const TnPerfEvent *event, TnCursor body, TnPerfRecord *trailer)
{
    uint64_t type = event->sample_type;

    tn_cursor_take(&body, tn_cursor_left(&body) - size_of_fields(type, trailer_fields));
    read_task_and_time(&body, type, trailer);
    skip_fields(&body, type, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);
    if ((type & PERF_SAMPLE_CPU) != 0)
        trailer->cpu = tn_cursor_u32(&body);
}

TnPerfRecord *tn_perf_record_decode(const TnPerfHeader *header, TnPerfFrame *frame)
{
    g_assert(header->events->len > 0);

    const TnPerfEvent *event = find_event(header, frame);
    const TnPerfEvent *first = header->events->pdata[0];
    TnPerfRecord trailer = {.pid = TN_PERF_UNKNOWN, .tid = TN_PERF_UNKNOWN, .cpu = TN_PERF_UNKNOWN};
    g_autofree TnPerfRecord *record = NULL;

    if (frame->type == PERF_RECORD_SAMPLE) {
        record = decode_sample(event, frame);
        /* With no times on the mappings, the order of the file is the only one there is. */
        if (record != NULL && !first->sample_id_all)
            record->time = 0;
        return g_steal_pointer(&record);
    }
    if (first->sample_id_all && event != NULL)
        read_trailer(event, frame->body, &trailer);
    record = decode_side_record(frame, &trailer);
    if (record == NULL || frame->body.overrun)
        return NULL;
    record->time = trailer.time;
    record->cpu = trailer.cpu;
    return g_steal_pointer(&record);
}

#include "fdo/sample/perf_data.h"

#include "base/file.h"
#include "fdo/sample/perf_choice.h"
#include "fdo/sample/perf_queue.h"
#include "fdo/sample/spe.h"

/* How the CPU's counter, which stamps a trace, relates to the times of other records. */
typedef struct {
    uint64_t shift, multiplier, zero;
    uint64_t base, mask; /* for a counter of fewer than 64 bits */
} Clock;

/* `perf record --threads` writes a file for each thread, with no order among them.
 * The side records of all are read first, and the samples in a second pass. */
typedef enum {
    PASS_ALL,
    PASS_SIDE_RECORDS,
    PASS_SAMPLES
} Pass;

typedef struct {
    TnPerfHeader *header;
    TnPerfTally *tally;
    TnPerfQueue queue;
    Pass pass;
    Clock clock;
    bool has_spe;
    bool has_other_trace;
    bool truncated;
    uint64_t records;
    uint64_t unknown; /* samples of an event that the file does not describe */
    uint64_t lost_records, lost_samples;
    uint64_t bad_packets;
} PerfDataReader;

static void reader_clear(PerfDataReader *reader)
{
    tn_perf_queue_clear(&reader->queue);
    g_clear_pointer(&reader->tally, tn_perf_tally_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PerfDataReader, reader_clear)

static void read_clock(Clock *clock, TnCursor body)
{
    clock->shift = tn_cursor_u64(&body) % 64;
    clock->multiplier = tn_cursor_u64(&body);
    clock->zero = tn_cursor_u64(&body);
    clock->base = tn_cursor_u64(&body);
    clock->mask = tn_cursor_u64(&body);
    tn_cursor_u8(&body);
    if (tn_cursor_u8(&body) == 0)
        clock->mask = UINT64_MAX;
}

/* Returns 0 where there is no telling. */
static uint64_t clock_time(const Clock *clock, uint64_t ticks)
{
    if (ticks == 0 || clock->multiplier == 0)
        return 0;
    ticks = clock->base + ((ticks - clock->base) & clock->mask);

    uint64_t whole = ticks >> clock->shift;
    uint64_t part = ticks - (whole << clock->shift);

    return clock->zero + whole * clock->multiplier + (part * clock->multiplier >> clock->shift);
}

static void add_operation(PerfDataReader *reader, const TnSpeRecord *operation, uint32_t task,
                          uint32_t cpu)
{
    TnPerfRecord *record = tn_perf_record_new(TN_PERF_OPERATION, 0);
    uint64_t time = clock_time(&reader->clock, operation->timestamp);

    record->time = time != 0 ? time : reader->queue.newest;
    record->tid = operation->context;
    record->cpu = cpu;
    record->operation.ip = operation->ip;
    record->operation.target = operation->target;
    record->operation.traced_task = task;
    record->operation.timed = time != 0;
    tn_perf_queue_add(&reader->queue, record);
}

static void read_trace(PerfDataReader *reader, TnInput *input, TnCursor *body)
{
    TnSpeDecoder decoder = {.input = input, .size = tn_cursor_u64(body)};
    TnSpeRecord operation;

    tn_cursor_take(body, 2 * sizeof(uint64_t) + sizeof(uint32_t));

    uint32_t task = tn_cursor_u32(body);
    uint32_t cpu = tn_cursor_u32(body);

    if (body->overrun)
        return;
    reader->has_other_trace |= !reader->has_spe && decoder.size > 0;
    while (reader->has_spe && reader->pass != PASS_SIDE_RECORDS
           && tn_spe_next(&decoder, &operation)) {
        reader->records++;
        if (operation.retired)
            add_operation(reader, &operation, task, cpu);
    }
    reader->bad_packets += decoder.bad_packets;
    reader->truncated |= !tn_input_skip(input, decoder.size - decoder.done);
}

static void read_perf_record(PerfDataReader *reader, TnInput *input, TnPerfFrame *frame)
{
    TnCursor *body = &frame->body;

    switch (frame->type) {
    case TN_PERF_RECORD_FINISHED_ROUND:
        if (reader->pass == PASS_ALL)
            tn_perf_queue_mark(&reader->queue);
        break;
    case TN_PERF_RECORD_TIME_CONVERSION:
        read_clock(&reader->clock, *body);
        break;
    case TN_PERF_RECORD_TRACE_INFO:
        reader->has_spe = tn_cursor_u32(body) == TN_PERF_TRACE_ARM_SPE;
        if (reader->has_spe)
            tn_perf_tally_expect_late_samples(reader->tally);
        break;
    case TN_PERF_RECORD_TRACE:
        read_trace(reader, input, body);
        break;
    case TN_PERF_RECORD_TRACING_DATA:
        reader->truncated |= !tn_input_skip(input, (tn_cursor_u32(body) + UINT64_C(7)) / 8 * 8);
        break;
    default:
        if (reader->pass != PASS_SAMPLES)
            tn_perf_header_update(reader->header, frame->type, frame->misc, body);
    }
}

static void read_kernel_record(PerfDataReader *reader, TnPerfFrame *frame)
{
    bool is_sample = frame->type == PERF_RECORD_SAMPLE;

    if (reader->pass == (is_sample ? PASS_SIDE_RECORDS : PASS_SAMPLES))
        return;

    g_autofree TnPerfRecord *record = tn_perf_record_decode(reader->header, frame);

    reader->records += is_sample;
    if (frame->type == PERF_RECORD_LOST) {
        tn_cursor_u64(&frame->body);
        reader->lost_records += tn_cursor_u64(&frame->body);
    } else if (frame->type == PERF_RECORD_LOST_SAMPLES) {
        if ((frame->misc & TN_PERF_MISC_LOST_TO_FILTER) == 0)
            reader->lost_samples += tn_cursor_u64(&frame->body);
    } else if (record != NULL && is_sample && record->sample.event == NULL) {
        reader->unknown++;
    } else if (record != NULL && reader->pass == PASS_SAMPLES) {
        tn_perf_tally_add(record, reader->tally);
    } else if (record != NULL) {
        tn_perf_queue_add(&reader->queue, g_steal_pointer(&record));
    }
}

static bool read_frame(PerfDataReader *reader, TnInput *input, TnPerfFrame *frame, GError **error)
{
    bool from_kernel = frame->type < TN_PERF_RECORD_ATTRIBUTE;

    if (from_kernel && reader->header->events->len == 0)
        return tn_input_damaged(error, frame->offset, "a record comes before any event");
    if (frame->unpacked
        && (frame->type == TN_PERF_RECORD_TRACE || frame->type == TN_PERF_RECORD_TRACING_DATA))
        return tn_input_damaged(error, frame->offset, "a compressed record holds a trace");
    if (from_kernel)
        read_kernel_record(reader, frame);
    else
        read_perf_record(reader, input, frame);
    return !frame->body.overrun
        || tn_input_damaged(error, frame->offset, "a record of type %u does not fit its size",
                            frame->type);
}

static bool read_records(PerfDataReader *reader, TnInput *input, uint64_t end, GError **error)
{
    g_autoptr(TnPerfStream) stream = tn_perf_stream_new(input, reader->header->big_endian, end);
    TnPerfFrame frame;
    TnPerfStreamStatus status;

    while ((status = tn_perf_stream_next(stream, &frame, error)) == TN_PERF_STREAM_RECORD)
        if (!read_frame(reader, input, &frame, error))
            return false;
    reader->truncated |= status == TN_PERF_STREAM_CUT;
    return status != TN_PERF_STREAM_FAILED;
}

static bool read_part(PerfDataReader *reader, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(TnInput) input = tn_input_open(path, error);

    if (input == NULL)
        return false;

    bool ok = read_records(reader, input, UINT64_MAX, error);

    return tn_input_check(input, error) && (ok || tn_error_prefix(error, "%s", name));
}

static bool read_folder(PerfDataReader *reader, TnInput *input, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = tn_list_folder(folder, error);
    uint64_t start = tn_input_offset(input);

    if (names == NULL)
        return false;
    tn_perf_tally_expect_late_samples(reader->tally);
    for (reader->pass = PASS_SIDE_RECORDS; reader->pass <= PASS_SAMPLES; reader->pass++) {
        tn_input_seek(input, start);
        if (!read_records(reader, input, reader->header->records_end, error))
            return false;
        for (guint i = 0; i < names->len; i++)
            if (g_str_has_prefix(names->pdata[i], "data.")
                && !read_part(reader, folder, names->pdata[i], error))
                return false;
        tn_perf_queue_flush(&reader->queue);
    }
    return true;
}

static uint64_t total_lost(const PerfDataReader *reader)
{
    const GPtrArray *events = reader->header->events;

    /* Where the kernel counts losses by event, perf ends the file with the same losses again. */
    if (events->len > 0
        && (((const TnPerfEvent *)events->pdata[0])->read_format & TN_PERF_FORMAT_LOST) != 0)
        return MAX(reader->lost_records, reader->lost_samples);
    return reader->lost_records + reader->lost_samples;
}

static void warn_of_gaps(const PerfDataReader *reader, const char *name, TnEvents *events)
{
    if (reader->unknown > 0)
        tn_emit_warning(events,
                        "%s: %ju samples are of an event that the file does not "
                        "describe, and are left out",
                        name, (uintmax_t)reader->unknown);
    if (reader->bad_packets > 0)
        tn_emit_warning(events,
                        "%s: the Arm SPE trace has %ju damaged packets, whose samples are left out",
                        name, (uintmax_t)reader->bad_packets);
    if (reader->has_other_trace)
        tn_emit_warning(events,
                        "%s: it holds an instruction trace, which only perf can decode\n"
                        "Turn that into samples with `perf inject --itrace=i1000il --strip`.",
                        name);
}

bool tn_perf_data_read(TnInput *input, const char *folder, TnSamples *samples, TnEvents *events,
                       GError **error)
{
    g_assert(samples->binaries->len == 0);

    g_autoptr(TnPerfHeader) header = tn_perf_header_read(input, error);
    g_auto(PerfDataReader) reader = {.header = header,
                                     .tally = tn_perf_tally_new(samples->stacks != NULL)};
    const char *name = folder != NULL ? folder : tn_input_name(input);

    tn_perf_queue_init(&reader.queue, tn_perf_tally_add, reader.tally);
    if (header == NULL)
        return false;
    if (header->in_folder && folder == NULL)
        return tn_fail(error,
                       "this is one part of what `perf record --threads` wrote\n"
                       "Name the folder that holds it.");
    if (header->in_folder ? !read_folder(&reader, input, folder, error)
                          : !read_records(&reader, input, header->records_end, error))
        return false;
    tn_perf_queue_flush(&reader.queue);
    tn_perf_choose(header, reader.tally, samples, name, events);
    warn_of_gaps(&reader, name, events);
    samples->records = reader.records;
    samples->lost = total_lost(&reader);
    samples->truncated = reader.truncated || header->truncated;
    samples->host = g_steal_pointer(&header->host);
    samples->command = g_steal_pointer(&header->command);
    return true;
}

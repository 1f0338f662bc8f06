#include "tests/sample/fixture.h"

#include "base/file.h"
#include "fdo/sample/bytes.h"

#include <zstd.h>

enum {
    FIRST_ID = 100,
    ATTRIBUTE_SIZE = PERF_ATTR_SIZE_VER5
};

static const uint64_t common_fields =
    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;

static void put(const Fixture *fixture, GString *bytes, uint64_t value, size_t size)
{
    if ((fixture->form & FIXTURE_BIG_ENDIAN) != 0)
        value = GUINT64_SWAP_LE_BE(value) >> (64 - 8 * size);
    tn_put(bytes, value, size);
}

static void put_bytes(GString *bytes, const GString *more)
{
    g_string_append_len(bytes, more->str, (gssize)more->len);
}

static void put_padded(GString *bytes, const char *text)
{
    tn_put_string(bytes, text);
    tn_put_zeros(bytes, -(strlen(text) + 1) % 8);
}

static void put_record(const Fixture *fixture, GString *bytes, uint32_t type, uint16_t misc,
                       const GString *body)
{
    put(fixture, bytes, type, 4);
    put(fixture, bytes, misc, 2);
    put(fixture, bytes, TN_PERF_RECORD_HEADER_SIZE + body->len, 2);
    put_bytes(bytes, body);
}

static void put_task(const Fixture *fixture, GString *body, uint32_t pid, uint32_t tid)
{
    put(fixture, body, pid, 4);
    put(fixture, body, tid, 4);
}

static void put_stamp(Fixture *fixture, GString *body, uint32_t pid)
{
    put_task(fixture, body, pid, pid);
    put(fixture, body, fixture->time++, 8);
    put_task(fixture, body, fixture->cpu, 0);
}

static void add_side_record(Fixture *fixture, uint32_t type, uint16_t misc, uint32_t pid,
                            GString *body)
{
    put_stamp(fixture, body, pid);
    put(fixture, body, FIRST_ID + fixture->event, 8);
    put_record(fixture, fixture->records, type, misc, body);
}

Fixture *fixture_new(unsigned form, const FixtureEvent *events)
{
    Fixture *fixture = g_new(Fixture, 1);

    *fixture = (Fixture){form,
                         "aarch64",
                         g_array_new(FALSE, FALSE, sizeof *events),
                         g_string_new(NULL),
                         g_string_new(NULL),
                         .time = 1000};
    for (; events->name != NULL; events++)
        g_array_append_vals(fixture->events, events, 1);
    return fixture;
}

void fixture_free(Fixture *fixture)
{
    g_array_unref(fixture->events);
    g_string_free(fixture->records, TRUE);
    g_string_free(fixture->build_ids, TRUE);
    g_free(fixture);
}

void fixture_map(Fixture *fixture, uint32_t pid, uint64_t start, uint64_t size, uint64_t offset,
                 const char *path)
{
    g_autoptr(GString) body = g_string_new(NULL);

    put_task(fixture, body, pid, pid);
    put(fixture, body, start, 8);
    put(fixture, body, size, 8);
    put(fixture, body, offset, 8);
    put_padded(body, path);
    add_side_record(fixture, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, pid, body);
}

void fixture_exec(Fixture *fixture, uint32_t pid)
{
    g_autoptr(GString) body = g_string_new(NULL);

    put_task(fixture, body, pid, pid);
    put_padded(body, "app");
    add_side_record(fixture, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, pid, body);
}

void fixture_task(Fixture *fixture, uint32_t type, uint32_t pid, uint32_t tid, uint32_t parent)
{
    g_autoptr(GString) body = g_string_new(NULL);

    put_task(fixture, body, pid, parent);
    put_task(fixture, body, tid, parent);
    put(fixture, body, fixture->time, 8);
    add_side_record(fixture, type, 0, pid, body);
}

static size_t length_of(const uint64_t *list)
{
    size_t length = 0;

    while (list != NULL && list[length] != 0)
        length++;
    return length;
}

static void put_counter_values(const Fixture *fixture, GString *body, uint64_t format)
{
    uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | TN_PERF_FORMAT_LOST));
    int counters = (format & PERF_FORMAT_GROUP) != 0 ? 3 : 1;

    if (counters > 1)
        put(fixture, body, (uint64_t)counters, 8);
    for (int i = 0; i < __builtin_popcountll(format & times) + counters * each; i++)
        put(fixture, body, FIRST_ID, 8);
}

static void put_branches(const Fixture *fixture, GString *body, const FixtureEvent *event,
                         const uint64_t *branches)
{
    put(fixture, body, length_of(branches) / 2, 8);
    if ((event->branch_type & TN_PERF_BRANCH_HARDWARE_INDEX) != 0)
        put(fixture, body, 7, 8);
    for (size_t i = 0; i < length_of(branches); i += 2) {
        put(fixture, body, branches[i], 8);
        put(fixture, body, branches[i + 1], 8);
        put(fixture, body, 0, 8);
    }
}

void fixture_sample(Fixture *fixture, uint32_t pid, uint64_t ip, const uint64_t *chain,
                    const uint64_t *branches)
{
    const FixtureEvent *event = &g_array_index(fixture->events, FixtureEvent, fixture->event);
    g_autoptr(GString) body = g_string_new(NULL);

    put(fixture, body, FIRST_ID + fixture->event, 8);
    put(fixture, body, ip, 8);
    put_stamp(fixture, body, pid);
    if ((event->sample_type & PERF_SAMPLE_READ) != 0)
        put_counter_values(fixture, body, event->read_format);
    if ((event->sample_type & PERF_SAMPLE_CALLCHAIN) != 0) {
        put(fixture, body, length_of(chain), 8);
        for (size_t i = 0; i < length_of(chain); i++)
            put(fixture, body, chain[i], 8);
    }
    if ((event->sample_type & PERF_SAMPLE_RAW) != 0) {
        put(fixture, body, 12, 4);
        g_string_append(body, "twelve bytes");
    }
    if ((event->sample_type & PERF_SAMPLE_BRANCH_STACK) != 0)
        put_branches(fixture, body, event, branches);
    if ((event->sample_type & PERF_SAMPLE_WEIGHT) != 0)
        put(fixture, body, 99, 8);
    put_record(fixture, fixture->records, PERF_RECORD_SAMPLE,
               ip >> 63 != 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, body);
}

void fixture_switch_to(Fixture *fixture, uint32_t pid)
{
    g_autoptr(GString) body = g_string_new(NULL);

    put_task(fixture, body, pid, pid);
    add_side_record(fixture, PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT, 0, body);
}

void fixture_words(Fixture *fixture, uint32_t type, const uint64_t *words, size_t count)
{
    g_autoptr(GString) body = g_string_new(NULL);

    for (size_t i = 0; i < count; i++)
        put(fixture, body, words[i], 8);
    if (type < TN_PERF_RECORD_ATTRIBUTE)
        add_side_record(fixture, type, 0, 0, body);
    else
        put_record(fixture, fixture->records, type, 0, body);
}

void fixture_round(Fixture *fixture)
{
    fixture_words(fixture, TN_PERF_RECORD_FINISHED_ROUND, NULL, 0);
}

void fixture_trace_info(Fixture *fixture, uint32_t trace_type, uint32_t pmu_type)
{
    g_autoptr(GString) body = g_string_new(NULL);

    put_task(fixture, body, trace_type, 0);
    put(fixture, body, pmu_type, 8);
    put(fixture, body, 1, 8); /* a buffer for each CPU */
    put_record(fixture, fixture->records, TN_PERF_RECORD_TRACE_INFO, 0, body);
}

void fixture_trace(Fixture *fixture, uint32_t tid, const GString *trace)
{
    g_autoptr(GString) body = g_string_new(NULL);
    size_t padding = -trace->len % 8;

    put(fixture, body, trace->len + padding, 8);
    put(fixture, body, fixture->records->len, 8); /* its place in the CPU's buffer */
    put(fixture, body, 0, 8);
    put_task(fixture, body, fixture->cpu, tid);
    put_task(fixture, body, fixture->cpu, 0);
    put_record(fixture, fixture->records, TN_PERF_RECORD_TRACE, 0, body);
    put_bytes(fixture->records, trace);
    tn_put_zeros(fixture->records, padding);
}

void fixture_build_id(Fixture *fixture, const char *path, const char *hex, bool sized)
{
    g_autoptr(GString) body = g_string_new(NULL);

    put(fixture, body, UINT32_MAX, 4);
    tn_put_hex(body, hex, TN_PERF_BUILD_ID_SIZE);
    tn_put(body, sized ? strlen(hex) / 2 : 0, 4);
    put_padded(body, path);
    put_record(fixture, fixture->build_ids, TN_PERF_RECORD_BUILD_ID,
               PERF_RECORD_MISC_USER | (sized ? TN_PERF_MISC_BUILD_ID_SIZE : 0), body);
}

static void put_attribute(const Fixture *fixture, GString *bytes, guint index)
{
    const FixtureEvent *event = &g_array_index(fixture->events, FixtureEvent, index);
    bool from_top = (fixture->form & FIXTURE_BIG_ENDIAN) != 0;
    int place = from_top ? 63 - TN_PERF_FLAG_SAMPLE_ID_ALL : TN_PERF_FLAG_SAMPLE_ID_ALL;
    const uint64_t words[] = {event->config,
                              1,
                              common_fields | event->sample_type,
                              event->read_format,
                              UINT64_C(1) << place,
                              0,
                              0,
                              0,
                              event->branch_type,
                              0,
                              0,
                              0,
                              0};

    put_task(fixture, bytes, event->type, ATTRIBUTE_SIZE);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put(fixture, bytes, words[i], 8);
}

static void put_text(const Fixture *fixture, GString *bytes, const char *text)
{
    put(fixture, bytes, strlen(text) / 8 * 8 + 8, 4);
    put_padded(bytes, text);
}

static const unsigned features[] = {TN_PERF_FEATURE_BUILD_ID, TN_PERF_FEATURE_HOST,
                                    TN_PERF_FEATURE_ARCHITECTURE, TN_PERF_FEATURE_EVENT_NAMES};

static void put_feature(const Fixture *fixture, GString *bytes, unsigned feature)
{
    if (feature == TN_PERF_FEATURE_BUILD_ID) {
        put_bytes(bytes, fixture->build_ids);
    } else if (feature != TN_PERF_FEATURE_EVENT_NAMES) {
        put_text(fixture, bytes, feature == TN_PERF_FEATURE_HOST ? "node7" : fixture->architecture);
    } else {
        put_task(fixture, bytes, fixture->events->len, ATTRIBUTE_SIZE);
        for (guint i = 0; i < fixture->events->len; i++) {
            put_attribute(fixture, bytes, i);
            put(fixture, bytes, 1, 4);
            put_text(fixture, bytes, g_array_index(fixture->events, FixtureEvent, i).name);
            put(fixture, bytes, FIRST_ID + i, 8);
        }
    }
}

/* The pieces are small and odd, so that many records straddle two of them. */
static void put_records(const Fixture *fixture, GString *file)
{
    enum {
        PIECE = 53
    };
    bool padded = (fixture->form & FIXTURE_ZSTD_PADDED) != 0;

    if (!padded && (fixture->form & FIXTURE_ZSTD) == 0) {
        put_bytes(file, fixture->records);
        return;
    }

    ZSTD_CStream *zstd = ZSTD_createCStream();

    ZSTD_initCStream(zstd, 1);
    for (size_t done = 0; done < fixture->records->len; done += PIECE) {
        char packed[4 * PIECE];
        ZSTD_inBuffer in = {fixture->records->str + done, MIN(PIECE, fixture->records->len - done)};
        ZSTD_outBuffer out = {packed, sizeof packed, 0};
        g_autoptr(GString) body = g_string_new(NULL);

        ZSTD_compressStream(zstd, &out, &in);
        g_assert_cmpuint(ZSTD_flushStream(zstd, &out), ==, 0);
        if (padded)
            put(fixture, body, out.pos, 8);
        g_string_append_len(body, packed, (gssize)out.pos);
        tn_put_zeros(body, padded ? -out.pos % 8 : 0);
        put_record(fixture, file,
                   padded ? TN_PERF_RECORD_COMPRESSED_PADDED : TN_PERF_RECORD_COMPRESSED, 0, body);
    }
    ZSTD_freeCStream(zstd);
}

static void put_pipe(const Fixture *fixture, GString *file)
{
    put(fixture, file, TN_PERF_PIPE_HEADER_SIZE, 8);
    for (guint i = 0; i < fixture->events->len; i++) {
        g_autoptr(GString) body = g_string_new(NULL);

        put_attribute(fixture, body, i);
        put(fixture, body, FIRST_ID + i, 8);
        put_record(fixture, file, TN_PERF_RECORD_ATTRIBUTE, 0, body);
    }
    for (size_t i = 1; i < G_N_ELEMENTS(features); i++) {
        g_autoptr(GString) body = g_string_new(NULL);

        put(fixture, body, features[i], 8);
        put_feature(fixture, body, features[i]);
        put_record(fixture, file, TN_PERF_RECORD_FEATURE, 0, body);
    }
    put_bytes(file, fixture->build_ids);
    put_records(fixture, file);
}

static void put_features(const Fixture *fixture, GString *file)
{
    g_autoptr(GString) bodies = g_string_new(NULL);
    size_t first = file->len + G_N_ELEMENTS(features) * TN_PERF_SECTION_SIZE;

    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        size_t start = bodies->len;

        put_feature(fixture, bodies, features[i]);
        put(fixture, file, first + start, 8);
        put(fixture, file, bodies->len - start, 8);
    }
    put_bytes(file, bodies);
}

static void put_file(const Fixture *fixture, GString *file)
{
    g_autoptr(GString) records = g_string_new(NULL);
    size_t count = fixture->events->len;
    size_t entry_size = ATTRIBUTE_SIZE + TN_PERF_SECTION_SIZE;
    size_t table = TN_PERF_FILE_HEADER_SIZE + 8 * count;
    uint64_t present = 0;

    put_records(fixture, records);
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        present |= 1U << features[i];

    const uint64_t header[] = {TN_PERF_FILE_HEADER_SIZE,
                               entry_size,
                               table,
                               count * entry_size,
                               table + count * entry_size,
                               records->len,
                               0,
                               0,
                               present,
                               0,
                               0,
                               0};

    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        put(fixture, file, header[i], 8);
    for (guint i = 0; i < count; i++)
        put(fixture, file, FIRST_ID + i, 8);
    for (guint i = 0; i < count; i++) {
        put_attribute(fixture, file, i);
        put(fixture, file, TN_PERF_FILE_HEADER_SIZE + 8 * i, 8);
        put(fixture, file, 8, 8);
    }
    put_bytes(file, records);
    put_features(fixture, file);
}

GString *fixture_finish(const Fixture *fixture)
{
    GString *file = g_string_new(
        (fixture->form & FIXTURE_BIG_ENDIAN) != 0 ? TN_PERF_MAGIC_BIG_ENDIAN : TN_PERF_MAGIC);

    ((fixture->form & FIXTURE_PIPE) != 0 ? put_pipe : put_file)(fixture, file);
    return file;
}

static void put_packet(GString *trace, uint8_t header, uint64_t payload)
{
    tn_put(trace, header, 1);
    tn_put(trace, payload, 1U << (header >> 4 & 3));
}

static uint64_t with_exception_level(uint64_t address)
{
    uint64_t top = address >> 63 != 0 ? 0xc0 : 0x80;

    return (address & ~(UINT64_C(0xff) << 56)) | top << 56;
}

void fixture_put_operation(GString *trace, const FixtureOperation *operation)
{
    put_packet(trace, 0xb0, with_exception_level(operation->ip));
    if (operation->context != 0)
        put_packet(trace, 0x65, operation->context);
    put_packet(trace, operation->target != 0 ? 0x4a : 0x49, operation->target != 0);
    put_packet(trace, 0x52, (operation->speculative ? 0 : 1 << 1) | operation->not_taken << 6);
    put_packet(trace, 0x98, 17); /* a latency, and then one with a two-byte header */
    tn_put(trace, 0x20, 1);
    put_packet(trace, 0x99, 5);
    tn_put_zeros(trace, 3);
    if (operation->target != 0)
        put_packet(trace, 0xb1, with_exception_level(operation->target));
    else
        put_packet(trace, 0xb2, 0x7ffc0000); /* the address that it loaded from */
    if (operation->timestamp != 0)
        put_packet(trace, 0x71, operation->timestamp);
    else
        tn_put(trace, 1, 1);
}

void write_afresh(const char *path, const void *bytes, size_t size)
{
    g_assert_true(tn_remove_tree(path, NULL) && tn_write_file(path, bytes, size, NULL));
}

static void describe_counts(GPtrArray *lines, const char *table, const char *path,
                            const TnCounts *counts)
{
    g_autoptr(GArray) sorted = tn_counts_sorted(counts);

    for (guint i = 0; i < sorted->len; i++) {
        const TnCount *entry = &g_array_index(sorted, TnCount, i);
        const uint64_t ends[] = {entry->from, entry->to};
        GString *line = g_string_new(NULL);

        g_string_printf(line, "%s %s", table, path);
        for (int end = 0; end < (g_str_equal(table, "ip") ? 1 : 2); end++)
            if (ends[end] == TN_OFFSET_OUTSIDE)
                g_string_append(line, " -");
            else
                g_string_append_printf(line, " %" G_GINT64_MODIFIER "x", ends[end]);
        g_string_append_printf(line, " %" G_GUINT64_FORMAT "\n", entry->count);
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
}

static void describe_stack(GPtrArray *lines, const TnSamples *samples,
                           const TnRecordedWeight *stack)
{
    GString *line = g_string_new("stack");

    for (uint64_t at = stack->frame; at != TN_NO_FRAME;) {
        const TnRecordedFrame *frame = tn_stack_set_at(samples->stacks, at);

        if (frame->binary == TN_NO_BINARY)
            g_string_append(line, " -");
        else if (frame->binary == TN_LABELLED)
            g_string_append_printf(line, " %s", tn_stack_set_label_of(samples->stacks, at)->name);
        else
            g_string_append_printf(
                line, " %s+%" G_GINT64_MODIFIER "x",
                ((TnSampledBinary *)samples->binaries->pdata[frame->binary])->path,
                frame->offset + (at != stack->frame));
        at = frame->caller;
    }
    g_string_append_printf(line, " %" G_GUINT64_FORMAT "\n", stack->weight);
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

static void describe_thread(GPtrArray *lines, const TnSamples *samples,
                            const TnSampledThread *thread)
{
    for (guint i = 0; i < thread->weights->len; i++)
        describe_stack(lines, samples, &g_array_index(thread->weights, TnRecordedWeight, i));
    if (thread->id.tid != 0)
        g_ptr_array_add(lines,
                        g_strdup_printf("thread %s %u of rank %d, %u slots\n", thread->name,
                                        thread->id.tid, thread->id.rank, thread->timeline->len));
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char *describe_samples(const TnSamples *samples)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < samples->binaries->len; i++) {
        const TnSampledBinary *binary = samples->binaries->pdata[i];

        describe_counts(lines, "ip", binary->path, &binary->ips);
        describe_counts(lines, "range", binary->path, &binary->ranges);
        describe_counts(lines, "branch", binary->path, &binary->branches);
    }
    for (guint i = 0; samples->stacks != NULL && i < samples->stacks->threads->len; i++)
        describe_thread(lines, samples, samples->stacks->threads->pdata[i]);
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("", (char **)lines->pdata);
}

#include "fdo/gcda/counters.h"

#include "base/cursor.h"
#include "fdo/sample/bytes.h"

static const uint32_t magic = 0x67636461;
static const uint32_t tag_function = 0x01000000;
static const uint32_t tag_arcs = 0x01a10000;
static const uint32_t tag_object_summary = 0xa1000000;
static const uint32_t tag_program_summary = 0xa3000000;

/* Each power of two has four buckets. */
static unsigned bucket_of(uint64_t count)
{
    if (count < 4)
        return (unsigned)count;

    unsigned power = 63 - (unsigned)__builtin_clzll(count);

    return 4 * (power - 1) + (unsigned)(count >> (power - 2) & 3);
}

void tn_counters_summarize(TnCounterSummary *summary, const TnGraph *graph, const uint64_t *flow)
{
    for (guint i = 0; i < graph->arcs->len; i++) {
        unsigned bucket = bucket_of(flow[i]);

        if (!g_array_index(graph->arcs, TnArc, i).counted)
            continue;
        if (summary->histogram[bucket].counters++ == 0
            || flow[i] < summary->histogram[bucket].lowest)
            summary->histogram[bucket].lowest = flow[i];
        summary->histogram[bucket].total += flow[i];
        summary->counters++;
        summary->total += flow[i];
        summary->highest = MAX(summary->highest, flow[i]);
    }
}

static void put_record(GString *file, const TnNotes *notes, uint32_t tag, const GString *body)
{
    tn_put(file, tag, 4);
    tn_put(file, notes->major >= 12 ? body->len : body->len / 4, 4);
    g_string_append_len(file, body->str, (gssize)body->len);
}

static void put_histogram(GString *body, const TnCounterSummary *summary)
{
    uint32_t used[(TN_HISTOGRAM_SIZE + 31) / 32] = {0};

    for (unsigned i = 0; i < TN_HISTOGRAM_SIZE; i++)
        used[i / 32] |= (uint32_t)(summary->histogram[i].counters > 0) << i % 32;
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        tn_put(body, used[i], 4);
    for (unsigned i = 0; i < TN_HISTOGRAM_SIZE; i++) {
        if (summary->histogram[i].counters == 0)
            continue;
        tn_put(body, summary->histogram[i].counters, 4);
        tn_put(body, summary->histogram[i].lowest, 8);
        tn_put(body, summary->histogram[i].total, 8);
    }
}

static void put_summary(GString *file, const TnNotes *notes, const TnCounterSummary *summary)
{
    enum {
        RUNS = 1
    };
    g_autoptr(GString) body = g_string_new(NULL);

    if (notes->major >= 9) {
        tn_put(body, RUNS, 4);
        tn_put(body, MIN(summary->highest, UINT32_MAX), 4);
        put_record(file, notes, tag_object_summary, body);
        return;
    }
    tn_put(body, 0, 4); /* a checksum, which only the run-time library reads */
    tn_put(body, summary->counters, 4);
    tn_put(body, RUNS, 4);
    tn_put(body, summary->total, 8);
    tn_put(body, summary->highest, 8); /* of one run */
    tn_put(body, summary->highest, 8); /* summed over the runs */
    put_histogram(body, summary);
    put_record(file, notes, tag_program_summary, body);
}

GString *tn_counters_begin(const TnNotes *notes, const TnCounterSummary *summary)
{
    GString *file = g_string_new(NULL);

    tn_put(file, magic, 4);
    tn_put(file, notes->version, 4);
    tn_put(file, notes->stamp, 4);
    if (notes->major >= 12)
        tn_put(file, 0, 4);
    put_summary(file, notes, summary);
    return file;
}

void tn_counters_add(GString *file, const TnNotes *notes, const TnGraph *graph,
                     const uint64_t *flow)
{
    g_autoptr(GString) body = g_string_new(NULL);

    tn_put(body, graph->id, 4);
    tn_put(body, graph->line_checksum, 4);
    tn_put(body, graph->graph_checksum, 4);
    put_record(file, notes, tag_function, body);
    if (flow == NULL)
        return;
    g_string_truncate(body, 0);
    for (guint i = 0; i < graph->arcs->len; i++)
        if (g_array_index(graph->arcs, TnArc, i).counted)
            tn_put(body, flow[i], 8);
    put_record(file, notes, tag_arcs, body);
}

void tn_counters_end(GString *file)
{
    tn_put(file, 0, 4);
}

/* From GCC 11 on, counts that are all zero are left out, and their length is negative. */
void tn_counters_read(const void *bytes, size_t size, int major,
                      void (*visit)(gint64 key, uint64_t total, void *data), void *data)
{
    TnCursor file = tn_cursor(bytes, size);
    bool is_counts = tn_cursor_u32(&file) == magic;
    gint64 key = 0;

    tn_cursor_take(&file, major >= 12 ? 12 : 8);
    while (is_counts && tn_cursor_left(&file) >= 8) {
        uint32_t tag = tn_cursor_u32(&file);
        uint32_t stated = tn_cursor_u32(&file);
        uint64_t length = stated > INT32_MAX ? 0 : stated;
        TnCursor body = tn_cursor_slice(&file, major >= 12 ? length : 4 * length);
        uint64_t total = 0;

        if (tag == tag_function) {
            uint32_t id = tn_cursor_u32(&body);

            key = tn_counters_key(id, tn_cursor_u32(&body));
        }
        while (tag == tag_arcs && tn_cursor_left(&body) >= 8)
            total += tn_cursor_u64(&body);
        if (tag == tag_arcs && !file.overrun)
            visit(key, total, data);
    }
}

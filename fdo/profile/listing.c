#include "fdo/profile/listing.h"

#include "binary/symbolize.h"
#include "fdo/profile/annotate.h"

#include <string.h>

typedef struct {
    const TnEvidence *evidence;
    GMutex lock;
    GArray *lines; /* of TnListedLine, with repeats */
} LineCollector;

static int compare_lines(const void *left, const void *right)
{
    const TnListedLine *a = left, *b = right;

    return a->file != b->file ? strcmp(a->file, b->file)
                              : (a->line > b->line) - (a->line < b->line);
}

/* The counts of one compiled function are of the same runs, and those of its clones add up. */
static void join_repeats(GArray *lines, bool add_counts)
{
    guint kept = 0;

    g_array_sort(lines, compare_lines);
    for (guint i = 0; i < lines->len; i++) {
        const TnListedLine *line = &g_array_index(lines, TnListedLine, i);
        TnListedLine *last = &g_array_index(lines, TnListedLine, MAX(kept, 1) - 1);

        if (kept == 0 || compare_lines(last, line) != 0) {
            g_array_index(lines, TnListedLine, kept++) = *line;
            continue;
        }
        last->samples = tn_count_sum(last->samples, line->samples);
        last->count =
            add_counts ? tn_count_sum(last->count, line->count) : MAX(last->count, line->count);
    }
    g_array_set_size(lines, kept);
}

static TnListedLine outermost_line(const TnSourceFunction *function, const TnSourceSpan *span)
{
    const TnInlineFrame *frames = &g_array_index(function->frames, TnInlineFrame, 0);
    const char *file = span->frame == 0 ? span->file : function->file;
    uint32_t line = span->location.line;

    for (uint32_t frame = span->frame; frame != 0; frame = frames[frame].caller)
        line = frames[frame].call_site.line;
    /* So that no sample is lost, code of no line counts on the declaration. */
    if (line == 0) {
        file = function->file;
        line = frames[0].declaration_line;
    }
    return (TnListedLine){.file = tn_source_path(function, file), .line = line};
}

static void list_function(const TnSourceFunction *function, void *data)
{
    LineCollector *lister = data;
    g_autoptr(TnFlow) flow = tn_flow_new(lister->evidence, function->parts);
    g_autofree uint64_t *counts =
        tn_annotate_spans(function, flow, &lister->evidence->decoder, NULL);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(TnListedLine));

    for (guint i = 0; i < function->spans->len; i++) {
        const TnSourceSpan *span = &g_array_index(function->spans, TnSourceSpan, i);
        TnListedLine line = outermost_line(function, span);

        line.samples = tn_evidence_samples_in(lister->evidence, span->start, span->end);
        line.count = span->frame != 0 || span->location.line != 0 ? counts[i] : 0;
        if (line.file != NULL && line.line != 0)
            g_array_append_val(lines, line);
    }
    join_repeats(lines, false);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lister->lock);
    g_array_append_vals(lister->lines, lines->data, lines->len);
}

static GArray *addresses_of(const TnEvidence *evidence, GPtrArray *symbols)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    const TnSymbol *previous = NULL;

    for (guint i = 0; i < evidence->ips->len; i++) {
        uint64_t address = g_array_index(evidence->ips, TnCount, i).from;
        const TnSymbol *symbol = tn_symbols_at(evidence->symbols, address);

        if (symbol != NULL && symbol != previous
            && g_ptr_array_find(symbols, tn_symbol_origin(symbol->name), NULL))
            g_array_append_val(addresses, address);
        previous = symbol;
    }
    return addresses;
}

static bool list_binary(LineCollector *lister, GPtrArray *symbols, GError **error)
{
    const TnEvidence *evidence = lister->evidence;
    g_autoptr(GArray) addresses = addresses_of(evidence, symbols);

    return tn_evidence_symbolize(evidence, addresses, list_function, lister, error);
}

GArray *tn_listing_lines(const TnOverview *overview, const char *path, GPtrArray *symbols,
                         GError **error)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(TnListedLine));
    LineCollector lister = {.lines = lines};
    bool listed = true;

    g_mutex_init(&lister.lock);
    for (guint i = 0; listed && i < overview->samples->binaries->len; i++) {
        const TnSampledBinary *sampled = overview->samples->binaries->pdata[i];

        lister.evidence = g_hash_table_lookup(overview->evidence, sampled);
        if (lister.evidence != NULL && strcmp(sampled->path, path) == 0)
            listed = list_binary(&lister, symbols, error);
    }
    g_mutex_clear(&lister.lock);
    join_repeats(lines, true);
    return listed ? g_steal_pointer(&lines) : NULL;
}

#include "fdo/profile/flow.h"

#include "fdo/profile/body.h"
#include "fdo/profile/estimate.h"

#include <string.h>

/* A range that runs out of the function comes of a lost record or an interrupt. */
static void copy_ranges(TnFlow *flow, const GArray *ranges, const TnAddressRange *part)
{
    guint end = tn_address_search(ranges, part->end);

    for (guint i = tn_address_search(ranges, part->start); i < end; i++)
        if (g_array_index(ranges, TnCount, i).to < part->end)
            g_array_append_val(flow->ranges, g_array_index(ranges, TnCount, i));
}

static void copy_branches(TnFlow *flow, const GArray *branches, const TnAddressRange *part)
{
    guint first = tn_address_search(branches, part->start);
    guint end = tn_address_search(branches, part->end);

    if (first < end)
        g_array_append_vals(flow->branches, &g_array_index(branches, TnCount, first), end - first);
}

/* GCC splits `f` into a head and `f.part.0`. The call between them is no new entry into `f`. */
static bool continues_itself(const TnSymbols *symbols, uint64_t from, uint64_t entry)
{
    const TnSymbol *caller = tn_symbols_at(symbols, from), *callee = tn_symbols_at(symbols, entry);

    return caller != NULL && callee != NULL && strstr(callee->name, ".part.") != NULL
        && strstr(caller->name, ".part.") == NULL
        && tn_symbol_origin(caller->name) == tn_symbol_origin(callee->name);
}

static uint64_t count_entries(const TnEvidence *evidence, const GArray *parts)
{
    uint64_t entry = g_array_index(parts, TnAddressRange, 0).start, entries = 0;
    guint end = tn_address_search(evidence->arrivals, entry + 1);

    for (guint i = tn_address_search(evidence->arrivals, entry); i < end; i++) {
        const TnCount *arrival = &g_array_index(evidence->arrivals, TnCount, i);

        if (tn_address_ranges_hold(parts, arrival->to)) {
            TnInstruction source = tn_decode(&evidence->decoder, arrival->to);

            if (!tn_instruction_is_call(&source))
                continue;
        }
        if (!continues_itself(evidence->symbols, arrival->to, entry))
            entries = tn_count_sum(entries, arrival->count);
    }
    return entries;
}

TnFlow *tn_flow_new(const TnEvidence *evidence, const GArray *parts)
{
    TnFlow *flow = g_new0(TnFlow, 1);

    flow->ranges = g_array_new(FALSE, FALSE, sizeof(TnCount));
    flow->branches = g_array_new(FALSE, FALSE, sizeof(TnCount));
    if (evidence->ranges->len == 0) {
        flow->entries = tn_estimate_flow(evidence, parts, flow->ranges, flow->branches);
        return flow;
    }
    for (guint i = 0; i < parts->len; i++) {
        copy_ranges(flow, evidence->ranges, &g_array_index(parts, TnAddressRange, i));
        copy_branches(flow, evidence->branches, &g_array_index(parts, TnAddressRange, i));
    }
    flow->entries = count_entries(evidence, parts);
    return flow;
}

void tn_flow_free(TnFlow *flow)
{
    g_array_unref(flow->ranges);
    g_array_unref(flow->branches);
    g_free(flow);
}

uint64_t *tn_flow_byte_counts(const TnFlow *flow, const TnDecoder *decoder,
                              const TnAddressRange *part)
{
    uint64_t size = part->end - part->start;
    uint64_t *counts = g_new0(uint64_t, size + 1);

    /* First the change at each byte, then the running sum. */
    for (guint i = 0; i < flow->ranges->len; i++) {
        const TnCount *range = &g_array_index(flow->ranges, TnCount, i);

        if (range->from < part->start || range->to >= part->end)
            continue;
        uint64_t end = range->to + tn_decode(decoder, range->to).size;
        counts[range->from - part->start] += MIN(range->count, TN_COUNT_LIMIT);
        counts[MIN(end, part->end) - part->start] -= MIN(range->count, TN_COUNT_LIMIT);
    }
    for (uint64_t i = 1; i < size; i++)
        counts[i] += counts[i - 1];
    return counts;
}

#include "fdo/profile/evidence.h"

#include "base/error.h"
#include "binary/address.h"
#include "fdo/profile/body.h"
#include "fdo/stale/edits.h"

static uint64_t address_of(const TnElf *elf, uint64_t offset)
{
    uint64_t address;

    return tn_elf_offset_to_address(elf, offset, &address) ? address : TN_OFFSET_OUTSIDE;
}

/* With `whole`, drops a pair unless both of its ends are in the code. */
static GArray *translate(const TnElf *elf, const TnCounts *counts, bool whole)
{
    GArray *array = tn_counts_sorted(counts);
    guint kept = 0;

    for (guint i = 0; i < array->len; i++) {
        TnCount pair = g_array_index(array, TnCount, i);

        pair.from = address_of(elf, pair.from);
        pair.to = address_of(elf, pair.to);
        if (whole && (pair.from > pair.to || pair.to == TN_OFFSET_OUTSIDE))
            continue;
        g_array_index(array, TnCount, kept++) = pair;
    }
    g_array_set_size(array, kept);
    tn_address_sort(array);
    return array;
}

static GArray *reversed(const GArray *branches)
{
    GArray *array = g_array_sized_new(FALSE, FALSE, sizeof(TnCount), branches->len);

    for (guint i = 0; i < branches->len; i++) {
        const TnCount *branch = &g_array_index(branches, TnCount, i);
        TnCount arrival = {branch->to, branch->from, branch->count};

        g_array_append_val(array, arrival);
    }
    tn_address_sort(array);
    return array;
}

static bool find_samples(TnEvidence *evidence, const TnSamples *samples, bool *never_hit,
                         GError **error)
{
    GError *failure = NULL;

    evidence->sampled = tn_samples_find(samples, tn_elf_path(evidence->elf),
                                        tn_elf_build_id(evidence->elf), &failure);
    if (failure == NULL)
        return true;
    if (never_hit != NULL)
        *never_hit = g_error_matches(failure, TN_ERROR, TN_ERROR_NOT_FOUND);
    g_propagate_error(error, failure);
    return false;
}

TnEvidence *tn_evidence_open(const TnSamples *samples, const char *path, bool *never_hit,
                             GError **error)
{
    g_autoptr(TnEvidence) evidence = g_new0(TnEvidence, 1);

    evidence->elf = tn_elf_open(path, error);
    if (evidence->elf == NULL || !find_samples(evidence, samples, never_hit, error))
        return NULL;
    if (!tn_decoder_init(&evidence->decoder, evidence->elf, error))
        return NULL;

    evidence->ips = translate(evidence->elf, &evidence->sampled->ips, true);
    evidence->ranges = translate(evidence->elf, &evidence->sampled->ranges, true);
    evidence->branches = translate(evidence->elf, &evidence->sampled->branches, false);
    evidence->arrivals = reversed(evidence->branches);
    if (evidence->ips->len == 0 && evidence->ranges->len == 0
        && evidence->sampled->ips.length + evidence->sampled->ranges.length > 0) {
        tn_fail(error,
                "%s: none of its samples is in its code\n"
                "Name the binary that ran, not its separate debug file or another build.",
                path);
        return NULL;
    }
    evidence->symbols = tn_symbols_read(evidence->elf);
    return g_steal_pointer(&evidence);
}

void tn_evidence_free(TnEvidence *evidence)
{
    if (evidence == NULL)
        return;
    g_clear_pointer(&evidence->ips, g_array_unref);
    g_clear_pointer(&evidence->ranges, g_array_unref);
    g_clear_pointer(&evidence->branches, g_array_unref);
    g_clear_pointer(&evidence->arrivals, g_array_unref);
    tn_symbols_free(evidence->symbols);
    tn_elf_free(evidence->elf);
    g_free(evidence);
}

GArray *tn_evidence_addresses(const TnEvidence *evidence)
{
    const GArray *counts = evidence->ranges->len > 0 ? evidence->ranges : evidence->ips;
    GArray *addresses = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), counts->len);

    for (guint i = 0; i < counts->len; i++)
        g_array_append_val(addresses, g_array_index(counts, TnCount, i).from);
    return addresses;
}

typedef struct {
    TnEdits *edits;
    TnFunctionVisitor visit;
    void *data;
} Mover;

static void visit_moved(const TnSourceFunction *function, void *data)
{
    const Mover *mover = data;

    tn_edits_visit(mover->edits, function, mover->visit, mover->data);
}

bool tn_evidence_symbolize(const TnEvidence *evidence, const GArray *addresses,
                           TnFunctionVisitor visit, void *data, GError **error)
{
    Mover mover = {evidence->sampled->edits, visit, data};

    return tn_symbolize(evidence->elf, evidence->symbols, addresses,
                        mover.edits != NULL ? visit_moved : visit,
                        mover.edits != NULL ? &mover : data, error);
}

uint64_t tn_evidence_samples_in(const TnEvidence *evidence, uint64_t start, uint64_t end)
{
    guint last = tn_address_search(evidence->ips, end);
    uint64_t samples = 0;

    for (guint i = tn_address_search(evidence->ips, start); i < last; i++)
        samples = tn_count_sum(samples, g_array_index(evidence->ips, TnCount, i).count);
    return samples;
}

/* One binary with its samples, moved from file offsets to the addresses that DWARF speaks of. */
#pragma once

#include "binary/cpu.h"
#include "binary/symbolize.h"
#include "fdo/sample/samples.h"

/* Threads may share it, apart from `elf` as binary/elf.h says. */
typedef struct {
    TnElf *elf;
    TnSymbols *symbols;
    TnDecoder decoder;
    const TnSampledBinary *sampled;
    /* Arrays of TnCount, ordered by `from`. What is not in the binary's code is left out, but for
     * the far end of a branch, which is TN_OFFSET_OUTSIDE. */
    GArray *ips;
    GArray *ranges;
    GArray *branches;
    GArray *arrivals; /* the branches again, with `from` and `to` exchanged */
} TnEvidence;

/* Fails as tn_samples_find() does if the samples are of another build, or never hit the binary;
 * `*never_hit` (optional) tells the two apart. `samples` must outlive the result. */
TnEvidence *tn_evidence_open(const TnSamples *samples, const char *path, bool *never_hit,
                             GError **error);
void tn_evidence_free(TnEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnEvidence, tn_evidence_free)

/* A new sorted array of uint64_t: an address in every stretch of code that has counts. */
GArray *tn_evidence_addresses(const TnEvidence *evidence);

/* tn_symbolize(), in terms of today's sources where the binary is of an older release. */
bool tn_evidence_symbolize(const TnEvidence *evidence, const GArray *addresses,
                           TnFunctionVisitor visit, void *data, GError **error);

/* The plain samples from `start` up to, but not at, `end`. */
uint64_t tn_evidence_samples_in(const TnEvidence *evidence, uint64_t start, uint64_t end);

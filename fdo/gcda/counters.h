/* GCC's counts file (.gcda), which is framed as its notes file is.
 *
 *     file     = "gcda", version, stamp, checksum (GCC 12 on), summary, { function, arcs }..., 0
 *     summary  = runs, the highest count in the program; up to GCC 8 with a histogram of all counts
 *     function = id, line checksum, graph checksum
 *     arcs     = a 64-bit count for each arc that is off the spanning tree */
#pragma once

#include "fdo/gcda/notes.h"

#define TN_HISTOGRAM_SIZE 252

/* GCC judges what is hot against the whole program, so every file carries this. */
typedef struct {
    uint32_t counters;
    uint64_t total, highest;
    struct {
        uint32_t counters;
        uint64_t lowest, total;
    } histogram[TN_HISTOGRAM_SIZE];
} TnCounterSummary;

/* `flow` has a count for each of the graph's arcs. */
void tn_counters_summarize(TnCounterSummary *summary, const TnGraph *graph, const uint64_t *flow);

GString *tn_counters_begin(const TnNotes *notes, const TnCounterSummary *summary);
/* With no `flow`, the function is only listed. */
void tn_counters_add(GString *file, const TnNotes *notes, const TnGraph *graph,
                     const uint64_t *flow);
void tn_counters_end(GString *file);

/* A function's id and its line checksum, which together tell it from any other. */
static inline gint64 tn_counters_key(uint32_t id, uint32_t line_checksum)
{
    return (gint64)((uint64_t)id << 32 | line_checksum);
}

/* Calls VISIT with the sum of each function's arc counts in a file that GCC of that major version
 * wrote. Stops at the first record that is damaged. */
void tn_counters_read(const void *bytes, size_t size, int major,
                      void (*visit)(gint64 key, uint64_t total, void *data), void *data);

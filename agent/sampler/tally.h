/* The recording as it grows in memory: samples in, counts by binary and offset out. */
#pragma once

#include "agent/sampler/maps.h"

#include <stdbool.h>
#include <stdio.h>

/* A taken branch, by run-time address. */
typedef struct {
    uint64_t from;
    uint64_t to;
} TnJump;

typedef struct {
    uint32_t section; /* TN_SECTION_IPS, _RANGES or _BRANCHES; 0 marks a free slot */
    uint32_t binary;  /* the one that it is listed under */
    TnRecordedBranch value;
} TnTallied;

typedef struct {
    TnRecordingHeader header;
    TnBinaries binaries;
    TnTallied *slots; /* a hash table */
    size_t capacity;
    size_t used;

    /* Optional: writes the sections that follow the counts. */
    void (*write_more)(FILE *file, void *data);
    void *data;
} TnTally;

typedef struct {
    const char *key;
    const char *value;
} TnNote;

/* Counts one sample record. */
void tn_tally_sample(TnTally *tally, const TnMaps *maps, uint64_t ip, uint64_t weight);

/* Counts what ran after the first of these consecutive jumps, oldest first: each range, and the
 * jump that ends it. Returns false if some address is not in `maps`. */
bool tn_tally_jumps(TnTally *tally, const TnMaps *maps, const TnJump *jumps, size_t count,
                    uint64_t weight);

/* Fails if `path` could not be written, so that a long run does not find out at its end. */
bool tn_tally_can_write(const char *path);

/* `notes` ends with a NULL key. No more can be counted afterwards. */
bool tn_tally_write(TnTally *tally, const TnNote *notes, const char *path);

/* Writes one section, whose content is `head` and then `rest`. */
void tn_write_section(FILE *file, uint32_t type, const void *head, size_t head_size,
                      const void *rest, size_t rest_size);

void tn_tally_clear(TnTally *tally);

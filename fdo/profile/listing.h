/* A function's source with counts by line. What was inlined counts on the line of its call. */
#pragma once

#include "fdo/profile/overview.h"

typedef struct {
    const char *file; /* interned */
    uint32_t line;
    uint64_t samples; /* time */
    uint64_t count;   /* runs of its hottest instruction, in no unit: compare lines by it */
} TnListedLine;

/* Returns a new array of TnListedLine, by file and line, for the functions in the binary at `path`
 * whose interned names, with no clone's suffix, are `symbols`. */
GArray *tn_listing_lines(const TnOverview *overview, const char *path, GPtrArray *symbols,
                         GError **error);

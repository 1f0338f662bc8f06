/* Pairs the lines of two versions of one function, in order, by their shapes. It is Gotoh's
 * alignment, which charges once for each run of added or removed lines. */
#pragma once

#include "fdo/stale/outline.h"

#define TN_NO_LINE UINT32_MAX

typedef struct {
    const TnLineShape *shapes;
    uint32_t count;
} TnVersion;

/* Sets each of PARTNERS, which has one for each old line, to the index of a new line or to
 * TN_NO_LINE. Returns how alike the two are, from 0 to 1. */
double tn_align(TnVersion old, TnVersion new, uint32_t *partners);

/* When to take samples.
 *
 * Ticks follow the time of day, with a jitter that depends on nothing else. So the ranks of a job
 * are all stopped at once, and do not hold each other up in turn. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t epoch;    /* what to add to tn_now() for the time since 1970 */
    unsigned shift;    /* there is a tick in every 1 << shift nanoseconds */
    unsigned share;    /* a tick may take this part of the time between two */
    uint64_t cpu_time; /* ours, at the last tick */
    uint64_t cost;     /* a moving mean of that for one tick */
} TnTicks;

void tn_ticks_start(TnTicks *ticks, bool is_cheap);

/* The time of the next tick, as tn_now() counts. They come less often when they cost more. */
uint64_t tn_ticks_next(TnTicks *ticks);

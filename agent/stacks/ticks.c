#include "agent/stacks/ticks.h"

#include "agent/sampler/target.h"

#include <time.h>

#define SHORTEST_SHIFT 21
#define LONGEST_SHIFT 28
/* The program loses about twice the time that we see ourselves spend. */
#define CHEAP_SHARE 80
#define DENSE_SHARE 10
#define MEMORY 64

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * TN_SECOND + (uint64_t)now.tv_nsec;
}

void tn_ticks_start(TnTicks *ticks, bool is_cheap)
{
    *ticks = (TnTicks){.epoch = read_clock(CLOCK_REALTIME) - tn_now(),
                       .shift = SHORTEST_SHIFT + is_cheap,
                       .share = is_cheap ? CHEAP_SHARE : DENSE_SHARE,
                       .cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID)};
}

/* A tick that opens a library costs many times the usual, and says little of the next. */
static void adapt(TnTicks *ticks)
{
    uint64_t cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t allowed = (UINT64_C(1) << ticks->shift) / ticks->share;
    uint64_t cost = cpu_time - ticks->cpu_time;

    ticks->cpu_time = cpu_time;
    ticks->cost = ((MEMORY - 1) * ticks->cost + (cost < 8 * allowed ? cost : 8 * allowed)) / MEMORY;
    if (ticks->cost > allowed && ticks->shift < LONGEST_SHIFT)
        ticks->shift++;
    else if (ticks->cost < allowed / 3 && ticks->shift > SHORTEST_SHIFT)
        ticks->shift--;
}

/* Chance keeps ticks out of step with the program's loops. It does not depend on the shift,
 * in which ranks may differ. */
static uint64_t tick_of(uint64_t start)
{
    uint64_t mixed = (start >> SHORTEST_SHIFT) * UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return start + (mixed >> (64 - SHORTEST_SHIFT));
}

uint64_t tn_ticks_next(TnTicks *ticks)
{
    adapt(ticks);

    uint64_t now = tn_now() + ticks->epoch;
    return tick_of(((now >> ticks->shift) + 1) << ticks->shift) - ticks->epoch;
}

#pragma once

/* Commands that take turns on the whole machine (--turn of protocol.h). The turns are slots of the
 * monotonic clock, so their runners need not speak to each other. Times are nanoseconds. */

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int index, count; /* a count of 0: it runs all the time */
    bool is_stopped;
    long long since;  /* it was stopped */
    long long waited; /* in all, before that */
} Turns;

Turns turns_read(void);

/* How long from `now` until its next turn begins. */
long long turns_delay(const Turns *turns, long long now);

/* Stops or continues the process group, as the time says. Returns when to call it again. */
long long turns_keep(Turns *turns, pid_t group, long long now);

/* Lets the group go on for good. */
void turns_end(Turns *turns, pid_t group, long long now);

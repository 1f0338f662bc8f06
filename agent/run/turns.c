#include "agent/run/turns.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>

#include "agent/run/options.h"

/* Long beside the time to stop threads and warm caches again, and short beside a change in a shared
 * machine's speed. */
#define TURN 20000000LL

Turns turns_read(void)
{
    return (Turns){(int)strtol(option_value("--turn") ?: "0", NULL, 10),
                   (int)strtol(option_value("--turns") ?: "0", NULL, 10)};
}

long long turns_delay(const Turns *turns, long long now)
{
    long long cycle = turns->count * TURN;

    return cycle > 0 ? (cycle + turns->index * TURN - now % cycle) % cycle : 0;
}

long long turns_keep(Turns *turns, pid_t group, long long now)
{
    if (turns->count == 0)
        return LLONG_MAX;
    if (now / TURN % turns->count == turns->index) {
        turns_end(turns, group, now);
        return now - now % TURN + TURN;
    }
    if (!turns->is_stopped && kill(-group, SIGSTOP) == 0) {
        turns->is_stopped = true;
        turns->since = now;
    }
    return now + turns_delay(turns, now);
}

void turns_end(Turns *turns, pid_t group, long long now)
{
    if (!turns->is_stopped)
        return;
    kill(-group, SIGCONT);
    turns->is_stopped = false;
    turns->waited += now - turns->since;
}

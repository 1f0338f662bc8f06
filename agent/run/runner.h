#pragma once

/* Starting commands, and waiting for them and for all that they start. Times are nanoseconds. */

#include <signal.h>

#include "agent/run/turns.h"
#include "agent/shim/text.h"

#define SECOND 1000000000LL

typedef struct {
    long long cpu, system, memory, preemptions;
} Usage;

typedef struct {
    sigset_t signals, usual_mask;
    bool traces;
    const char *stop; /* why nothing more may run, as a line of the report */
    Usage usage;      /* of the children that have ended, other than commands; none if it traces */

    /* Of the last command. */
    pid_t child; /* 0 once it has ended */
    int status;
    bool timed_out;
    long long began, ended;
    Turns turns;

    /* Of the server, likewise. */
    pid_t server;
    int server_status;
} Runner;

long long now(void);

/* --limit. */
long long time_limit(void);

Usage usage_of_children(void);

/* Serves the children, and then waits for news of them until `deadline`. False if there are none.
 */
bool runner_wait(Runner *runner, long long deadline);

/* `output` takes both its streams, unless it is -1. Returns -1 and sets `stop` on failure. */
pid_t runner_start(Runner *runner, const List *argv, int output);

/* Whether it succeeded within `limit`. One that is late goes on running. */
bool runner_run(Runner *runner, const List *argv, int output, long long limit);

/* SIGTERM comes first, for all but `spared`, so that a server can clean up and write its counts.
 * What is left after `grace` is killed, and then this returns false. */
bool runner_end_all(Runner *runner, long long grace, pid_t spared);

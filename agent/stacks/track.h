/* What the sampler keeps of a live thread. Its files in /proc stay open, since opening one costs
 * several times as much as reading it. */
#pragma once

#include "agent/sampler/threads.h"
#include "agent/stacks/calls.h"

/* /proc/TID/schedstat. All zeros where the kernel does not count. */
typedef struct {
    uint64_t running, queued; /* nanoseconds on a CPU, and waiting for one */
    uint64_t turns;
} TnSchedule;

typedef struct {
    int stat, schedstat;
    uint64_t seen_at; /* the last tick that found it listed */

    /* From the last look. */
    TnSchedule schedule;
    bool has_faulted; /* since the one before */
    bool is_unmoved;  /* it has waited since the one before, with no turn on a CPU */

    TnCallsThread *calls; /* NULL until its first sample */
    uint64_t due_from; /* the start of the time that its next sample stands for; 0 if none is due */
    TnSchedule counted; /* as of its last sample */
    uint32_t frame;     /* of that */
    bool was_waiting;   /* likewise */
} TnTrack;

TnTrack *tn_track_new(pid_t tid);
void tn_track_free(TnTrack *track);

/* Brings both up to date. */
void tn_track_look(TnTrack *track, TnWatchedThread *thread);

/* A thread that is ready to run may have to queue for a CPU, which is wall time but no CPU time.
 * This is the share that it ran, of late. */
double tn_track_share_on_cpu(TnTrack *track);

/* Stops one thread for a moment, and lets it go again.
 *
 * A thread is traced only for that moment, unless it is watched, and its code is never changed. So
 * if we die it just goes on. */
#pragma once

#include "agent/sampler/syscalls.h"
#include "agent/sampler/target.h"
#include "agent/sampler/threads.h"

typedef struct {
    pid_t tid;
    bool in_syscall; /* it was seen to enter a call, and not yet to leave it */
    bool transferring;
    bool is_watched; /* it stays attached */
    bool is_asked;   /* a stop for the visitor is on its way */
    TnTransfer transfer;
} TnTracee;

typedef struct {
    TnSampledProgram *target;
    TnTracee *tracees; /* those still attached */
    size_t count;
    uint64_t usual_wait; /* a moving mean of how long a thread takes to stop */
    bool closing;

    /* Gets each thread that stops because it was asked to. */
    void (*visit)(pid_t tid, const TnRegisters *registers, void *data);
    void *data;
} TnTracer;

/* Fails, with a clause in tn_failure(), if the target may not be traced. Does not disturb it. */
bool tn_tracer_open(TnTracer *tracer, TnSampledProgram *target);

/* Comes before a stop. Attaches to the other threads of the process if the stop could wake them,
 * which they do not notice, so that we get to mend their calls. */
void tn_tracer_watch_siblings(TnTracer *tracer, const TnWatchedThread *thread);

/* Has the thread stop for the visitor, as soon as it gets a CPU, and does not wait for that. If it
 * has siblings, it stays attached afterwards. False if no stop will come. */
bool tn_tracer_ask(TnTracer *tracer, const TnWatchedThread *thread);

/* Whether the thread is in a transfer that a stop cut short, and that is being finished. */
bool tn_tracer_is_transferring(const TnTracer *tracer, pid_t tid);

/* After true, from this or the next, the thread is stopped and must be released. */
bool tn_tracer_stop(TnTracer *tracer, pid_t tid, TnRegisters *registers);

/* Runs a stopped thread to the end of its next system call. If that takes long, returns false, and
 * the thread is released whenever it gets there. */
bool tn_tracer_pass_syscall(TnTracer *tracer, pid_t tid, TnRegisters *registers);

void tn_tracer_release(TnTracer *tracer, pid_t tid);

/* Looks after children and tracees until `deadline`, or until the target ends. */
void tn_tracer_sleep(TnTracer *tracer, uint64_t deadline);

/* Lets every thread go. That may take long, so the recording should be out first. */
void tn_tracer_close(TnTracer *tracer);

/* What is being sampled, a command of ours or a running process, and when sampling it ends. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define TN_MICROSECOND UINT64_C(1000)
#define TN_MILLISECOND (1000 * TN_MICROSECOND)
#define TN_SECOND (1000 * TN_MILLISECOND)

typedef struct {
    char **command; /* NULL for a running process */
    pid_t pid;
    uint64_t duration; /* for a running process */
    pid_t front;       /* likewise: the process that our caller waits for */

    uint64_t started;
    int gate; /* the command waits for a byte from this socket, and answers if it cannot start */
    bool ended, has_exited;
    int status; /* the command's, as a shell gives it */
} TnSampledProgram;

/* Monotonic nanoseconds. */
uint64_t tn_now(void);

/* Forks the command and holds it just before its exec, or checks that the process exists. */
bool tn_target_prepare(TnSampledProgram *target);

/* Lets the command run, and starts the clock. */
bool tn_target_start(TnSampledProgram *target);

/* Sleeps until `deadline`, or less if a child or a tracee has news or a signal ends the sampling.
 */
void tn_target_sleep(TnSampledProgram *target, uint64_t deadline);

/* The next news of any child or tracee, as waitpid gives it, or 0 if there is none. */
pid_t tn_target_reap(TnSampledProgram *target, int *status);

/* The command has exited, or the running process is gone, or its time is up. */
bool tn_target_finished(const TnSampledProgram *target);

/* For a running process: lets our caller go on, since the outcome has been written. */
void tn_target_dismiss_caller(const TnSampledProgram *target);

/* Hides a stop from the system call that it fell in.
 *
 * To the kernel a ptrace stop is a pending signal. Most calls restart by themselves. Some fail with
 * EINTR, and a transfer that had begun returns short; a program with no signal handlers has no
 * reason to expect either. */
#pragma once

#include "agent/sampler/remainder.h"

/* A transfer whose remainder the thread has been sent back to make. */
typedef struct {
    TnRegisters returning; /* as they were when the call came back short */
    TnSyscall call;        /* its result is all that has been done */
    TnPiece piece;
    unsigned vain; /* pieces that were interrupted, since a signal last came */
} TnTransfer;

/* Whether the call ended for a signal, with EINTR or with one of the kernel's restart codes. */
bool tn_syscall_was_interrupted(const TnSyscall *call);

/* Whether a handler is about to run, for `signal` (or 0) or a pending one. A call is then
 * interrupted without us too. */
bool tn_handler_is_due(pid_t tid, int signal);

/* Restarts the call, if the stop made it fail. `signal` is being delivered, or 0. */
void tn_syscall_restart(pid_t tid, const TnRegisters *registers, int signal);

/* Whether the call that the thread is returning from may have been cut short. It changes nothing.
 */
bool tn_transfer_begin(TnTransfer *transfer, pid_t tid, const TnRegisters *registers);

/* Sends the thread back to make the next piece. It must then be traced until that returns, or until
 * it stops for another reason. */
bool tn_transfer_send_back(const TnTransfer *transfer, pid_t tid);

/* Takes in a piece that has returned, and says whether there is another. */
bool tn_transfer_advance(TnTransfer *transfer, pid_t tid, const TnSyscall *made);

/* Lets the first call return. */
void tn_transfer_finish(TnTransfer *transfer, pid_t tid);

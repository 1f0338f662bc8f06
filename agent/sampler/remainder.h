/* What is left of a system call that a pending signal may have ended part of the way through.
 *
 * The kernel does not say why a call was short. So a remainder is made only where the call, left
 * alone, would have waited for it too, or where the remainder can't wait. */
#pragma once

#include "agent/sampler/registers.h"

typedef struct {
    TnSyscall call;
    /* Where its result belongs. */
    enum {
        TN_ADDS_TO_RESULT,
        TN_ADDS_TO_FIELD, /* an unsigned int of the thread's, at `field` */
        TN_ADDS_NOTHING,  /* it is the last piece */
    } adds;
    uint64_t field;
} TnPiece;

/* A quick test, which needs no first argument: whether the next can be true. */
bool tn_remainder_is_possible(const TnSyscall *call);

/* The next call to make, where `call->result` is all that has been done. So that no memory is
 * changed, a vector's elements are a piece each. */
bool tn_remainder_next(pid_t tid, const TnSyscall *call, TnPiece *piece);

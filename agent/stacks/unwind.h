/* Finds a thread's callers. */
#pragma once

#include "agent/sampler/maps.h"
#include "agent/stacks/module.h"

/* Of a deeper stack, the innermost frames are kept. */
#define TN_DEEPEST_STACK 4096

typedef struct {
    TnBinaries *binaries;
    TnModule **modules; /* for each of those; NULL until it is needed */
    size_t module_count;
    TnModule *vdso;

    const TnMaps *maps; /* of the thread at hand */
    TnPeek peek;

    /* The last stack: an address in the sampled instruction, then one in each call outwards. */
    uint64_t addresses[TN_DEEPEST_STACK];
    size_t depth;
    bool met_unmapped;
} TnUnwinder;

/* Turns to a thread that stays as it is for now. */
void tn_unwinder_begin(TnUnwinder *unwinder, const TnMaps *maps, pid_t tid);

/* Returns whether the stack reaches the start of the thread.
 *
 * Of a thread that waits, the kernel tells the program counter and the stack pointer alone. Where a
 * frame needs another register, the stack is searched for a return address that fits. */
bool tn_unwind(TnUnwinder *unwinder, TnFrameState state);

/* NULL for code in no file. */
TnModule *tn_unwinder_module(TnUnwinder *unwinder, const TnLiveMapping *mapping);

void tn_unwinder_clear(TnUnwinder *unwinder);

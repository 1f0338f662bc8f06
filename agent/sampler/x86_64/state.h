/* Our copy of an x86-64 thread's registers, and the stubs that work on it. The x87 registers and
 * MXCSR are not here: the agent has no use for its own, so the program's stay in the real ones. */
#pragma once

#include "agent/sampler/registers.h"
#include "agent/sampler/stubs.h"
#include "agent/sampler/x86_64/decode.h"

typedef struct {
    _Alignas(64) uint8_t vectors[32][64];
    uint64_t masks[8];
    uint64_t general[TN_NO_REGISTER + 1]; /* the last is always zero */
    uint64_t fs_base;
    uint8_t overflow; /* these two are AL and AH after SETO AL and LAHF */
    uint8_t flags;

    uint64_t saved[16]; /* the agent's own registers, while a stub runs */
} TnX86State;

bool tn_x86_state_load(TnX86State *state, pid_t tid, const TnRegisters *registers);
void tn_x86_state_unload(void);

/* Makes the stub for an instruction; `stubs->data` is the state. Without `whole_vectors` the upper
 * halves of 512-bit registers go stale: touching them would slow the core's clock. */
TnInstructionStub tn_x86_make_stub(TnStubs *stubs, const TnX86Instruction *instruction,
                                   bool whole_vectors);

/* What unwinding needs to know of the CPU that we run on. */
#pragma once

#include "agent/sampler/registers.h"
#include "agent/stacks/peek.h"

#define TN_UNWOUND_REGISTERS 32

/* One frame's registers, as DWARF numbers them. */
typedef struct {
    uint64_t pc;
    uint64_t values[TN_UNWOUND_REGISTERS];
    uint32_t known; /* a bit for each */
} TnFrameState;

static inline bool tn_state_knows(const TnFrameState *state, uint64_t number)
{
    return number < TN_UNWOUND_REGISTERS && (state->known >> number & 1) != 0;
}

static inline void tn_state_set(TnFrameState *state, unsigned number, uint64_t value)
{
    state->values[number] = value;
    state->known |= UINT32_C(1) << number;
}

typedef struct {
    unsigned registers, stack_pointer, frame_pointer;
    uint64_t address_mask; /* leaves out a return address's signature */
    /* Whether a call leaves its return address on the stack, at the top of the new frame. If not,
     * it is in a register, and functions save it beside the frame pointer, anywhere in the frame.
     */
    bool call_pushes;

    void (*load)(const TnRegisters *registers, TnFrameState *state);
    /* Whether a call ends at `address`. `target` becomes what it calls, or 0 if that is not known.
     */
    bool (*follows_call)(TnPeek *peek, uint64_t address, uint64_t *target);
    /* Whether the thread's next instruction is one that has just faulted. */
    bool (*has_faulted)(const TnRegisters *registers);
} TnMachine;

extern const TnMachine tn_machine;

/* machine.h for aarch64. */
#include "agent/stacks/machine.h"

#ifdef __aarch64__

#include <string.h>

#define STACK_POINTER 31

static void load(const TnRegisters *registers, TnFrameState *state)
{
    memcpy(state->values, registers->regs, sizeof registers->regs);
    state->values[STACK_POINTER] = registers->sp;
    state->pc = registers->pc;
    state->known = UINT32_MAX;
}

static bool follows_call(TnPeek *peek, uint64_t address, uint64_t *target)
{
    uint32_t code;

    *target = 0;
    if (address % sizeof code != 0 || !tn_peek(peek, address - sizeof code, &code, sizeof code))
        return false;
    /* BL, or BLR with or without authentication. */
    return (code & 0xfc000000) == 0x94000000 || (code & 0xfefff000) == 0xd63f0000;
}

/* No register shows it. */
static bool has_faulted(const TnRegisters *registers)
{
    return false;
}

const TnMachine tn_machine = {
    .registers = 32,
    .stack_pointer = STACK_POINTER,
    .frame_pointer = 29,
    .address_mask = (UINT64_C(1) << 48) - 1,
    .load = load,
    .follows_call = follows_call,
    .has_faulted = has_faulted,
};

#endif

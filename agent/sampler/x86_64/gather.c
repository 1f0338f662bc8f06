/* Gathers and scatters, whose memory operand is a vector of addresses. */
#include "agent/sampler/x86_64/interpret.h"

#include <string.h>

static uint64_t lane_address(const TnX86Context *context, size_t lane, size_t index_size)
{
    const TnX86Instruction *instruction = context->instruction;
    const uint8_t *indices = context->state->vectors[instruction->vector_index];
    int32_t narrow;
    int64_t wide;

    memcpy(index_size == sizeof wide ? (void *)&wide : &narrow, indices + lane * index_size,
           index_size);
    return context->state->general[instruction->base] + (uint64_t)instruction->displacement
        + ((uint64_t)(index_size == sizeof wide ? wide : narrow) << instruction->shift);
}

static bool is_selected(const TnX86Context *context, size_t lane, size_t size)
{
    const TnX86Instruction *instruction = context->instruction;

    if (instruction->encoding == TN_X86_EVEX)
        return context->state->masks[instruction->mask] >> lane & 1;
    return context->state->vectors[instruction->vvvv][(lane + 1) * size - 1] >> 7;
}

TnCpuStepKind tn_x86_gather_or_scatter(const TnX86Context *context)
{
    const TnX86Instruction *instruction = context->instruction;
    TnX86State *state = context->state;
    uint8_t *data = state->vectors[instruction->reg];
    bool gathers = instruction->opcode < 0xa0;
    size_t size = instruction->wide ? 8 : 4;
    size_t index_size = instruction->opcode & 1 ? 8 : 4;
    size_t lanes = instruction->vector_size / (size > index_size ? size : index_size);

    for (size_t lane = 0; lane < lanes; lane++) {
        if (!is_selected(context, lane, size))
            continue;

        uint64_t address = context->step->address = lane_address(context, lane, index_size);
        if (gathers ? !tn_memory_read(context->memory, address, data + lane * size, size)
                    : !tn_memory_write(context->memory, address, data + lane * size, size))
            return TN_STEP_STUCK;
    }
    if (gathers)
        memset(data + lanes * size, 0, sizeof *state->vectors - lanes * size);
    if (instruction->encoding == TN_X86_EVEX)
        state->masks[instruction->mask] = 0;
    else
        memset(state->vectors[instruction->vvvv], 0, sizeof *state->vectors);
    return TN_STEP_PLAIN;
}

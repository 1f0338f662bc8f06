/* machine.h for x86-64. */
#include "agent/stacks/machine.h"

#ifdef __x86_64__

#include <string.h>

#define CALL 0xe8
#define GROUP_5 0xff /* an indirect call, if the register field of the next byte is 2 */
#define CALL_THROUGH_SLOT 0x15
#define JUMP_THROUGH_SLOT 0x25
#define BND 0xf2
#define LONGEST_CALL 7
#define RESUME_FLAG (1 << 16)

static void load(const TnRegisters *r, TnFrameState *state)
{
    *state = (TnFrameState){r->rip,
                            {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp, r->r8,
                             r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15, r->rip},
                            0x1ffff};
}

static unsigned indirect_call_length(const uint8_t *code)
{
    unsigned mode = code[1] >> 6, base = code[1] & 7;

    if (code[0] != GROUP_5 || (code[1] >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;

    bool has_index = base == 4;
    bool is_absolute = mode == 0 && (has_index ? code[2] & 7 : base) == 5;
    return 2 + has_index + (mode == 1) + (mode == 2 || is_absolute ? 4 : 0);
}

/* The address that the last four of these bytes, which end at `end`, are relative to. */
static uint64_t relative(const uint8_t *code_end, uint64_t end)
{
    int32_t distance;

    memcpy(&distance, code_end - sizeof distance, sizeof distance);
    return end + (uint64_t)distance;
}

/* A stub of the procedure linkage table is a jump through a slot, after ENDBR64 and BND if any. */
static uint64_t past_stub(TnPeek *peek, uint64_t target)
{
    uint8_t code[11];

    if (!tn_peek(peek, target, code, sizeof code))
        return target;

    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += code[at] == BND;
    return code[at] == GROUP_5 && code[at + 1] == JUMP_THROUGH_SLOT
        ? tn_peek_word(peek, relative(code + at + 6, target + at + 6))
        : target;
}

static bool follows_call(TnPeek *peek, uint64_t address, uint64_t *target)
{
    uint8_t code[LONGEST_CALL + 1] = {0};
    const uint8_t *end = code + LONGEST_CALL;

    *target = 0;
    if (!tn_peek(peek, address - LONGEST_CALL, code, LONGEST_CALL))
        return false;
    if (end[-5] == CALL)
        *target = past_stub(peek, relative(end, address));
    else if (end[-6] == GROUP_5 && end[-5] == CALL_THROUGH_SLOT)
        *target = tn_peek_word(peek, relative(end, address));
    for (unsigned length = 2; *target == 0 && length <= LONGEST_CALL; length++)
        if (indirect_call_length(end - length) == length)
            return true;
    return *target != 0;
}

/* The CPU sets this flag on a fault, and clears it when an instruction completes. */
static bool has_faulted(const TnRegisters *registers)
{
    return (registers->eflags & RESUME_FLAG) != 0;
}

const TnMachine tn_machine = {
    .registers = 17,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .address_mask = UINT64_MAX,
    .call_pushes = true,
    .load = load,
    .follows_call = follows_call,
    .has_faulted = has_faulted,
};

#endif

/* The aarch64 group "branches, exception generating and system instructions". */
#include "agent/sampler/aarch64/state.h"

#ifdef __aarch64__

#define LINK_REGISTER 30
#define NUMBER_REGISTER 8

/* Above these bits a code pointer may carry a signature, which we drop unchecked. */
#define ADDRESS_MASK (UINT64_MAX >> 16)

static bool holds(uint64_t flags, uint32_t condition)
{
    bool negative = flags >> 31 & 1;
    bool zero = flags >> 30 & 1;
    bool carry = flags >> 29 & 1;
    bool overflow = flags >> 28 & 1;
    const bool conditions[] = {
        zero,
        carry,
        negative,
        overflow,
        carry && !zero,
        negative == overflow,
        negative == overflow && !zero,
    };

    return condition >= 14 || conditions[condition >> 1] != (condition & 1);
}

static void move_by(const TnArmContext *context, uint64_t instructions)
{
    context->step->pc += 4 * instructions - 4;
}

static TnCpuStepKind branch_if(const TnArmContext *context, bool taken, int offset_high)
{
    if (!taken)
        return TN_STEP_NOT_TAKEN;
    move_by(context, tn_signed_bits(context->word, offset_high, 5));
    return TN_STEP_TAKEN;
}

static TnCpuStepKind branch_on_flags(const TnArmContext *context)
{
    return branch_if(context, holds(context->state->flags, tn_bits(context->word, 3, 0)), 23);
}

static TnCpuStepKind branch_on_zero(const TnArmContext *context)
{
    uint32_t word = context->word;
    uint64_t value = tn_arm_get(context->state, tn_bits(word, 4, 0));
    bool set = (word >> 31 ? value : (uint32_t)value) != 0;

    return branch_if(context, set == tn_bits(word, 24, 24), 23);
}

static TnCpuStepKind branch_on_bit(const TnArmContext *context)
{
    uint32_t word = context->word;
    uint32_t bit = (word >> 31) << 5 | tn_bits(word, 23, 19);
    bool set = tn_arm_get(context->state, tn_bits(word, 4, 0)) >> bit & 1;

    return branch_if(context, set == tn_bits(word, 24, 24), 18);
}

static TnCpuStepKind branch(const TnArmContext *context)
{
    if (context->word >> 31)
        context->state->general[LINK_REGISTER] = context->step->pc;
    move_by(context, tn_signed_bits(context->word, 25, 0));
    return TN_STEP_DIRECT;
}

/* BR, BLR and RET, and their forms that check a signature. */
static TnCpuStepKind branch_to_register(const TnArmContext *context)
{
    uint32_t operation = tn_bits(context->word, 22, 21);
    uint32_t number = tn_bits(context->word, 9, 5);
    uint64_t target = context->state->general[number != TN_SP ? number : LINK_REGISTER];

    if (operation == 1)
        context->state->general[LINK_REGISTER] = context->step->pc;
    context->step->pc = target & ADDRESS_MASK;
    return operation == 2 ? TN_STEP_DIRECT : TN_STEP_INDIRECT;
}

static TnCpuStepKind system_call(const TnArmContext *context)
{
    context->step->syscall = (long)context->state->general[NUMBER_REGISTER];
    return TN_STEP_SYSCALL;
}

/* Hints and barriers. Those that check or strip the link register's signature must remove it. */
static TnCpuStepKind hint(const TnArmContext *context)
{
    if (context->word == 0xd50320ff || (context->word & ~0x60U) == 0xd503239f)
        context->state->general[LINK_REGISTER] &= ADDRESS_MASK;
    return TN_STEP_PLAIN;
}

/* DC ZVA, with which memset clears whole cache lines. */
static TnCpuStepKind zero_line(const TnArmContext *context)
{
    static const uint8_t zeros[2048];
    uint64_t description;

    __asm__("mrs %0, dczid_el0" : "=r"(description));

    uint64_t size = UINT64_C(4) << (description & 15);
    context->step->address = tn_arm_get(context->state, tn_bits(context->word, 4, 0)) & -size;
    return size <= sizeof zeros
            && tn_memory_write(context->memory, context->step->address, zeros, size)
        ? TN_STEP_PLAIN
        : TN_STEP_STUCK;
}

static TnCpuStepKind read_thread_pointer(const TnArmContext *context)
{
    tn_arm_set(context->state, tn_bits(context->word, 4, 0), context->state->thread_pointer);
    return TN_STEP_PLAIN;
}

TnArmHandler tn_arm_find_branch(uint32_t word)
{
    static const struct {
        uint32_t mask;
        uint32_t value;
        TnArmHandler handler;
    } patterns[] = {
        {0x7c000000, 0x14000000, branch},
        {0xff000000, 0x54000000, branch_on_flags},
        {0x7e000000, 0x34000000, branch_on_zero},
        {0x7e000000, 0x36000000, branch_on_bit},
        {0xfe9ff000, 0xd61f0000, branch_to_register},
        {0xffffffff, 0xd4000001, system_call},
        {0xffffe01f, 0xd503201f, hint},
        {0xffffffe0, 0xd50b7420, zero_line},
        {0xffffffe0, 0xd53bd040, read_thread_pointer},
    };

    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if ((word & patterns[i].mask) == patterns[i].value)
            return patterns[i].handler;
    return NULL;
}

#endif

#include "agent/sampler/x86_64/interpret.h"

#ifdef __x86_64__

#include <string.h>

#define CARRY 0x01
#define PARITY 0x04
#define ZERO 0x40
#define SIGN 0x80

/* A longer one takes as long as a whole burst covers. */
#define LONGEST_STRING 65536

static uint64_t offset_in_segment(const TnX86Context *context)
{
    const TnX86Instruction *instruction = context->instruction;
    const uint64_t *general = context->state->general;
    uint64_t base = instruction->base == TN_RIP ? context->step->pc : general[instruction->base];
    uint64_t offset = base + (general[instruction->index] << instruction->shift)
        + (uint64_t)instruction->displacement;

    return instruction->address32 ? (uint32_t)offset : offset;
}

uint64_t tn_x86_address(const TnX86Context *context)
{
    return offset_in_segment(context)
        + (context->instruction->thread_local ? context->state->fs_base : 0);
}

static TnCpuStepKind if_done(bool done, TnCpuStepKind kind)
{
    return done ? kind : TN_STEP_STUCK;
}

static bool read_operand(const TnX86Context *context, uint64_t *value)
{
    if (!context->instruction->has_memory) {
        *value = context->state->general[context->instruction->rm];
        return true;
    }
    context->step->address = tn_x86_address(context);
    return tn_memory_read(context->memory, context->step->address, value, sizeof *value);
}

static bool push(const TnX86Context *context, uint64_t value)
{
    uint64_t top = context->state->general[TN_RSP] -= sizeof value;

    return tn_memory_write(context->memory, top, &value, sizeof value);
}

static bool pop(const TnX86Context *context, uint64_t *value)
{
    uint64_t top = context->state->general[TN_RSP];

    context->state->general[TN_RSP] += sizeof *value;
    return tn_memory_read(context->memory, top, value, sizeof *value);
}

static bool holds(const TnX86State *state, unsigned condition)
{
    unsigned flags = state->flags;
    bool less = ((flags & SIGN) != 0) != state->overflow;
    unsigned all = state->overflow | ((flags & CARRY) != 0) << 1 | ((flags & ZERO) != 0) << 2
        | ((flags & (CARRY | ZERO)) != 0) << 3 | ((flags & SIGN) != 0) << 4
        | ((flags & PARITY) != 0) << 5 | less << 6 | (less || (flags & ZERO) != 0) << 7;

    return ((all >> (condition >> 1)) ^ condition) & 1;
}

static TnCpuStepKind jump(const TnX86Context *context)
{
    context->step->pc += (uint64_t)context->instruction->immediate;
    return TN_STEP_DIRECT;
}

static TnCpuStepKind jump_if(const TnX86Context *context)
{
    uint8_t opcode = context->instruction->opcode;

    if (opcode == 0xe3 ? context->state->general[TN_RCX] != 0 : !holds(context->state, opcode & 15))
        return TN_STEP_NOT_TAKEN;
    jump(context);
    return TN_STEP_TAKEN;
}

static TnCpuStepKind call(const TnX86Context *context)
{
    return push(context, context->step->pc) ? jump(context) : TN_STEP_STUCK;
}

static TnCpuStepKind jump_indirect(const TnX86Context *context)
{
    return if_done(read_operand(context, &context->step->pc), TN_STEP_INDIRECT);
}

static TnCpuStepKind call_indirect(const TnX86Context *context)
{
    uint64_t back = context->step->pc;

    return if_done(read_operand(context, &context->step->pc) && push(context, back),
                   TN_STEP_INDIRECT);
}

static TnCpuStepKind return_to_caller(const TnX86Context *context)
{
    return if_done(pop(context, &context->step->pc), TN_STEP_DIRECT);
}

static TnCpuStepKind push_operand(const TnX86Context *context)
{
    uint64_t value;

    return if_done(read_operand(context, &value) && push(context, value), TN_STEP_PLAIN);
}

static TnCpuStepKind push_immediate(const TnX86Context *context)
{
    return if_done(push(context, (uint64_t)context->instruction->immediate), TN_STEP_PLAIN);
}

static TnCpuStepKind pop_register(const TnX86Context *context)
{
    return if_done(pop(context, &context->state->general[context->instruction->rm]), TN_STEP_PLAIN);
}

static TnCpuStepKind leave(const TnX86Context *context)
{
    uint64_t *general = context->state->general;

    general[TN_RSP] = general[TN_RBP];
    return if_done(pop(context, &general[TN_RBP]), TN_STEP_PLAIN);
}

static TnCpuStepKind load_address(const TnX86Context *context)
{
    const TnX86Instruction *instruction = context->instruction;
    uint64_t *target = &context->state->general[instruction->reg];
    uint64_t value = offset_in_segment(context);

    if (instruction->wide)
        *target = value;
    else if (instruction->operand16)
        memcpy(target, &value, 2);
    else
        *target = (uint32_t)value;
    return TN_STEP_PLAIN;
}

static uint64_t repetitions(const TnX86Context *context)
{
    return context->instruction->prefix >= TN_PREFIX_F3 ? context->state->general[TN_RCX] : 1;
}

static void advance_strings(const TnX86Context *context, uint64_t count, size_t size, bool source)
{
    uint64_t *general = context->state->general;

    general[TN_RDI] += count * size;
    general[TN_RSI] += source ? count * size : 0;
    general[TN_RCX] -= context->instruction->prefix >= TN_PREFIX_F3 ? count : 0;
}

/* MOVS and STOS. */
static TnCpuStepKind store_string(const TnX86Context *context)
{
    static uint8_t bytes[LONGEST_STRING];
    const TnX86Instruction *instruction = context->instruction;
    const uint64_t *general = context->state->general;
    bool copies = instruction->opcode < 0xa6;
    size_t size = !(instruction->opcode & 1) ? 1
        : instruction->wide                  ? 8
        : instruction->operand16             ? 2
                                             : 4;
    uint64_t count = repetitions(context);

    if (count > LONGEST_STRING / size
        || (copies && !tn_memory_read(context->memory, general[TN_RSI], bytes, count * size)))
        return TN_STEP_STUCK;
    for (size_t i = 0; !copies && i < count; i++)
        memcpy(bytes + i * size, &general[TN_RAX], size);
    if (!tn_memory_write(context->memory, general[TN_RDI], bytes, count * size))
        return TN_STEP_STUCK;
    advance_strings(context, count, size, copies);
    return TN_STEP_PLAIN;
}

static void compare_bytes(TnX86State *state, uint8_t left, uint8_t right)
{
    uint16_t flags;

    __asm__("cmpb %2, %1; lahf; seto %%al" : "=a"(flags) : "q"(left), "q"(right) : "cc");
    state->overflow = (uint8_t)flags;
    state->flags = flags >> 8;
}

/* CMPSB and SCASB, which older compilers use for strcmp and strlen. */
static TnCpuStepKind compare_string(const TnX86Context *context)
{
    const uint64_t *general = context->state->general;
    bool two_strings = context->instruction->opcode == 0xa6;
    bool while_equal = context->instruction->prefix == TN_PREFIX_F3;
    uint8_t left = (uint8_t)general[TN_RAX];
    uint8_t right;

    for (uint64_t count = repetitions(context); count > 0; count--) {
        if ((two_strings && !tn_memory_read(context->memory, general[TN_RSI], &left, 1))
            || !tn_memory_read(context->memory, general[TN_RDI], &right, 1))
            return TN_STEP_STUCK;
        compare_bytes(context->state, left, right);
        advance_strings(context, 1, 1, two_strings);
        if ((left == right) != while_equal)
            break;
    }
    return TN_STEP_PLAIN;
}

/* VZEROUPPER and VZEROALL. */
static TnCpuStepKind zero_vectors(const TnX86Context *context)
{
    size_t kept = context->instruction->vector_size == 16 ? 16 : 0;

    for (int i = 0; i < 16; i++)
        memset(context->state->vectors[i] + kept, 0, sizeof *context->state->vectors - kept);
    return TN_STEP_PLAIN;
}

static TnCpuStepKind system_call(const TnX86Context *context)
{
    context->step->syscall = (long)context->state->general[TN_RAX];
    return TN_STEP_SYSCALL;
}

static TnCpuStepKind do_nothing(const TnX86Context *context)
{
    (void)context;
    return TN_STEP_PLAIN;
}

static TnX86Handler find_in_group_5(unsigned extension)
{
    if (extension == 2)
        return call_indirect;
    if (extension == 4)
        return jump_indirect;
    return extension == 6 ? push_operand : NULL;
}

TnX86Handler tn_x86_find_handler(const TnX86Instruction *instruction)
{
    unsigned opcode = instruction->map << 8 | instruction->opcode;

    if ((opcode & ~3U) == 0x290 || (opcode & ~3U) == 0x2a0)
        return tn_x86_gather_or_scatter;
    if (instruction->encoding != TN_X86_LEGACY)
        return opcode == 0x177 ? zero_vectors : NULL;
    switch (opcode) {
    case 0x050 ... 0x057:
        return push_operand;
    case 0x058 ... 0x05f:
        return pop_register;
    case 0x068:
    case 0x06a:
        return push_immediate;
    case 0x070 ... 0x07f:
    case 0x0e3:
    case 0x180 ... 0x18f:
        return jump_if;
    case 0x08d:
        return load_address;
    case 0x090: /* NOP and PAUSE, unless it exchanges with R8 */
        return instruction->rm == TN_RAX ? do_nothing : NULL;
    case 0x0a4 ... 0x0a5:
    case 0x0aa ... 0x0ab:
        return store_string;
    case 0x0a6:
    case 0x0ae:
        return compare_string;
    case 0x0c3:
        return return_to_caller;
    case 0x0c9:
        return leave;
    case 0x0e8:
        return call;
    case 0x0e9:
    case 0x0eb:
        return jump;
    case 0x0ff:
        return find_in_group_5(instruction->reg & 7);
    case 0x105:
        return system_call;
    case 0x10d: /* prefetches and hints, whose operand may point anywhere */
    case 0x118 ... 0x11f:
        return do_nothing;
    default:
        return NULL;
    }
}

#endif

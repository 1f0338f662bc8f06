/* The aarch64 loads and stores that are not atomic. */
#include "agent/sampler/aarch64/state.h"

#include <string.h>

typedef struct {
    size_t size;
    bool vector;
    bool load;
    bool is_signed;
    bool narrow; /* a signed load into a 32-bit register */
} LoadStore;

static bool load(const TnArmContext *context, const LoadStore *access, uint32_t number,
                 uint64_t address)
{
    uint64_t value[2] = {0};

    if (!tn_memory_read(context->memory, address, value, access->size))
        return false;
    if (access->is_signed)
        value[0] = tn_sign_extend(value[0], 8 * (unsigned)access->size);
    if (access->vector)
        memcpy(context->state->vectors[number], value, sizeof value);
    else
        tn_arm_set(context->state, number, access->narrow ? (uint32_t)value[0] : value[0]);
    return true;
}

static bool move(const TnArmContext *context, const LoadStore *access, uint32_t number,
                 uint64_t address)
{
    uint64_t value = tn_arm_get(context->state, number);
    const void *source = access->vector ? (const void *)context->state->vectors[number] : &value;

    context->step->address = address;
    return access->load ? load(context, access, number, address)
                        : tn_memory_write(context->memory, address, source, access->size);
}

static uint64_t *base_of(const TnArmContext *context)
{
    return &context->state->general[tn_bits(context->word, 9, 5)];
}

/* In single and paired accesses alike, mode 1 adds to the base afterwards, and mode 3 before. */
static uint64_t index_base(const TnArmContext *context, uint32_t mode, uint64_t offset)
{
    uint64_t *base = base_of(context);
    uint64_t address = *base + (mode == 1 ? 0 : offset);

    if (mode & 1)
        *base += offset;
    return address;
}

static uint64_t register_offset(const TnArmContext *context, size_t size)
{
    uint32_t word = context->word;
    uint64_t offset = tn_arm_get(context->state, tn_bits(word, 20, 16));

    if (tn_bits(word, 13, 13) == 0)
        offset = tn_bits(word, 15, 15) ? tn_sign_extend(offset, 32) : (uint32_t)offset;
    return tn_bits(word, 12, 12) ? offset * size : offset;
}

static uint64_t single_address(const TnArmContext *context, size_t size)
{
    uint32_t word = context->word;

    if (tn_bits(word, 29, 29) == 0) /* with acquire or release */
        return *base_of(context) + tn_signed_bits(word, 20, 12);
    if (tn_bits(word, 24, 24))
        return *base_of(context) + tn_bits(word, 21, 10) * size;
    if (tn_bits(word, 21, 21))
        return *base_of(context) + register_offset(context, size);
    return index_base(context, tn_bits(word, 11, 10), tn_signed_bits(word, 20, 12));
}

static TnCpuStepKind single(const TnArmContext *context)
{
    uint32_t word = context->word;
    uint32_t operation = tn_bits(word, 23, 22);
    bool vector = tn_bits(word, 26, 26);
    LoadStore access = {
        .size = vector && operation >= 2 ? 16 : 1U << (word >> 30),
        .vector = vector,
        .load = vector ? operation & 1 : operation != 0,
        .is_signed = !vector && operation >= 2,
        .narrow = !vector && operation == 3,
    };
    bool is_prefetch = access.is_signed && access.size == 8;

    return is_prefetch
            || move(context, &access, tn_bits(word, 4, 0), single_address(context, access.size))
        ? TN_STEP_PLAIN
        : TN_STEP_STUCK;
}

/* For pairs and literals, whose top two bits mean the same but for one value. */
static LoadStore word_access(uint32_t word, bool is_load, uint32_t signed_code)
{
    uint32_t code = word >> 30;
    bool vector = tn_bits(word, 26, 26);

    return (LoadStore){
        .size = vector                         ? 4U << code
            : code == 0 || code == signed_code ? 4
                                               : 8,
        .vector = vector,
        .load = is_load,
        .is_signed = !vector && code == signed_code,
    };
}

static TnCpuStepKind pair(const TnArmContext *context)
{
    uint32_t word = context->word;
    LoadStore access = word_access(word, tn_bits(word, 22, 22), 1);
    uint64_t address =
        index_base(context, tn_bits(word, 24, 23), tn_signed_bits(word, 21, 15) * access.size);

    return move(context, &access, tn_bits(word, 4, 0), address)
            && move(context, &access, tn_bits(word, 14, 10), address + access.size)
        ? TN_STEP_PLAIN
        : TN_STEP_STUCK;
}

static TnCpuStepKind literal(const TnArmContext *context)
{
    uint32_t word = context->word;
    LoadStore access = word_access(word, true, 2);
    uint64_t address = context->step->pc - 4 + 4 * tn_signed_bits(word, 23, 5);

    return move(context, &access, tn_bits(word, 4, 0), address) ? TN_STEP_PLAIN : TN_STEP_STUCK;
}

TnCpuStepKind tn_arm_run_in_window(const TnArmContext *context, uint64_t offset, size_t size)
{
    uint64_t *base = base_of(context);
    uint64_t address = *base + offset;
    void *window = tn_memory_open_window(context->memory, address, size);

    if (window == NULL)
        return TN_STEP_STUCK;
    context->step->address = address;
    *base += (uintptr_t)window - address;
    context->stub(NULL);
    *base -= (uintptr_t)window - address;
    tn_memory_close_window(context->memory);
    return TN_STEP_PLAIN;
}

static TnCpuStepKind structure(const TnArmContext *context)
{
    return tn_arm_run_in_window(context, 0, 4 * 16);
}

TnArmHandler tn_arm_find_load_store(uint32_t word)
{
    if (tn_arm_is_structure_access(word))
        return structure;
    if ((word & 0x3b000000) == 0x39000000 || (word & 0x3b200000) == 0x38000000
        || (word & 0x3b200c00) == 0x38200800 || (word & 0x3f200c00) == 0x19000000)
        return single;
    if (word >> 30 != 3 && (word & 0x3a000000) == 0x28000000)
        return pair;
    if (word >> 30 != 3 && (word & 0x3b000000) == 0x18000000)
        return literal;
    return tn_arm_find_atomic(word);
}

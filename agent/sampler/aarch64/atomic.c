/* The aarch64 exclusive, ordered and atomic accesses. No other thread shares our copy of memory, so
 * each is a plain load or store, and an exclusive store always succeeds. */
#include "agent/sampler/aarch64/state.h"

typedef struct {
    const TnArmContext *context;
    size_t size;
    uint32_t source; /* Rs */
    uint32_t target; /* Rt */
    uint64_t old[2]; /* what memory held, one value for each register */
} Atomic;

static bool begin(const TnArmContext *context, size_t size, size_t count, Atomic *atomic)
{
    uint32_t word = context->word;
    uint64_t address = context->state->general[tn_bits(word, 9, 5)];

    *atomic = (Atomic){context, size, tn_bits(word, 20, 16), tn_bits(word, 4, 0), {0}};
    context->step->address = address;
    return tn_memory_read(context->memory, address, &atomic->old[0], size)
        && (count == 1 || tn_memory_read(context->memory, address + size, &atomic->old[1], size));
}

static uint64_t value_of(const Atomic *atomic, uint32_t number)
{
    return tn_arm_get(atomic->context->state, number % 32) & UINT64_MAX >> (64 - 8 * atomic->size);
}

static void store(const Atomic *atomic, size_t index, uint64_t value)
{
    const TnArmContext *context = atomic->context;

    tn_memory_write(context->memory, context->step->address + index * atomic->size, &value,
                    atomic->size);
}

static TnCpuStepKind exclusive_or_ordered(const TnArmContext *context)
{
    uint32_t word = context->word;
    size_t count = 1 + tn_bits(word, 21, 21);
    const uint32_t numbers[] = {tn_bits(word, 4, 0), tn_bits(word, 14, 10)};
    Atomic atomic;

    if (!begin(context, 1U << (word >> 30), count, &atomic))
        return TN_STEP_STUCK;
    for (size_t i = 0; i < count; i++) {
        if (tn_bits(word, 22, 22))
            tn_arm_set(context->state, numbers[i], atomic.old[i]);
        else
            store(&atomic, i, value_of(&atomic, numbers[i]));
    }
    /* An exclusive store's status; in the others this field names the zero register. */
    tn_arm_set(context->state, atomic.source, 0);
    return TN_STEP_PLAIN;
}

static TnCpuStepKind compare_and_swap(const TnArmContext *context)
{
    uint32_t word = context->word;
    uint32_t count = tn_bits(word, 23, 23) ? 1 : 2;
    bool equal = true;
    Atomic atomic;

    if (!begin(context, (count == 1 ? 1U : 4U) << (word >> 30), count, &atomic))
        return TN_STEP_STUCK;
    for (uint32_t i = 0; i < count; i++)
        equal = equal && atomic.old[i] == value_of(&atomic, atomic.source + i);
    for (uint32_t i = 0; equal && i < count; i++)
        store(&atomic, i, value_of(&atomic, atomic.target + i));
    for (uint32_t i = 0; i < count; i++)
        tn_arm_set(context->state, (atomic.source + i) % 32, atomic.old[i]);
    return TN_STEP_PLAIN;
}

static uint64_t combine(uint32_t operation, uint64_t old, uint64_t value, unsigned width)
{
    bool less = (int64_t)tn_sign_extend(old, width) < (int64_t)tn_sign_extend(value, width);
    const uint64_t results[] = {
        old + value,               /* LDADD */
        old & ~value,              /* LDCLR */
        old ^ value,               /* LDEOR */
        old | value,               /* LDSET */
        less ? value : old,        /* LDSMAX */
        less ? old : value,        /* LDSMIN */
        old < value ? value : old, /* LDUMAX */
        old < value ? old : value, /* LDUMIN */
        value,                     /* SWP */
    };

    /* The only other one that comes here is LDAPR. */
    return operation < sizeof results / sizeof *results ? results[operation] : old;
}

static TnCpuStepKind read_modify_write(const TnArmContext *context)
{
    Atomic atomic;

    if (!begin(context, 1U << (context->word >> 30), 1, &atomic))
        return TN_STEP_STUCK;
    store(&atomic, 0,
          combine(tn_bits(context->word, 15, 12), atomic.old[0], value_of(&atomic, atomic.source),
                  8 * (unsigned)atomic.size));
    tn_arm_set(context->state, atomic.target, atomic.old[0]);
    return TN_STEP_PLAIN;
}

TnArmHandler tn_arm_find_atomic(uint32_t word)
{
    uint32_t operation = tn_bits(word, 15, 12);

    if ((word & 0x3fa00000) == 0x08a00000 || (word & 0xbfa00000) == 0x08200000)
        return compare_and_swap;
    if ((word & 0x3f000000) == 0x08000000)
        return exclusive_or_ordered;
    if ((word & 0x3f200c00) == 0x38200000 && (operation <= 8 || operation == 12))
        return read_modify_write;
    return NULL;
}

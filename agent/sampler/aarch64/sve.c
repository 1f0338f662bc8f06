/* SVE's contiguous loads and stores, which glibc's memcpy uses where the CPU has them. They run in
 * a stub, with the base moved so that the address falls in our copy. */
#include "agent/sampler/aarch64/state.h"

typedef struct {
    uint64_t offset; /* from the base */
    size_t size;     /* at most */
} Extent;

static bool is_store(uint32_t word)
{
    return tn_bits(word, 30, 30);
}

/* LDR and STR of a whole vector or predicate. */
static bool is_spill(uint32_t word)
{
    return (word & 0xffc0a000) == 0x85800000 || (word & 0xffc0a000) == 0xe5800000;
}

/* LD1R, of one element. */
static bool is_broadcast(uint32_t word)
{
    return (word & 0xfe408000) == 0x84408000;
}

/* A load's type gives the sizes in memory and in the register, both inverted if it is signed. */
static uint32_t memory_shift(uint32_t high, uint32_t low)
{
    return low >= high ? high : 3 - high;
}

static Extent spill_extent(uint32_t word, size_t length)
{
    size_t size = tn_bits(word, 14, 14) ? length : length / 8;

    return (Extent){(tn_signed_bits(word, 21, 16) << 3 | tn_bits(word, 12, 10)) * size, size};
}

static Extent contiguous_extent(const TnArmState *state, uint32_t word)
{
    uint32_t high = tn_bits(word, 24, 23);
    uint32_t low = tn_bits(word, 22, 21);
    uint32_t form = tn_bits(word, 15, 13);
    bool has_immediate = form == 7 || form == 5;
    bool is_structure =
        is_store(word) ? form == 3 || (form == 7 && tn_bits(word, 20, 20)) : form >= 6;
    uint32_t shift = is_structure ? high : memory_shift(high, low);
    size_t size = is_structure ? state->vector_length * (low + 1)
                               : state->vector_length >> (low >= high ? low - high : high - low);

    return (Extent){has_immediate ? tn_signed_bits(word, 19, 16) * size
                                  : tn_arm_get(state, tn_bits(word, 20, 16)) << shift,
                    size};
}

static TnCpuStepKind access(const TnArmContext *context)
{
    uint32_t word = context->word;
    Extent extent;

    if (is_spill(word))
        extent = spill_extent(word, context->state->vector_length);
    else if (is_broadcast(word))
        extent = (Extent){(uint64_t)tn_bits(word, 21, 16)
                              << memory_shift(tn_bits(word, 24, 23), tn_bits(word, 14, 13)),
                          8};
    else
        extent = contiguous_extent(context->state, word);
    return tn_arm_run_in_window(context, extent.offset, extent.size);
}

static bool is_contiguous(uint32_t word)
{
    uint32_t form = tn_bits(word, 15, 13);
    bool odd = tn_bits(word, 20, 20);
    /* We move the base, which must not move the index too. */
    bool has_own_index = tn_bits(word, 20, 16) != tn_bits(word, 9, 5);
    bool narrows = tn_bits(word, 22, 21) >= tn_bits(word, 24, 23);

    if ((word & 0xfe000000) == 0xa4000000)
        return ((form == 2 || form == 6) && has_own_index) || ((form == 5 || form == 7) && !odd);
    if ((word & 0xfe000000) == 0xe4000000)
        return (((form == 2 && narrows) || form == 3) && has_own_index)
            || (form == 7 && (odd || narrows));
    return false;
}

TnArmHandler tn_arm_find_sve_access(uint32_t word)
{
    return is_spill(word) || is_broadcast(word) || is_contiguous(word) ? access : NULL;
}

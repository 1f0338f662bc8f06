#include "fdo/stacks/timeline.h"

#include "fdo/stacks/threads.h"

TnSlots tn_slots_fit(const TnCallTree *tree, unsigned most)
{
    uint64_t start = UINT64_MAX, end = 0;
    unsigned shift = 0;

    for (guint i = 0; i < tree->threads->len; i++) {
        const TnSampledThread *thread = tn_tree_thread(tree, i)->sampled;

        if (thread->timeline->len == 0)
            continue;
        start = MIN(start, thread->id.first_slot << thread->id.slot_shift);
        end =
            MAX(end, (thread->id.first_slot + thread->timeline->len - 1) << thread->id.slot_shift);
        shift = MAX(shift, (unsigned)thread->id.slot_shift);
    }
    if (start > end)
        return (TnSlots){0};
    while ((end >> shift) - (start >> shift) >= most)
        shift++;
    return (TnSlots){start >> shift, shift, (unsigned)((end >> shift) - (start >> shift) + 1)};
}

uint32_t tn_slots_node(const TnCallTree *tree, TnSlots slots, const TnTreeThread *thread,
                       unsigned slot)
{
    const TnSampledThread *sampled = thread->sampled;
    uint64_t own =
        ((slots.first + slot) << slots.shift >> sampled->id.slot_shift) - sampled->id.first_slot;
    uint32_t frame = own < sampled->timeline->len ? g_array_index(sampled->timeline, uint32_t, own)
                                                  : TN_NO_FRAME;

    return frame != TN_NO_FRAME ? tree->leaves[frame] : TN_NO_NODE;
}

/* The threads' timelines, on slots that all have in common. */
#pragma once

#include "fdo/stacks/tree.h"

/* Slot N begins (first + N) << shift nanoseconds after 1970. */
typedef struct {
    uint64_t first;
    unsigned shift, count;
} TnSlots;

/* The narrowest that cover the recording with at most `most`, which is 2 or more. */
TnSlots tn_slots_fit(const TnCallTree *tree, unsigned most);

/* Where the thread was as the slot began, or TN_NO_NODE. */
uint32_t tn_slots_node(const TnCallTree *tree, TnSlots slots, const TnTreeThread *thread,
                       unsigned slot);

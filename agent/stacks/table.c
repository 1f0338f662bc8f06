#include "agent/stacks/table.h"

#include "agent/sampler/failure.h"

#include <stdlib.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static TnTableEntry *find_slot(const TnTable *table, uint64_t first, uint64_t second)
{
    uint64_t mixed = first * GOLDEN_RATIO;

    for (size_t at = ((mixed ^ mixed >> 32 ^ second) * GOLDEN_RATIO) >> 32;; at++) {
        TnTableEntry *slot = &table->slots[at & (table->capacity - 1)];

        if (slot->value == 0 || (slot->first == first && slot->second == second))
            return slot;
    }
}

static void grow(TnTable *table)
{
    TnTable old = *table;

    table->capacity = old.capacity > 0 ? 2 * old.capacity : 8;
    table->slots = tn_allocate(table->capacity, sizeof *old.slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value != 0)
            *find_slot(table, old.slots[i].first, old.slots[i].second) = old.slots[i];
    free(old.slots);
}

uint64_t *tn_table_at(TnTable *table, uint64_t first, uint64_t second)
{
    if (2 * table->used >= table->capacity)
        grow(table);

    TnTableEntry *slot = find_slot(table, first, second);
    table->used += slot->value == 0;
    slot->first = first;
    slot->second = second;
    return &slot->value;
}

void tn_table_clear(TnTable *table)
{
    free(table->slots);
    *table = (TnTable){0};
}

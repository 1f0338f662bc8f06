#include "agent/sampler/tally.h"

#include "agent/sampler/failure.h"

#include <stdlib.h>

/* Branch hardware can drop or garble an entry; no real straight run of code is this long. */
#define LONGEST_RANGE (1 << 20)

static TnTallied *find_slot(const TnTally *tally, const TnTallied *key)
{
    const TnRecordedBranch *wanted = &key->value;
    uint64_t mixed = (wanted->from << 24) + wanted->to + ((uint64_t)key->binary << 48);

    for (size_t at = (mixed * UINT64_C(0x9e3779b97f4a7c15)) >> 32;; at++) {
        TnTallied *slot = &tally->slots[at & (tally->capacity - 1)];

        if (slot->section == 0
            || (slot->value.from == wanted->from && slot->value.to == wanted->to
                && slot->section == key->section && slot->value.from_binary == wanted->from_binary
                && slot->value.to_binary == wanted->to_binary))
            return slot;
    }
}

static void grow(TnTally *tally)
{
    TnTallied *old = tally->slots;
    size_t old_capacity = tally->capacity;

    tally->capacity = old_capacity > 0 ? 2 * old_capacity : 4096;
    tally->slots = tn_allocate(tally->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].section != 0)
            *find_slot(tally, &old[i]) = old[i];
    free(old);
}

static void add(TnTally *tally, TnSectionType section, TnRecordedBranch value)
{
    uint32_t binary = value.from_binary != TN_NO_BINARY ? value.from_binary : value.to_binary;
    TnTallied count = {section, binary, value};

    if (binary == TN_NO_BINARY)
        return;
    if (2 * tally->used >= tally->capacity)
        grow(tally);

    TnTallied *slot = find_slot(tally, &count);
    if (slot->section != 0) {
        slot->value.count += value.count;
        return;
    }
    *slot = count;
    tally->used++;
}

static uint64_t offset_in(const TnLiveMapping *mapping, uint64_t address)
{
    return mapping->binary != TN_NO_BINARY ? address - mapping->start + mapping->offset : 0;
}

static TnRecordedBranch between(const TnLiveMapping *source, uint64_t from,
                                const TnLiveMapping *target, uint64_t to, uint64_t weight)
{
    return (TnRecordedBranch){source->binary, target->binary, offset_in(source, from),
                              offset_in(target, to), weight};
}

void tn_tally_sample(TnTally *tally, const TnMaps *maps, uint64_t ip, uint64_t weight)
{
    const TnLiveMapping *mapping = tn_maps_find(maps, ip);

    tally->header.samples++;
    if (mapping != NULL)
        add(tally, TN_SECTION_IPS, between(mapping, ip, mapping, ip, weight));
}

static const TnLiveMapping *find_near(const TnMaps *maps, const TnLiveMapping *last,
                                      uint64_t address)
{
    return last != NULL && address >= last->start && address < last->end
        ? last
        : tn_maps_find(maps, address);
}

bool tn_tally_jumps(TnTally *tally, const TnMaps *maps, const TnJump *jumps, size_t count,
                    uint64_t weight)
{
    const TnLiveMapping *target = count > 0 ? tn_maps_find(maps, jumps[0].to) : NULL;
    bool all_mapped = true;

    for (size_t i = 1; i < count; i++) {
        const TnLiveMapping *entered = target;
        const TnLiveMapping *source = find_near(maps, entered, jumps[i].from);
        uint64_t first = jumps[i - 1].to;

        target = find_near(maps, source, jumps[i].to);
        if (source == NULL || target == NULL) {
            all_mapped = false;
            continue;
        }
        if (source == entered && jumps[i].from - first < LONGEST_RANGE)
            add(tally, TN_SECTION_RANGES, between(source, first, source, jumps[i].from, weight));
        add(tally, TN_SECTION_BRANCHES,
            between(source, jumps[i].from, target, jumps[i].to, weight));
    }
    return all_mapped;
}

void tn_tally_clear(TnTally *tally)
{
    tn_binaries_clear(&tally->binaries);
    free(tally->slots);
    *tally = (TnTally){0};
}

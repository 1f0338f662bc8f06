#include "agent/stacks/calls.h"

#include "agent/sampler/failure.h"
#include "agent/sampler/tally.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SLOTS 1024
#define NARROWEST_SLOT_SHIFT 21
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

uint32_t tn_calls_label(TnCalls *calls, const char *library, const char *name, const char *file,
                        uint32_t line)
{
    size_t size = sizeof line + strlen(name) + strlen(library) + strlen(file) + 3;
    char *content = memcpy(tn_allocate(size, 1), &line, sizeof line);
    uint64_t hash = FNV_BASIS;

    stpcpy(stpcpy(stpcpy(content + sizeof line, name) + 1, library) + 1, file);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)content[i]) * FNV_PRIME;

    uint64_t *number = tn_table_at(&calls->label_numbers, hash, size);
    if (*number == 0) {
        calls->labels = tn_make_room(calls->labels, calls->label_count, sizeof *calls->labels);
        calls->labels[calls->label_count++] = (TnCallsLabel){content, size};
        *number = calls->label_count;
    } else {
        free(content);
    }
    return (uint32_t)*number - 1;
}

uint32_t tn_calls_frame(TnCalls *calls, uint32_t caller, uint32_t binary, uint64_t offset)
{
    uint64_t *number = tn_table_at(&calls->frame_numbers, (uint64_t)caller << 32 | binary, offset);

    if (*number == 0) {
        calls->frames = tn_make_room(calls->frames, calls->frame_count, sizeof *calls->frames);
        calls->frames[calls->frame_count++] = (TnRecordedFrame){caller, binary, offset};
        *number = calls->frame_count;
    }
    return (uint32_t)*number - 1;
}

uint32_t tn_calls_named(TnCalls *calls, uint32_t caller, const char *library, const char *name)
{
    return tn_calls_frame(calls, caller, TN_LABELLED, tn_calls_label(calls, library, name, "", 0));
}

TnCallsThread *tn_calls_add_thread(TnCalls *calls, TnRecordedThread recorded)
{
    TnCallsThread *thread = tn_allocate(1, sizeof *thread);

    thread->recorded = recorded;
    calls->threads = tn_make_room(calls->threads, calls->thread_count, sizeof(TnCallsThread *));
    calls->threads[calls->thread_count++] = thread;
    return thread;
}

/* Slots become twice as wide, so the even ones are left. */
static void halve_timeline(TnCallsThread *thread)
{
    size_t kept = 0;

    for (size_t i = thread->recorded.first_slot % 2; i < thread->slots; i += 2)
        thread->timeline[kept++] = thread->timeline[i];
    thread->recorded.first_slot = (thread->recorded.first_slot + 1) / 2;
    thread->slots = kept;
}

static void make_room_until(TnCalls *calls, uint64_t from, uint64_t to)
{
    if (calls->began == 0) {
        calls->began = from;
        calls->slot_shift = NARROWEST_SLOT_SHIFT;
    }
    for (; to > calls->began && (to - calls->began) >> calls->slot_shift >= MOST_SLOTS;
         calls->slot_shift++)
        for (size_t i = 0; i < calls->thread_count; i++)
            halve_timeline(calls->threads[i]);
}

static void append_slot(TnCallsThread *thread, uint32_t frame)
{
    thread->timeline = tn_make_room(thread->timeline, thread->slots, sizeof frame);
    thread->timeline[thread->slots++] = frame;
}

void tn_calls_count(TnCalls *calls, TnCallsThread *thread, uint32_t frame, uint64_t from,
                    uint64_t to, uint64_t microseconds)
{
    if (microseconds > 0)
        *tn_table_at(&thread->weights, frame, 0) += microseconds;
    make_room_until(calls, from, to);

    uint64_t first = (from >> calls->slot_shift) + 1;
    if (thread->slots == 0)
        thread->recorded.first_slot = first;
    for (uint64_t slot = thread->recorded.first_slot + thread->slots;
         slot <= to >> calls->slot_shift; slot++)
        append_slot(thread, slot < first ? TN_NO_FRAME : frame);
}

static void write_thread(FILE *file, const TnCalls *calls, TnCallsThread *thread)
{
    TnRecordedWeight *weights = tn_allocate(thread->weights.used, sizeof *weights);
    size_t count = 0;

    for (size_t i = 0; i < thread->weights.capacity; i++) {
        const TnTableEntry *entry = &thread->weights.slots[i];

        if (entry->value != 0)
            weights[count++] = (TnRecordedWeight){entry->first, entry->value};
    }
    thread->recorded.slot_shift = calls->slot_shift;
    tn_write_section(file, TN_SECTION_THREAD, &thread->recorded, sizeof thread->recorded,
                     thread->name, strlen(thread->name) + 1);
    tn_write_section(file, TN_SECTION_WEIGHTS, weights, count * sizeof *weights, NULL, 0);
    if (thread->slots > 0)
        tn_write_section(file, TN_SECTION_TIMELINE, thread->timeline,
                         thread->slots * sizeof *thread->timeline, NULL, 0);
    free(weights);
}

void tn_calls_write(FILE *file, void *data)
{
    const TnCalls *calls = data;

    for (size_t i = 0; i < calls->label_count; i++)
        tn_write_section(file, TN_SECTION_LABEL, calls->labels[i].content, calls->labels[i].size,
                         NULL, 0);
    if (calls->frame_count > 0)
        tn_write_section(file, TN_SECTION_FRAMES, calls->frames,
                         calls->frame_count * sizeof *calls->frames, NULL, 0);
    for (size_t i = 0; i < calls->thread_count; i++)
        if (calls->threads[i]->weights.used > 0)
            write_thread(file, calls, calls->threads[i]);
}

void tn_calls_clear(TnCalls *calls)
{
    for (size_t i = 0; i < calls->label_count; i++)
        free(calls->labels[i].content);
    for (size_t i = 0; i < calls->thread_count; i++) {
        tn_table_clear(&calls->threads[i]->weights);
        free(calls->threads[i]->timeline);
        free(calls->threads[i]);
    }
    tn_table_clear(&calls->frame_numbers);
    tn_table_clear(&calls->label_numbers);
    free(calls->frames);
    free(calls->labels);
    free(calls->threads);
}

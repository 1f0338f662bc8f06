/* The recording's call stacks as they grow in memory: a tree of frames, and for each thread its
 * weights and a timeline of bounded length. */
#pragma once

#include "agent/sampler/recording_format.h"
#include "agent/stacks/table.h"

#include <stdio.h>

typedef struct {
    TnRecordedThread recorded;
    char name[16];
    TnTable weights; /* by frame */
    uint32_t *timeline;
    size_t slots;
} TnCallsThread;

typedef struct {
    char *content; /* of its section */
    size_t size;
} TnCallsLabel;

/* All zeros is empty. */
typedef struct {
    TnRecordedFrame *frames;
    size_t frame_count;
    TnCallsLabel *labels;
    size_t label_count;
    TnTable frame_numbers, label_numbers; /* 1 + each */
    TnCallsThread **threads;
    size_t thread_count;
    uint64_t began;
    unsigned slot_shift;
} TnCalls;

/* These give the number of a label or a frame, which is made if need be. */
uint32_t tn_calls_label(TnCalls *calls, const char *library, const char *name, const char *file,
                        uint32_t line);
uint32_t tn_calls_frame(TnCalls *calls, uint32_t caller, uint32_t binary, uint64_t offset);
uint32_t tn_calls_named(TnCalls *calls, uint32_t caller, const char *library, const char *name);

TnCallsThread *tn_calls_add_thread(TnCalls *calls, TnRecordedThread recorded);

/* Counts a sample that stands for the time from `from` to `to`, in nanoseconds since 1970, of which
 * the thread spent `microseconds` there. */
void tn_calls_count(TnCalls *calls, TnCallsThread *thread, uint32_t frame, uint64_t from,
                    uint64_t to, uint64_t microseconds);

/* `data` is a TnCalls. */
void tn_calls_write(FILE *file, void *data);

void tn_calls_clear(TnCalls *calls);

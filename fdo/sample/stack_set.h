/* Call stacks in memory, much as a recording holds them (agent/sampler/recording_format.h). A
 * frame's binary is an index into TnSamples.binaries. */
#pragma once

#include "agent/sampler/recording_format.h"
#include "fdo/sample/counts.h"

#include <stdbool.h>

/* Its strings are interned. `file` is "" where there is none. */
typedef struct {
    const char *name, *library, *file;
    uint32_t line;
} TnSampledLabel;

typedef struct {
    TnRecordedThread id;
    const char *name; /* interned */
    GArray *weights;  /* of TnRecordedWeight */
    GArray *timeline; /* of uint32_t */
} TnSampledThread;

typedef struct {
    GArray *frames;     /* of TnRecordedFrame; a caller comes before what it calls */
    GPtrArray *labels;  /* of TnSampledLabel */
    GPtrArray *threads; /* of TnSampledThread */

    /* Private. The tables hold 1 + an index. */
    TnCounts frame_numbers;
    GHashTable *label_numbers;
    TnSampledThread *anonymous;
    TnCounts anonymous_weights;
} TnStackSet;

TnStackSet *tn_stack_set_new(void);
void tn_stack_set_free(TnStackSet *set);

static inline const TnRecordedFrame *tn_stack_set_at(const TnStackSet *set, uint64_t frame)
{
    return &g_array_index(set->frames, TnRecordedFrame, frame);
}

/* These give the number of a frame or a label, which is made if need be. */
uint32_t tn_stack_set_frame(TnStackSet *set, TnRecordedFrame frame);
uint32_t tn_stack_set_label(TnStackSet *set, TnSampledLabel label);

/* NULL for a frame of native code. */
const TnSampledLabel *tn_stack_set_label_of(const TnStackSet *set, uint64_t frame);

TnSampledThread *tn_stack_set_add_thread(TnStackSet *set, TnRecordedThread id, const char *name);

/* Counts samples whose thread is not known. They all go to one, whose id is 0. */
void tn_stack_set_count(TnStackSet *set, uint32_t frame, uint64_t count);

/* Adds `other`, whose binary N is our `binaries[N]`, with its weights times `weight`. Its threads
 * are moved, so it is good only for freeing afterwards. */
void tn_stack_set_merge(TnStackSet *set, TnStackSet *other, const uint32_t *binaries,
                        double weight);

/* Whether it says no more than the sampled addresses do. */
bool tn_stack_set_is_flat(const TnStackSet *set);

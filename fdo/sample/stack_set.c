#include "fdo/sample/stack_set.h"

static guint hash_label(const void *key)
{
    const TnSampledLabel *label = key;

    return g_direct_hash(label->name) + 31 * label->line;
}

static gboolean equal_labels(const void *left, const void *right)
{
    const TnSampledLabel *a = left, *b = right;

    return a->name == b->name && a->library == b->library && a->file == b->file
        && a->line == b->line;
}

static void free_thread(void *data)
{
    TnSampledThread *thread = data;

    g_array_unref(thread->weights);
    g_array_unref(thread->timeline);
    g_free(thread);
}

TnStackSet *tn_stack_set_new(void)
{
    TnStackSet *set = g_new0(TnStackSet, 1);

    set->frames = g_array_new(false, false, sizeof(TnRecordedFrame));
    set->labels = g_ptr_array_new_with_free_func(g_free);
    set->threads = g_ptr_array_new_with_free_func(free_thread);
    set->label_numbers = g_hash_table_new(hash_label, equal_labels);
    return set;
}

void tn_stack_set_free(TnStackSet *set)
{
    g_hash_table_unref(set->label_numbers);
    g_array_unref(set->frames);
    g_ptr_array_unref(set->labels);
    g_ptr_array_unref(set->threads);
    tn_counts_clear(&set->frame_numbers);
    tn_counts_clear(&set->anonymous_weights);
    g_free(set);
}

uint32_t tn_stack_set_frame(TnStackSet *set, TnRecordedFrame frame)
{
    uint64_t owner = (uint64_t)frame.caller << 32 | frame.binary;
    uint64_t number = tn_counts_get(&set->frame_numbers, owner, frame.offset);

    if (number != 0)
        return (uint32_t)number - 1;
    g_array_append_val(set->frames, frame);
    tn_counts_add(&set->frame_numbers, owner, frame.offset, set->frames->len);
    return set->frames->len - 1;
}

uint32_t tn_stack_set_label(TnStackSet *set, TnSampledLabel label)
{
    label = (TnSampledLabel){g_intern_string(label.name), g_intern_string(label.library),
                             g_intern_string(label.file), label.line};

    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(set->label_numbers, &label));
    if (number != 0)
        return number - 1;

    TnSampledLabel *kept = g_new(TnSampledLabel, 1);
    *kept = label;
    g_ptr_array_add(set->labels, kept);
    g_hash_table_insert(set->label_numbers, kept, GUINT_TO_POINTER(set->labels->len));
    return set->labels->len - 1;
}

const TnSampledLabel *tn_stack_set_label_of(const TnStackSet *set, uint64_t frame)
{
    const TnRecordedFrame *found = tn_stack_set_at(set, frame);

    return found->binary == TN_LABELLED ? set->labels->pdata[found->offset] : NULL;
}

TnSampledThread *tn_stack_set_add_thread(TnStackSet *set, TnRecordedThread id, const char *name)
{
    TnSampledThread *thread = g_new(TnSampledThread, 1);

    *thread = (TnSampledThread){id, g_intern_string(name),
                                g_array_new(false, false, sizeof(TnRecordedWeight)),
                                g_array_new(false, false, sizeof(uint32_t))};
    g_ptr_array_add(set->threads, thread);
    return thread;
}

void tn_stack_set_count(TnStackSet *set, uint32_t frame, uint64_t count)
{
    if (count == 0)
        return;
    if (set->anonymous == NULL)
        set->anonymous = tn_stack_set_add_thread(set, (TnRecordedThread){TN_NO_RANK}, "");

    GArray *weights = set->anonymous->weights;
    uint64_t number = tn_counts_get(&set->anonymous_weights, frame, 0);
    if (number != 0) {
        g_array_index(weights, TnRecordedWeight, number - 1).weight += count;
        return;
    }
    g_array_append_val(weights, ((TnRecordedWeight){frame, count}));
    tn_counts_add(&set->anonymous_weights, frame, 0, weights->len);
}

/* A new array with our number for each of the other's frames. */
static uint32_t *merge_frames(TnStackSet *set, const TnStackSet *other, const uint32_t *binaries)
{
    g_autofree uint32_t *labels = g_new(uint32_t, other->labels->len);
    uint32_t *frames = g_new(uint32_t, other->frames->len);

    for (guint i = 0; i < other->labels->len; i++)
        labels[i] = tn_stack_set_label(set, *(const TnSampledLabel *)other->labels->pdata[i]);
    for (guint i = 0; i < other->frames->len; i++) {
        TnRecordedFrame frame = *tn_stack_set_at(other, i);

        if (frame.caller != TN_NO_FRAME)
            frame.caller = frames[frame.caller];
        if (frame.binary == TN_LABELLED)
            frame.offset = labels[frame.offset];
        else if (frame.binary != TN_NO_BINARY)
            frame.binary = binaries[frame.binary];
        frames[i] = tn_stack_set_frame(set, frame);
    }
    return frames;
}

static void renumber(TnSampledThread *thread, const uint32_t *frames, double weight)
{
    double carry = 0;

    for (guint i = 0; i < thread->weights->len; i++) {
        TnRecordedWeight *entry = &g_array_index(thread->weights, TnRecordedWeight, i);

        *entry =
            (TnRecordedWeight){frames[entry->frame], tn_count_weigh(entry->weight, weight, &carry)};
    }
    for (guint i = 0; i < thread->timeline->len; i++) {
        uint32_t *frame = &g_array_index(thread->timeline, uint32_t, i);

        if (*frame != TN_NO_FRAME)
            *frame = frames[*frame];
    }
}

void tn_stack_set_merge(TnStackSet *set, TnStackSet *other, const uint32_t *binaries, double weight)
{
    g_autofree uint32_t *frames = merge_frames(set, other, binaries);

    g_ptr_array_set_free_func(other->threads, NULL);
    for (guint i = 0; i < other->threads->len; i++) {
        TnSampledThread *thread = other->threads->pdata[i];

        renumber(thread, frames, weight);
        if (thread->id.tid != 0) {
            g_ptr_array_add(set->threads, thread);
            continue;
        }
        for (guint j = 0; j < thread->weights->len; j++) {
            const TnRecordedWeight *entry = &g_array_index(thread->weights, TnRecordedWeight, j);

            tn_stack_set_count(set, (uint32_t)entry->frame, entry->weight);
        }
        free_thread(thread);
    }
}

bool tn_stack_set_is_flat(const TnStackSet *set)
{
    for (guint i = 0; i < set->frames->len; i++)
        if (tn_stack_set_at(set, i)->caller != TN_NO_FRAME)
            return false;
    return set->threads->len == (set->anonymous != NULL);
}

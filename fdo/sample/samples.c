#include "fdo/sample/samples.h"

#include <elf.h>
#include <fnmatch.h>
#include <string.h>

/* perf.data has room for 20 bytes of a build id. */
enum {
    PERF_BUILD_ID_DIGITS = 40
};

static void binary_free(void *pointer)
{
    TnSampledBinary *binary = pointer;

    tn_counts_clear(&binary->ips);
    tn_counts_clear(&binary->ranges);
    tn_counts_clear(&binary->branches);
    g_free(binary->path);
    g_free(binary->build_id);
    g_free(binary);
}

TnSamples *tn_samples_new(void)
{
    TnSamples *samples = g_new0(TnSamples, 1);

    samples->binaries = g_ptr_array_new_with_free_func(binary_free);
    samples->index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return samples;
}

void tn_samples_free(TnSamples *samples)
{
    if (samples == NULL)
        return;
    g_clear_pointer(&samples->stacks, tn_stack_set_free);
    g_hash_table_unref(samples->index);
    g_ptr_array_unref(samples->binaries);
    g_free(samples->event);
    g_free(samples->command);
    g_free(samples->host);
    g_free(samples->reason);
    g_free(samples);
}

const char *tn_sample_kind_name(TnSampleKind kind)
{
    static const char *const names[] = {"none", "ip", "spe", "software", "hardware"};

    return names[kind];
}

bool tn_samples_have_ranges(const TnSamples *samples)
{
    return samples->kind >= TN_SAMPLE_KIND_SOFTWARE;
}

static const struct {
    uint16_t machine;
    const char *name;
    const char *pattern;
} machines[] = {
    {EM_X86_64, "x86_64", "x86_64"},  {EM_AARCH64, "aarch64", "aarch64*"},
    {EM_AARCH64, "aarch64", "arm64"}, {EM_ARM, "arm", "arm*"},
    {EM_386, "i386", "i?86"},         {EM_PPC64, "ppc64", "ppc64*"},
    {EM_S390, "s390", "s390*"},       {EM_RISCV, "riscv", "riscv*"},
};

const char *tn_machine_name(uint16_t machine)
{
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].machine == machine)
            return machines[i].name;
    return NULL;
}

uint16_t tn_machine_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (fnmatch(machines[i].pattern, name, 0) == 0)
            return machines[i].machine;
    return EM_NONE;
}

char *tn_build_id_text(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return NULL;

    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

/* perf cuts a long build id short, and before Linux 5.10 padded a short one with
 * zeros and kept no length. What is left without either is the same everywhere. */
static char *build_id_key(const char *build_id)
{
    size_t length = MIN(strlen(build_id), PERF_BUILD_ID_DIGITS);

    while (length > 0 && build_id[length - 1] == '0')
        length--;
    return g_strdup_printf("id %.*s", (int)length, build_id);
}

static char *binary_key(const char *path, const char *build_id)
{
    return build_id != NULL ? build_id_key(build_id) : g_strconcat("path ", path, NULL);
}

TnSampledBinary *tn_samples_lookup(const TnSamples *samples, const char *path, const char *build_id)
{
    g_autofree char *key = binary_key(path, build_id);

    return g_hash_table_lookup(samples->index, key);
}

TnSampledBinary *tn_samples_add_binary(TnSamples *samples, const char *path, const char *build_id,
                                       uint16_t machine)
{
    TnSampledBinary *binary = tn_samples_lookup(samples, path, build_id);

    if (binary == NULL) {
        binary = g_new0(TnSampledBinary, 1);
        binary->path = g_strdup(path);
        binary->build_id = g_strdup(build_id);
        binary->index = samples->binaries->len;
        g_ptr_array_add(samples->binaries, binary);
        g_hash_table_insert(samples->index, binary_key(path, build_id), binary);
    }
    if (binary->machine == EM_NONE)
        binary->machine = machine;
    return binary;
}

void tn_samples_add_branch(TnSampledBinary *source, uint64_t from, TnSampledBinary *target,
                           uint64_t to, uint64_t count)
{
    /* A damaged file may give that offset, and no entry may have it at both ends. */
    source = from != TN_OFFSET_OUTSIDE ? source : NULL;
    target = to != TN_OFFSET_OUTSIDE ? target : NULL;
    if (source != NULL)
        tn_counts_add(&source->branches, from, source == target ? to : TN_OFFSET_OUTSIDE, count);
    if (target != NULL && target != source)
        tn_counts_add(&target->branches, TN_OFFSET_OUTSIDE, to, count);
}

void tn_samples_keep_stacks(TnSamples *samples)
{
    if (samples->stacks == NULL)
        samples->stacks = tn_stack_set_new();
}

void tn_samples_add_stack(TnSamples *samples, const TnStackFrame *frames, size_t depth,
                          uint64_t count)
{
    uint32_t frame = TN_NO_FRAME;

    if (samples->stacks == NULL || depth == 0 || count == 0)
        return;
    /* A return address is just past its call, and may already be in another inlined function. */
    for (size_t i = depth; i-- > 0;)
        frame = tn_stack_set_frame(
            samples->stacks,
            frames[i].binary != NULL
                ? (TnRecordedFrame){frame, frames[i].binary->index, frames[i].offset - (i > 0)}
                : (TnRecordedFrame){frame, TN_NO_BINARY});
    tn_stack_set_count(samples->stacks, frame, count);
}

static void merge_note(char **note, const char *other, bool first)
{
    if (first || g_strcmp0(*note, other) != 0) {
        g_free(*note);
        *note = first ? g_strdup(other) : NULL;
    }
}

static void merge_summary(TnSamples *samples, const TnSamples *other)
{
    bool first = samples->kind == TN_SAMPLE_KIND_NONE;

    merge_note(&samples->event, other->event, first);
    merge_note(&samples->command, other->command, first);
    merge_note(&samples->host, other->host, first);
    merge_note(&samples->reason, other->reason, first);
    samples->kind = MAX(samples->kind, other->kind);
    samples->records += other->records;
    samples->lost += other->lost;
    samples->unmapped += other->unmapped;
    samples->truncated |= other->truncated;
}

static void move_counts(TnCounts *counts, TnCounts *other, double weight)
{
    if (counts->length > 0 || weight != 1) {
        tn_counts_merge(counts, other, weight);
        return;
    }
    tn_counts_clear(counts);
    *counts = *other;
    *other = (TnCounts){0};
}

void tn_samples_merge(TnSamples *samples, TnSamples *other, double weight)
{
    g_autofree uint32_t *twins = g_new(uint32_t, other->binaries->len);

    merge_summary(samples, other);
    for (guint i = 0; i < other->binaries->len; i++) {
        TnSampledBinary *source = other->binaries->pdata[i];
        TnSampledBinary *twin =
            tn_samples_add_binary(samples, source->path, source->build_id, source->machine);

        move_counts(&twin->ips, &source->ips, weight);
        move_counts(&twin->ranges, &source->ranges, weight);
        move_counts(&twin->branches, &source->branches, weight);
        twins[i] = twin->index;
    }
    if (samples->stacks != NULL && other->stacks != NULL)
        tn_stack_set_merge(samples->stacks, other->stacks, twins, weight);
}

static int compare_heat(const void *left_pointer, const void *right_pointer)
{
    const TnSampledBinary *left = *(const TnSampledBinary *const *)left_pointer;
    const TnSampledBinary *right = *(const TnSampledBinary *const *)right_pointer;

    if (left->ips.total != right->ips.total)
        return left->ips.total > right->ips.total ? -1 : 1;
    if (left->ranges.total != right->ranges.total)
        return left->ranges.total > right->ranges.total ? -1 : 1;
    return strcmp(left->path, right->path);
}

GPtrArray *tn_samples_hottest(const TnSamples *samples)
{
    GPtrArray *sorted = g_ptr_array_sized_new(samples->binaries->len);

    for (guint i = 0; i < samples->binaries->len; i++)
        g_ptr_array_add(sorted, samples->binaries->pdata[i]);
    g_ptr_array_sort(sorted, compare_heat);
    return sorted;
}

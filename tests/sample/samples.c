#include "base/file.h"
#include "fdo/sample/chains.h"
#include "tests/sample/fixture.h"

#include <elf.h>

static char *path;

static uint64_t below(GRand *random, int limit)
{
    return (uint64_t)g_rand_int_range(random, 0, limit);
}

static void a_table_agrees_with_a_plain_array(void)
{
    enum {
        SIDE = 70
    };
    static uint64_t plain[SIDE][SIDE];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    TnCounts counts = {0};
    guint next = 0;

    for (int i = 0; i < 9000; i++) {
        uint64_t from = below(random, SIDE), to = below(random, SIDE), count = below(random, 4);

        plain[from][to] += count;
        tn_counts_add(&counts, from << 20, to, count);
    }

    g_autoptr(GArray) sorted = tn_counts_sorted(&counts);

    for (uint64_t from = 0; from < SIDE; from++)
        for (uint64_t to = 0; to < SIDE; to++) {
            TnCount expected = {from << 20, to, plain[from][to]};

            g_assert_cmpuint(tn_counts_get(&counts, from << 20, to), ==, expected.count);
            if (expected.count > 0)
                g_assert_cmpint(
                    memcmp(&g_array_index(sorted, TnCount, next++), &expected, sizeof expected), ==,
                    0);
        }
    g_assert_cmpuint(next, ==, counts.length);
    tn_counts_clear(&counts);
}

static void weighing_keeps_the_total_and_never_wraps(void)
{
    TnCounts ones = {0}, light = {0}, heavy = {0};

    for (uint64_t i = 0; i < 1000; i++)
        tn_counts_add(&ones, i, i, 1);
    tn_counts_merge(&light, &ones, 0.1);
    tn_counts_merge(&heavy, &ones, 1e19);
    tn_counts_merge(&heavy, &ones, 1e30);
    g_assert_cmpuint(light.total, ==, 100);
    g_assert_cmpuint(tn_counts_get(&heavy, 3, 3), ==, UINT64_MAX);
    g_assert_cmpfloat_with_epsilon(tn_counts_overlap(&ones, &light), 0.1, 1e-9);
    tn_counts_clear(&ones);
    tn_counts_clear(&light);
    tn_counts_clear(&heavy);
}

static void a_branch_has_at_least_one_end_in_its_binary(void)
{
    g_autoptr(TnSamples) samples = tn_samples_new();
    TnSampledBinary *binary = tn_samples_add_binary(samples, "/app", NULL, EM_NONE);

    tn_samples_add_branch(binary, TN_OFFSET_OUTSIDE, NULL, 0, 1);
    tn_samples_add_branch(NULL, 0, binary, TN_OFFSET_OUTSIDE, 1);
    tn_samples_add_branch(binary, TN_OFFSET_OUTSIDE, binary, 0x10, 1);

    g_autofree char *counts = describe_samples(samples);

    g_assert_cmpstr(counts, ==, "branch /app - 10 1\n");
}

/* Bursts through a made-up program, in which block N ends with a branch at 16 N + 12. */
static void add_bursts(TnSampledBinary *binary, GRand *random, int bursts, int depth)
{
    for (; bursts > 0; bursts--) {
        uint64_t block = below(random, 40);

        for (int step = 0; step < depth; step++) {
            uint64_t target = (block * 7 + below(random, 3)) % 40;

            tn_counts_add(&binary->branches, 16 * block + 12, 16 * target, 1);
            block = target + below(random, 2);
            if (step + 1 < depth)
                tn_counts_add(&binary->ranges, 16 * target, 16 * block + 12, 1);
        }
    }
}

static void chains_hold_every_range_and_few_extra_branches(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(TnSamples) samples = tn_samples_new();
    TnSampledBinary *made = tn_samples_add_binary(samples, "/made", NULL, EM_NONE);
    TnSampledBinary *seen = tn_samples_add_binary(samples, "/seen", NULL, EM_NONE);

    add_bursts(made, random, 300, 200);
    tn_counts_add(&made->ranges, 5000, 5004, 2);
    tn_counts_add(&made->branches, 6000, TN_OFFSET_OUTSIDE, 3);

    g_autoptr(TnChains) chains = tn_chains_new(&made->ranges, &made->branches);
    TnChain chain;

    while (tn_chains_next(chains, &chain))
        for (size_t i = 0; i < chain.depth; i++) {
            tn_counts_add(&seen->branches, chain.branches[i].from, chain.branches[i].to, 1);
            if (i > 0)
                tn_counts_add(&seen->ranges, chain.branches[i].to, chain.branches[i - 1].from, 1);
        }

    g_autoptr(GArray) wanted = tn_counts_sorted(&made->ranges);
    g_autoptr(GArray) got = tn_counts_sorted(&seen->ranges);

    g_assert_cmpmem(got->data, got->len * sizeof(TnCount), wanted->data,
                    wanted->len * sizeof(TnCount));
    g_assert_cmpuint(tn_counts_get(&seen->branches, 6000, TN_OFFSET_OUTSIDE), ==, 3);
    g_assert_cmpuint(seen->branches.total, <, made->branches.total * 103 / 100);
    g_assert_cmpfloat(tn_counts_overlap(&made->branches, &seen->branches), >, 0.99);
}

static TnSamples *made_up(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    TnSamples *samples = tn_samples_new();
    TnSampledBinary *app = tn_samples_add_binary(samples, "/bin/app", "00ab", EM_AARCH64);
    TnSampledBinary *library = tn_samples_add_binary(samples, "/lib/a b.so", NULL, EM_AARCH64);

    samples->kind = TN_SAMPLE_KIND_SOFTWARE;
    samples->records = 12;
    samples->unmapped = 2;
    samples->event = g_strdup("timer");
    add_bursts(app, random, 2, 8);
    tn_counts_add(&app->ips, 0, 0, 6);
    tn_counts_add(&library->ips, 8, 8, 4);
    tn_samples_add_branch(app, 12, library, 0, 5);
    tn_samples_keep_stacks(samples);
    tn_samples_add_stack(samples, (const TnStackFrame[]){{NULL}, {library, 8}, {app, 16}}, 3, 4);

    TnSampledThread *thread =
        tn_stack_set_add_thread(samples->stacks, (TnRecordedThread){3, 40, 41, 0, 1000, 21}, "io");
    uint32_t label = tn_stack_set_label(samples->stacks, (TnSampledLabel){"read", "[kernel]", ""});
    uint32_t frame = tn_stack_set_frame(samples->stacks, (TnRecordedFrame){0, TN_LABELLED, label});

    g_array_append_val(thread->weights, ((TnRecordedWeight){frame, 7}));
    g_array_append_vals(thread->timeline, ((uint32_t[]){frame, TN_NO_FRAME, 0}), 3);
    return samples;
}

static void what_is_saved_is_loaded_again(void)
{
    for (TnSampleKind kind = TN_SAMPLE_KIND_IP; kind <= TN_SAMPLE_KIND_HARDWARE; kind++) {
        g_autoptr(TnSamples) saved = made_up();
        g_autoptr(TnSamples) loaded = tn_samples_new();

        saved->kind = kind;
        tn_samples_keep_stacks(loaded);
        g_assert_true(tn_samples_save(saved, path, NULL));
        g_assert_true(tn_samples_load(loaded, path, 1, NULL, NULL));

        g_autofree char *wanted = describe_samples(saved);
        g_autofree char *got = describe_samples(loaded);

        g_assert_cmpstr(got, ==, wanted);
        g_assert_cmpint(loaded->kind, ==, kind);
        g_assert_cmpuint(loaded->records, ==, 12);
        g_assert_cmpuint(loaded->unmapped, ==, 2);
        g_assert_cmpstr(loaded->event, ==, "timer");
        g_assert_cmpstr(tn_samples_find(loaded, "/moved", "00ab", NULL)->build_id, ==, "00ab");
    }
}

static char *saved_bytes(size_t *size)
{
    g_autoptr(TnSamples) samples = made_up();

    g_assert_true(tn_samples_save(samples, path, NULL));
    return tn_read_file(path, 1 << 20, size, NULL);
}

static void a_recording_cut_anywhere_says_so(void)
{
    size_t size = 0;
    g_autofree char *bytes = saved_bytes(&size);
    uint64_t held = 0;

    for (size_t kept = 8; kept < size; kept++) {
        g_autoptr(TnSamples) samples = tn_samples_new();
        g_autoptr(GError) error = NULL;

        write_afresh(path, bytes, kept);
        if (!tn_samples_load(samples, path, 1, NULL, &error)) {
            g_assert_cmpuint(held, ==, 0);
            g_assert_nonnull(strstr(error->message, "truncated"));
            continue;
        }
        g_assert_true(samples->truncated);
        g_assert_cmpuint(samples->records, >=, held);
        held = samples->records;
    }
    g_assert_cmpuint(held, ==, 10);
}

static void a_damaged_recording_that_is_refused_adds_nothing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    size_t size = 0;
    g_autofree char *bytes = saved_bytes(&size);
    unsigned refused = 0;

    for (int round = 0; round < 3000; round++) {
        g_autoptr(TnSamples) samples = tn_samples_new();
        g_autoptr(GString) copy = g_string_new_len(bytes, (gssize)size);
        g_autoptr(GError) error = NULL;

        copy->str[below(random, (int)size)] = (char)below(random, 256);
        tn_samples_keep_stacks(samples);
        write_afresh(path, copy->str, size);
        if (tn_samples_load(samples, path, 1, NULL, &error))
            continue;
        refused++;
        g_assert_true(g_str_has_prefix(error->message, path));
        g_assert_cmpuint(samples->records + samples->binaries->len, ==, 0);
    }
    g_assert_cmpuint(refused, >, 100);
}

static void assert_not_found(const TnSamples *samples, const char *file, const char *build_id,
                             TnErrorCode code, const char *part)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(tn_samples_find(samples, file, build_id, &error));
    g_assert_error(error, TN_ERROR, (int)code);
    g_assert_nonnull(strstr(error->message, file));
    g_assert_nonnull(strstr(error->message, part));
}

static void a_binary_is_found_by_build_id_then_path_then_name(void)
{
    g_autoptr(TnSamples) samples = tn_samples_new();
    const TnSampledBinary *app = tn_samples_add_binary(samples, "/a/app", "12", EM_NONE);
    const TnSampledBinary *tool = tn_samples_add_binary(samples, "/a/tool", NULL, EM_NONE);
    const TnSampledBinary *twin = tn_samples_add_binary(samples, "/a/twin", NULL, EM_NONE);

    tn_samples_add_binary(samples, "/b/twin", NULL, EM_NONE);
    g_assert_true(tn_samples_add_binary(samples, "/copy", "12", EM_NONE) == app);
    g_assert_true(tn_samples_find(samples, "/renamed", "12", NULL) == app);
    g_assert_true(tn_samples_find(samples, "/c/tool", "34", NULL) == tool);
    g_assert_true(tn_samples_find(samples, "/a/twin", "34", NULL) == twin);
    assert_not_found(samples, "/c/twin", "34", TN_ERROR_FAILED, "several binaries");
    assert_not_found(samples, "/c/app", "34", TN_ERROR_FAILED, "another build");
    assert_not_found(samples, "/a/app", NULL, TN_ERROR_FAILED, "another build");
    assert_not_found(samples, "/a/idle", "56", TN_ERROR_NOT_FOUND, "/a/tool");
}

#define ADD(test) g_test_add_func("/samples/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);

    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);

    path = g_build_filename(folder, "recording", NULL);
    ADD(a_table_agrees_with_a_plain_array);
    ADD(weighing_keeps_the_total_and_never_wraps);
    ADD(a_branch_has_at_least_one_end_in_its_binary);
    ADD(chains_hold_every_range_and_few_extra_branches);
    ADD(what_is_saved_is_loaded_again);
    ADD(a_recording_cut_anywhere_says_so);
    ADD(a_damaged_recording_that_is_refused_adds_nothing);
    ADD(a_binary_is_found_by_build_id_then_path_then_name);

    int status = g_test_run();

    tn_remove_tree(folder, NULL);
    return status;
}

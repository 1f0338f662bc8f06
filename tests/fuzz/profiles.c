/* The files that profiles are made from: our own recordings, and GCC's notes. */
#include "fdo/gcda/counters.h"
#include "fdo/gcda/fit.h"
#include "tests/fuzz/target.h"
#include "tests/sample/fixture.h"

static TnSamples *load(const char *path, double weight)
{
    g_autoptr(TnSamples) samples = tn_samples_new();
    g_autoptr(GError) error = NULL;

    tn_samples_keep_stacks(samples);
    if (tn_samples_load(samples, path, weight, NULL, &error))
        return g_steal_pointer(&samples);
    g_assert_true(g_str_has_prefix(error->message, path));
    return NULL;
}

/* Whatever can be read can be saved, and then reads the same. */
static void fuzz_recording(const char *path)
{
    g_autofree char *saved = g_build_filename(fuzz_folder(), "saved", NULL);
    g_autoptr(TnSamples) samples = load(path, 1);

    if (samples == NULL)
        return;
    g_assert_true(tn_samples_save(samples, saved, NULL));

    g_autoptr(TnSamples) again = load(saved, 1);
    g_autoptr(TnSamples) weighed = load(path, 2.5);

    g_assert_true(again != NULL && weighed != NULL);
    /* With no chain among them, stacks are not saved but worked out from the counts. */
    if (tn_stack_set_is_flat(samples->stacks)) {
        g_clear_pointer(&samples->stacks, tn_stack_set_free);
        g_clear_pointer(&again->stacks, tn_stack_set_free);
    }

    g_autofree char *before = describe_samples(samples), *after = describe_samples(again);

    g_assert_cmpstr(before, ==, after);
    tn_samples_merge(samples, weighed, 0.3);
}

/* Counts are made up from the lines' numbers, so that the input steers them too. */
static void count_lines(TnLines *lines, const TnGraph *graph)
{
    const TnFunctionLines *function = tn_lines_function(lines, graph->name, graph->line);

    for (guint i = 0; i < graph->lines->len; i++) {
        const TnBlockLine *line = &g_array_index(graph->lines, TnBlockLine, i);
        uint64_t count = line->line % 7 * 100;

        tn_lines_count(tn_lines_find(function, line->file, line->line), 0,
                       (line->line + i) % TN_SIGNS, (TnBounds){true, count / 2, count, count * 2});
    }
}

static void write_counts(const TnNotes *notes, const TnGraph *graph)
{
    g_autoptr(TnLines) lines = tn_lines_new();
    TnCounterSummary summary = {0};

    tn_lines_add_graph(lines, graph);
    count_lines(lines, graph);

    g_autoptr(TnConstraints) constraints =
        tn_constraints_new(graph, tn_lines_function(lines, graph->name, graph->line));
    g_autofree uint64_t *flow = tn_fit(graph, constraints);

    if (flow == NULL)
        return;
    tn_counters_summarize(&summary, graph, flow);

    g_autoptr(GString) file = tn_counters_begin(notes, &summary);

    tn_counters_add(file, notes, graph, flow);
    tn_counters_end(file);
}

static void fuzz_notes(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TnNotes) notes = tn_notes_read(path, &error);

    assert_result_or_error(notes, error);
    for (guint i = 0; notes != NULL && i < notes->graphs->len; i++)
        write_counts(notes, notes->graphs->pdata[i]);
}

void fuzz(const char *text, size_t size)
{
    (g_str_has_prefix(text, "oncg") ? fuzz_notes : fuzz_recording)(fuzz_file("input", text, size));
}

#include "fdo/gcda/gcda.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "fdo/gcda/counters.h"
#include "fdo/gcda/fit.h"
#include "fdo/gcda/survey.h"

/* The summary has 32 bits for the highest count, which the fit may put above any line's. Beside
 * this, the single runs that connect a graph count for nothing. */
enum {
    HOTTEST_LINE = 1 << 25
};

static const TnNotes *notes_at(const GPtrArray *units, guint index)
{
    return ((const TnUnitNotes *)units->pdata[index])->notes;
}

static GPtrArray *list_graphs(const GPtrArray *units)
{
    GPtrArray *graphs = g_ptr_array_new();

    for (guint i = 0; i < units->len; i++)
        g_ptr_array_extend(graphs, notes_at(units, i)->graphs, NULL, NULL);
    return graphs;
}

static bool survey_binaries(TnLines *lines, const TnSamples *samples, const char *const *binaries,
                            TnEvents *events, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (; *binaries != NULL; binaries++) {
        g_autoptr(GError) failure = NULL;
        bool never_hit = false;
        g_autoptr(TnEvidence) evidence = tn_evidence_open(samples, *binaries, &never_hit, &failure);

        if (evidence == NULL && !never_hit) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (evidence != NULL && g_hash_table_add(seen, (void *)evidence->sampled)
            && !tn_gcda_survey(evidence, lines, &failure))
            tn_emit_warning(events, "%s", failure->message);
    }
    return true;
}

/* Maps each graph that ran to its flow. */
static GHashTable *fit_graphs(const GPtrArray *graphs, const TnLines *lines, GError **error)
{
    g_autoptr(GHashTable) flows = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (guint i = 0; i < graphs->len; i++) {
        const TnGraph *graph = graphs->pdata[i];
        g_autoptr(TnConstraints) constraints =
            tn_constraints_new(graph, tn_lines_function(lines, graph->name, graph->line));
        uint64_t *flow = tn_fit(graph, constraints);

        if (flow != NULL)
            g_hash_table_insert(flows, (void *)graph, flow);
        if (!tn_check_interrupt(error))
            return NULL;
    }
    if (g_hash_table_size(flows) == 0) {
        tn_fail(error,
                "no sample lies in a function that GCC compiled in this project\n"
                "Sample a build of these very sources, made with -g.");
        return NULL;
    }
    return g_steal_pointer(&flows);
}

static void summarize(void *graph, void *flow, void *summary)
{
    tn_counters_summarize(summary, graph, flow);
}

/* A function that no sample hit has no counts, and GCC guesses as it does with no profile. */
static bool write_unit(const TnUnitNotes *unit, GHashTable *flows, const TnCounterSummary *summary,
                       GError **error)
{
    g_autoptr(GString) file = tn_counters_begin(unit->notes, summary);
    g_autofree char *folder = g_path_get_dirname(unit->counts_path);

    for (guint i = 0; i < unit->notes->graphs->len; i++) {
        const TnGraph *graph = unit->notes->graphs->pdata[i];

        tn_counters_add(file, unit->notes, graph, g_hash_table_lookup(flows, graph));
    }
    tn_counters_end(file);
    return tn_make_folders(folder, error)
        && tn_write_file(unit->counts_path, file->str, file->len, error);
}

bool tn_gcda_write(const GPtrArray *units, const TnSamples *samples, const char *const *binaries,
                   TnEvents *events, GError **error)
{
    g_autoptr(GPtrArray) graphs = list_graphs(units);
    g_autoptr(TnLines) lines = tn_lines_new();
    TnCounterSummary summary = {0};

    for (guint i = 0; i < graphs->len; i++)
        tn_lines_add_graph(lines, graphs->pdata[i]);
    if (!survey_binaries(lines, samples, binaries, events, error))
        return false;
    tn_lines_scale(lines, HOTTEST_LINE);

    g_autoptr(GHashTable) flows = fit_graphs(graphs, lines, error);

    if (flows == NULL)
        return false;
    g_hash_table_foreach(flows, summarize, &summary);
    for (guint i = 0; i < units->len; i++)
        if (!write_unit(units->pdata[i], flows, &summary, error))
            return false;
    return true;
}

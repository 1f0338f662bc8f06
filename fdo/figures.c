#include "fdo/figures.h"

#include "base/columns.h"

#include <math.h>

TnFootprint tn_footprint_of(const TnStopwatch *watch, const TnTrial *trial)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(trial->build);
    TnFigures typical = tn_stopwatch_typical(watch, trial);
    TnFootprint footprint = {typical.cpu_seconds, typical.memory};

    for (const char *const *path = tn_words_argv(binaries); *path != NULL; path++)
        footprint.file_size += (uint64_t)tn_file_state(*path).size;
    return footprint;
}

json_t *tn_footprint_json(TnFootprint footprint)
{
    return json_pack("{sf sI sI}", "cpu_seconds", footprint.cpu_seconds, "peak_memory",
                     (json_int_t)footprint.memory, "file_size", (json_int_t)footprint.file_size);
}

static void clear_figure(void *figure)
{
    g_free(((TnWorkloadFigure *)figure)->command);
}

GArray *tn_workload_figures(const TnReference *reference, const TnStopwatch *watch,
                            const TnEstimate *estimates)
{
    const TnWorkload *workload = tn_reference_workload(reference);
    TnFigures typical = tn_stopwatch_typical(watch, tn_reference_baseline(reference));
    double power = workload->options->higher_is_better ? -1 : 1;
    GArray *figures = g_array_new(false, false, sizeof(TnWorkloadFigure));

    g_array_set_clear_func(figures, clear_figure);
    for (guint i = 0; i < workload->parts; i++) {
        const TnOutcome *outcome =
            tn_pass_outcome(&tn_reference_behaviour(reference)->plain, workload->first_timed + i);
        const TnWorkloadFigure figure = {
            tn_workload_part_name(workload, i), tn_workload_unit(workload, outcome),
            pow(typical.parts[i], power), pow(typical.parts[i] / estimates[i].speedup, power),
            estimates[i]};

        g_array_append_val(figures, figure);
    }
    return figures;
}

json_t *tn_with_estimate(json_t *object, TnEstimate estimate)
{
    g_autoptr(json_t) figures = json_pack("{sf sf sf}", "speedup", estimate.speedup, "low",
                                          estimate.low, "high", estimate.high);

    json_object_update(object, figures);
    return object;
}

json_t *tn_workload_figure_json(const TnWorkloadFigure *figure, const char *before,
                                const char *after)
{
    return tn_with_estimate(json_pack("{so sf sf ss}", "command", tn_json_text(figure->command),
                                      before, figure->before, after, figure->after, "unit",
                                      figure->unit),
                            figure->estimate);
}

char *tn_format_figure(double value, const char *unit)
{
    if (g_str_equal(unit, "s") && value < 1) {
        value *= 1000;
        unit = "ms";
    }

    int decimals = value > 0 ? (int)CLAMP(3 - floor(log10(value)), 0, 9) : 0;
    bool is_named = !g_str_equal(unit, "metric");
    return g_strdup_printf("%.*f%s%s", decimals, value, is_named ? " " : "", is_named ? unit : "");
}

char *tn_format_bytes(double bytes)
{
    return bytes < 1 << 20 ? g_strdup_printf("%.1f KiB", bytes / 1024)
                           : g_strdup_printf("%.1f MiB", bytes / (1 << 20));
}

void tn_append_table(GString *text, const TnWords *cells, unsigned columns)
{
    const int widest_name = 36;
    const char *const *cell = tn_words_argv(cells);
    g_autofree int *widths = g_new0(int, columns);

    for (guint i = 0; i < cells->len; i++)
        if (i % columns > 0 || tn_text_width(cell[i]) <= widest_name)
            widths[i % columns] = MAX(widths[i % columns], tn_text_width(cell[i]));
    for (guint row = 0; row < cells->len; row += columns) {
        bool fits = tn_text_width(cell[row]) <= widest_name;
        g_autoptr(GString) line = g_string_new("  ");

        if (!fits)
            g_string_append_printf(text, "  %s\n", cell[row]);
        tn_append_padded(line, fits ? cell[row] : "", -widths[0]);
        for (unsigned i = 1; i < columns; i++)
            tn_append_padded(line, cell[row + i], 2 + widths[i]);
        g_string_append_printf(text, "%s\n", g_strchomp(line->str));
    }
}

/* A comparison's forms for programs and for people. */
#include "fdo/compare/comparison.h"

#include "base/secret/secrets.h"
#include "fdo/explain/render.h"
#include "fdo/stacks/document.h"

#include <math.h>

enum {
    COLUMNS = 7,
};

static const TnComparedSide *side_at(const TnComparison *comparison, guint index)
{
    return &g_array_index(comparison->sides, TnComparedSide, index);
}

static char *describe_side(const TnComparison *comparison, const TnComparedSide *side)
{
    const TnEstimate *estimate = &side->estimate;
    const char *first = side_at(comparison, 0)->label;
    g_autofree char *interval =
        g_strdup_printf(_("speed-up %.3f, 95%% interval %.3f to %.3f, %zu rounds"),
                        estimate->speedup, estimate->low, estimate->high, estimate->rounds);

    if (estimate->low > 1)
        return g_strdup_printf(_("%s is %.3fx as fast as %s (%s)."), side->label, estimate->speedup,
                               first, interval);
    if (estimate->high < 1)
        return g_strdup_printf(_("%s is %.1f%% slower than %s (%s)."), side->label,
                               100 * (1 / estimate->speedup - 1), first, interval);
    return g_strdup_printf(_("%s and %s show no clear difference (%s)."), side->label, first,
                           interval);
}

static TnWords *list_verdicts(const TnComparison *comparison)
{
    TnWords *verdicts = tn_words_new(NULL);

    for (guint i = 1; i < comparison->sides->len; i++) {
        const TnComparedSide *side = side_at(comparison, i);
        g_autofree char *verdict = describe_side(comparison, side);

        tn_words_printf(verdicts, "%s%s", verdict,
                        side->agrees ? "" : _(" Their results are not known to agree."));
    }
    if (comparison->fail_below > 0)
        tn_words_printf(verdicts,
                        tn_comparison_fails(comparison)
                            ? _("That fails the gate: a whole interval lies below %g.")
                            : _("That passes the gate: no interval lies wholly below %g."),
                        comparison->fail_below);
    return verdicts;
}

static json_t *side_json(const TnComparison *comparison, const TnComparedSide *side)
{
    json_t *object = tn_with_estimate(tn_footprint_json(side->footprint), side->estimate);
    json_t *workloads = json_array();

    for (guint i = 0; side->workloads != NULL && i < side->workloads->len; i++) {
        const TnWorkloadFigure *figure = &g_array_index(side->workloads, TnWorkloadFigure, i);

        json_array_append_new(workloads, tn_workload_figure_json(figure, "first", "median"));
    }
    json_object_set_new(object, "name", tn_json_text(side->name));
    json_object_set_new(object, "median", json_real(side->median));
    json_object_set_new(object, "unit", json_string(comparison->unit));
    json_object_set_new(object, "agrees", json_boolean(side->agrees));
    json_object_set_new(object, "workloads", workloads);
    json_object_set(object, "explanation", side->explanation ?: json_null());
    return object;
}

json_t *tn_comparison_json(const TnComparison *comparison)
{
    g_autoptr(TnWords) verdicts = list_verdicts(comparison);
    g_autofree char *verdict = g_strjoinv(" ", (char **)tn_words_argv(verdicts));
    TnEstimate estimate = side_at(comparison, 1)->estimate;
    json_t *sides = json_array();

    for (guint i = 0; i < comparison->sides->len; i++)
        json_array_append_new(sides, side_json(comparison, side_at(comparison, i)));
    return tn_with_estimate(json_pack("{so sI ss sb so}", "verdict", tn_json_text(verdict),
                                      "rounds", (json_int_t)estimate.rounds, "timing",
                                      comparison->timing, "failed", tn_comparison_fails(comparison),
                                      "sides", sides),
                            estimate);
}

static void add_row(TnWords *cells, const char *name, double median, const char *unit,
                    TnEstimate estimate)
{
    g_autofree char *figure = tn_format_figure(median, unit);

    tn_words_add(cells, name, figure, NULL);
    tn_words_printf(cells, "%.3fx", estimate.speedup);
    if (estimate.rounds > 0)
        tn_words_printf(cells, _("%.3f to %.3f"), estimate.low, estimate.high);
    else
        tn_words_add(cells, "", NULL);
}

static void add_footprint(TnWords *cells, TnFootprint footprint)
{
    g_autofree char *cpu = tn_format_figure(footprint.cpu_seconds, "s"),
                    *memory = tn_format_bytes(footprint.memory);
    g_autofree char *size = tn_format_bytes((double)footprint.file_size);

    tn_words_add(cells, cpu, memory, footprint.file_size > 0 ? size : "", NULL);
}

/* Where there are several benchmarks, each side's row is followed by one for each. */
static TnWords *list_cells(const TnComparison *comparison)
{
    TnWords *cells =
        tn_words_new("", _("Median"), _("Speed-up"), /* xgettext:no-c-format */ _("95% interval"),
                     _("Processor"), _("Memory"), _("Size"), NULL);

    for (guint i = 0; i < comparison->sides->len; i++) {
        const TnComparedSide *side = side_at(comparison, i);
        const GArray *workloads = side_at(comparison, MAX(i, 1))->workloads;

        add_row(cells, side->label, side->median, comparison->unit, side->estimate);
        add_footprint(cells, side->footprint);
        for (guint j = 0; workloads->len > 1 && j < workloads->len; j++) {
            const TnWorkloadFigure *figure = &g_array_index(workloads, TnWorkloadFigure, j);
            g_autofree char *name = g_strconcat("  ", figure->command, NULL);

            add_row(cells, name, i > 0 ? figure->after : figure->before, figure->unit,
                    i > 0 ? figure->estimate : side->estimate);
            tn_words_add(cells, "", "", "", NULL);
        }
    }
    return cells;
}

char *tn_comparison_text(const TnComparison *comparison)
{
    g_autoptr(TnWords) cells = list_cells(comparison), verdicts = list_verdicts(comparison);
    GString *text = g_string_new(NULL);

    for (guint i = 1; i < comparison->sides->len; i++)
        tn_explanation_append_text(text, side_at(comparison, i)->explanation,
                                   side_at(comparison, 0)->label, side_at(comparison, i)->label);
    tn_append_table(g_string_append_c(text, '\n'), cells, COLUMNS);
    for (guint i = 0; i < verdicts->len; i++)
        g_string_append_printf(text, "\n%s", tn_words_argv(verdicts)[i]);
    return g_string_free(g_string_append_c(text, '\n'), false);
}

char *tn_comparison_html(const TnComparison *comparison)
{
    g_autoptr(TnWords) verdicts = list_verdicts(comparison);
    g_autoptr(json_t) parts = json_array();

    for (guint i = 1; i < comparison->sides->len; i++) {
        json_t *part = json_copy(side_at(comparison, i)->explanation) ?: json_object();
        g_autofree char *verdict = tn_redact(tn_words_argv(verdicts)[i - 1]);

        json_object_set_new(part, "verdict", tn_json_text(verdict));
        json_array_append_new(parts, part);
    }
    return tn_document_html(parts, "tunan compare", NULL);
}

/* Any punctuation may be escaped, and some would otherwise be markup or call on a user. */
static void append_markdown(GString *page, const char *text)
{
    g_autofree char *safe = tn_redact(text), *valid = g_utf8_make_valid(safe, -1);

    for (const char *next = valid; *next != '\0'; next++)
        g_string_append_printf(page, "%s%c", strchr("\\`*_[]<>|#&~$!@", *next) != NULL ? "\\" : "",
                               *next == '\n' ? ' ' : *next);
}

char *tn_comparison_markdown(const TnComparison *comparison)
{
    g_autoptr(TnWords) cells = list_cells(comparison), verdicts = list_verdicts(comparison);
    GString *page = g_string_new(NULL);

    for (guint i = 0; i < verdicts->len; i++) {
        append_markdown(page, tn_words_argv(verdicts)[i]);
        g_string_append(page, "\n\n");
    }
    for (guint i = 0; i < cells->len; i++) {
        append_markdown(g_string_append(page, "| "), tn_words_argv(cells)[i]);
        g_string_append(page, (i + 1) % COLUMNS == 0 ? " |\n" : " ");
        if (i + 1 == COLUMNS)
            g_string_append(page, "| --- | ---: | ---: | ---: | ---: | ---: | ---: |\n");
    }
    return g_string_free(page, false);
}

enum {
    PLOT_WIDTH = 640,
    PLOT_MARGIN = 30,
    ROW_HEIGHT = 56,
    TICKS = 4,
};

/* In logarithms of the speed-up. */
typedef struct {
    double low, high;
} LogAxis;

static LogAxis fit_axis(const TnComparison *comparison)
{
    LogAxis axis = {-0.02, 0.02};

    for (guint i = 1; i < comparison->sides->len; i++) {
        const TnComparedSide *side = side_at(comparison, i);

        axis = (LogAxis){MIN(axis.low, log(side->estimate.low)),
                         MAX(axis.high, log(side->estimate.high))};
        for (guint j = 0; j < side->ratios->len; j++)
            axis = (LogAxis){MIN(axis.low, g_array_index(side->ratios, double, j)),
                             MAX(axis.high, g_array_index(side->ratios, double, j))};
    }
    return axis;
}

static int place_on(LogAxis axis, double logarithm)
{
    return PLOT_MARGIN
        + (int)((PLOT_WIDTH - 2 * PLOT_MARGIN) * (logarithm - axis.low) / (axis.high - axis.low));
}

static void append_label(GString *plot, int x, int y, const char *anchor, const char *text)
{
    g_autofree char *safe = tn_redact(text), *valid = g_utf8_make_valid(safe, -1);
    g_autofree char *escaped = g_markup_escape_text(g_strdelimit(valid, "\a\b\f\v\033", ' '), -1);

    g_string_append_printf(plot, "<text x='%d' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor,
                           escaped);
}

static void append_side(GString *plot, const TnComparedSide *side, LogAxis axis, int y)
{
    int low = place_on(axis, log(side->estimate.low)),
        middle = place_on(axis, log(side->estimate.speedup));
    g_autofree char *label = g_strdup_printf("%s: %.3fx", side->label, side->estimate.speedup);

    append_label(plot, PLOT_MARGIN, y - 16, "start", label);
    g_string_append_printf(
        plot, "<rect x='%d' y='%d' width='%d' height='20' fill='#5b8ac6' opacity='.3'/>\n", low,
        y - 10, MAX(place_on(axis, log(side->estimate.high)) - low, 1));
    for (guint i = 0; i < side->ratios->len; i++)
        g_string_append_printf(plot, "<circle cx='%d' cy='%d' r='2.5' fill='#234' opacity='.5'/>\n",
                               place_on(axis, g_array_index(side->ratios, double, i)),
                               y - 6 + (int)(i % 5) * 3);
    g_string_append_printf(plot, "<path d='M%d %d v24' stroke='#2460a7' stroke-width='2'/>\n",
                           middle, y - 12);
}

/* A dot for each round, over a band for the interval. */
char *tn_comparison_plot(const TnComparison *comparison)
{
    LogAxis axis = fit_axis(comparison);
    int bottom = ROW_HEIGHT * (int)comparison->sides->len - ROW_HEIGHT / 2;
    g_autofree char *title =
        g_strdup_printf(_("Speed-up over %s, by round"), side_at(comparison, 0)->label);
    GString *plot = g_string_new(NULL);

    g_string_printf(plot,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                    "font-family='sans-serif' font-size='13'>\n"
                    "<rect width='100%%' height='100%%' fill='white'/>\n"
                    "<path d='M%d 34 V%d M%d %d H%d' stroke='#888'/>\n",
                    PLOT_WIDTH, bottom + 46, place_on(axis, 0), bottom, PLOT_MARGIN, bottom,
                    PLOT_WIDTH - PLOT_MARGIN);
    for (guint i = 1; i < comparison->sides->len; i++)
        append_side(plot, side_at(comparison, i), axis, ROW_HEIGHT * (int)i - 8);
    for (int i = 0; i <= TICKS; i++) {
        double at = axis.low + (axis.high - axis.low) * i / TICKS;
        g_autofree char *label = g_strdup_printf("%.3f", exp(at));

        append_label(plot, place_on(axis, at), bottom + 16, "middle", label);
    }
    append_label(plot, PLOT_WIDTH / 2, bottom + 38, "middle", title);
    return g_string_free(g_string_append(plot, "</svg>\n"), false);
}

#include "fdo/report.h"

#include "base/columns.h"
#include "base/process.h"
#include "fdo/explain/render.h"

#include <inttypes.h>

enum {
    HOT_SPOTS_ON_A_TERMINAL = 5,
    FILES_ON_A_TERMINAL = 5,
    NAME_WIDTH = 36,
};

static void free_candidate(void *data)
{
    TnReportRow *candidate = data;

    g_free(candidate->name);
    g_free(candidate->reason);
    g_free(candidate);
}

static void clear_hot_spot(void *spot)
{
    g_free(((TnHotSpot *)spot)->name);
}

TnFdoReport *tn_fdo_report_new(void)
{
    TnFdoReport *report = g_new0(TnFdoReport, 1);

    report->candidates = g_ptr_array_new_with_free_func(free_candidate);
    report->hottest = g_array_new(false, false, sizeof(TnHotSpot));
    g_array_set_clear_func(report->hottest, clear_hot_spot);
    report->offers = g_array_new(false, false, sizeof(TnOffer));
    report->gains = g_array_new(false, false, sizeof(TnGain));
    report->caveats = tn_words_new(NULL);
    report->environment = tn_words_new(NULL);
    report->not_compared = tn_words_new(NULL);
    return report;
}

void tn_fdo_report_free(TnFdoReport *report)
{
    g_ptr_array_unref(report->candidates);
    g_array_unref(report->hottest);
    g_clear_pointer(&report->workloads, g_array_unref);
    json_decref(report->heat);
    json_decref(report->explanation);
    g_array_unref(report->offers);
    g_array_unref(report->gains);
    g_array_unref(report->caveats);
    g_array_unref(report->environment);
    g_array_unref(report->not_compared);
    g_free(report->moved);
    g_free(report->standing);
    g_free(report->project);
    g_free(report->compiler);
    g_free(report->timed);
    g_free(report->compared);
    g_free(report->profile);
    g_free(report->html);
    g_free(report);
}

TnReportRow *tn_fdo_report_add(TnFdoReport *report, const char *name)
{
    TnReportRow *candidate = g_new0(TnReportRow, 1);

    candidate->name = g_strdup(name);
    g_ptr_array_add(report->candidates, candidate);
    return candidate;
}

TnOffer *tn_fdo_report_find_offer(const TnFdoReport *report, const char *allow)
{
    for (guint i = 0; i < report->offers->len; i++)
        if (g_str_equal(g_array_index(report->offers, TnOffer, i).allow, allow))
            return &g_array_index(report->offers, TnOffer, i);
    return NULL;
}

void tn_fdo_report_offer(TnFdoReport *report, const char *allow, const char *by,
                         TnEstimate estimate)
{
    const TnOffer offer = {g_intern_string(allow), g_intern_string(by), estimate};
    TnOffer *other = tn_fdo_report_find_offer(report, allow);

    if (other == NULL)
        g_array_append_val(report->offers, offer);
    else if (other->estimate.speedup < estimate.speedup)
        *other = offer;
}

void tn_fdo_report_gain(TnFdoReport *report, const char *name, TnEstimate estimate)
{
    const TnGain gain = {g_intern_string(name), estimate};

    for (guint i = report->gains->len; i-- > 0;)
        if (g_array_index(report->gains, TnGain, i).name == gain.name)
            g_array_remove_index(report->gains, i);
    g_array_append_val(report->gains, gain);
}

void tn_row_add_remark(TnReportRow *row, char *remark)
{
    g_autofree char *taken = remark, *earlier = row->reason;

    row->reason = earlier != NULL && taken != NULL ? g_strjoin("; ", earlier, taken, NULL)
                                                   : g_strdup(earlier ?: taken);
}

bool tn_row_was_timed(const TnReportRow *candidate)
{
    return candidate->rejected == NULL && candidate->estimate.rounds >= 2;
}

static const char *describe_rejection(const char *stage)
{
    if (g_str_equal(stage, "build"))
        return _("rejected (build)");
    return g_str_equal(stage, "check") ? _("rejected (check)") : _("rejected (output)");
}

char *tn_row_outcome(const TnFdoReport *report, const TnReportRow *candidate)
{
    if (candidate->rejected != NULL)
        return g_strdup(describe_rejection(candidate->rejected));
    if (candidate == report->winner)
        return g_strdup(_("kept"));
    if (!tn_row_was_timed(candidate))
        return g_strdup(candidate->skipped ? _("skipped") : _("not timed"));
    if (candidate->estimate.high < 1)
        return g_strdup(_("slower"));
    if (candidate->estimate.low <= 1)
        return g_strdup(_("no clear gain"));
    return g_strdup(report->winner != NULL ? _("faster") : _("not proved"));
}

static const char *why_none_won(const TnFdoReport *report)
{
    bool any_ran = false;

    if (report->out_of_time)
        return _("the budget ran out before any candidate proved faster, so raise --budget");
    for (guint i = 0; i < report->candidates->len; i++)
        any_ran |= tn_row_was_timed(report->candidates->pdata[i]);
    return any_ran ? _("no candidate proved faster") : _("no candidate got as far as being timed");
}

char *tn_fdo_report_verdict(const TnFdoReport *report)
{
    const TnReportRow *winner = report->winner;
    GString *text = g_string_new(NULL);

    if (winner != NULL && report->is_remade)
        g_string_printf(
            text,
            report->moved != NULL
                ? _("Kept the recipe of %s: it is the same program, and was not timed again.")
                : _("Kept %s: it is the same program, and was not timed again."),
            winner->name);
    else if (winner != NULL)
        g_string_printf(text,
                        report->moved != NULL
                            ? _("Kept the recipe of %s: %.3fx faster than the baseline (95%% "
                                "interval %.3f to %.3f, %zu rounds).")
                            : _("Kept %s: %.3fx faster than the baseline (95%% interval %.3f to "
                                "%.3f, %zu rounds)."),
                        winner->name, winner->estimate.speedup, winner->estimate.low,
                        winner->estimate.high, winner->estimate.rounds);
    else if (report->standing != NULL)
        g_string_printf(text, _("Left the earlier winner, %s, as it is: %s."), report->standing,
                        why_none_won(report));
    else
        g_string_printf(text, _("Kept the baseline: %s."), why_none_won(report));
    if (winner != NULL && report->moved != NULL)
        g_string_append_printf(text,
                               _(" %s has changed since the run began, so no binary was replaced: "
                                 "`tunan build` applies the recipe to the new sources."),
                               report->moved);
    return g_string_free(text, false);
}

static void add_offer(TnWords *notes, const TnOffer *offer)
{
    const TnEstimate *estimate = &offer->estimate;

    if (offer->by != NULL)
        tn_words_printf(
            notes, _("--allow %s would give %.3fx more (95%% interval %.3f to %.3f), with %s."),
            offer->allow, estimate->speedup, estimate->low, estimate->high, offer->by);
    else
        tn_words_printf(notes,
                        _("--%s would give %.3fx more (95%% interval %.3f to %.3f), by letting "
                          "floating-point rounding move."),
                        offer->allow, estimate->speedup, estimate->low, estimate->high);
}

/* Takes the figures. */
static void add_figure_row(TnWords *cells, const TnFdoReport *report, const char *name,
                           char *before, char *after, const char *change)
{
    g_autofree char *first = before, *second = after;

    tn_words_add(cells, name, first, report->winner != NULL ? second : "",
                 report->winner != NULL ? change : "", NULL);
}

static void add_amount_row(TnWords *cells, const TnFdoReport *report, const char *name,
                           const char *unit, double before, double after)
{
    g_autofree char *change = g_strdup_printf("%+.1f%%", 100 * (after / before - 1));

    if (before > 0)
        add_figure_row(cells, report, name,
                       unit != NULL ? tn_format_figure(before, unit) : tn_format_bytes(before),
                       unit != NULL ? tn_format_figure(after, unit) : tn_format_bytes(after),
                       change);
}

TnWords *tn_fdo_report_figures(const TnFdoReport *report)
{
    TnWords *cells = tn_words_new(NULL);

    for (guint i = 0; report->workloads != NULL && i < report->workloads->len; i++) {
        const TnWorkloadFigure *figure = &g_array_index(report->workloads, TnWorkloadFigure, i);
        g_autofree char *change =
            g_strdup_printf(_("%.3fx (%.3f to %.3f)"), figure->estimate.speedup,
                            figure->estimate.low, figure->estimate.high);

        add_figure_row(cells, report, figure->command,
                       tn_format_figure(figure->before, figure->unit),
                       tn_format_figure(figure->after, figure->unit), change);
    }
    add_amount_row(cells, report, _("Processor time"), "s", report->before.cpu_seconds,
                   report->after.cpu_seconds);
    add_amount_row(cells, report, _("Peak memory"), NULL, report->before.memory,
                   report->after.memory);
    add_amount_row(cells, report, _("File size"), NULL, (double)report->before.file_size,
                   (double)report->after.file_size);
    return cells;
}

static bool costs_memory(const TnFdoReport *report)
{
    const double notable_ratio = 1.1, notable_bytes = 4 << 20;
    double before = report->before.memory, after = report->after.memory;

    return after > notable_ratio * before && after > before + notable_bytes;
}

static void add_memory_note(TnWords *notes, const TnFdoReport *report)
{
    double before = report->before.memory, after = report->after.memory;
    g_autofree char *more = tn_format_bytes(after - before);

    if (costs_memory(report))
        tn_words_printf(notes, _("The gain costs memory: %s more at the peak, or %.0f%%."), more,
                        100 * (after / before - 1));
}

TnWords *tn_fdo_report_notes(const TnFdoReport *report)
{
    TnWords *notes = tn_words_new(NULL);
    g_autofree char *settings = tn_shell_join(tn_words_argv(report->environment));

    add_memory_note(notes, report);
    if (report->carried > 0)
        tn_words_printf(notes, _("%d%% of the older release's samples were carried over."),
                        (int)(100 * report->carried));
    for (guint i = 0; i < report->gains->len; i++) {
        const TnGain *gain = &g_array_index(report->gains, TnGain, i);

        tn_words_printf(notes, _("%s gives %.3fx (%.3f to %.3f)."), gain->name,
                        gain->estimate.speedup, gain->estimate.low, gain->estimate.high);
    }
    tn_words_extend(notes, tn_words_argv(report->caveats));
    if (*settings != '\0')
        tn_words_printf(notes, _("For that gain, start it with `tunan run`, or after: export %s"),
                        settings);
    for (guint i = 0; i < report->offers->len; i++)
        add_offer(notes, &g_array_index(report->offers, TnOffer, i));
    if (report->untried > 0)
        tn_words_printf(notes,
                        ngettext("With a larger --budget, it would try %u more change.",
                                 "With a larger --budget, it would try %u more changes.",
                                 report->untried),
                        report->untried);
    return notes;
}

static json_t *figure(const TnReportRow *candidate, double value)
{
    return tn_row_was_timed(candidate) ? json_real(value) : json_null();
}

static json_t *candidate_json(const TnReportRow *candidate)
{
    const TnEstimate *estimate = &candidate->estimate;

    if (candidate->skipped)
        return json_pack("{ss so}", "name", candidate->name, "reason",
                         tn_json_text(candidate->reason));
    return json_pack("{ss so so so ss? so sI sI}", "name", candidate->name, "speedup",
                     figure(candidate, estimate->speedup), "low", figure(candidate, estimate->low),
                     "high", figure(candidate, estimate->high), "rejected", candidate->rejected,
                     "reason", tn_json_text(candidate->reason), "rounds",
                     (json_int_t)estimate->rounds, "code_size", (json_int_t)candidate->code_size);
}

static json_t *figures_json(const TnFdoReport *report)
{
    json_t *workloads = json_array();

    for (guint i = 0; report->workloads != NULL && i < report->workloads->len; i++) {
        const TnWorkloadFigure *figure = &g_array_index(report->workloads, TnWorkloadFigure, i);

        json_array_append_new(workloads, tn_workload_figure_json(figure, "baseline", "winner"));
    }
    return json_pack("{so sb so}", "workloads", workloads, "costs_memory", costs_memory(report),
                     "resources",
                     report->workloads != NULL
                         ? json_pack("{so so}", "baseline", tn_footprint_json(report->before),
                                     "winner", tn_footprint_json(report->after))
                         : json_null());
}

static json_t *more_json(const TnFdoReport *report)
{
    json_t *offers = json_array(), *gains = json_array();

    for (guint i = 0; i < report->offers->len; i++) {
        const TnOffer *offer = &g_array_index(report->offers, TnOffer, i);

        json_array_append_new(
            offers,
            tn_with_estimate(json_pack("{ss ss*}", "allow", offer->allow, "by", offer->by),
                             offer->estimate));
    }
    for (guint i = 0; i < report->gains->len; i++) {
        const TnGain *gain = &g_array_index(report->gains, TnGain, i);

        json_array_append_new(
            gains, tn_with_estimate(json_pack("{ss}", "name", gain->name), gain->estimate));
    }
    return json_pack("{so so so so si sb ss? so ss so so}", "offers", offers, "gains", gains,
                     "caveats", tn_json_texts(tn_words_argv(report->caveats)), "environment",
                     tn_json_texts(tn_words_argv(report->environment)), "untried", report->untried,
                     "stopped", report->stopped_by != 0, "timing", report->timing, "not_compared",
                     tn_json_texts(tn_words_argv(report->not_compared)), "workspace",
                     report->workspace, "moved", tn_json_text(report->moved), "earlier_winner",
                     tn_json_text(report->standing));
}

json_t *tn_fdo_report_json(const TnFdoReport *report)
{
    const TnReportRow *winner = report->winner;
    g_autofree char *verdict = tn_fdo_report_verdict(report);
    json_t *tried = json_array();
    json_t *skipped = json_array();
    json_t *hottest = json_array();

    for (guint i = 0; i < report->candidates->len; i++) {
        const TnReportRow *candidate = report->candidates->pdata[i];

        json_array_append_new(candidate->skipped ? skipped : tried, candidate_json(candidate));
    }
    for (guint i = 0; i < report->hottest->len; i++) {
        const TnHotSpot *spot = &g_array_index(report->hottest, TnHotSpot, i);

        json_array_append_new(
            hottest,
            json_pack("{so sf}", "function", tn_json_text(spot->name), "share", spot->share));
    }

    json_t *result = json_pack(
        "{ss so ss ss? sI so so so so so so sI so so sb s[] s[]}", "kept",
        winner != NULL ? winner->name : "baseline", "speedup",
        winner != NULL ? figure(winner, winner->estimate.speedup) : json_real(1), "verdict",
        verdict, "sampler", report->sampler, "samples", (json_int_t)report->samples, "compiler",
        tn_json_text(report->compiler), "timed", tn_json_text(report->timed), "compared",
        tn_json_text(report->compared), "candidates", tried, "skipped", skipped, "hottest", hottest,
        "baseline_code_size", (json_int_t)report->baseline_code_size, "profile",
        tn_json_text(report->profile), "report", tn_json_text(report->html), "out_of_time",
        report->out_of_time, "stacks", "heat");
    g_autoptr(json_t) more = more_json(report), figures = figures_json(report);
    json_object_update(result, more);
    json_object_update(result, figures);
    json_object_set_new(result, "carried_over",
                        report->carried > 0 ? json_real(report->carried) : json_null());
    json_object_update(result, report->heat);
    json_object_set(result, "explanation", report->explanation ?: json_null());
    return result;
}

static void append_hottest(GString *text, const TnFdoReport *report)
{
    if (report->hottest->len == 0)
        return;
    g_string_append_printf(text, _("\nHottest functions, of %ju samples:\n"),
                           (uintmax_t)report->samples);
    for (guint i = 0; i < MIN(report->hottest->len, HOT_SPOTS_ON_A_TERMINAL); i++) {
        const TnHotSpot *spot = &g_array_index(report->hottest, TnHotSpot, i);

        g_string_append_printf(text, "  %5.1f%%  %s\n", 100 * spot->share, spot->name);
    }
}

static void append_row(GString *text, const char *name, const char *speedup, const char *interval,
                       const char *size, const char *outcome)
{
    bool fits = tn_text_width(name) <= NAME_WIDTH;
    g_autoptr(GString) row = g_string_new("  ");

    tn_append_padded(row, fits ? name : "", -NAME_WIDTH);
    tn_append_padded(g_string_append(row, " "), speedup, 8);
    tn_append_padded(g_string_append(row, "  "), interval, -14);
    tn_append_padded(g_string_append(row, "  "), size, 9);
    g_string_append_printf(row, "  %s", outcome);
    if (!fits)
        g_string_append_printf(text, "  %s\n", name);
    g_string_append_printf(text, "%s\n", g_strchomp(row->str));
}

static char *kibibytes(uint64_t size)
{
    return size > 0 ? tn_format_bytes((double)size) : g_strdup("");
}

static void append_figures(GString *text, const TnFdoReport *report)
{
    g_autoptr(TnWords) cells =
        tn_words_new("", _("Baseline"), report->winner != NULL ? _("Winner") : "", "", NULL);
    g_autoptr(TnWords) figures = tn_fdo_report_figures(report);

    tn_words_extend(cells, tn_words_argv(figures));
    if (figures->len > 0)
        tn_append_table(g_string_append_c(text, '\n'), cells, 4);
}

static void append_candidate(GString *text, const TnFdoReport *report, const TnReportRow *candidate)
{
    const TnEstimate *estimate = &candidate->estimate;
    g_autofree char *speedup = g_strdup_printf("%.3fx", estimate->speedup);
    g_autofree char *interval = g_strdup_printf(_("%.3f to %.3f"), estimate->low, estimate->high);
    g_autofree char *size = kibibytes(candidate->code_size);
    g_autofree char *outcome = tn_row_outcome(report, candidate);
    bool timed = tn_row_was_timed(candidate);

    append_row(text, candidate->name, timed ? speedup : "", timed ? interval : "", size, outcome);
    if (candidate->reason != NULL)
        g_string_append_printf(text, "      %.*s\n", (int)strcspn(candidate->reason, "\n"),
                               candidate->reason);
}

static void append_field(GString *text, const char *label, const char *value)
{
    tn_append_padded(text, label, -10);
    g_string_append_printf(text, "%s\n", value);
}

char *tn_fdo_report_text(const TnFdoReport *report)
{
    GString *text = g_string_new(NULL);
    g_autofree char *size = kibibytes(report->baseline_code_size);
    g_autofree char *verdict = tn_fdo_report_verdict(report);
    g_autoptr(TnWords) notes = tn_fdo_report_notes(report);

    if (report->explanation == NULL)
        append_hottest(text, report);
    tn_explanation_append_text(text, report->explanation, _("the baseline"), _("the winner"));
    g_string_append_c(text, '\n');
    append_row(text, _("Build"), _("Speed-up"), /* xgettext:no-c-format */ _("95% interval"),
               _("Code"), "");
    append_row(text, _("baseline"), "1.000x", "", size,
               report->winner == NULL && report->standing == NULL ? _("kept") : "");
    for (guint i = 0; i < report->candidates->len; i++)
        append_candidate(text, report, report->candidates->pdata[i]);
    append_figures(text, report);
    g_string_append_c(text, '\n');
    if (!report->is_remade)
        append_field(text, _("Timed:"), report->timed);
    append_field(text, _("Compared:"), report->compared);
    for (guint i = 0; i < MIN(report->not_compared->len, FILES_ON_A_TERMINAL); i++) {
        g_autofree char *line =
            g_strdup_printf(_("not %s, which varies"), tn_words_argv(report->not_compared)[i]);

        append_field(text, "", line);
    }
    append_field(text, _("Report:"), report->html);
    if (report->profile != NULL)
        append_field(text, _("Profile:"), report->profile);
    g_string_append_printf(text, "%s\n", verdict);
    for (const char *const *note = tn_words_argv(notes); *note != NULL; note++)
        g_string_append_printf(text, "%s\n", *note);
    return g_string_free(text, false);
}

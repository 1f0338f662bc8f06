#include "fdo/report.h"

#include "base/secret/secrets.h"
#include "fdo/stacks/document.h"

#include <inttypes.h>

static const char head[] =
    "<!doctype html>\n<html lang=%s>\n<meta charset=utf-8>\n"
    "<meta name=viewport content=\"width=device-width\">\n"
    "<meta http-equiv=Content-Security-Policy content=\"%s\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }\n"
    "h1 { font-size: 1.35rem } h2 { font-size: 1.1rem; margin-top: 2rem }\n"
    "table { border-collapse: collapse; width: 100%% }\n"
    "th, td { text-align: left; padding: .3rem .6rem; border-top: 1px solid #8884 }\n"
    ".number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
    ".kept { font-weight: 600 } .kept svg { color: #1a9850 }\n"
    ".reason td { border: 0; padding-top: 0; white-space: pre-wrap; opacity: .75 }\n"
    "svg { display: block; width: 16rem; height: 1.2rem; overflow: visible; color: #5b8ac6 }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1rem }\n"
    "dd { margin: 0 } dd, code { overflow-wrap: anywhere }\n"
    "</style>\n";

/* The speed-ups at the two ends of the plot. */
typedef struct {
    double low, high;
} SpeedupAxis;

/* Strings among the arguments become text, whatever bytes they hold. */
G_GNUC_PRINTF(2, 3) static void append(GString *page, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, markup);
}

static SpeedupAxis fit_axis(const TnFdoReport *report)
{
    SpeedupAxis axis = {0.98, 1.02};

    for (guint i = 0; i < report->candidates->len; i++) {
        const TnReportRow *candidate = report->candidates->pdata[i];

        if (tn_row_was_timed(candidate))
            axis = (SpeedupAxis){MIN(axis.low, candidate->estimate.low),
                                 MAX(axis.high, candidate->estimate.high)};
    }
    return axis;
}

static double percent_along(SpeedupAxis axis, double speedup)
{
    return 100 * (speedup - axis.low) / (axis.high - axis.low);
}

static void append_estimate(GString *page, const TnEstimate *estimate, SpeedupAxis axis)
{
    double one = percent_along(axis, 1);

    append(page, "<td class=number>%.3f&times;<td class=number>", estimate->speedup);
    append(page, _("%.3f to %.3f"), estimate->low, estimate->high);
    append(page,
           "<td><svg aria-hidden=true>"
           "<line x1='%.1f%%' x2='%.1f%%' y1='-30%%' y2='130%%' stroke='#888'/>"
           "<line x1='%.1f%%' x2='%.1f%%' y1='50%%' y2='50%%' stroke='currentColor' "
           "stroke-width='2'/><circle cx='%.1f%%' cy='50%%' r='4' fill='currentColor'/></svg>",
           one, one, percent_along(axis, estimate->low), percent_along(axis, estimate->high),
           percent_along(axis, estimate->speedup));
}

static void append_size(GString *page, uint64_t size)
{
    g_autofree char *text = g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);

    append(page, "<td class=number>%s", size > 0 ? text : "");
}

static void append_candidates(GString *page, const TnFdoReport *report)
{
    SpeedupAxis axis = fit_axis(report);

    append(page,
           "<h2>%s</h2>\n<table>\n<tr><th>%s<th class=number>%s<th class=number>%s<th><th "
           "class=number>%s<th>%s\n",
           _("Candidates"), _("Build"), _("Speed-up"), /* xgettext:no-c-format */ _("95% interval"),
           _("Code"), _("Outcome"));
    append(page,
           "<tr><td>%s<td class=number>1.000&times;<td><td><svg aria-hidden=true>"
           "<text x='%.1f%%' y='80%%' text-anchor='middle' fill='#888'>1&times;</text></svg>",
           _("baseline"), percent_along(axis, 1));
    append_size(page, report->baseline_code_size);
    append(page, "<td>%s\n", report->winner == NULL && report->standing == NULL ? _("kept") : "");
    for (guint i = 0; i < report->candidates->len; i++) {
        const TnReportRow *candidate = report->candidates->pdata[i];
        g_autofree char *outcome = tn_row_outcome(report, candidate);
        g_autofree char *reason = tn_redact(candidate->reason);

        append(page, "<tr class='%s'><td>%s", candidate == report->winner ? "kept" : "",
               candidate->name);
        if (tn_row_was_timed(candidate))
            append_estimate(page, &candidate->estimate, axis);
        else
            append(page, "<td><td><td>");
        append_size(page, candidate->code_size);
        append(page, "<td>%s\n", outcome);
        if (reason != NULL)
            append(page, "<tr class=reason><td colspan=6>%s\n", reason);
    }
    append(page, "</table>\n");
}

static void append_figures(GString *page, const TnFdoReport *report)
{
    g_autoptr(TnWords) cells = tn_fdo_report_figures(report);

    if (cells->len == 0)
        return;
    append(page, "<table>\n<tr><th><th class=number>%s<th class=number>%s<th>\n", _("Baseline"),
           report->winner != NULL ? _("Winner") : "");
    for (const char *const *row = tn_words_argv(cells); *row != NULL; row += 4) {
        g_autofree char *name = tn_redact(row[0]);

        append(page, "<tr><td>%s<td class=number>%s<td class=number>%s<td class=number>%s\n", name,
               row[1], row[2], row[3]);
    }
    append(page, "</table>\n");
}

static void append_hottest(GString *page, const TnFdoReport *report)
{
    if (report->hottest->len == 0)
        return;

    double most = g_array_index(report->hottest, TnHotSpot, 0).share;
    append(page, "<h2>%s</h2>\n<p>", _("Hottest functions"));
    append(page, _("Of %ju samples, from the %s sampler."), (uintmax_t)report->samples,
           report->sampler);
    append(page, "\n<table>\n");
    for (guint i = 0; i < report->hottest->len; i++) {
        const TnHotSpot *spot = &g_array_index(report->hottest, TnHotSpot, i);

        append(page,
               "<tr><td class=number>%.1f%%<td><svg aria-hidden=true><rect width='%.1f%%' "
               "height='100%%' fill='currentColor'/></svg><td width='100%%'><code>%s</code>\n",
               100 * spot->share, 100 * spot->share / most, spot->name);
    }
    append(page, "</table>\n");
}

static void append_facts(GString *page, const TnFdoReport *report)
{
    g_autofree char *timed = tn_redact(report->timed), *compared = tn_redact(report->compared);

    append(page, "<dl><dt>%s<dd>%s<dt>%s<dd>%s", _("Project"), report->project, _("Compiler"),
           report->compiler);
    if (!report->is_remade)
        append(page, "<dt>%s<dd>%s", _("Timed"), timed);
    append(page, "<dt>%s<dd>%s", _("Compared"), compared);
    for (const char *const *name = tn_words_argv(report->not_compared); *name != NULL; name++) {
        append(page, "<dt>%s<dd>", _("Not compared"));
        append(page, _("%s, which varies\n"), *name);
    }
    append(page, "<dt>%s<dd>%s</dl>\n", C_("report", "Profile"), report->profile ?: _("none"));
}

char *tn_fdo_report_html(const TnFdoReport *report)
{
    g_autofree char *policy = NULL;
    g_autofree char *viewer =
        report->explanation != NULL ? tn_document_embed(report->explanation, &policy, NULL) : NULL;
    g_autoptr(GString) page = g_string_new(NULL);
    g_autofree char *verdict = tn_fdo_report_verdict(report);
    g_autoptr(TnWords) notes = tn_fdo_report_notes(report);

    g_string_printf(page, head, tn_document_language(),
                    policy ?: "default-src 'none'; style-src 'unsafe-inline'");
    append(page, "<title>tunan fdo: %s</title>\n<h1>%s</h1>\n", report->project, verdict);
    append_facts(page, report);
    for (const char *const *note = tn_words_argv(notes); *note != NULL; note++) {
        g_autofree char *shown = tn_redact(*note);

        append(page, "<p>%s\n", shown);
    }
    append_figures(page, report);
    append_candidates(page, report);
    g_string_append(page, viewer ?: "");
    append_hottest(page, report);
    return g_utf8_make_valid(page->str, (gssize)page->len);
}

#include "debug/findings.h"
#include "debug/mpi/hang.h"
#include "debug/report/batch.h"

#include <string.h>

static const char head[] =
    "<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --rule: #8884; --bad: #d1242f }\n"
    "@media (prefers-color-scheme: dark) { :root { --bad: #ff8585 } }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 "
    "1rem }\n"
    "h1 { font-size: 1.4rem; margin: 0 } h2 { font-size: 1.1rem }\n"
    "pre, ol, td, code { font: 13px/1.5 ui-monospace, monospace }\n"
    "pre { background: #8881; padding: .6rem; border-radius: 6px; white-space: pre-wrap }\n"
    "mark { background: #fc03; color: inherit; font-weight: bold }\n"
    "details { border: 1px solid var(--rule); border-radius: 6px; margin: .6rem 0; padding: .4rem "
    ".8rem }\n"
    "summary { cursor: pointer; font-weight: 600 } summary code { font-weight: normal }\n"
    ".failure, .crash > summary { color: var(--bad) }\n"
    ".ranks { background: #58f3; border-radius: 1em; padding: 0 .6em; margin-right: .4em }\n"
    "table { border-collapse: collapse; width: 100%; margin-bottom: .6rem } th { text-align: left; "
    "padding: 0 1rem 0 0 }\n"
    "td { border-top: 1px solid var(--rule); padding: .15rem 1rem .15rem 0; vertical-align: top }\n"
    "td:last-child { width: 100%; overflow-wrap: anywhere } td:not(:last-child) { white-space: "
    "nowrap }\n"
    "</style>\n";

enum {
    STOPS_SHOWN_OPEN = 5
};

/* Every argument is escaped. */
G_GNUC_PRINTF(2, 3)
static void put(GString *page, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, markup);
}

static void put_frames(GString *page, const json_t *stop)
{
    size_t index = 0;
    json_t *entry = NULL;

    g_string_append(page, "<ol start=\"0\">\n");
    json_array_foreach(json_object_get(stop, "frames"), index, entry) {
        g_autofree char *frame = tn_report_frame(entry);

        put(page,
            (int)index == tn_report_number(stop, "frame") ? "<li><b>%s</b></li>\n"
                                                          : "<li>%s</li>\n",
            frame);
    }
    g_string_append(page, "</ol>\n");
    if (json_is_true(json_object_get(stop, "cut")))
        put(page, "<p>%s</p>\n", _(TN_REPORT_STACK_CUT));
}

static void put_source(GString *page, const json_t *source, int current)
{
    size_t index = 0;
    json_t *entry = NULL;

    if (json_array_size(source) == 0)
        return;
    g_string_append(page, "<pre>");
    json_array_foreach(source, index, entry) {
        int line = tn_report_number(entry, "line");

        put(page, line == current ? "<mark>%5d  %s</mark>\n" : "%5d  %s\n", line,
            tn_report_field(entry, "text"));
    }
    g_string_append(page, "</pre>\n");
}

static void put_locals(GString *page, const json_t *locals, bool mpi)
{
    size_t index = 0;
    json_t *local = NULL;

    if (json_array_size(locals) == 0)
        return;
    put(page, "<table><tr><th>%s</th>", C_("a variable", "Local"));
    if (mpi)
        put(page, "<th>%s</th>", _("Ranks"));
    put(page, "<th>%s</th></tr>\n", _("Value"));
    json_array_foreach(locals, index, local) {
        put(page, "<tr><td>%s</td>", tn_report_field(local, "name"));
        if (mpi)
            put(page, "<td>%s</td>", tn_report_field(local, "ranks"));
        put(page, "<td>%s", tn_report_field(local, "value"));
        if (tn_report_field(local, "difference") != NULL)
            put(page, "<br><i>%s</i>", tn_report_field(local, "difference"));
        g_string_append(page, "</td></tr>\n");
    }
    g_string_append(page, "</table>\n");
}

static void put_stop(GString *page, const json_t *stop, bool mpi, bool early)
{
    const json_t *own =
        json_array_get(json_object_get(stop, "frames"), (size_t)tn_report_number(stop, "frame"));
    const char *reason = tn_report_field(stop, "reason");
    g_autofree char *title = tn_report_stop_title(stop);
    g_autofree char *where = own != NULL ? tn_report_frame(own) : g_strdup("");
    g_autofree char *memory = tn_report_stop_memory(stop);

    put(page, "<details class=\"%s\"%s><summary>", reason,
        early || strcmp(reason, "crash") == 0 ? " open" : "");
    if (mpi)
        put(page, "<span class=\"ranks\">%s</span>", tn_report_field(stop, "ranks"));
    put(page, "%s <code>%s</code></summary>\n", title, where);
    put_frames(page, stop);
    put_source(page, json_object_get(stop, "source"), tn_report_number(own, "line"));
    if (json_is_true(json_object_get(stop, "stale_source")))
        put(page, "<p>%s</p>\n", _(TN_REPORT_STALE_SOURCE));
    put_locals(page, json_object_get(stop, "locals"), mpi);
    if (*memory != '\0')
        put(page, "<pre>%s</pre>\n", memory);
    g_string_append(page, "</details>\n");
}

static void put_section(GString *page, const char *title, const char *text)
{
    if (text != NULL && *text != '\0')
        put(page, "<h2>%s</h2>\n<pre>%s</pre>\n", title, text);
}

char *tn_report_to_html(const json_t *report)
{
    GString *page = g_string_new(NULL);
    g_autofree char *language = g_strdelimit(g_strdup(tn_language()), "_", '-');
    g_autoptr(GString) hang = g_string_new(NULL);
    g_autofree char *verdict = tn_report_verdict(report);
    g_autofree char *notes = tn_report_breakpoint_notes(report);
    g_autofree char *launches = tn_report_launches(report);
    g_autoptr(GString) findings = g_string_new(NULL);
    const char *target = tn_report_field(json_object_get(report, "target"), "description");
    const json_t *stops = json_object_get(report, "stops");
    size_t index = 0;
    json_t *stop = NULL;

    put(page, "<!DOCTYPE html>\n<html lang=\"%s\">\n", language);
    g_string_append(page, head);
    put(page, "<title>tunan debug: %s</title>\n<h1 class=\"%s\">%s</h1>\n<p><code>%s</code></p>\n",
        tn_report_field(report, "program"), tn_report_is_failure(report) ? "failure" : "", verdict,
        tn_report_field(report, "program"));
    if (target != NULL)
        put(page, "<p>%s%s%s</p>\n", C_("what is debugged", "Target"), tn_colon(), target);
    tn_findings_format(json_object_get(report, "findings"),
                       json_is_true(json_object_get(report, "mpi")), findings);
    put_section(page, _("Findings"), findings->str);
    tn_hang_format(json_object_get(report, "hang"), hang);
    put_section(page, _("Who waits for whom"), hang->str);
    put_section(page, _("All stacks"), tn_report_field(json_object_get(report, "stacks"), "text"));
    put_section(page, _("Breakpoints"), notes);
    if (json_array_size(stops) > 0)
        put(page, "<h2>%s</h2>\n", _("Stops"));
    json_array_foreach(stops, index, stop)
        put_stop(page, stop, json_is_true(json_object_get(report, "mpi")),
                 index < STOPS_SHOWN_OPEN);
    put_section(page, _("Buffers before and after each kernel"), launches);
    g_string_append(page, "</html>\n");
    return g_string_free(page, FALSE);
}

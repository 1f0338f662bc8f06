#include "fdo/stacks/source_view.h"

#include "base/columns.h"
#include "base/error.h"
#include "fdo/profile/listing.h"
#include "fdo/stacks/source_text.h"

#include <inttypes.h>

#define CONTEXT_LINES 2

/* A line and its figures. */
typedef struct {
    const char *file;
    uint32_t line;
    bool has_run;
    char figures[48];
} AnnotatedLine;

typedef struct {
    TnTimeView *view;
    const TnOverview *overview;
    TnGrouping grouping;
    TnEvents *events;
    bool has_counts; /* of runs, and else of time with and without callees */
} SourceLister;

static void list_counts(const SourceLister *lister, const TnTreeFunction *function, GArray *lines,
                        json_t *list)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) listed =
        tn_listing_lines(lister->overview, function->library, function->symbols, &failure);

    if (listed == NULL)
        tn_emit_warning(lister->events, "%s", failure->message);
    for (guint i = 0; listed != NULL && i < listed->len; i++) {
        const TnListedLine *at = &g_array_index(listed, TnListedLine, i);
        AnnotatedLine line = {at->file, at->line, at->samples > 0 || at->count > 0};

        g_snprintf(line.figures, sizeof line.figures, "%9" PRIu64 " %12" PRIu64, at->samples,
                   at->count);
        g_array_append_val(lines, line);
        json_array_append_new(list,
                              json_pack("{so sI sI sI}", "file", tn_json_text(at->file), "line",
                                        (json_int_t)at->line, "samples", (json_int_t)at->samples,
                                        "count", (json_int_t)at->count));
    }
}

static void list_times(const SourceLister *lister, uint32_t function, GArray *lines, json_t *list)
{
    const TnCallTree *tree = lister->view->tree;
    g_autoptr(GArray) rows = tn_rows_of_lines(tree, function, lister->grouping);

    for (guint i = 0; i < rows->len; i++) {
        const TnTimeRow *row = &g_array_index(rows, TnTimeRow, i);
        const TnTreeNode *node = tn_tree_node(tree, row->node);
        AnnotatedLine line = {node->file, node->line, true};
        json_t *object =
            json_pack("{so sI}", "file", tn_json_text(node->file), "line", (json_int_t)node->line);

        g_snprintf(line.figures, sizeof line.figures, "%8.1f%% %11.1f%%",
                   100 * row->self / tree->total, 100 * row->total / tree->total);
        g_array_append_val(lines, line);
        json_array_append_new(list, tn_view_time(tree, row, object));
    }
}

/* Lines that ran, with a little around them. Without the file, the figures still show. */
static void append_file(const SourceLister *lister, const char *binary, const AnnotatedLine *lines,
                        const AnnotatedLine *end)
{
    GString *text = lister->view->text;
    g_autoptr(TnSourceText) code = tn_source_text_read(lines->file, binary, lister->events);
    const AnnotatedLine *next = lines;
    uint32_t printed = 0;

    tn_append_padded(text, lister->has_counts ? _("SAMPLES") : _("SELF"), 9);
    tn_append_padded(text, lister->has_counts ? _("COUNT") : _("TOTAL"), 13);
    tn_append_padded(text, _("LINE"), 7);
    g_string_append_printf(text, "  %s\n", lines->file);
    for (const AnnotatedLine *hot = lines; hot < end; hot++) {
        uint32_t first = MAX(printed + 1, hot->line - MIN(hot->line, CONTEXT_LINES));
        uint32_t last = MAX(hot->line, MIN(hot->line + CONTEXT_LINES, code->lines->len));

        if (!hot->has_run)
            continue;
        if (printed != 0 && first > printed + 1)
            g_string_append_printf(text, "%29s\n", "...");
        for (uint64_t number = first; number <= last; number++) {
            while (next + 1 < end && next->line < number)
                next++;
            g_string_append_printf(text, "%22s %6" PRIu64 "  %s\n",
                                   next->line == number ? next->figures : "", number,
                                   tn_source_text_line(code, number));
        }
        printed = last;
    }
}

static json_t *describe_function(const SourceLister *lister, const TnTimeRow *row)
{
    const TnCallTree *tree = lister->view->tree;
    const TnTreeFunction *function = tn_tree_function_of(tree, row->node);
    g_autofree char *file = g_path_get_basename(function->library);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(AnnotatedLine));
    GString *text = lister->view->text;
    json_t *list = json_array();

    tn_view_begin(lister->view);
    g_string_append_printf(text,
                           tree->is_timed ? _("%s in %s: %.1f%% of the time")
                                          : _("%s in %s: %.1f%% of the samples"),
                           function->name, file, 100 * row->self / tree->total);
    if (row->total > row->self)
        g_string_append_printf(text, _(", and %.1f%% with what it calls"),
                               100 * row->total / tree->total);
    g_string_append_c(text, '\n');

    json_t *result = tn_view_function(tree, row, text);
    if (lister->has_counts)
        list_counts(lister, function, lines, list);
    else
        list_times(lister, tn_tree_node(tree, row->node)->function, lines, list);
    if (lines->len == 0 && function->library[0] != '[')
        tn_emit_warning(lister->events,
                        "%s in %s has no debug information\nCompile its file with -g.",
                        function->name, function->library);

    const AnnotatedLine *all = (void *)lines->data;
    for (guint i = 0, first = 0; i < lines->len; i++) {
        if (i + 1 == lines->len || all[i + 1].file != all[i].file) {
            append_file(lister, function->library, &all[first], &all[i + 1]);
            first = i + 1;
        }
    }
    json_object_set_new(result, "lines", list);
    return result;
}

static bool is_called(const TnTreeFunction *function, const char *wanted, bool exactly)
{
    const char *name = function->name, *end = name + strcspn(name, "(");

    if (g_str_equal(name, wanted)
        || g_ptr_array_find(function->symbols, g_intern_string(wanted), NULL))
        return true;
    for (const char *at = name; (at = strstr(at, wanted)) != NULL && at < end; at++) {
        char next = at[strlen(wanted)];

        if ((next == '\0' || next == '(')
            && (at == name || (!exactly && strchr(":.", at[-1]) != NULL)))
            return true;
    }
    return false;
}

static void add_functions(SourceLister lister, const GArray *rows, const char *wanted, bool exactly,
                          json_t *list)
{
    const TnTimeView *view = lister.view;
    bool may_count = lister.has_counts;

    for (guint i = 0; i < rows->len && json_array_size(list) < view->limit; i++) {
        const TnTimeRow *row = &g_array_index(rows, TnTimeRow, i);

        lister.has_counts = may_count && row->self > 0;
        if (wanted == NULL
            || is_called(tn_tree_function_of(view->tree, row->node), wanted, exactly))
            json_array_append_new(list, describe_function(&lister, row));
    }
}

bool tn_view_source(TnTimeView *view, const TnOverview *overview, TnGrouping grouping,
                    const char *wanted, TnEvents *events, GError **error)
{
    SourceLister lister = {view, overview, grouping, events,
                           !view->tree->is_timed && grouping == TN_BY_FUNCTION};
    g_autoptr(GArray) rows = tn_rows(view->tree, grouping);
    json_t *list = json_array();

    json_object_set_new(view->json, "functions", list);
    add_functions(lister, rows, wanted, true, list);
    if (json_array_size(list) == 0)
        add_functions(lister, rows, wanted, false, list);
    return wanted == NULL || json_array_size(list) > 0
        || tn_fail(error,
                   "no sample is in a function called %s\n"
                   "If it was inlined, add --inlined. --top 0 lists them all.",
                   wanted);
}

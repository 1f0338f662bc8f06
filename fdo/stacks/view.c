#include "fdo/stacks/view.h"

#include "base/columns.h"
#include "base/file.h"
#include "fdo/stacks/threads.h"

#include <math.h>

#define MOST_CALLERS 10
#define MOST_CALLERS_AS_TEXT 5

json_int_t tn_view_count(double samples)
{
    return (json_int_t)round(MIN(samples, 0x1p62));
}

TnTimeView tn_view_new(const TnCallTree *tree, size_t limit)
{
    json_t *json = json_pack("{sI}", "samples", tn_view_count(tn_tree_samples(tree, tree->total)));

    if (tree->is_timed) {
        json_object_set_new(json, "seconds", json_real(tree->total / 1e6));
        json_object_set_new(json, "clock", json_string(tree->is_wall ? "wall" : "cpu"));
    }
    return (TnTimeView){tree, limit, g_string_new(NULL), json};
}

void tn_view_clear(TnTimeView *view)
{
    if (view->text != NULL)
        g_string_free(view->text, true);
    json_decref(view->json);
}

void tn_view_begin(TnTimeView *view)
{
    if (view->text->len > 0)
        g_string_append_c(view->text, '\n');
}

json_t *tn_view_time(const TnCallTree *tree, const TnTimeRow *row, json_t *object)
{
    json_object_set_new(object, "samples",
                        json_integer(tn_view_count(tn_tree_samples(tree, row->self))));
    json_object_set_new(object, "share", json_real(row->self / tree->total));
    json_object_set_new(object, "total", json_real(row->total / tree->total));
    if (tree->is_timed)
        json_object_set_new(object, "seconds", json_real(row->self / 1e6));
    return object;
}

static char *line_of(const TnTreeNode *node)
{
    g_autofree char *here = g_get_current_dir();

    return g_strdup_printf("%s:%u", tn_path_within(here, node->file), node->line);
}

char *tn_view_place(const TnCallTree *tree, uint32_t node)
{
    g_autofree char *name = tn_tree_frame_name(tn_tree_function_of(tree, node));
    g_autofree char *line =
        tn_tree_node(tree, node)->file != NULL ? line_of(tn_tree_node(tree, node)) : NULL;

    return line != NULL ? g_strdup_printf("%s (%s)", line, name) : g_steal_pointer(&name);
}

static bool has_callers(const TnCallTree *tree)
{
    return !tn_stack_set_is_flat(tree->samples->stacks);
}

/* Of the columns of append_time(). */
static void append_heading(TnTimeView *view, bool with_total)
{
    tn_view_begin(view);
    tn_append_padded(view->text, with_total ? _("SELF") : _("SHARE"), 7);
    if (with_total)
        tn_append_padded(view->text, _("TOTAL"), 8);
    tn_append_padded(view->text, view->tree->is_timed ? _("SECONDS") : _("SAMPLES"), 10);
    g_string_append(view->text, "  ");
}

static void append_time(TnTimeView *view, const TnTimeRow *row, bool with_total)
{
    const TnCallTree *tree = view->tree;

    g_string_append_printf(view->text, "%6.1f%% ", 100 * row->self / tree->total);
    if (with_total)
        g_string_append_printf(view->text, "%6.1f%% ", 100 * row->total / tree->total);
    g_string_append_printf(view->text, "%9.*f  ", tree->is_timed ? 3 : 0,
                           tree->is_timed ? row->self / 1e6 : row->self);
}

static json_t *list_callers(const TnCallTree *tree, uint32_t function, GString *text)
{
    g_autoptr(GArray) rows = tn_rows_of_callers(tree, function);
    json_t *list = json_array();

    for (guint i = 0; i < MIN(rows->len, MOST_CALLERS); i++) {
        const TnTimeRow *row = &g_array_index(rows, TnTimeRow, i);
        const TnTreeNode *node = tn_tree_node(tree, row->node);
        g_autofree char *name = tn_tree_frame_name(tn_tree_function_of(tree, row->node));
        g_autofree char *place = tn_view_place(tree, row->node);

        json_array_append_new(list,
                              json_pack("{so so sI sf}", "name", tn_json_text(name), "file",
                                        tn_json_text(node->file), "line", (json_int_t)node->line,
                                        "total", row->total / tree->total));
        if (text != NULL && i < MOST_CALLERS_AS_TEXT)
            g_string_append_printf(text, _("%14.1f%%  from %s\n"), 100 * row->total / tree->total,
                                   place);
    }
    return list;
}

json_t *tn_view_function(const TnCallTree *tree, const TnTimeRow *row, GString *text)
{
    const TnTreeFunction *function = tn_tree_function_of(tree, row->node);
    json_t *object = json_pack("{so so}", "name", tn_json_text(function->name), "binary",
                               tn_json_text(function->library));

    json_object_set_new(tn_view_time(tree, row, object), "callers",
                        list_callers(tree, tn_tree_node(tree, row->node)->function, text));
    return object;
}

void tn_view_functions(TnTimeView *view, TnGrouping grouping, bool lists_callers)
{
    g_autoptr(GArray) rows = tn_rows(view->tree, grouping);
    bool with_total = has_callers(view->tree);
    json_t *list = json_array();

    append_heading(view, with_total);
    tn_append_padded(view->text, _("BINARY"), -20);
    g_string_append_printf(view->text, "  %s\n", _("FUNCTION"));
    for (guint i = 0; i < MIN(rows->len, view->limit); i++) {
        const TnTimeRow *row = &g_array_index(rows, TnTimeRow, i);
        const TnTreeFunction *function = tn_tree_function_of(view->tree, row->node);
        g_autofree char *file = g_path_get_basename(function->library);

        append_time(view, row, with_total);
        tn_append_padded(view->text, file, -20);
        g_string_append_printf(view->text, "  %s\n", function->name);
        json_array_append_new(list,
                              tn_view_function(view->tree, row, lists_callers ? view->text : NULL));
    }
    json_object_set_new(view->json, "functions", list);
}

void tn_view_lines(TnTimeView *view)
{
    const TnCallTree *tree = view->tree;
    g_autoptr(GArray) rows = tn_rows(tree, TN_BY_LINE);
    bool with_total = has_callers(tree);
    json_t *list = json_array();

    append_heading(view, with_total);
    g_string_append_printf(view->text, "%s\n", _("LINE"));
    for (guint i = 0; i < MIN(rows->len, view->limit); i++) {
        const TnTimeRow *row = &g_array_index(rows, TnTimeRow, i);
        const TnTreeNode *node = tn_tree_node(tree, row->node);
        const TnTreeFunction *function = tn_tree_function_of(tree, row->node);
        g_autofree char *place = node->file != NULL ? tn_view_place(tree, row->node)
                                                    : g_path_get_basename(function->library);
        json_t *object = json_pack("{so sI so so}", "file", tn_json_text(node->file), "line",
                                   (json_int_t)node->line, "function",
                                   tn_json_text(node->file != NULL ? function->name : NULL),
                                   "binary", tn_json_text(function->library));

        append_time(view, row, with_total);
        g_string_append_printf(view->text, "%s%s\n", place,
                               node->file != NULL || *place == '[' ? "" : _(" (no line numbers)"));
        json_array_append_new(list, tn_view_time(tree, row, object));
    }
    json_object_set_new(view->json, "lines", list);
}

void tn_view_libraries(TnTimeView *view)
{
    g_autoptr(GArray) rows = tn_rows(view->tree, TN_BY_LIBRARY);
    bool with_total = has_callers(view->tree);
    json_t *list = json_array();

    append_heading(view, with_total);
    g_string_append_printf(view->text, "%s\n", _("LIBRARY"));
    for (guint i = 0; i < MIN(rows->len, view->limit); i++) {
        const TnTimeRow *row = &g_array_index(rows, TnTimeRow, i);
        const char *library = tn_tree_function_of(view->tree, row->node)->library;
        g_autofree char *name = g_path_get_basename(library);
        json_t *object =
            json_pack("{so so}", "name", tn_json_text(name), "binary", tn_json_text(library));

        append_time(view, row, with_total);
        g_string_append_printf(view->text, "%s\n", library);
        json_array_append_new(list, tn_view_time(view->tree, row, object));
    }
    json_object_set_new(view->json, "libraries", list);
}

static int largest_first(const void *left, const void *right)
{
    double a = ((const TnTreeThread *)left)->total, b = ((const TnTreeThread *)right)->total;

    return (a < b) - (a > b);
}

static double waiting_time(const TnCallTree *tree, const TnTreeThread *thread)
{
    const GArray *weights = thread->sampled->weights;
    double time = 0;

    for (guint i = 0; !thread->is_helper && tree->is_timed && i < weights->len; i++) {
        const TnRecordedWeight *entry = &g_array_index(weights, TnRecordedWeight, i);

        time += tn_tree_is_waiting(tree, tree->leaves[entry->frame]) ? (double)entry->weight : 0;
    }
    return time;
}

void tn_view_threads(TnTimeView *view)
{
    const TnCallTree *tree = view->tree;
    g_autoptr(GArray) threads = g_array_copy(tree->threads);
    json_t *list = json_array();

    append_heading(view, false);
    tn_append_padded(view->text, _("WAITING"), 7);
    g_string_append_printf(view->text, "  %s\n", _("THREAD"));
    g_array_sort(threads, largest_first);
    for (const TnTreeThread *thread = (void *)threads->data;
         json_array_size(list) < MIN(threads->len, view->limit) && thread->total > 0; thread++) {
        const TnRecordedThread *id = &thread->sampled->id;
        TnTimeRow row = {.self = thread->total, .total = thread->total};
        double waiting = waiting_time(tree, thread) / thread->total;
        g_autofree char *name = tn_tree_thread_name(thread);
        json_t *object =
            json_pack("{so sI sI so* sf}", "name", tn_json_text(thread->sampled->name), "pid",
                      (json_int_t)id->pid, "tid", (json_int_t)id->tid, "rank",
                      id->rank != TN_NO_RANK ? json_integer(id->rank) : NULL, "waiting", waiting);

        append_time(view, &row, false);
        g_string_append_printf(view->text, "%6.1f%%  %s\n", 100 * waiting, name);
        json_array_append_new(list, tn_view_time(tree, &row, object));
    }
    json_object_set_new(view->json, "threads", list);
}

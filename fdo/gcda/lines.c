#include "fdo/gcda/lines.h"

#include "fdo/profile/body.h"

#include <math.h>

typedef struct {
    const char *file;
    uint32_t line;
} LineKey;

struct TnFunctionLines {
    uint32_t line;
    GHashTable *places; /* Place -> GArray of TnLineRuns */
};

struct TnLines {
    GHashTable *namesakes; /* name -> GPtrArray of TnFunctionLines */
    GPtrArray *runs;       /* owns the arrays of all places */
};

static guint hash_place(const void *pointer)
{
    const LineKey *place = pointer;

    return g_direct_hash(place->file) + place->line;
}

static gboolean same_place(const void *left_pointer, const void *right_pointer)
{
    const LineKey *left = left_pointer;
    const LineKey *right = right_pointer;

    return left->file == right->file && left->line == right->line;
}

static void function_free(void *function)
{
    g_hash_table_unref(((TnFunctionLines *)function)->places);
    g_free(function);
}

TnLines *tn_lines_new(void)
{
    TnLines *lines = g_new(TnLines, 1);

    lines->namesakes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    lines->runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return lines;
}

void tn_lines_free(TnLines *lines)
{
    g_hash_table_unref(lines->namesakes);
    g_ptr_array_unref(lines->runs);
    g_free(lines);
}

static TnFunctionLines *declared_at(const GPtrArray *namesakes, uint32_t line)
{
    for (guint i = 0; i < namesakes->len; i++)
        if (((TnFunctionLines *)namesakes->pdata[i])->line == line)
            return namesakes->pdata[i];
    return NULL;
}

TnFunctionLines *tn_lines_function(const TnLines *lines, const char *name, uint32_t line)
{
    const GPtrArray *namesakes = g_hash_table_lookup(lines->namesakes, name);

    if (namesakes == NULL)
        return NULL;
    return namesakes->len == 1 ? namesakes->pdata[0] : declared_at(namesakes, line);
}

static TnFunctionLines *open_function(TnLines *lines, const TnGraph *graph)
{
    GPtrArray *namesakes = g_hash_table_lookup(lines->namesakes, graph->name);

    if (namesakes == NULL) {
        namesakes = g_ptr_array_new_with_free_func(function_free);
        g_hash_table_insert(lines->namesakes, (void *)graph->name, namesakes);
    }

    TnFunctionLines *function = declared_at(namesakes, graph->line);

    if (function == NULL) {
        function = g_new(TnFunctionLines, 1);
        function->line = graph->line;
        function->places = g_hash_table_new_full(hash_place, same_place, g_free, NULL);
        g_ptr_array_add(namesakes, function);
    }
    return function;
}

GArray *tn_lines_find(const TnFunctionLines *function, const char *file, uint32_t line)
{
    return function != NULL ? g_hash_table_lookup(function->places, &(LineKey){file, line}) : NULL;
}

void tn_lines_add_graph(TnLines *lines, const TnGraph *graph)
{
    TnFunctionLines *function = open_function(lines, graph);

    for (guint i = 0; i < graph->lines->len; i++) {
        const TnBlockLine *line = &g_array_index(graph->lines, TnBlockLine, i);

        if (tn_lines_find(function, line->file, line->line) != NULL)
            continue;

        LineKey *place = g_new(LineKey, 1);
        GArray *runs = g_array_new(FALSE, TRUE, sizeof(TnLineRuns));

        *place = (LineKey){line->file, line->line};
        g_ptr_array_add(lines->runs, runs);
        g_hash_table_insert(function->places, place, runs);
    }
}

static void add_bounds(TnBounds *sum, TnBounds more)
{
    sum->known |= more.known;
    sum->low = tn_count_sum(sum->low, more.low);
    sum->likely = tn_count_sum(sum->likely, more.likely);
    sum->high = tn_count_sum(sum->high, more.high);
}

void tn_lines_count(GArray *runs, uint32_t site, TnSign sign, TnBounds bounds)
{
    guint i = 0;

    while (i < runs->len && g_array_index(runs, TnLineRuns, i).site != site)
        i++;
    if (i == runs->len)
        g_array_append_vals(runs, &(TnLineRuns){.site = site}, 1);
    add_bounds(&g_array_index(runs, TnLineRuns, i).signs[sign], bounds);
}

static void for_all_bounds(TnLines *lines, void (*visit)(TnBounds *, double *), double *data)
{
    for (guint i = 0; i < lines->runs->len; i++) {
        GArray *runs = lines->runs->pdata[i];

        for (guint site = 0; site < runs->len; site++)
            for (TnSign sign = 0; sign < TN_SIGNS; sign++)
                visit(&g_array_index(runs, TnLineRuns, site).signs[sign], data);
    }
}

static void find_highest(TnBounds *bounds, double *highest)
{
    *highest = fmax(*highest, (double)bounds->likely);
}

static void multiply(TnBounds *bounds, double *factor)
{
    bounds->low = (uint64_t)ceil((double)bounds->low * *factor);
    bounds->likely = (uint64_t)ceil((double)bounds->likely * *factor);
    bounds->high = (uint64_t)fmin(ceil((double)bounds->high * *factor), (double)TN_COUNT_LIMIT);
}

void tn_lines_scale(TnLines *lines, uint64_t highest)
{
    double found = 1;

    for_all_bounds(lines, find_highest, &found);
    for_all_bounds(lines, multiply, &(double){(double)highest / found});
}

#include "fdo/stacks/rows.h"

typedef struct {
    const TnCallTree *tree;
    GArray *rows;
    TnCounts numbers; /* from a key to 1 + the index of its row */
    uint32_t *row_of; /* for each node; TN_NO_NODE if it has none */
} RowTable;

static RowTable new_table(const TnCallTree *tree)
{
    RowTable table = {
        tree, g_array_new(false, false, sizeof(TnTimeRow)), {0}, g_new(uint32_t, tree->nodes->len)};

    for (guint i = 0; i < tree->nodes->len; i++)
        table.row_of[i] = TN_NO_NODE;
    return table;
}

static bool is_counted_above(const RowTable *table, uint32_t node)
{
    for (uint32_t at = node; (at = tn_tree_node(table->tree, at)->caller) != TN_NO_NODE;)
        if (table->row_of[at] == table->row_of[node])
            return true;
    return false;
}

/* Counts `node` under a key, in a row that `shown` stands for. Callers come first. */
static TnTimeRow *count(RowTable *table, uint32_t node, uint32_t shown, const void *key,
                        uint64_t more)
{
    uint64_t number = tn_counts_get(&table->numbers, (uintptr_t)key, more);

    if (number == 0) {
        number = g_array_append_val(table->rows, (TnTimeRow){shown})->len;
        tn_counts_add(&table->numbers, (uintptr_t)key, more, number);
    }
    table->row_of[node] = (uint32_t)number - 1;

    TnTimeRow *row = &g_array_index(table->rows, TnTimeRow, number - 1);
    if (tn_tree_node(table->tree, shown)->total > tn_tree_node(table->tree, row->node)->total)
        row->node = shown;
    if (!is_counted_above(table, node))
        row->total += tn_tree_node(table->tree, node)->total;
    return row;
}

static int largest_first(const void *left, const void *right, void *tree)
{
    const TnTimeRow *a = left, *b = right;

    if (a->self != b->self || a->total != b->total)
        return (a->self != b->self ? a->self > b->self : a->total > b->total) ? -1 : 1;
    return strcmp(tn_tree_function_of(tree, a->node)->name,
                  tn_tree_function_of(tree, b->node)->name);
}

static int by_line(const void *left, const void *right, void *tree)
{
    const TnTreeNode *a = tn_tree_node(tree, ((const TnTimeRow *)left)->node);
    const TnTreeNode *b = tn_tree_node(tree, ((const TnTimeRow *)right)->node);

    return g_strcmp0(a->file, b->file) ?: (a->line > b->line) - (a->line < b->line);
}

static GArray *finish(RowTable *table, GCompareDataFunc order)
{
    tn_counts_clear(&table->numbers);
    g_free(table->row_of);
    g_array_sort_with_data(table->rows, order, (void *)table->tree);
    return table->rows;
}

/* The node that its time counts in. */
static uint32_t owner_of(const TnCallTree *tree, uint32_t node, TnGrouping grouping)
{
    while (grouping == TN_BY_FUNCTION && tn_tree_node(tree, node)->is_inlined)
        node = tn_tree_node(tree, node)->caller;
    return node;
}

GArray *tn_rows(const TnCallTree *tree, TnGrouping grouping)
{
    RowTable table = new_table(tree);

    for (guint i = 0; i < tree->nodes->len; i++) {
        uint32_t owner = owner_of(tree, i, grouping);
        const TnTreeNode *node = tn_tree_node(tree, owner);
        const TnTreeFunction *function = tn_tree_function_of(tree, owner);
        bool has_line = grouping == TN_BY_LINE && node->file != NULL;
        const void *key = has_line   ? (const void *)node->file
            : grouping >= TN_BY_LINE ? (const void *)function->library
                                     : (const void *)function;

        if (tn_tree_node(tree, i)->total > 0)
            count(&table, i, owner, key, has_line ? node->line + UINT64_C(1) : 0)->self +=
                tn_tree_node(tree, i)->self;
    }
    return finish(&table, largest_first);
}

static bool is_called_by(const TnCallTree *tree, uint32_t node, uint32_t function)
{
    while ((node = tn_tree_node(tree, node)->caller) != TN_NO_NODE)
        if (tn_tree_node(tree, node)->function == function)
            return true;
    return false;
}

/* The nearest caller outside the system's libraries, if there is one. */
static uint32_t caller_of(const TnCallTree *tree, uint32_t node)
{
    uint32_t first = tn_tree_node(tree, node)->caller;

    for (uint32_t at = first; at != TN_NO_NODE && tn_tree_node(tree, at)->caller != TN_NO_NODE;
         at = tn_tree_node(tree, at)->caller)
        if (tn_tree_function_of(tree, at)->activity == TN_ACTIVITY_COMPUTE)
            return at;
    return first;
}

GArray *tn_rows_of_callers(const TnCallTree *tree, uint32_t function)
{
    RowTable table = new_table(tree);

    for (guint i = 0; i < tree->nodes->len; i++) {
        const TnTreeNode *node = tn_tree_node(tree, i);

        if (node->function != function || node->total == 0 || node->caller == TN_NO_NODE
            || is_called_by(tree, i, function))
            continue;

        uint32_t caller = caller_of(tree, i);
        count(&table, i, caller, tn_tree_function_of(tree, caller),
              tn_tree_node(tree, caller)->line);
    }
    return finish(&table, largest_first);
}

GArray *tn_rows_of_lines(const TnCallTree *tree, uint32_t function, TnGrouping grouping)
{
    RowTable table = new_table(tree);

    for (guint i = 0; i < tree->nodes->len; i++) {
        uint32_t owner = owner_of(tree, i, grouping);
        const TnTreeNode *node = tn_tree_node(tree, owner);

        if (node->function == function && node->file != NULL && tn_tree_node(tree, i)->total > 0)
            count(&table, i, owner, node->file, node->line)->self += tn_tree_node(tree, i)->self;
    }
    return finish(&table, by_line);
}

#include "fdo/stacks/tree_builder.h"

#include "fdo/stacks/names.h"
#include "fdo/stacks/threads.h"

/* The tables hold 1 + an index. */
typedef struct {
    TnCallTree *tree;
    const TnNames *names;
    TnCounts functions, places, nodes;
} CallTreeBuilder;

static uint32_t add_function(CallTreeBuilder *builder, const char *library,
                             const TnNamedPlace *place)
{
    GArray *functions = builder->tree->functions;
    uint64_t number =
        tn_counts_get(&builder->functions, (uintptr_t)library, (uintptr_t)place->name);

    if (number == 0) {
        TnTreeFunction function = {place->name, library, tn_activity_of(library, place->name),
                                   g_ptr_array_new()};

        number = g_array_append_val(functions, function)->len;
        tn_counts_add(&builder->functions, (uintptr_t)library, (uintptr_t)place->name, number);
    }

    GPtrArray *symbols = g_array_index(functions, TnTreeFunction, number - 1).symbols;
    if (place->symbol != NULL && !g_ptr_array_find(symbols, place->symbol, NULL))
        g_ptr_array_add(symbols, (void *)place->symbol);
    return (uint32_t)number - 1;
}

/* What MPI or an I/O library calls is part of it, but OpenMP's runtime calls the program back. */
static void classify(const TnCallTree *tree, TnTreeNode *node, TnActivity own)
{
    const TnTreeNode outside = {.activity = TN_ACTIVITY_COMPUTE, .entry = TN_NO_NODE};
    const TnTreeNode *caller =
        node->caller != TN_NO_NODE ? tn_tree_node(tree, node->caller) : &outside;
    bool inherits = caller->activity == TN_ACTIVITY_OPENMP ? own != TN_ACTIVITY_COMPUTE
        : caller->activity == TN_ACTIVITY_COMPUTE          ? own == TN_ACTIVITY_CALLERS
                                                           : true;

    node->activity = inherits ? caller->activity : own;
    node->entry = inherits           ? caller->entry
        : own == TN_ACTIVITY_COMPUTE ? TN_NO_NODE
                                     : tree->nodes->len;
}

static uint32_t add_node(CallTreeBuilder *builder, uint32_t caller, const char *library,
                         const TnNamedPlace *place, bool is_inlined)
{
    g_assert(caller == TN_NO_NODE || caller < builder->tree->nodes->len);

    TnCallTree *tree = builder->tree;
    TnTreeNode node = {caller, add_function(builder, library, place), place->file,
                       place->file != NULL ? place->line : 0, is_inlined};
    uint64_t where = tn_counts_get(&builder->places, (uintptr_t)node.file, node.line);

    if (where == 0) {
        where = builder->places.length + 1;
        tn_counts_add(&builder->places, (uintptr_t)node.file, node.line, where);
    }

    uint64_t call = (uint64_t)node.function << 32 | caller;
    uint64_t number = tn_counts_get(&builder->nodes, call, 2 * where + is_inlined);
    if (number != 0)
        return (uint32_t)number - 1;
    classify(tree, &node, g_array_index(tree->functions, TnTreeFunction, node.function).activity);
    g_array_append_val(tree->nodes, node);
    tn_counts_add(&builder->nodes, call, 2 * where + is_inlined, tree->nodes->len);
    return tree->nodes->len - 1;
}

static uint32_t add_label(CallTreeBuilder *builder, uint32_t caller, const TnSampledLabel *label)
{
    bool is_call = g_str_equal(label->library, TN_LIBRARY_KERNEL)
        || g_str_equal(label->library, TN_LIBRARY_WAITING);
    g_autofree char *name = is_call ? g_strjoin(" ", label->library, label->name, NULL) : NULL;
    TnNamedPlace place = {is_call ? g_intern_string(name) : label->name, NULL,
                          *label->file != '\0' ? label->file : NULL, label->line};

    return add_node(builder, caller, label->library, &place, false);
}

/* A stripped library names only what it exports, and the rest is known by the way in. */
static uint32_t add_unnamed(CallTreeBuilder *builder, uint32_t caller, const char *library)
{
    TnTreeFunction calling =
        caller != TN_NO_NODE ? *tn_tree_function_of(builder->tree, caller) : (TnTreeFunction){""};
    bool is_within = calling.library == library;

    if (is_within && calling.name[0] == '[')
        return caller;

    g_autofree char *name = is_within ? g_strdup_printf("[inside %s]", calling.name) : NULL;
    return add_node(builder, caller, library, &(TnNamedPlace){g_intern_string(name ?: TN_UNNAMED)},
                    false);
}

static uint32_t add_frame(CallTreeBuilder *builder, guint number)
{
    const TnSamples *samples = builder->tree->samples;
    const TnRecordedFrame *frame = tn_stack_set_at(samples->stacks, number);
    uint32_t node =
        frame->caller != TN_NO_FRAME ? builder->tree->leaves[frame->caller] : TN_NO_NODE;

    if (frame->binary == TN_LABELLED)
        return add_label(builder, node, tn_stack_set_label_of(samples->stacks, number));
    if (frame->binary == TN_NO_BINARY)
        return add_unnamed(builder, node, g_intern_static_string(TN_NO_FILE));

    const TnSampledBinary *binary = samples->binaries->pdata[frame->binary];
    const char *library = g_intern_string(binary->path);
    const GArray *places = tn_names_at(builder->names, frame);
    for (guint i = 0; i < places->len; i++) {
        const TnNamedPlace *place = &g_array_index(places, TnNamedPlace, i);

        node = place->name != NULL ? add_node(builder, node, library, place, i > 0)
                                   : add_unnamed(builder, node, library);
    }
    return node;
}

static void add_up(TnCallTree *tree)
{
    for (guint i = tree->nodes->len; i-- > 0;) {
        TnTreeNode *node = tn_tree_node(tree, i);

        node->total += node->self;
        *(node->caller != TN_NO_NODE ? &tn_tree_node(tree, node->caller)->total : &tree->total) +=
            node->total;
    }
}

static void clear_function(void *function)
{
    g_ptr_array_unref(((TnTreeFunction *)function)->symbols);
}

TnCallTree *tn_call_tree_new(const TnOverview *overview)
{
    g_assert(overview->samples->stacks != NULL);

    guint frames = overview->samples->stacks->frames->len;
    g_autoptr(TnNames) names = tn_names_new(overview);
    TnCallTree *tree = g_new(TnCallTree, 1);
    CallTreeBuilder builder = {tree, names};

    *tree = (TnCallTree){overview->samples, g_array_new(false, false, sizeof(TnTreeFunction)),
                         g_array_new(false, false, sizeof(TnTreeNode)),
                         g_array_new(false, false, sizeof(TnTreeThread)), g_new(uint32_t, frames)};
    g_array_set_clear_func(tree->functions, clear_function);
    for (guint i = 0; i < frames; i++)
        tree->leaves[i] = add_frame(&builder, i);
    tn_counts_clear(&builder.functions);
    tn_counts_clear(&builder.places);
    tn_counts_clear(&builder.nodes);
    tn_tree_add_threads(tree);
    add_up(tree);
    return tree;
}

#include "fdo/stacks/tree.h"

void tn_call_tree_free(TnCallTree *tree)
{
    g_array_unref(tree->functions);
    g_array_unref(tree->nodes);
    g_array_unref(tree->threads);
    g_free(tree->leaves);
    g_free(tree);
}

bool tn_tree_is_waiting(const TnCallTree *tree, uint32_t node)
{
    return g_str_equal(tn_tree_function_of(tree, node)->library, TN_LIBRARY_WAITING);
}

bool tn_tree_is_own_line(const TnCallTree *tree, uint32_t node)
{
    const char *file = tn_tree_node(tree, node)->file;

    return file != NULL && tn_tree_function_of(tree, node)->activity == TN_ACTIVITY_COMPUTE
        && !g_str_has_prefix(file, "/usr/include/") && !g_str_has_prefix(file, "/usr/lib");
}

uint32_t tn_tree_own_line(const TnCallTree *tree, uint32_t node)
{
    while (node != TN_NO_NODE && !tn_tree_is_own_line(tree, node))
        node = tn_tree_node(tree, node)->caller;
    return node;
}

char *tn_tree_frame_name(const TnTreeFunction *function)
{
    g_autofree char *file = g_path_get_basename(function->library);

    if (!g_str_equal(function->name, TN_UNNAMED))
        return g_strdup(function->name);
    return file[0] == '[' ? g_steal_pointer(&file) : g_strdup_printf("[%s]", file);
}

double tn_tree_samples(const TnCallTree *tree, double weight)
{
    return tree->is_timed && tree->total > 0 ? weight * (double)tree->samples->records / tree->total
                                             : weight;
}

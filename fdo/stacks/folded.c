#include "fdo/stacks/folded.h"

#include <math.h>

typedef struct {
    char *frames;
    double weight;
} Stack;

static Stack fold(const TnCallTree *tree, char **names, uint32_t node)
{
    GString *text = g_string_new(NULL);

    for (uint32_t at = node; at != TN_NO_NODE; at = tn_tree_node(tree, at)->caller) {
        if (at != node)
            g_string_prepend_c(text, ';');
        g_string_prepend(text, names[tn_tree_node(tree, at)->function]);
    }
    return (Stack){g_string_free(text, false), tn_tree_node(tree, node)->self};
}

static int by_text(const void *left, const void *right)
{
    return strcmp(((const Stack *)left)->frames, ((const Stack *)right)->frames);
}

static void clear_stack(void *stack)
{
    g_free(((Stack *)stack)->frames);
}

static GArray *fold_all(const TnCallTree *tree)
{
    g_auto(GStrv) names = g_new0(char *, tree->functions->len + 1);
    GArray *stacks = g_array_new(false, false, sizeof(Stack));

    g_array_set_clear_func(stacks, clear_stack);
    for (guint i = 0; i < tree->functions->len; i++)
        names[i] = g_strdelimit(
            tn_tree_frame_name(&g_array_index(tree->functions, TnTreeFunction, i)), ";\n", ' ');
    for (guint i = 0; i < tree->nodes->len; i++) {
        if (tn_tree_node(tree, i)->self > 0) {
            Stack stack = fold(tree, names, i);

            g_array_append_val(stacks, stack);
        }
    }
    g_array_sort(stacks, by_text);
    return stacks;
}

void tn_view_folded(TnTimeView *view)
{
    g_autoptr(GArray) stacks = fold_all(view->tree);
    json_t *list = json_array();
    double due = 0; /* what rounding leaves is carried on */

    for (guint i = 0; i < stacks->len; i++) {
        const Stack *stack = &g_array_index(stacks, Stack, i);

        due += tn_tree_samples(view->tree, stack->weight);
        if ((i + 1 < stacks->len && by_text(stack, stack + 1) == 0) || due < 0.5)
            continue;

        json_int_t samples = tn_view_count(due);
        due -= round(due);
        g_string_append_printf(view->text, "%s %" JSON_INTEGER_FORMAT "\n", stack->frames, samples);
        json_array_append_new(
            list, json_pack("{so sI}", "stack", tn_json_text(stack->frames), "samples", samples));
    }
    json_object_set_new(view->json, "stacks", list);
}

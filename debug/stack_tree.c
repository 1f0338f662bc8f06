#include "debug/stack_tree.h"
#include "base/language.h"

#include <string.h>

static guint hash_frame(gconstpointer key)
{
    const TnFrame *frame = key;

    return g_str_hash(frame->function) * 31 + (guint)frame->line;
}

static gboolean same_frame(gconstpointer left, gconstpointer right)
{
    const TnFrame *a = left;
    const TnFrame *b = right;

    return a->line == b->line && a->cut == b->cut && strcmp(a->function, b->function) == 0
        && g_strcmp0(a->file, b->file) == 0 && g_strcmp0(a->library, b->library) == 0;
}

TnStackTree *tn_stack_tree_new(void)
{
    TnStackTree *tree = g_new0(TnStackTree, 1);

    tree->ranks = tn_ranks_new();
    tree->children = TN_ARRAY_OF(tn_stack_tree_free);
    return tree;
}

void tn_stack_tree_free(TnStackTree *tree)
{
    if (tree == NULL)
        return;
    g_clear_pointer(&tree->by_frame, g_hash_table_unref);
    g_ptr_array_unref(tree->children);
    tn_ranks_free(tree->ranks);
    tn_frame_free(tree->frame);
    g_free(tree);
}

/* Most nodes have one callee, so the first is compared directly and only the rest hashed. */
static TnStackTree *find_callee(const TnStackTree *node, const TnFrame *frame)
{
    TnStackTree *first = node->children->len > 0 ? node->children->pdata[0] : NULL;

    if (first != NULL && same_frame(first->frame, frame))
        return first;
    return node->by_frame != NULL ? g_hash_table_lookup(node->by_frame, frame) : NULL;
}

static TnStackTree *add_callee(TnStackTree *node, const TnFrame *frame)
{
    TnStackTree *callee = tn_stack_tree_new();

    callee->frame = tn_frame_copy(frame);
    if (node->children->len == 1)
        node->by_frame = g_hash_table_new(hash_frame, same_frame);
    if (node->by_frame != NULL)
        g_hash_table_insert(node->by_frame, callee->frame, callee);
    g_ptr_array_add(node->children, callee);
    return callee;
}

void tn_stack_tree_add(TnStackTree *tree, const TnRanks *ranks, const GPtrArray *frames)
{
    int threads = tn_ranks_count(ranks);
    TnStackTree *node = tree;

    tn_ranks_add_all(node->ranks, ranks);
    node->threads += threads;
    for (guint i = frames->len; i-- > 0;) {
        TnStackTree *callee = find_callee(node, frames->pdata[i]);

        node = callee != NULL ? callee : add_callee(node, frames->pdata[i]);
        tn_ranks_add_all(node->ranks, ranks);
        node->threads += threads;
    }
}

static void format_line(const TnStackTree *node, bool with_ranks, const char *lead, GString *text)
{
    g_autofree char *ranks = tn_ranks_format(node->ranks);
    g_autofree char *frame = tn_frame_describe(node->frame);

    if (node->frame->cut)
        g_string_append(text,
                        _("... outer frames are left out: `backtrace -N` shows the last N\n"));
    g_string_append(text, lead);
    if (with_ranks)
        g_string_append_printf(text, "[%s] ", ranks);
    g_string_append(text, frame);
    if (node->threads > tn_ranks_count(node->ranks))
        g_string_append_printf(text, _(" (%d threads)"), node->threads);
    g_string_append_c(text, '\n');
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than a stack that a backend lists */
static void format_callees(const TnStackTree *node, bool with_ranks, const char *indent,
                           GString *text)
{
    bool forks = node->children->len > 1 && node->frame != NULL;

    for (guint i = 0; i < node->children->len; i++) {
        bool last = i + 1 == node->children->len;
        const char *branch = last ? "`- " : "|- ";
        const char *trunk = last ? "   " : "|  ";
        g_autofree char *lead = g_strconcat(indent, forks ? branch : "", NULL);
        g_autofree char *deeper = g_strconcat(indent, forks ? trunk : "", NULL);

        if (node->frame == NULL && i > 0)
            g_string_append_c(text, '\n');
        format_line(node->children->pdata[i], with_ranks, lead, text);
        format_callees(node->children->pdata[i], with_ranks, deeper, text);
    }
}

void tn_stack_tree_format(const TnStackTree *tree, bool with_ranks, GString *text)
{
    format_callees(tree, with_ranks, "", text);
}

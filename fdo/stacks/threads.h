/* Tells the threads of a call tree apart, and adds their weights to its nodes. */
#pragma once

#include "fdo/stacks/tree.h"

/* Fills in `threads`, each node's `self`, and the kind of recording. */
void tn_tree_add_threads(TnCallTree *tree);

/* The index just past the threads that have the rank of thread `first`. */
guint tn_tree_rank_end(const TnCallTree *tree, guint first);

static inline TnTreeThread *tn_tree_thread(const TnCallTree *tree, guint index)
{
    return &g_array_index(tree->threads, TnTreeThread, index);
}

/* A new string, such as "worker 4711" or "rank 3: app 4711". */
char *tn_tree_thread_name(const TnTreeThread *thread);

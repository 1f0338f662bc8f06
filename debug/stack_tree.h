/* Many stacks merged into one tree, each node labelled with the ranks that pass through it.
 * Frames are the same when function, file and line are, since addresses differ by process. */
#pragma once

#include "base/ranks.h"
#include "debug/model.h"

typedef struct TnStackTree TnStackTree;
struct TnStackTree {
    TnFrame *frame; /* NULL at the root */
    TnRanks *ranks;
    int threads;         /* how many stacks pass through here */
    GPtrArray *children; /* callees, in the order first seen */
    GHashTable *by_frame;
};

TnStackTree *tn_stack_tree_new(void);
void tn_stack_tree_free(TnStackTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStackTree, tn_stack_tree_free)

/* Adds TnFrames, innermost first, as those of one thread in each of RANKS. */
void tn_stack_tree_add(TnStackTree *tree, const TnRanks *ranks, const GPtrArray *frames);

/* Draws the tree, outermost frame first, indenting only where ranks part ways. */
void tn_stack_tree_format(const TnStackTree *tree, bool with_ranks, GString *text);

/* A recording's stacks in terms of the source: every view of where the time goes is made of this.
 * Strings are interned. */
#pragma once

#include "fdo/profile/overview.h"
#include "fdo/stacks/activity.h"

#define TN_NO_NODE UINT32_MAX

/* Stand for code that has no symbol, and for the binary of perf's samples that have none. */
#define TN_UNNAMED "[unknown]"
#define TN_NO_FILE "[kernel or no file]"

/* A function with its clones and its OpenMP bodies. */
typedef struct {
    const char *name;
    const char *library; /* a path, or a name in brackets such as "[kernel]" */
    TnActivity activity;
    GPtrArray *symbols;
} TnTreeFunction;

/* A function at one line, under one chain of callers. */
typedef struct {
    uint32_t caller; /* an earlier node, or TN_NO_NODE */
    uint32_t function;
    const char *file; /* NULL, with a line of 0, where it is not known */
    uint32_t line;
    bool is_inlined;
    TnActivity activity;
    uint32_t entry; /* the call by which the stack left computing; TN_NO_NODE if it has not */
    double self, total;
} TnTreeNode;

typedef struct {
    const TnSampledThread *sampled;
    bool is_main;   /* of its rank; or with no ranks, of its process */
    bool is_helper; /* in a job: what the program did not start, such as MPI's own threads */
    double total;
} TnTreeThread;

typedef struct {
    const TnSamples *samples;
    GArray *functions; /* of TnTreeFunction */
    GArray *nodes;     /* of TnTreeNode */
    GArray *threads;   /* of TnTreeThread, by rank and then as they were recorded */
    uint32_t *leaves;  /* the node for each frame of the samples' stacks */

    /* Weights are microseconds if `is_timed`, and else samples. What helpers wait is left out. */
    double total;
    bool is_timed, is_wall, is_job;
} TnCallTree;

void tn_call_tree_free(TnCallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnCallTree, tn_call_tree_free)

static inline TnTreeNode *tn_tree_node(const TnCallTree *tree, uint32_t node)
{
    return &g_array_index(tree->nodes, TnTreeNode, node);
}

static inline const TnTreeFunction *tn_tree_function_of(const TnCallTree *tree, uint32_t node)
{
    return &g_array_index(tree->functions, TnTreeFunction, tn_tree_node(tree, node)->function);
}

bool tn_tree_is_waiting(const TnCallTree *tree, uint32_t node);

/* Whether it is at a line of the program's own, and not of a system library or header. */
bool tn_tree_is_own_line(const TnCallTree *tree, uint32_t node);

/* The node itself or its nearest caller that is; or TN_NO_NODE. */
uint32_t tn_tree_own_line(const TnCallTree *tree, uint32_t node);

/* A new string: the function's name, or for code with no symbol its library's in brackets. */
char *tn_tree_frame_name(const TnTreeFunction *function);

/* How many of the recording's samples that weight comes to. */
double tn_tree_samples(const TnCallTree *tree, double weight);

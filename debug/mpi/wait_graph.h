/* Who can go on, when each waits for all of some others or for any one of them. Every operation
 * takes time in proportion to nodes plus edges. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TnWaitGraph TnWaitGraph;

/* Nodes 0 to RANKS - 1 are the ranks. Each begins by waiting for all of nobody, so it can go on. */
TnWaitGraph *tn_wait_graph_new(int ranks);
void tn_wait_graph_free(TnWaitGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnWaitGraph, tn_wait_graph_free)

/* A further node, which stands for a set of ranks and may wait only for ranks. */
int tn_wait_graph_add_set(TnWaitGraph *graph);

/* From now on one of those that NODE waits for is enough. With none, it can never go on. */
void tn_wait_graph_need_one(TnWaitGraph *graph, int node);
void tn_wait_graph_add_edge(TnWaitGraph *graph, int node, int awaited);

/* Call it once, after the last change and before the questions below. */
void tn_wait_graph_solve(TnWaitGraph *graph);

bool tn_wait_graph_is_stuck(const TnWaitGraph *graph, int node);

/* Cycles among the stuck ranks, each a GArray of ints in the order of waiting. They share no rank,
 * and there is at least one unless every chain of waits ends in a node that waits for nobody. */
GPtrArray *tn_wait_graph_cycles(const TnWaitGraph *graph);

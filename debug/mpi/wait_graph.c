#include "debug/mpi/wait_graph.h"

typedef struct {
    int from, to;
} Edge;

typedef struct {
    bool needs_one;
    bool is_stuck;
    int missing;
    GSList *waiters;
    int next[2]; /* the first two that it waits for from which a cycle can be reached, or -1 */
} WaitNode;

struct TnWaitGraph {
    int ranks;
    GArray *nodes, *edges;
    bool is_solved;
};

static WaitNode *node_at(const TnWaitGraph *graph, int index)
{
    g_assert(index >= 0 && index < (int)graph->nodes->len);
    return &g_array_index(graph->nodes, WaitNode, index);
}

TnWaitGraph *tn_wait_graph_new(int ranks)
{
    TnWaitGraph *graph = g_new(TnWaitGraph, 1);

    *graph = (TnWaitGraph){ranks, g_array_new(FALSE, FALSE, sizeof(WaitNode)),
                           g_array_new(FALSE, FALSE, sizeof(Edge))};
    for (int rank = 0; rank < ranks; rank++)
        tn_wait_graph_add_set(graph);
    return graph;
}

void tn_wait_graph_free(TnWaitGraph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++)
        g_slist_free(node_at(graph, (int)i)->waiters);
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_free(graph);
}

int tn_wait_graph_add_set(TnWaitGraph *graph)
{
    WaitNode node = {.next = {-1, -1}};

    g_assert(!graph->is_solved);
    g_array_append_val(graph->nodes, node);
    return (int)graph->nodes->len - 1;
}

void tn_wait_graph_need_one(TnWaitGraph *graph, int node)
{
    g_assert(!graph->is_solved);
    node_at(graph, node)->needs_one = true;
}

void tn_wait_graph_add_edge(TnWaitGraph *graph, int node, int awaited)
{
    Edge edge = {node, awaited};
    WaitNode *target = node_at(graph, awaited);

    g_assert(!graph->is_solved);
    g_array_append_val(graph->edges, edge);
    target->waiters = g_slist_prepend(target->waiters, GINT_TO_POINTER(node));
}

static void count_edges(TnWaitGraph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++)
        node_at(graph, (int)i)->missing = 0;
    for (guint i = 0; i < graph->edges->len; i++)
        node_at(graph, g_array_index(graph->edges, Edge, i).from)->missing++;
}

/* Takes away the nodes that miss nothing, and so on. Those that remain have `missing` above 0. */
static void reduce(TnWaitGraph *graph)
{
    g_autofree int *ready = g_new(int, graph->nodes->len);
    guint count = 0;

    for (int i = 0; i < (int)graph->nodes->len; i++) {
        if (node_at(graph, i)->missing == 0)
            ready[count++] = i;
    }
    while (count > 0) {
        for (const GSList *link = node_at(graph, ready[--count])->waiters; link != NULL;
             link = link->next) {
            if (--node_at(graph, GPOINTER_TO_INT(link->data))->missing == 0)
                ready[count++] = GPOINTER_TO_INT(link->data);
        }
    }
}

/* Among the stuck, what remains when each needs all the others leads to a cycle. */
static void link_cycles(TnWaitGraph *graph)
{
    count_edges(graph);
    for (int i = 0; i < (int)graph->nodes->len; i++)
        node_at(graph, i)->missing *= node_at(graph, i)->is_stuck;
    reduce(graph);
    for (guint i = 0; i < graph->edges->len; i++) {
        Edge edge = g_array_index(graph->edges, Edge, i);
        WaitNode *node = node_at(graph, edge.from);

        if (node->missing > 0 && node_at(graph, edge.to)->missing > 0 && node->next[1] < 0)
            node->next[node->next[0] >= 0] = edge.to;
    }
}

void tn_wait_graph_solve(TnWaitGraph *graph)
{
    g_assert(!graph->is_solved);
    graph->is_solved = true;
    count_edges(graph);
    for (int i = 0; i < (int)graph->nodes->len; i++) {
        if (node_at(graph, i)->needs_one)
            node_at(graph, i)->missing = 1;
    }
    reduce(graph);
    for (int i = 0; i < (int)graph->nodes->len; i++)
        node_at(graph, i)->is_stuck = node_at(graph, i)->missing > 0;
    link_cycles(graph);
}

bool tn_wait_graph_is_stuck(const TnWaitGraph *graph, int node)
{
    g_assert(graph->is_solved);
    return node_at(graph, node)->is_stuck;
}

/* A rank is a member of the set that it receives from, but does not wait for itself. */
static int next_rank(const TnWaitGraph *graph, int rank)
{
    int next = node_at(graph, rank)->next[0];

    return next < graph->ranks ? next
                               : node_at(graph, next)->next[node_at(graph, next)->next[0] == rank];
}

static GArray *list_cycle(const TnWaitGraph *graph, int start)
{
    GArray *cycle = g_array_new(FALSE, FALSE, sizeof(int));

    for (int rank = start; cycle->len == 0 || rank != start; rank = next_rank(graph, rank))
        g_array_append_val(cycle, rank);
    return cycle;
}

GPtrArray *tn_wait_graph_cycles(const TnWaitGraph *graph)
{
    GPtrArray *cycles = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree int *walk_of = g_new0(int, graph->ranks);

    g_assert(graph->is_solved);
    for (int start = 0; start < graph->ranks; start++) {
        int rank = start;

        for (; rank >= 0 && walk_of[rank] == 0; rank = next_rank(graph, rank))
            walk_of[rank] = start + 1;
        if (rank >= 0 && walk_of[rank] == start + 1)
            g_ptr_array_add(cycles, list_cycle(graph, rank));
    }
    return cycles;
}

/* Successive shortest paths. Each search stops at the nearest node that lacks, which in a
 * control-flow graph is seldom far, and touches nothing beyond it. */
#include "fdo/profile/network.h"

#include <stdbool.h>

#define NONE G_MAXUINT

/* Arcs come in pairs: number ^ 1 is the way back, whose room is the flow so far. */
typedef struct {
    guint to;
    guint next; /* out of the same node */
    int64_t room;
    int64_t cost;
} Arc;

typedef struct {
    guint first_arc;
    int64_t surplus;
    int64_t potential; /* keeps costs from being negative, as Dijkstra's search needs */
    guint search;      /* the last search that reached it, of which the rest is */
    guint arrived_by;
    int64_t distance;
} NetworkNode;

typedef struct {
    int64_t distance;
    guint node;
} QueuedNode;

struct TnNetwork {
    NetworkNode *nodes;
    guint node_count;
    GArray *arcs;
    guint search;
    GArray *heap;    /* of QueuedNode, the nearest first */
    GArray *settled; /* of node numbers */
};

TnNetwork *tn_network_new(guint nodes)
{
    TnNetwork *network = g_new0(TnNetwork, 1);

    network->nodes = g_new0(NetworkNode, nodes);
    network->node_count = nodes;
    for (guint i = 0; i < nodes; i++)
        network->nodes[i].first_arc = NONE;
    network->arcs = g_array_new(FALSE, FALSE, sizeof(Arc));
    network->heap = g_array_new(FALSE, FALSE, sizeof(QueuedNode));
    network->settled = g_array_new(FALSE, FALSE, sizeof(guint));
    return network;
}

void tn_network_free(TnNetwork *network)
{
    g_array_unref(network->settled);
    g_array_unref(network->heap);
    g_array_unref(network->arcs);
    g_free(network->nodes);
    g_free(network);
}

static Arc *arc_at(const TnNetwork *network, guint number)
{
    return &g_array_index(network->arcs, Arc, number);
}

guint tn_network_add_arc(TnNetwork *network, guint from, guint to, int64_t capacity, int64_t cost)
{
    guint number = network->arcs->len;
    Arc pair[] = {{to, network->nodes[from].first_arc, capacity, cost}, {from, NONE, 0, -cost}};

    network->nodes[from].first_arc = number;
    pair[1].next = network->nodes[to].first_arc;
    network->nodes[to].first_arc = number + 1;
    g_array_append_vals(network->arcs, pair, 2);
    return number;
}

void tn_network_add_surplus(TnNetwork *network, guint node, int64_t amount)
{
    network->nodes[node].surplus += amount;
}

int64_t tn_network_flow(const TnNetwork *network, guint arc)
{
    return arc_at(network, arc ^ 1)->room;
}

static void heap_push(GArray *heap, QueuedNode candidate)
{
    guint at = heap->len;

    g_array_set_size(heap, at + 1);
    QueuedNode *items = &g_array_index(heap, QueuedNode, 0);
    for (; at > 0 && items[(at - 1) / 2].distance > candidate.distance; at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = candidate;
}

static QueuedNode heap_pop(GArray *heap)
{
    QueuedNode *items = &g_array_index(heap, QueuedNode, 0);
    guint length = heap->len - 1, at = 0;
    QueuedNode nearest = items[0], moved = items[length];

    for (guint child; (child = 2 * at + 1) < length; at = child) {
        child += child + 1 < length && items[child + 1].distance < items[child].distance;
        if (items[child].distance >= moved.distance)
            break;
        items[at] = items[child];
    }
    items[at] = moved;
    g_array_set_size(heap, length);
    return nearest;
}

static void reach(TnNetwork *network, guint number, int64_t distance, guint arc)
{
    NetworkNode *node = &network->nodes[number];

    if (node->search == network->search && node->distance <= distance)
        return;
    node->search = network->search;
    node->distance = distance;
    node->arrived_by = arc;
    heap_push(network->heap, (QueuedNode){distance, number});
}

static void reach_neighbours(TnNetwork *network, const NetworkNode *node)
{
    for (guint i = node->first_arc; i != NONE; i = arc_at(network, i)->next) {
        const Arc *arc = arc_at(network, i);

        if (arc->room > 0)
            reach(network, arc->to,
                  node->distance + arc->cost + node->potential - network->nodes[arc->to].potential,
                  i);
    }
}

static NetworkNode *find_nearest_lack(TnNetwork *network, guint source)
{
    network->search++;
    g_array_set_size(network->heap, 0);
    g_array_set_size(network->settled, 0);
    reach(network, source, 0, NONE);
    while (network->heap->len > 0) {
        QueuedNode candidate = heap_pop(network->heap);
        NetworkNode *node = &network->nodes[candidate.node];

        if (candidate.distance > node->distance)
            continue;
        if (node->surplus < 0)
            return node;
        g_array_append_val(network->settled, candidate.node);
        reach_neighbours(network, node);
    }
    return NULL;
}

static NetworkNode *predecessor(const TnNetwork *network, const NetworkNode *node)
{
    return &network->nodes[arc_at(network, node->arrived_by ^ 1)->to];
}

static void augment(TnNetwork *network, NetworkNode *source, NetworkNode *sink)
{
    int64_t amount = MIN(source->surplus, -sink->surplus);

    for (const NetworkNode *node = sink; node != source; node = predecessor(network, node))
        amount = MIN(amount, arc_at(network, node->arrived_by)->room);
    for (const NetworkNode *node = sink; node != source; node = predecessor(network, node)) {
        arc_at(network, node->arrived_by)->room -= amount;
        arc_at(network, node->arrived_by ^ 1)->room += amount;
    }
    source->surplus -= amount;
    sink->surplus += amount;
    for (guint i = 0; i < network->settled->len; i++) {
        NetworkNode *node = &network->nodes[g_array_index(network->settled, guint, i)];

        node->potential += node->distance - sink->distance;
    }
}

void tn_network_solve(TnNetwork *network)
{
    for (guint i = 0; i < network->node_count; i++)
        for (NetworkNode *sink;
             network->nodes[i].surplus > 0 && (sink = find_nearest_lack(network, i)) != NULL;)
            augment(network, &network->nodes[i], sink);
}

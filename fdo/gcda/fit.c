/* A minimum-cost flow. Each block is two nodes, with arcs between them whose costs rise as the
 * block's count moves away from where its constraints cost least. */
#include "fdo/gcda/fit.h"

#include "fdo/profile/network.h"

enum {
    /* Each round shares a fork's count out as the last round found it. */
    ROUNDS = 4,
    /* Of leaving by a call that does not return. */
    ESCAPE_COST = 40 * TN_CONSTRAINT_UNIT,
    /* Of a way's falling short of its wish, and of its need, where that is only a guess. */
    WISH_COST = 2,
    GUESSED_NEED_COST = 8,
    NONE = -1,
};

typedef struct {
    guint departures; /* by real arcs */
    TnFork fork;
    uint64_t count; /* in the last round */
} FittedBlock;

/* What one way out of a fork should get. */
typedef struct {
    int64_t wish, need, need_cost;
} Claim;

/* An arc of the graph: its count starts at the wish, and three arcs of the network change it. */
typedef struct {
    int64_t start;
    guint more, below_wish, below_need;
} Way;

static const TnArc *arc_at(const TnGraph *graph, guint index)
{
    return &g_array_index(graph->arcs, TnArc, index);
}

static guint top(guint block)
{
    return 2 * block;
}

static guint bottom(guint block)
{
    return 2 * block + 1;
}

/* Lays out a convex cost: the block starts at its cheapest count, with arcs to go up or down. */
static void add_block(TnNetwork *network, guint block, const TnConstraint *constraint,
                      const TnConstraint *end)
{
    int64_t slope = 0;
    uint64_t from = 0;
    int64_t best = 0;

    for (const TnConstraint *next = constraint; next < end; next++)
        slope -= next->below;
    for (; constraint < end;
         from = constraint->count, slope += constraint->below + constraint->above, constraint++) {
        int64_t width = (int64_t)(constraint->count - from);

        if (width > 0 && slope < 0) {
            tn_network_add_arc(network, bottom(block), top(block), width, -slope);
            best += width;
        } else if (width > 0) {
            tn_network_add_arc(network, top(block), bottom(block), width, slope);
        }
    }
    tn_network_add_arc(network, top(block), bottom(block), TN_UNLIMITED, slope);
    tn_network_add_surplus(network, bottom(block), best);
    tn_network_add_surplus(network, top(block), -best);
}

static void add_blocks(TnNetwork *network, const TnGraph *graph, const GArray *constraints)
{
    const TnConstraint *next = (void *)constraints->data;
    const TnConstraint *end = next + constraints->len;

    for (guint block = 0; block < graph->block_count; block++) {
        const TnConstraint *first = next;

        while (next < end && next->block == block)
            next++;
        add_block(network, block, first, next);
    }
    tn_network_add_arc(network, bottom(TN_EXIT_BLOCK), top(TN_ENTRY_BLOCK), TN_UNLIMITED, 0);
}

/* Where nothing tells two ways apart, the cheapest flow would send all down one, and GCC would
 * take the other for dead. GCC counts the arcs that it guesses to be rare, so those get less. */
static Claim claim_of(const TnArc *arc, const FittedBlock *source)
{
    int64_t share = (int64_t)(source->count / source->departures);
    int64_t rarer = (int64_t)source->fork.rarer;
    Claim guess = {arc->counted ? share * 8 / 10 : share, share / 10, GUESSED_NEED_COST};

    switch (source->fork.kind) {
    case TN_FORK_MEASURED:
        return (Claim){MAX(rarer, share / 5), rarer, 6 * TN_CONSTRAINT_UNIT};
    case TN_FORK_BOUNDED:
        return (Claim){MIN(guess.wish, MAX(rarer, share * 3 / 10)), guess.need, guess.need_cost};
    case TN_FORK_FOLDED:
        /* An even split has GCC do without the jump again. */
        return (Claim){guess.wish, share * 8 / 10, 12 * TN_CONSTRAINT_UNIT};
    default:
        return guess;
    }
}

static Way add_way(TnNetwork *network, const TnArc *arc, const FittedBlock *source)
{
    bool escapes = arc->fake && arc->from != TN_ENTRY_BLOCK && source->departures > 0;
    bool chosen = !arc->fake && source->departures > 1;
    Claim claim = chosen ? claim_of(arc, source) : (Claim){0};
    int64_t cost = escapes ? ESCAPE_COST : chosen ? 1 + arc->counted : 0;
    guint from = bottom(arc->from), to = top(arc->to);
    Way way = {.start = claim.wish};

    tn_network_add_surplus(network, from, -claim.wish);
    tn_network_add_surplus(network, to, claim.wish);
    way.more = tn_network_add_arc(network, from, to, TN_UNLIMITED, cost);
    way.below_wish = tn_network_add_arc(network, to, from, claim.wish - claim.need, WISH_COST);
    way.below_need = tn_network_add_arc(network, to, from, claim.need, claim.need_cost);
    return way;
}

static void solve(const TnGraph *graph, const GArray *constraints, FittedBlock *blocks,
                  uint64_t *flow)
{
    g_autoptr(TnNetwork) network = tn_network_new(2 * graph->block_count);
    g_autofree Way *ways = g_new(Way, graph->arcs->len);

    add_blocks(network, graph, constraints);
    for (guint i = 0; i < graph->arcs->len; i++)
        ways[i] = add_way(network, arc_at(graph, i), &blocks[arc_at(graph, i)->from]);
    tn_network_solve(network);
    for (guint i = 0; i < graph->block_count; i++)
        blocks[i].count = 0;
    for (guint i = 0; i < graph->arcs->len; i++) {
        flow[i] = (uint64_t)(ways[i].start + tn_network_flow(network, ways[i].more)
                             - tn_network_flow(network, ways[i].below_wish)
                             - tn_network_flow(network, ways[i].below_need));
        blocks[arc_at(graph, i)->from].count += flow[i];
    }
}

/* For each block, the arc that is its first step on a short way to `goal`, or NONE. Forwards that
 * is the exit, and backwards the entry. Fake arcs serve only where there is no other way. */
static int *find_steps(const TnGraph *graph, guint goal)
{
    int *step = g_new(int, graph->block_count);

    for (guint i = 0; i < graph->block_count; i++)
        step[i] = NONE;
    for (int fake = 0; fake <= 1; fake++)
        for (bool changed = true; changed;) {
            changed = false;
            for (guint n = 0; n < graph->arcs->len; n++) {
                guint i = goal == TN_ENTRY_BLOCK ? n : graph->arcs->len - 1 - n;
                const TnArc *arc = arc_at(graph, i);
                guint near = goal == TN_ENTRY_BLOCK ? arc->from : arc->to;
                guint far = goal == TN_ENTRY_BLOCK ? arc->to : arc->from;

                if (step[far] == NONE && (near == goal || step[near] != NONE)
                    && arc->fake <= fake) {
                    step[far] = (int)i;
                    changed = true;
                }
            }
        }
    return step;
}

static void mark_reached(const TnGraph *graph, const uint64_t *flow, bool *reached)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (guint i = 0; i < graph->arcs->len; i++) {
            const TnArc *arc = arc_at(graph, i);

            if (flow[i] > 0 && reached[arc->from] && !reached[arc->to])
                changed = reached[arc->to] = true;
        }
    }
}

/* Samples may show a loop and not the way into it, and GCC ignores the counts of a function that
 * was never entered. One run from the entry through the loop to the exit mends that. */
static void connect_loops(const TnGraph *graph, uint64_t *flow)
{
    g_autofree int *from_entry = find_steps(graph, TN_ENTRY_BLOCK);
    g_autofree int *to_exit = find_steps(graph, TN_EXIT_BLOCK);
    g_autofree bool *reached = g_new0(bool, graph->block_count);

    reached[TN_ENTRY_BLOCK] = true;
    mark_reached(graph, flow, reached);
    for (guint i = 0; i < graph->arcs->len; i++) {
        guint stranded = arc_at(graph, i)->from;

        if (flow[i] == 0 || reached[stranded] || from_entry[stranded] == NONE
            || to_exit[stranded] == NONE)
            continue;
        for (guint block = stranded; block != TN_ENTRY_BLOCK;
             block = arc_at(graph, (guint)from_entry[block])->from)
            flow[from_entry[block]]++;
        for (guint block = stranded; block != TN_EXIT_BLOCK;
             block = arc_at(graph, (guint)to_exit[block])->to)
            flow[to_exit[block]]++;
        mark_reached(graph, flow, reached);
    }
}

static bool any_above_zero(const GArray *constraints)
{
    for (guint i = 0; i < constraints->len; i++)
        if (g_array_index(constraints, TnConstraint, i).count > 0)
            return true;
    return false;
}

uint64_t *tn_fit(const TnGraph *graph, const TnConstraints *constraints)
{
    if (!any_above_zero(constraints->constraints))
        return NULL;

    g_autofree FittedBlock *blocks = g_new0(FittedBlock, graph->block_count);
    g_autofree uint64_t *flow = g_new0(uint64_t, graph->arcs->len);

    for (guint i = 0; i < graph->block_count; i++)
        blocks[i].fork = constraints->forks[i];
    for (guint i = 0; i < graph->arcs->len; i++)
        blocks[arc_at(graph, i)->from].departures += !arc_at(graph, i)->fake;
    for (int round = 0; round < ROUNDS; round++)
        solve(graph, constraints->constraints, blocks, flow);
    connect_loops(graph, flow);
    for (guint i = 0; i < graph->arcs->len; i++)
        if (flow[i] > 0)
            return g_steal_pointer(&flow);
    return NULL;
}

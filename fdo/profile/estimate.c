/* A block's samples over its length are a first guess at its count, and a poor one: short blocks
 * get no sample at all, and a cache miss makes one block look a hundred times hotter than the next.
 * So the guesses are changed as little as will make them a flow through the control-flow graph.
 * That is a minimum-cost flow problem (Levin, Newman and Haber, HiPEAC 2008).
 *
 * Each block is two nodes, a way in and a way out. Its guess is a lack at the first and a surplus
 * at the second, which the graph's edges carry for nothing. Arcs between the two raise or lower
 * the count, at a price that grows with the block's length and with the size of the change. */
#include "fdo/profile/estimate.h"

#include "binary/blocks.h"
#include "fdo/profile/network.h"

#include <math.h>

/* The count of a block that has one sample for each instruction. */
enum {
    SCALE = 256
};

/* More samples than this on one block can only be damage, and would overflow the sums. */
#define SAMPLE_LIMIT (UINT64_C(1) << 36)

/* A branch costs about as much time as this many instructions more. */
enum {
    BRANCH_OVERHEAD = 2
};

typedef struct {
    int percent; /* of the guess; the last step takes whatever is left */
    int price;
} PriceStep;

/* Stalls only ever add time, so a guess may be far too high but is seldom far too low. */
static const PriceStep raises[] = {{50, 8}, {150, 24}, {0, 60}};
static const PriceStep cuts[] = {{50, 8}, {35, 28}, {0, 56}};
#define STEPS G_N_ELEMENTS(raises)

/* A block with a sample did run, so the last of its count is dear to take away. */
enum {
    LAST_CUT_PRICE = 10000
};

/* What it costs to enter or leave a block in a way that the code does not show. */
enum {
    INDIRECT_TAIL_CALL = 40,
    SHARED_CASE = 400,
    HIDDEN_ENTRY = 4000,
    NO_RETURN = 4000
};

enum {
    OUTSIDE,
    DISPATCH,
    FIRST_BLOCK_NODE
};

/* The arcs that end at a block or leave it. */
typedef struct {
    int64_t guess;
    guint raises[STEPS];
    guint cuts[STEPS + 1];
    guint taken;
} BlockArcs;

typedef struct {
    const TnEvidence *evidence;
    const TnBlocks *blocks;
    TnNetwork *network;
    BlockArcs *arcs;
    guint entry_arc;
} Problem;

static guint way_in(guint block)
{
    return FIRST_BLOCK_NODE + 2 * block;
}

static guint way_out(guint block)
{
    return way_in(block) + 1;
}

static const TnBlock *block_at(const Problem *problem, guint index)
{
    return &g_array_index(problem->blocks->blocks, TnBlock, index);
}

static void add_changes(Problem *problem, guint index)
{
    const TnBlock *block = block_at(problem, index);
    BlockArcs *arcs = &problem->arcs[index];
    TnNetwork *network = problem->network;
    guint in = way_in(index), out = way_out(index), length = block->length + BRANCH_OVERHEAD;
    uint64_t samples =
        block->padding ? 0 : tn_evidence_samples_in(problem->evidence, block->start, block->end);
    double trust = sqrt(block->length);

    arcs->guess = (int64_t)(MIN(samples, SAMPLE_LIMIT) * SCALE / length);
    tn_network_add_surplus(network, in, -arcs->guess);
    tn_network_add_surplus(network, out, arcs->guess);

    int64_t last = MIN(arcs->guess, SCALE / length / 4 + 1), left = arcs->guess - last;
    for (size_t i = 0; i < STEPS; i++) {
        bool final = i + 1 == STEPS;
        int64_t up = final ? TN_UNLIMITED : arcs->guess * raises[i].percent / 100;
        int64_t down = final ? left : MIN(left, arcs->guess * cuts[i].percent / 100);

        arcs->raises[i] = tn_network_add_arc(network, in, out, up, lround(raises[i].price * trust));
        arcs->cuts[i] = tn_network_add_arc(network, out, in, down, lround(cuts[i].price * trust));
        left -= down;
    }
    arcs->cuts[STEPS] = tn_network_add_arc(network, out, in, last, lround(LAST_CUT_PRICE * trust));
}

static int64_t solved_count(const Problem *problem, guint index)
{
    const BlockArcs *arcs = &problem->arcs[index];
    int64_t count = arcs->guess;

    for (size_t i = 0; i < G_N_ELEMENTS(arcs->raises); i++)
        count += tn_network_flow(problem->network, arcs->raises[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(arcs->cuts); i++)
        count -= tn_network_flow(problem->network, arcs->cuts[i]);
    return count;
}

static guint connect_nodes(Problem *problem, guint from, guint to, int64_t cost)
{
    return tn_network_add_arc(problem->network, from, to, TN_UNLIMITED, cost);
}

static void add_ways_out(Problem *problem, guint index)
{
    const TnBlock *block = block_at(problem, index);
    TnInstructionKind kind = tn_blocks_last(problem->blocks, block)->kind;
    guint out = way_out(index);

    problem->arcs[index].taken = TN_NO_BLOCK;
    if (block->next != TN_NO_BLOCK)
        connect_nodes(problem, out, way_in(block->next), 0);
    if (kind == TN_INSTRUCTION_JUMP || kind == TN_INSTRUCTION_CONDITIONAL_JUMP)
        problem->arcs[index].taken = connect_nodes(
            problem, out, block->taken != TN_NO_BLOCK ? way_in(block->taken) : OUTSIDE, 0);
    else if (kind == TN_INSTRUCTION_RETURN)
        connect_nodes(problem, out, OUTSIDE, 0);
    else if (kind == TN_INSTRUCTION_INDIRECT_JUMP) { /* a switch, or a tail call */
        connect_nodes(problem, out, DISPATCH, 0);
        connect_nodes(problem, out, OUTSIDE, INDIRECT_TAIL_CALL);
    } else if (block->next == TN_NO_BLOCK) /* a call that never returns */
        connect_nodes(problem, out, OUTSIDE, NO_RETURN);
}

/* Jump tables are not read: an indirect jump may go anywhere, but most likely to a block that
 * nothing else leads to. */
static void add_ways_in(Problem *problem, guint index)
{
    const TnBlock *block = block_at(problem, index);

    if (index == problem->blocks->entry)
        problem->entry_arc = connect_nodes(problem, OUTSIDE, way_in(index), 0);
    else if (block->orphan && !block->padding)
        connect_nodes(problem, DISPATCH, way_in(index), 0);
    else if (problem->arcs[index].guess > 0)
        connect_nodes(problem, DISPATCH, way_in(index), SHARED_CASE);
}

static void add_count(GArray *counts, uint64_t from, uint64_t to, int64_t count)
{
    TnCount entry = {from, to, (uint64_t)count};

    if (count > 0)
        g_array_append_val(counts, entry);
}

/* Arm SPE samples single branches, which is the only word on where indirect ones go. */
static void share_among_targets(const GArray *seen, uint64_t from, int64_t count, GArray *branches)
{
    guint first = tn_address_search(seen, from), end = tn_address_search(seen, from + 1);
    double total = 0;

    for (guint i = first; i < end; i++)
        total += (double)g_array_index(seen, TnCount, i).count;
    for (guint i = first; i < end; i++) {
        const TnCount *branch = &g_array_index(seen, TnCount, i);

        add_count(branches, from, branch->to,
                  (int64_t)((double)count * ((double)branch->count / total)));
    }
}

static void report_block(const Problem *problem, guint index, GArray *ranges, GArray *branches)
{
    const TnBlock *block = block_at(problem, index);
    const TnInstruction *last = tn_blocks_last(problem->blocks, block);
    int64_t count = solved_count(problem, index);

    add_count(ranges, block->start, last->address, count);
    for (const TnInstruction *at = last + 1 - block->length; count > 0 && at <= last; at++)
        if (at->kind == TN_INSTRUCTION_CALL)
            add_count(branches, at->address, at->target, count);
        else if (at->kind == TN_INSTRUCTION_INDIRECT_CALL
                 || at->kind == TN_INSTRUCTION_INDIRECT_JUMP)
            share_among_targets(problem->evidence->branches, at->address, count, branches);
    if (problem->arcs[index].taken != TN_NO_BLOCK)
        add_count(branches, last->address, last->target,
                  tn_network_flow(problem->network, problem->arcs[index].taken));
}

uint64_t tn_estimate_flow(const TnEvidence *evidence, const GArray *parts, GArray *ranges,
                          GArray *branches)
{
    g_autoptr(TnBlocks) blocks = tn_blocks_new(&evidence->decoder, parts);
    guint count = blocks->blocks->len;
    g_autoptr(TnNetwork) network = tn_network_new(way_in(count));
    g_autofree BlockArcs *arcs = g_new0(BlockArcs, count);
    Problem problem = {evidence, blocks, network, arcs, 0};

    /* For landing pads, and the cold part of a function whose symbol is taken alone. */
    connect_nodes(&problem, OUTSIDE, DISPATCH, HIDDEN_ENTRY);
    for (guint i = 0; i < count; i++) {
        add_changes(&problem, i);
        add_ways_in(&problem, i);
        add_ways_out(&problem, i);
    }
    tn_network_solve(network);
    for (guint i = 0; i < count; i++)
        report_block(&problem, i, ranges, branches);
    return (uint64_t)tn_network_flow(network, problem.entry_arc);
}

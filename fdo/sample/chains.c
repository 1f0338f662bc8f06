#include "fdo/sample/chains.h"

#include "fdo/sample/samples.h"

/* Pairs with the counts that are still to be used, to be looked up by either end. */
typedef struct {
    GArray *by_from;  /* of TnCount */
    GPtrArray *by_to; /* into `by_from` */
    guint spent;      /* so many at the start of `by_from` have nothing left */
} Stock;

struct TnChains {
    Stock ranges;
    Stock branches;
    TnCount cut; /* the branch at which the last chain became full; its count is 0 if none */
};

typedef enum {
    FORWARDS,
    BACKWARDS
} ChainDirection;

static int compare_to(const void *left_pointer, const void *right_pointer)
{
    const TnCount *left = *(const TnCount *const *)left_pointer;
    const TnCount *right = *(const TnCount *const *)right_pointer;

    return (left->to > right->to) - (left->to < right->to);
}

static Stock stock_new(const TnCounts *counts)
{
    Stock stock = {tn_counts_sorted(counts), g_ptr_array_new(), 0};

    for (guint i = 0; i < stock.by_from->len; i++)
        g_ptr_array_add(stock.by_to, &g_array_index(stock.by_from, TnCount, i));
    g_ptr_array_sort(stock.by_to, compare_to);
    return stock;
}

TnChains *tn_chains_new(const TnCounts *ranges, const TnCounts *branches)
{
    TnChains *chains = g_new(TnChains, 1);

    *chains = (TnChains){stock_new(ranges), stock_new(branches)};
    return chains;
}

void tn_chains_free(TnChains *chains)
{
    g_array_unref(chains->ranges.by_from);
    g_ptr_array_unref(chains->ranges.by_to);
    g_array_unref(chains->branches.by_from);
    g_ptr_array_unref(chains->branches.by_to);
    g_free(chains);
}

static TnCount *pair_at(const Stock *stock, guint index, ChainDirection direction)
{
    return direction == FORWARDS ? &g_array_index(stock->by_from, TnCount, index)
                                 : stock->by_to->pdata[index];
}

static uint64_t near_end(const TnCount *pair, ChainDirection direction)
{
    return direction == FORWARDS ? pair->from : pair->to;
}

static uint64_t far_end(const TnCount *pair, ChainDirection direction)
{
    return direction == FORWARDS ? pair->to : pair->from;
}

/* Of the pairs that go on from `offset`, the one with the most left, even if that is nothing. */
static TnCount *fullest(const Stock *stock, uint64_t offset, ChainDirection direction)
{
    guint low = 0;
    guint high = stock->by_from->len;
    TnCount *best = NULL;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (near_end(pair_at(stock, middle, direction), direction) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < stock->by_from->len; low++) {
        TnCount *pair = pair_at(stock, low, direction);

        if (near_end(pair, direction) != offset)
            break;
        if (best == NULL || pair->count > best->count)
            best = pair;
    }
    return best;
}

static TnCount *take_any(Stock *stock)
{
    for (; stock->spent < stock->by_from->len; stock->spent++) {
        TnCount *pair = pair_at(stock, stock->spent, FORWARDS);

        if (pair->count > 0) {
            pair->count--;
            return pair;
        }
    }
    return NULL;
}

static void append(TnChain *chain, uint64_t from, uint64_t to)
{
    chain->branches[chain->depth].from = from;
    chain->branches[chain->depth].to = to;
    chain->depth++;
}

/* Appends the branch at one end of `range`, and whatever lies beyond, up to `depth` in all. */
static void extend(TnChains *chains, const TnCount *range, ChainDirection direction, size_t depth,
                   TnChain *chain)
{
    for (;;) {
        uint64_t end = far_end(range, direction);
        TnCount *branch = fullest(&chains->branches, end, direction);
        uint64_t beyond = branch != NULL ? far_end(branch, direction) : TN_OFFSET_OUTSIDE;
        TnCount *next = fullest(&chains->ranges, beyond, direction);

        append(chain, direction == FORWARDS ? end : beyond, direction == FORWARDS ? beyond : end);
        if (branch != NULL && branch->count > 0)
            branch->count--;
        if (chain->depth == depth || next == NULL || next->count == 0)
            return;
        next->count--;
        range = next;
    }
}

/* Going on from the last cut spreads the branches that are needed twice over the whole program. */
static const TnCount *resume(TnChains *chains)
{
    TnCount *range =
        chains->cut.count > 0 ? fullest(&chains->ranges, chains->cut.to, FORWARDS) : NULL;

    if (range == NULL || range->count == 0)
        return NULL;
    range->count--;
    return range;
}

bool tn_chains_next(TnChains *chains, TnChain *chain)
{
    const TnCount *resumed = resume(chains);
    const TnCount *range = resumed != NULL ? resumed : take_any(&chains->ranges);
    TnChain later = {0};

    chain->depth = 0;
    if (range == NULL) {
        const TnCount *branch = take_any(&chains->branches);

        if (branch != NULL)
            append(chain, branch->from, branch->to);
        return branch != NULL;
    }
    extend(chains, range, FORWARDS, TN_CHAIN_DEPTH - 1, &later);
    for (size_t i = later.depth; i > 0; i--)
        append(chain, later.branches[i - 1].from, later.branches[i - 1].to);
    if (resumed != NULL)
        append(chain, chains->cut.from, chains->cut.to);
    else
        extend(chains, range, BACKWARDS, TN_CHAIN_DEPTH, chain);
    chains->cut = (TnCount){chain->branches[0].from, chain->branches[0].to,
                            later.depth == TN_CHAIN_DEPTH - 1};
    return true;
}

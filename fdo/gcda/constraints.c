#include "fdo/gcda/constraints.h"

#include <stdlib.h>

/* The weights with which a line holds a block to its low bound, to its likely count, and to its
 * high bound. */
typedef struct {
    int up, to, down;
} Strength;

/* A line that only one straight run has. Instructions are moved to colder places more often than
 * to hotter ones, so their high bound weighs little. */
static const Strength own_statement = {8, 6, 4};
static const Strength own_code = {8, 1, 2};

/* A line that several runs share, such as a macro or `if (a) b;`, tells of its first and last
 * statements, and gives a ceiling for the rest. */
static const Strength first_statement = {6, 0, 0};
static const Strength first_code = {2, 0, 0};
static const Strength last_statement = {4, 2, 8};
static const Strength shared_line = {0, 0, 2};

/* Calls stay where they are, and mark the slow paths of macros. */
static const Strength only_call = {8, 2, 12};
static const Strength shared_call = {0, 0, 12};

/* Where GCC joins blocks, the lines of colder ones come along, dozens of them at the end of a
 * `switch`. So the constraints on one block are scaled back to these sums. */
enum {
    MOST_UP = 60,
    MOST_DOWN = 24
};

typedef struct {
    guint arrivals;
    guint departures; /* by real arcs */
    guint leader;     /* the first block of its straight run, all of which has one count */
    bool calls;
    int64_t up, down; /* the sums of its constraints */
} ConstrainedBlock;

/* One line in one block. */
typedef struct {
    const TnLineRuns *runs;
    guint order;
    guint block, leader;
    bool ends_in_call, ends_in_fork;
} Occurrence;

static const TnArc *arc_at(const TnGraph *graph, guint index)
{
    return &g_array_index(graph->arcs, TnArc, index);
}

static ConstrainedBlock *describe_blocks(const TnGraph *graph)
{
    ConstrainedBlock *blocks = g_new0(ConstrainedBlock, graph->block_count);

    for (guint i = 0; i < graph->block_count; i++)
        blocks[i].leader = i;
    for (guint i = 0; i < graph->arcs->len; i++) {
        const TnArc *arc = arc_at(graph, i);

        blocks[arc->to].arrivals++;
        blocks[arc->from].departures += !arc->fake;
        blocks[arc->from].calls |= arc->fake;
    }
    for (guint i = 0; i < graph->arcs->len; i++) {
        const TnArc *arc = arc_at(graph, i);

        if (!arc->fake && blocks[arc->from].departures == 1 && blocks[arc->to].arrivals == 1
            && arc->from != TN_ENTRY_BLOCK)
            blocks[arc->to].leader = blocks[arc->from].leader;
    }
    return blocks;
}

/* A statement may span lines, so a call's line in DWARF is only near the last one in the graph. */
static const TnLineRuns *nearest_site(const GArray *all, uint32_t site)
{
    const TnLineRuns *best = NULL;

    for (guint i = 0; all != NULL && i < all->len; i++) {
        const TnLineRuns *runs = &g_array_index(all, TnLineRuns, i);

        if (best == NULL) {
            best = runs;
            continue;
        }

        long nearer = labs((long)best->site - (long)site) - labs((long)runs->site - (long)site);

        /* Threads add the sites in any order, which must not show in the result. */
        if (nearer > 0 || (nearer == 0 && runs->site < best->site))
            best = runs;
    }
    return best;
}

static int compare_occurrences(const void *left_pointer, const void *right_pointer)
{
    const Occurrence *left = left_pointer;
    const Occurrence *right = right_pointer;

    if (left->runs != right->runs)
        return (uintptr_t)left->runs < (uintptr_t)right->runs ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

/* An inlined function's lines follow the line that calls it, which tells its copies apart. */
static GArray *list_occurrences(const TnGraph *graph, const TnFunctionLines *function,
                                const ConstrainedBlock *blocks)
{
    GArray *occurrences = g_array_new(FALSE, FALSE, sizeof(Occurrence));
    uint32_t last_own_line = graph->line;

    for (guint i = 0; i < graph->lines->len; i++) {
        const TnBlockLine *place = &g_array_index(graph->lines, TnBlockLine, i);
        const ConstrainedBlock *block = &blocks[place->block];
        bool own = place->file == graph->file && place->line >= graph->line
            && place->line <= graph->last_line;
        bool last = i + 1 == graph->lines->len || place[1].block != place->block;
        Occurrence occurrence = {
            .runs = nearest_site(tn_lines_find(function, place->file, place->line),
                                 own ? 0 : last_own_line),
            .order = i,
            .block = place->block,
            .leader = block->leader,
            .ends_in_call = last && block->calls,
            .ends_in_fork = last && block->departures == 2,
        };

        if (own)
            last_own_line = place->line;
        if (occurrence.runs != NULL)
            g_array_append_val(occurrences, occurrence);
    }
    g_array_sort(occurrences, compare_occurrences);
    return occurrences;
}

static void constrain(GArray *constraints, guint block, TnBounds bounds, Strength strength)
{
    const TnConstraint three[] = {{block, bounds.low, strength.up, 0},
                                  {block, bounds.likely, strength.to, strength.to},
                                  {block, bounds.high, 0, strength.down}};

    for (size_t i = 0; i < G_N_ELEMENTS(three) && bounds.known; i++)
        if (three[i].below + three[i].above > 0)
            g_array_append_val(constraints, three[i]);
}

static void constrain_calls(GArray *constraints, const Occurrence *first, const Occurrence *end)
{
    guint count = 0;

    for (const Occurrence *next = first; next < end; next++)
        count += next->ends_in_call;
    for (const Occurrence *next = first; next < end; next++)
        if (next->ends_in_call)
            constrain(constraints, next->leader, first->runs->signs[TN_SIGN_CALL],
                      count == 1 ? only_call : shared_call);
}

static void constrain_shared_line(GArray *constraints, const Occurrence *first,
                                  const Occurrence *end)
{
    const TnBounds *signs = first->runs->signs;
    TnBounds ceiling = {.known = signs[TN_SIGN_STATEMENT].known || signs[TN_SIGN_CODE].known,
                        .high = MAX(signs[TN_SIGN_STATEMENT].high, signs[TN_SIGN_CODE].high)};

    constrain(constraints, first->leader, signs[TN_SIGN_STATEMENT], first_statement);
    constrain(constraints, first->leader, signs[TN_SIGN_CODE], first_code);
    if (!end[-1].ends_in_fork && end[-1].leader != first->leader)
        constrain(constraints, end[-1].leader, signs[TN_SIGN_LAST_STATEMENT], last_statement);
    for (const Occurrence *next = first; next < end; next++)
        if (next == first || next->leader != next[-1].leader)
            constrain(constraints, next->leader, ceiling, shared_line);
}

static void constrain_line(GArray *constraints, const Occurrence *first, const Occurrence *end)
{
    for (const Occurrence *next = first; next < end; next++)
        if (next->leader != first->leader) {
            constrain_shared_line(constraints, first, end);
            return;
        }
    constrain(constraints, first->leader, first->runs->signs[TN_SIGN_STATEMENT], own_statement);
    constrain(constraints, first->leader, first->runs->signs[TN_SIGN_CODE], own_code);
}

static void describe_forks(TnFork *forks, const Occurrence *first, const Occurrence *end)
{
    TnBounds jumps = first->runs->signs[TN_SIGN_FORK];
    guint count = 0;

    for (const Occurrence *next = first; next < end; next++)
        count += next->ends_in_fork;

    TnForkKind kind = !jumps.known ? TN_FORK_FOLDED
        : count == 1               ? TN_FORK_MEASURED
                                   : TN_FORK_BOUNDED;

    for (const Occurrence *next = first; next < end; next++)
        if (next->ends_in_fork && first->runs->signs[TN_SIGN_CODE].known)
            forks[next->block] = (TnFork){kind, jumps.low};
}

static void scale_back(GArray *constraints, ConstrainedBlock *blocks)
{
    for (guint i = 0; i < constraints->len; i++) {
        const TnConstraint *one = &g_array_index(constraints, TnConstraint, i);

        blocks[one->block].up += one->below;
        blocks[one->block].down += one->above;
    }
    for (guint i = 0; i < constraints->len; i++) {
        TnConstraint *one = &g_array_index(constraints, TnConstraint, i);
        const ConstrainedBlock *block = &blocks[one->block];

        one->below = (int)(TN_CONSTRAINT_UNIT * one->below * MOST_UP / MAX(block->up, MOST_UP));
        one->above =
            (int)(TN_CONSTRAINT_UNIT * one->above * MOST_DOWN / MAX(block->down, MOST_DOWN));
    }
}

static int compare_constraints(const void *left_pointer, const void *right_pointer)
{
    const TnConstraint *left = left_pointer;
    const TnConstraint *right = right_pointer;

    if (left->block != right->block)
        return left->block < right->block ? -1 : 1;
    return (left->count > right->count) - (left->count < right->count);
}

TnConstraints *tn_constraints_new(const TnGraph *graph, const TnFunctionLines *function)
{
    g_autofree ConstrainedBlock *blocks = describe_blocks(graph);
    g_autoptr(GArray) occurrences = list_occurrences(graph, function, blocks);
    TnConstraints *result = g_new(TnConstraints, 1);

    result->constraints = g_array_new(FALSE, FALSE, sizeof(TnConstraint));
    result->forks = g_new0(TnFork, graph->block_count);
    for (guint start = 0, end = 0; start < occurrences->len; start = end) {
        const Occurrence *all = (void *)occurrences->data;

        while (end < occurrences->len && all[end].runs == all[start].runs)
            end++;
        constrain_line(result->constraints, all + start, all + end);
        constrain_calls(result->constraints, all + start, all + end);
        describe_forks(result->forks, all + start, all + end);
    }
    scale_back(result->constraints, blocks);
    g_array_sort(result->constraints, compare_constraints);
    return result;
}

void tn_constraints_free(TnConstraints *constraints)
{
    g_array_unref(constraints->constraints);
    g_free(constraints->forks);
    g_free(constraints);
}

#include "fdo/stale/align.h"

#include <math.h>

enum {
    /* How far a line may move beyond the change in the function's length. */
    BAND = 300,
    MOST_CELLS = 200 << 20,
};

static const float cost_of_an_edit = 0.7F, cost_of_a_changed_line = 0.3F;
static const float worth_of_a_blank = 0.05F, worth_when_indented = 0.8F;

/* How a cell was reached: by a pair of lines, or by leaving out an old or a new one. */
typedef enum {
    PAIRED,
    REMOVED,
    ADDED,
    STATES,
} AlignmentMove;

typedef struct {
    float scores[STATES];
} AlignmentCell;

/* Optimisers differ in which parts of a line they leave code for, so a part of the columns counts
 * for much. */
static float overlap(uint64_t one, uint64_t other)
{
    float shared = (float)__builtin_popcountll(one & other);
    int fewer = MIN(__builtin_popcountll(one), __builtin_popcountll(other));

    return (shared / (float)__builtin_popcountll(one | other) + shared / (float)fewer) / 2;
}

static float likeness(TnLineShape old, TnLineShape new)
{
    unsigned shift = (new.leftmost - old.leftmost) % 64;
    uint64_t indented = old.columns << shift | old.columns >> (64 - shift) % 64;

    if (old.columns == 0 || new.columns == 0)
        return old.columns == new.columns ? worth_of_a_blank : 0;

    float same = overlap(old.columns, new.columns);
    float moved = __builtin_popcountll(indented & new.columns) > 1
        ? worth_when_indented * overlap(indented, new.columns)
        : 0;
    return MAX(same, moved) * (1 + cost_of_a_changed_line) - cost_of_a_changed_line;
}

static AlignmentMove best_state(const AlignmentCell *cell, AlignmentMove next, float *score)
{
    AlignmentMove best = PAIRED;

    *score = -INFINITY;
    for (AlignmentMove state = PAIRED; state < STATES; state++) {
        float own = cell->scores[state] - (next != PAIRED && state == PAIRED ? cost_of_an_edit : 0);

        if (own > *score) {
            *score = own;
            best = state;
        }
    }
    return best;
}

/* Row I is of the first I old lines, and has the cells for I + lowest new lines and on. */
typedef struct {
    TnVersion old, new;
    int64_t lowest, width;
    uint8_t *steps; /* for each cell, two bits for the state before each of its states */
} AlignmentTable;

static void fill_cell(const AlignmentTable *table, int64_t row, int64_t at,
                      const AlignmentCell *above, AlignmentCell *cells)
{
    static const AlignmentCell nothing = {{-INFINITY, -INFINITY, -INFINITY}};
    int64_t column = row + table->lowest + at;
    const AlignmentCell *from[STATES] = {row > 0 && column > 0 ? &above[at] : &nothing,
                                         row > 0 && at + 1 < table->width ? &above[at + 1]
                                                                          : &nothing,
                                         at > 0 ? &cells[at - 1] : &nothing};

    cells[at] = nothing;
    if (column < 0 || column > table->new.count)
        return;
    for (AlignmentMove state = PAIRED; state < STATES; state++)
        table->steps[row * table->width + at] |=
            (uint8_t)(best_state(from[state], state, &cells[at].scores[state]) << 2 * state);
    if (row > 0 && column > 0)
        cells[at].scores[PAIRED] +=
            likeness(table->old.shapes[row - 1], table->new.shapes[column - 1]);
    else if (row == 0 && column == 0)
        cells[at].scores[PAIRED] = 0;
}

static void trace_back(const AlignmentTable *table, AlignmentMove state, uint32_t *partners)
{
    for (int64_t row = table->old.count, column = table->new.count; row > 0;) {
        AlignmentMove before =
            table->steps[row * table->width + column - row - table->lowest] >> 2 * state & 3;

        column -= state != REMOVED;
        if (state != ADDED)
            partners[--row] = state == PAIRED ? (uint32_t)column : TN_NO_LINE;
        state = before;
    }
}

static double measure(TnVersion old, TnVersion new, const uint32_t *partners)
{
    double alike = 0, coded[2] = {0};

    for (uint32_t i = 0; i < new.count; i++)
        coded[1] += new.shapes[i].columns != 0;
    for (uint32_t i = 0; i < old.count; i++) {
        coded[0] += old.shapes[i].columns != 0;
        if (old.shapes[i].columns != 0 && partners[i] != TN_NO_LINE)
            alike += MAX(0, likeness(old.shapes[i], new.shapes[partners[i]]));
    }
    return alike / MAX(1, MAX(coded[0], coded[1]));
}

double tn_align(TnVersion old, TnVersion new, uint32_t *partners)
{
    int64_t growth = (int64_t) new.count - old.count, band = MIN(BAND, MAX(old.count, new.count));
    AlignmentTable table = {old, new, MIN(growth, 0) - band, llabs(growth) + 2 * band + 1};

    for (uint32_t i = 0; i < old.count; i++)
        partners[i] = TN_NO_LINE;
    if ((old.count + 1LL) * table.width > MOST_CELLS)
        return 0;

    g_autofree uint8_t *steps = table.steps = g_malloc0((old.count + 1UL) * (size_t)table.width);
    g_autofree AlignmentCell *rows = g_new0(AlignmentCell, 2 * table.width);
    for (int64_t row = 0; row <= old.count; row++)
        for (int64_t at = 0; at < table.width; at++)
            fill_cell(&table, row, at, rows + (row + 1) % 2 * table.width,
                      rows + row % 2 * table.width);

    float score = 0;
    trace_back(
        &table,
        best_state(&rows[old.count % 2 * table.width + growth - table.lowest], PAIRED, &score),
        partners);
    return measure(old, new, partners);
}

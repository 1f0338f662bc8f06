/* Arrays of numbers, for drawing. A slice of any size is reduced to a bounded grid of cells, each
 * of which keeps its extremes and its first NaN and infinity, so that none of those is lost. */
#include "debug/array/stats.h"
#include "debug/dap/private.h"

#include <math.h>
#include <string.h>

enum {
    LINE_CELLS = 1024,
    SIDE_CELLS = 128,
    LARGEST_ELEMENT = 32
};

typedef enum {
    LEAST,
    GREATEST,
    FIRST_INFINITY,
    FIRST_NAN,
    SAMPLE_KINDS
} SampleKind;

typedef struct {
    bool taken;
    guint64 element;
    double number;
    guint8 bytes[LARGEST_ELEMENT];
} CellSample;

typedef struct {
    CellSample samples[SAMPLE_KINDS];
} GridCell;

typedef struct {
    int dimension; /* -1 if the slice has none for it */
    guint64 count;
    guint64 step; /* indices to a cell */
    guint64 cells;
} GridAxis;

/* As a matrix is written, the earlier index counts the rows. */
typedef struct {
    const TnArray *array;
    GridAxis rows, columns;
    GridCell *cells;
} Grid;

static TnArray *find_array(TnDap *dap, const json_t *arguments, TnPlace *place, GError **error)
{
    if (!tn_dap_find_frame(dap, arguments, place, error)
        || !tn_dap_check_effects(dap, arguments, *place, error))
        return NULL;
    return TN_ASK(dap->console.session, array, *place, tn_dap_text(arguments, "expression"), error);
}

static json_t *describe_bounds(const TnArray *array)
{
    json_t *list = json_array();

    for (int i = 0; i < array->dimensions; i++)
        json_array_append_new(list,
                              json_pack("{sI sI}", "first", (json_int_t)array->dimension[i].lower,
                                        "count", (json_int_t)array->dimension[i].count));
    return list;
}

/* The first of the planes that lie together in memory. */
static bool take_first_plane(TnArray *array, GError **error)
{
    int wide = 0;

    for (int n = 0; n < array->dimensions; n++) {
        int i = array->is_fortran ? n : array->dimensions - 1 - n;

        if (array->dimension[i].count > 1 && ++wide > 2
            && !tn_array_narrow(array, i, array->dimension[i].lower, 1, error))
            return false;
    }
    return true;
}

static bool take_slice(TnArray *array, const json_t *slice, GError **error)
{
    if (slice == NULL)
        return take_first_plane(array, error);
    if (!json_is_array(slice) || json_array_size(slice) != (size_t)array->dimensions)
        return tn_fail(error, "the slice needs a range for each of the array's %d dimensions",
                       array->dimensions);
    for (int i = 0; i < array->dimensions; i++) {
        json_int_t first = 0, count = 0;

        if (json_unpack(json_array_get(slice, (size_t)i), "{sI sI}", "first", &first, "count",
                        &count)
                != 0
            || count < 1)
            return tn_fail(error, "a range needs a \"first\" index and a \"count\" of at least 1");
        if (!tn_array_narrow(array, i, first, (guint64)count, error))
            return false;
    }
    return true;
}

static void divide(GridAxis *axis, guint64 most)
{
    axis->step = MAX(1, (axis->count + most - 1) / most);
    axis->cells = (axis->count + axis->step - 1) / axis->step;
}

static bool lay_out(Grid *grid, GError **error)
{
    const TnArray *array = grid->array;

    if (array->size > LARGEST_ELEMENT)
        return tn_fail(error, "elements of %d bytes cannot be drawn", array->size);
    if (tn_array_length(array) == 0)
        return tn_fail(error, "the array has no elements");
    grid->rows = grid->columns = (GridAxis){.dimension = -1, .count = 1};
    for (int i = 0; i < array->dimensions; i++) {
        if (array->dimension[i].count == 1)
            continue;
        if (grid->rows.dimension >= 0)
            return tn_fail(
                error, "the slice has more than two dimensions\nGive the others one index each.");
        grid->rows = grid->columns;
        grid->columns = (GridAxis){i, array->dimension[i].count};
    }
    divide(&grid->rows, SIDE_CELLS);
    divide(&grid->columns, grid->rows.dimension >= 0 ? SIDE_CELLS : LINE_CELLS);
    return true;
}

static GridCell *cell_of(const Grid *grid, guint64 element)
{
    bool by_columns = grid->array->is_fortran;
    guint64 row = by_columns ? element % grid->rows.count : element / grid->columns.count;
    guint64 column = by_columns ? element / grid->rows.count : element % grid->columns.count;

    return &grid->cells[row / grid->rows.step * grid->columns.cells + column / grid->columns.step];
}

static bool belongs(SampleKind kind, const CellSample *held, double number)
{
    if (kind == FIRST_NAN || kind == FIRST_INFINITY)
        return !held->taken && (kind == FIRST_NAN ? isnan(number) : isinf(number));
    return isfinite(number)
        && (!held->taken || (kind == LEAST ? number < held->number : number > held->number));
}

static bool fill(const guint8 *elements, guint64 first, size_t count, void *data)
{
    const Grid *grid = data;
    size_t size = (size_t)grid->array->size;

    for (size_t i = 0; i < count; i++, elements += size) {
        double number = tn_array_number(grid->array, elements);
        CellSample *samples = cell_of(grid, first + i)->samples;

        for (SampleKind kind = 0; kind < SAMPLE_KINDS; kind++) {
            if (!belongs(kind, &samples[kind], number))
                continue;
            samples[kind] = (CellSample){true, first + i, number};
            memcpy(samples[kind].bytes, elements, size);
        }
    }
    return true;
}

/* JSON has no numbers for these, and JavaScript reads these words as them. */
static json_t *describe_number(double number)
{
    if (isinf(number))
        return json_string(number > 0 ? "Infinity" : "-Infinity");
    return isnan(number) ? json_string("NaN") : json_real(number);
}

static json_t *describe_element(const TnArray *array, guint64 element)
{
    gint64 indices[TN_DIMENSIONS_MAX];
    json_t *list = json_array();

    tn_array_indices(array, element, indices);
    for (int i = 0; i < array->dimensions; i++)
        json_array_append_new(list, json_integer(indices[i]));
    return list;
}

static json_t *describe_cell(const TnArray *array, const GridCell *cell)
{
    json_t *list = json_array();

    for (SampleKind kind = 0; kind < SAMPLE_KINDS; kind++) {
        const CellSample *sample = &cell->samples[kind];

        if (!sample->taken || (kind == GREATEST && sample->element == cell->samples[LEAST].element))
            continue;

        g_autofree char *value = tn_array_format(array, sample->bytes);

        json_array_append_new(list,
                              json_pack("{so ss so}", "at",
                                        describe_element(array, sample->element), "value", value,
                                        "number", describe_number(sample->number)));
    }
    return list;
}

static json_t *describe_axis(const GridAxis *axis)
{
    return axis->dimension < 0
        ? json_null()
        : json_pack("{si sI sI}", "dimension", axis->dimension, "step", (json_int_t)axis->step,
                    "cells", (json_int_t)axis->cells);
}

json_t *tn_dap_array(TnDap *dap, const json_t *arguments, GError **error)
{
    TnPlace place = {0};
    g_autoptr(TnArray) array = find_array(dap, arguments, &place, error);
    g_autoptr(json_t) bounds = array != NULL ? describe_bounds(array) : NULL;
    g_autofree char *shape = array != NULL ? tn_array_describe(array) : NULL;
    Grid grid = {array};

    if (array == NULL || !take_slice(array, json_object_get(arguments, "slice"), error)
        || !lay_out(&grid, error))
        return NULL;

    size_t count = grid.rows.cells * grid.columns.cells;
    g_autofree GridCell *cells = grid.cells = g_new0(GridCell, count);

    if (!tn_array_visit(dap->console.session, place, array, fill, &grid, error))
        return NULL;

    json_t *list = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, describe_cell(array, &cells[i]));
    return json_pack("{so sb sb sO so so so so}", "shape", tn_json_text(shape), "fortran",
                     array->is_fortran, "complex", array->is_complex, "bounds", bounds, "slice",
                     describe_bounds(array), "rows", describe_axis(&grid.rows), "columns",
                     describe_axis(&grid.columns), "cells", list);
}

/* A figure and where it is first met, or null. */
static json_t *describe_figure(const TnArray *array, bool exists, json_t *figure, guint64 element)
{
    if (exists)
        return json_pack("{so so}", "value", figure, "at", describe_element(array, element));
    json_decref(figure);
    return json_null();
}

json_t *tn_dap_statistics(TnDap *dap, const json_t *arguments, GError **error)
{
    TnPlace place = {0};
    g_autoptr(TnArray) array = find_array(dap, arguments, &place, error);
    TnArrayStats stats;

    if (array == NULL || !tn_array_stats(dap->console.session, place, array, &stats, error))
        return NULL;

    bool has_finite = !isnan(stats.minimum);

    return json_pack(
        "{sI so so so so so}", "count", (json_int_t)stats.count, "mean",
        has_finite ? describe_number(stats.mean) : json_null(), "minimum",
        describe_figure(array, has_finite, describe_number(stats.minimum), stats.minimum_at),
        "maximum",
        describe_figure(array, has_finite, describe_number(stats.maximum), stats.maximum_at),
        "nans",
        describe_figure(array, stats.nans > 0, json_integer((json_int_t)stats.nans),
                        stats.first_nan),
        "infinities",
        describe_figure(array, stats.infinities > 0, json_integer((json_int_t)stats.infinities),
                        stats.first_infinity));
}

#include "debug/array/array.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    CHUNK_BYTES = 4 << 20,
    /* Reading through a gap of up to this many bytes is quicker than asking again. */
    WIDEST_GAP = 16 << 10
};

/* The Nth dimension, counting from the one whose index varies fastest. */
static int by_speed(const TnArray *array, int n)
{
    return array->is_fortran ? n : array->dimensions - 1 - n;
}

bool tn_array_narrow(TnArray *array, int dimension, gint64 first, guint64 count, GError **error)
{
    if (dimension < 0 || dimension >= array->dimensions)
        return tn_fail_as(error, TN_ERROR_USAGE, "the array has no dimension %d", dimension + 1);

    TnDimension *its = &array->dimension[dimension];
    guint64 skipped = (guint64)first - (guint64)its->lower;

    if (first < its->lower || skipped > its->count || count > its->count - skipped)
        return tn_fail_as(error, TN_ERROR_USAGE, "the indices of dimension %d run from %jd to %jd",
                          dimension + 1, (intmax_t)its->lower,
                          (intmax_t)(its->lower + (gint64)its->count - 1));
    array->address += skipped * (guint64)its->stride;
    *its = (TnDimension){first, count, its->stride};
    return true;
}

guint64 tn_array_length(const TnArray *array)
{
    guint64 length = 1;

    for (int i = 0; i < array->dimensions; i++)
        length *= array->dimension[i].count;
    return length;
}

void tn_array_indices(const TnArray *array, guint64 element, gint64 *indices)
{
    for (int n = 0; n < array->dimensions; n++) {
        const TnDimension *dimension = &array->dimension[by_speed(array, n)];
        guint64 count = MAX(dimension->count, 1);

        indices[by_speed(array, n)] = dimension->lower + (gint64)(element % count);
        element /= count;
    }
}

static void append_index(GString *text, const TnArray *array, int dimension, const char *index)
{
    if (!array->is_fortran)
        g_string_append_printf(text, "[%s]", index);
    else
        g_string_append_printf(text, "%c%s%s", dimension == 0 ? '(' : ',', index,
                               dimension + 1 == array->dimensions ? ")" : "");
}

char *tn_array_subscript(const TnArray *array, guint64 element)
{
    GString *text = g_string_new(NULL);
    gint64 indices[TN_DIMENSIONS_MAX] = {0};

    tn_array_indices(array, element, indices);
    for (int i = 0; i < array->dimensions; i++) {
        g_autofree char *index = g_strdup_printf("%" G_GINT64_FORMAT, indices[i]);

        append_index(text, array, i, index);
    }
    return g_string_free(text, FALSE);
}

char *tn_array_describe(const TnArray *array)
{
    GString *text = g_string_new(array->type);

    for (int i = 0; i < array->dimensions; i++) {
        const TnDimension *its = &array->dimension[i];
        g_autofree char *bounds = its->lower == (array->is_fortran ? 1 : 0)
            ? g_strdup_printf("%" G_GUINT64_FORMAT, its->count)
            : g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, its->lower,
                              its->lower + (gint64)its->count - 1);

        append_index(text, array, i, bounds);
    }
    return g_string_free(text, FALSE);
}

/* Walks over the elements, reading the memory around each as it is reached. */
typedef struct {
    TnSession *session;
    TnPlace place;
    const TnArray *array;
    guint64 low, high; /* all that the array spans */
    guint64 reach;     /* how much is worth reading at once */
    guint64 position[TN_DIMENSIONS_MAX];
    guint64 address;
    GBytes *window;
    const guint8 *bytes;
    guint64 start, end; /* of the window */
} ElementWalk;

static void begin_walk(ElementWalk *walk, guint64 first)
{
    const TnArray *array = walk->array;
    bool dense = true;

    walk->address = walk->low = array->address;
    walk->high = walk->low + (walk->reach = (guint64)array->size);
    for (int n = 0; n < array->dimensions; n++) {
        const TnDimension *its = &array->dimension[by_speed(array, n)];
        guint64 step = (guint64)ABS(its->stride);
        guint64 span = (its->count - 1) * step;

        walk->low -= its->stride < 0 ? span : 0;
        walk->high += its->stride < 0 ? 0 : span;
        dense = dense && (its->count == 1 || step <= walk->reach + WIDEST_GAP);
        walk->reach += dense ? span : 0;
        walk->position[n] = first % its->count;
        walk->address += walk->position[n] * (guint64)its->stride;
        first /= its->count;
    }
    walk->reach = MIN(walk->reach, CHUNK_BYTES);
}

static void advance(ElementWalk *walk)
{
    for (int n = 0; n < walk->array->dimensions; n++) {
        const TnDimension *its = &walk->array->dimension[by_speed(walk->array, n)];

        walk->address += (guint64)its->stride;
        if (++walk->position[n] < its->count)
            return;
        walk->address -= its->count * (guint64)its->stride;
        walk->position[n] = 0;
    }
}

static GBytes *fetch(const ElementWalk *walk, size_t count, GError **error)
{
    GBytes *contents = walk->array->contents;

    if (contents == NULL)
        return TN_ASK(walk->session, read_array, walk->place, walk->start, count, error);
    if (walk->end <= g_bytes_get_size(contents))
        return g_bytes_new_from_bytes(contents, walk->start, count);
    tn_fail(error, "the array is shorter than its type says");
    return NULL;
}

/* Leaves no bytes if it fails. */
static void move_window(ElementWalk *walk, GError **error)
{
    walk->start = walk->address - (walk->address - walk->low) % walk->reach;
    walk->end = MIN(walk->high, walk->start + walk->reach + (guint64)walk->array->size);
    g_clear_pointer(&walk->window, g_bytes_unref);
    if (walk->start <= walk->address && walk->address < walk->end)
        walk->window = fetch(walk, walk->end - walk->start, error);
    else
        tn_fail(error, "the array's bounds make no sense: it may not be set up yet");
    walk->bytes = walk->window != NULL ? g_bytes_get_data(walk->window, NULL) : NULL;
}

static bool gather(ElementWalk *walk, guint8 *packed, size_t count, GError **error)
{
    size_t size = (size_t)walk->array->size;

    for (size_t i = 0; i < count; i++, advance(walk)) {
        if (walk->bytes == NULL || walk->address < walk->start || walk->address + size > walk->end)
            move_window(walk, error);
        if (walk->bytes == NULL)
            return false;
        memcpy(packed + i * size, walk->bytes + (walk->address - walk->start), size);
    }
    return true;
}

bool tn_array_visit_some(TnSession *session, TnPlace place, const TnArray *array, guint64 first,
                         guint64 count, TnArrayVisitor visit, void *data, GError **error)
{
    size_t most = MIN(count, (size_t)(CHUNK_BYTES / array->size));
    g_autofree guint8 *packed = g_malloc(most * (size_t)array->size);
    ElementWalk walk = {session, place, array};
    bool read = true;

    g_assert(first + count <= tn_array_length(array));
    if (count > 0)
        begin_walk(&walk, first);
    for (guint64 done = 0; done < count; done += most) {
        size_t taken = MIN(most, count - done);

        read = tn_session_check(session, error) && gather(&walk, packed, taken, error);
        if (!read || !visit(packed, first + done, taken, data))
            break;
    }
    g_clear_pointer(&walk.window, g_bytes_unref);
    return read;
}

bool tn_array_visit(TnSession *session, TnPlace place, const TnArray *array, TnArrayVisitor visit,
                    void *data, GError **error)
{
    return tn_array_visit_some(session, place, array, 0, tn_array_length(array), visit, data,
                               error);
}

typedef struct {
    GString *bytes;
    size_t size;
} PackedElements;

static bool pack(const guint8 *elements, guint64 first, size_t count, void *data)
{
    PackedElements *packing = data;

    g_string_append_len(packing->bytes, (const char *)elements, (gssize)(count * packing->size));
    return true;
}

GBytes *tn_array_read(TnSession *session, TnPlace place, const TnArray *array, guint64 first,
                      guint64 count, GError **error)
{
    PackedElements packing = {g_string_new(NULL), (size_t)array->size};
    bool read = tn_array_visit_some(session, place, array, first, count, pack, &packing, error);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(packing.bytes);

    return read ? g_steal_pointer(&bytes) : NULL;
}

bool tn_array_load(TnSession *session, TnPlace place, TnArray *array, GError **error)
{
    GBytes *packed = tn_array_read(session, place, array, 0, tn_array_length(array), error);
    gint64 stride = array->size;

    if (packed == NULL)
        return false;
    for (int n = 0; n < array->dimensions; n++) {
        array->dimension[by_speed(array, n)].stride = stride;
        stride *= (gint64)array->dimension[by_speed(array, n)].count;
    }
    g_clear_pointer(&array->contents, g_bytes_unref);
    array->contents = packed;
    array->address = 0;
    return true;
}

static double decode(TnElementKind kind, const guint8 *bytes, size_t size)
{
    guint64 bits = 0;
    guint64 sign = (guint64)1 << (8 * size - 1);

    memcpy(&bits, bytes, size);
    if (kind == TN_ELEMENT_FLOAT)
        return tn_float_decode(bits, size);
    return kind == TN_ELEMENT_SIGNED ? (double)(gint64)((bits ^ sign) - sign) : (double)bits;
}

double tn_array_number(const TnArray *array, const guint8 *element)
{
    size_t size = (size_t)array->size / (array->is_complex ? 2 : 1);
    double real = decode(array->kind, element, size);
    double imaginary = array->is_complex ? decode(array->kind, element + size, size) : 0;

    if (!array->is_complex)
        return real;
    /* hypot() of an infinity and a NaN is infinite. */
    return isnan(real) || isnan(imaginary) ? NAN : hypot(real, imaginary);
}

char *tn_array_format(const TnArray *array, const guint8 *element)
{
    size_t size = (size_t)array->size / (array->is_complex ? 2 : 1);
    GString *text = g_string_new(array->is_complex ? "(" : "");

    tn_scalar_format(text, array->kind, element, size);
    if (array->is_complex) {
        tn_scalar_format(g_string_append_c(text, ','), array->kind, element + size, size);
        g_string_append_c(text, ')');
    }
    return g_string_free(text, FALSE);
}

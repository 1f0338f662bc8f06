/* Where an array's elements are, found from types and addresses, with no element read; and
 * values and memory in bulk. Every expression made here is in the language of the user's own. */
#include "base/file.h"
#include "debug/gdb/private.h"
#include "debug/gdb/types.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Up to this many bytes come as quickly in a reply as in a file. */
    SMALL_READ = 16 << 10
};

/* Library types whose elements are contiguous. %1$s is the container. */
static const struct {
    const char *prefix;
    const char *first, *count;
} containers[] = {
    {"std::vector<", "*%1$s._M_impl._M_start", "%1$s._M_impl._M_finish - %1$s._M_impl._M_start"},
    {"std::valarray<", "*%1$s._M_data", "%1$s._M_size"},
    {"std::span<", "*%1$s._M_ptr", "%1$s._M_extent._M_extent_value"},
    {"std::array<", "%1$s._M_elems"},
    {"std::__1::vector<", "*%1$s.__begin_", "%1$s.__end_ - %1$s.__begin_"},
    {"std::__1::array<", "%1$s.__elems_"},
};

typedef struct {
    TnBackend *backend;
    TnPlace place;
    TnArray *array;
    char *element; /* an expression for the first, as far as the dimensions have been read */
} Layout;

G_GNUC_PRINTF(3, 4)
static char *tell(const Layout *layout, GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *quoted = tn_mi_quote(line);
    g_autoptr(TnMiRecord) reply = tn_gdb_ask(layout->backend, layout->place, error,
                                             "-interpreter-exec", "console %s", quoted);

    return reply != NULL
        ? g_strstrip(g_strdup(tn_gdb_console(tn_gdb_backend(layout->backend)->gdb)))
        : NULL;
}

/* PATTERN makes an expression of OPERAND. */
static bool ask_number(const Layout *layout, const char *pattern, const char *operand,
                       guint64 *number, GError **error)
{
    g_autofree char *expression = g_strdup_printf(pattern, operand);
    g_autofree char *text = tell(layout, error, "output/d %s", expression);
    char *end = NULL;

    if (text == NULL)
        return false;
    *number = (guint64)g_ascii_strtoll(text, &end, 10);
    return (end > text && *end == '\0') || tn_fail(error, "%s is not a whole number", expression);
}

static char *type_of(const Layout *layout, GError **error)
{
    g_autofree char *said = tell(layout, error, "ptype/mt %s", layout->element);
    const char *type = said != NULL ? strstr(said, "type = ") : NULL;
    /* cuda-gdb names the address space of each part. */
    g_auto(GStrv) parts =
        g_regex_split_simple("@\\w+ | @\\w+$", type != NULL ? type + strlen("type = ") : "", 0, 0);

    return said != NULL ? g_strjoinv("", parts) : NULL;
}

static void move_to(Layout *layout, const char *pattern)
{
    g_autofree char *outer = g_strdup_printf("(%s)", layout->element);

    g_free(layout->element);
    layout->element = g_strdup_printf(pattern, outer);
}

/* Adds a dimension whose first member is the element so far. */
static bool add_dimension(Layout *layout, guint64 count, GError **error)
{
    TnArray *array = layout->array;
    guint64 stride = 0;

    if (array->dimensions == TN_DIMENSIONS_MAX)
        return tn_fail(error, "the array has more than %d dimensions", TN_DIMENSIONS_MAX);
    if ((gint64)count < 0)
        return tn_fail(error, "the array's length is %jd", (intmax_t)count);
    if (!ask_number(layout, "sizeof(%s)", layout->element, &stride, error))
        return false;
    array->dimension[array->dimensions++] = (TnDimension){0, count, (gint64)stride};
    return true;
}

/* gdb would read all of "*p@n" before it gave its address. */
static bool enter_repetitions(Layout *layout, GError **error)
{
    TnArray *array = layout->array;
    char *first = NULL;
    char *count = NULL;

    while (array->dimensions < TN_DIMENSIONS_MAX
           && tn_gdb_split_repetition(layout->element, &first, &count)) {
        g_autofree char *taken = count;
        TnDimension *added = &array->dimension[array->dimensions++];

        g_free(layout->element);
        layout->element = first;
        if (!ask_number(layout, "%s", count, &added->count, error))
            return false;
        if ((gint64)added->count <= 0)
            return tn_fail(error, "the count after @ has to be above 0");
    }

    guint64 stride = 0;

    if (array->dimensions > 0 && !ask_number(layout, "sizeof(%s)", layout->element, &stride, error))
        return false;
    for (int i = array->dimensions; i-- > 0; stride *= array->dimension[i].count)
        array->dimension[i].stride = (gint64)stride;
    return true;
}

static bool refuse(const char *type, GError **error)
{
    g_autofree char *name = g_strndup(type, strcspn(type, "{\n"));

    tn_fail_as(error, TN_ERROR_USAGE, "%s is neither a number nor an array of numbers",
               g_strchomp(name));
    if (g_str_has_suffix(type, "*"))
        tn_error_hint(error, "Say how many elements it points to, as in *p@100.");
    return false;
}

static bool enter_container(Layout *layout, const char *type, GError **error)
{
    const char *name = strstr(type, "std::");
    TnGdbExtension *extension = tn_gdb_backend(layout->backend)->extension;
    TnGdbRow row = {0};

    if (extension != NULL
        && extension->find_row(extension, layout->place, layout->element, type,
                               layout->array->dimensions == 0, &row)) {
        g_free(layout->element);
        layout->element = row.first;
        return add_dimension(layout, row.count, error);
    }
    for (size_t i = 0; name != NULL && i < G_N_ELEMENTS(containers); i++) {
        g_autofree char *whole = g_strdup_printf("(%s)", layout->element);
        guint64 count = 0;

        /* Vectors inside an array each have their own length and place. */
        if (name > type + strlen("const struct ") || !g_str_has_prefix(name, containers[i].prefix)
            || g_str_has_suffix(type, "*") || strstr(name, "vector<bool") != NULL
            || (containers[i].count != NULL && layout->array->dimensions > 0))
            continue;
        move_to(layout, containers[i].first);
        return containers[i].count == NULL
            || (ask_number(layout, containers[i].count, whole, &count, error)
                && add_dimension(layout, count, error));
    }
    return refuse(type, error);
}

static char *subscript(const Layout *layout, int first, int raised)
{
    const TnArray *array = layout->array;
    GString *text = g_string_new(NULL);

    g_string_printf(text, "(%s)", layout->element);
    for (int i = first; i < array->dimensions; i++)
        g_string_append_printf(text, "%c%" G_GINT64_FORMAT "%s", i == first ? '(' : ',',
                               array->dimension[i].lower + (i == raised),
                               i + 1 == array->dimensions ? ")" : "");
    return g_string_free(text, FALSE);
}

/* No type shows the strides of a slice or of an assumed shape, but neighbours' addresses do. */
static bool measure_fortran(Layout *layout, int first, GError **error)
{
    TnArray *array = layout->array;
    g_autofree char *origin = subscript(layout, first, -1);
    guint64 start = 0;

    for (int i = 0; i < array->dimensions; i++) {
        g_autofree char *neighbour = subscript(layout, first, i);
        guint64 address = 0;

        array->dimension[i].lower += i < first;
        if (i < first || array->dimension[i].count < 2)
            continue;
        if (!ask_number(layout, "&(%s)", origin, &start, error)
            || !ask_number(layout, "&(%s)", neighbour, &address, error))
            return false;
        /* gdb keeps a stride in bits, and drops its sign when it divides that by 8. */
        array->dimension[i].stride = (gint64)((address - start) << 3) / 8;
    }
    g_free(layout->element);
    layout->element = g_steal_pointer(&origin);
    return true;
}

static bool is_empty(const TnArray *array)
{
    bool empty = false;

    for (int i = 0; i < array->dimensions; i++)
        empty = empty || array->dimension[i].count == 0;
    return empty;
}

/* Goes down to the first number. */
static bool enter_dimensions(Layout *layout, GError **error)
{
    TnArray *array = layout->array;

    for (;;) {
        g_autofree char *type = type_of(layout, error);
        int outer = array->dimensions;

        if (type == NULL)
            return false;
        if (outer > 0 && strchr(type, ',') != NULL && g_str_has_suffix(type, ")"))
            return refuse(type, error);
        if (!tn_gdb_read_fortran_type(type, array, error))
            return false;
        if (array->is_fortran)
            return is_empty(array) || measure_fortran(layout, outer, error);
        if (tn_gdb_read_number_type(type, array))
            return true;

        gint64 length = tn_gdb_read_array_length(type);

        if (length >= 0)
            move_to(layout, "%s[0]");
        if (!(length >= 0 ? add_dimension(layout, (guint64)length, error)
                          : enter_container(layout, type, error)))
            return false;
    }
}

/* What is in a register, or the result of arithmetic, has no address. */
static bool take_contents(const Layout *layout, GError **error)
{
    TnArray *array = layout->array;
    bool is_real = array->kind == TN_ELEMENT_FLOAT;
    g_autofree char *text =
        tell(layout, error, "output%s %s", is_real ? "" : "/d", layout->element);
    char *end = NULL;

    if (text == NULL)
        return false;

    double real = g_ascii_strtod(text, &end);
    gint64 whole = g_ascii_strtoll(text, NULL, 10);

    if (*end != '\0' || end == text)
        return tn_fail_as(error, TN_ERROR_USAGE, "its value is %s", text);
    array->size = sizeof whole;
    array->address = 0;
    array->contents = g_bytes_new(is_real ? (void *)&real : &whole, sizeof whole);
    return true;
}

static bool locate(Layout *layout, GError **error)
{
    TnArray *array = layout->array;
    guint64 size = array->is_complex ? 16 : 8;
    guint64 bytes = 0;

    if (!(array->is_fortran && is_empty(array))
        && !ask_number(layout, "sizeof(%s)", layout->element, &size, error))
        return false;
    if (size / (array->is_complex ? 2 : 1) > sizeof(double) || size == 0)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "%s has more than 64 bits, which tunan cannot read", array->type);
    array->size = (int)(bytes = size);
    for (int i = 0; i < array->dimensions; i++) {
        if (!g_uint64_checked_mul(&bytes, bytes, array->dimension[i].count) || bytes >> 48 != 0)
            return tn_fail(error, "the array's bounds make no sense: it may not be set up yet");
    }
    /* A bit-field has the address of its word. */
    if (array->dimensions == 0 && array->kind != TN_ELEMENT_FLOAT)
        return take_contents(layout, error);
    if (array->dimensions == 0)
        return ask_number(layout, "&(%s)", layout->element, &array->address, NULL)
            || take_contents(layout, error);
    return is_empty(array) || ask_number(layout, "&(%s)", layout->element, &array->address, error);
}

/* The expression is evaluated several times, so it must not change anything. gdb makes room for a
 * value even to tell its type. */
#define CAREFULLY "may-call-functions off", "may-write-memory off", "max-value-size 2147483647"

TnArray *tn_gdb_array(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    g_autoptr(TnGdbSettings) settings = tn_gdb_set_for_now(base, (const char *[]){CAREFULLY, NULL});
    g_autoptr(TnArray) array = g_new0(TnArray, 1);
    Layout layout = {base, place, array, g_strdup(expression)};
    bool found = enter_repetitions(&layout, error) && enter_dimensions(&layout, error)
        && locate(&layout, error)
        && (!array->is_fortran || tn_gdb_check_subscripts(base, place, expression, error));

    g_free(layout.element);
    /* gdb puts an array that runs backwards at its lowest address, and subscripts it from there. */
    array->address += tn_array_reversed_bytes(array);
    return found ? g_steal_pointer(&array) : NULL;
}

char *tn_gdb_evaluate_whole(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    static const char *const unabridged[] = {CAREFULLY,
                                             "print elements " G_STRINGIFY(TN_WHOLE_ELEMENTS_MAX),
                                             "print repeats unlimited",
                                             "print max-depth unlimited",
                                             "print null-stop off",
                                             "print array-indexes on",
                                             NULL};
    g_autoptr(TnGdbSettings) settings = tn_gdb_set_for_now(base, unabridged);
    /* Unlike the machine interface, `output` follows references. */
    g_autofree char *text = tell(&(Layout){base, place}, error, "output %s", expression);
    g_auto(GStrv) parts =
        text != NULL ? g_regex_split_simple("^(\\(.*?&\\) )?@0x[0-9a-f]+: ", text, 0, 0) : NULL;

    return text != NULL
        ? g_strdup(g_strv_length(parts) > 1 ? parts[g_strv_length(parts) - 1] : text)
        : NULL;
}

/* gdb's machine interface spells out each byte, which takes ten times as long as a file. */
static GBytes *dump(TnBackend *base, TnPlace place, guint64 address, size_t count, GError **error)
{
    tn_autofd int file = memfd_create("array", MFD_CLOEXEC);

    if (file < 0) {
        tn_fail_errno(error, "cannot make a file in memory");
        return NULL;
    }

    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, error, "-interpreter-exec",
                   "--language c console \"dump binary memory /proc/%d/fd/%d %#" G_GINT64_MODIFIER
                   "x %#" G_GINT64_MODIFIER "x\"",
                   (int)getpid(), file, address, address + count);
    g_autoptr(GMappedFile) mapped =
        reply != NULL ? g_mapped_file_new_from_fd(file, FALSE, error) : NULL;

    return mapped != NULL ? g_mapped_file_get_bytes(mapped) : NULL;
}

static GBytes *read_some(TnBackend *base, TnPlace place, guint64 address, size_t count,
                         GError **error)
{
    const TnInferior *inferior = tn_gdb_inferior(tn_gdb_backend(base), place.rank);

    if (inferior->memory.read != NULL)
        return inferior->memory.read(inferior->memory.data, inferior->pid, address, count);
    if (count > SMALL_READ && tn_gdb_backend(base)->is_here)
        return dump(base, place, address, count, error);

    g_autofree char *start = g_strdup_printf("%#" G_GINT64_MODIFIER "x", address);
    GByteArray *bytes = tn_gdb_read_memory(base, place, start, count, error);

    return bytes != NULL ? g_byte_array_free_to_bytes(bytes) : NULL;
}

GBytes *tn_gdb_read_array(TnBackend *base, TnPlace place, guint64 address, size_t count,
                          GError **error)
{
    g_autoptr(GBytes) bytes = read_some(base, place, address, count, error);

    if (bytes == NULL || g_bytes_get_size(bytes) == count)
        return g_steal_pointer(&bytes);
    tn_fail(error, "cannot read the memory at %#jx",
            (uintmax_t)(address + g_bytes_get_size(bytes)));
    return NULL;
}

/* Arrays of numbers wherever CUDA keeps them, and device memory in bulk. */
#include "debug/array/array.h"
#include "debug/cuda/private.h"
#include "debug/effects.h"

#include <stdint.h>
#include <string.h>

enum {
    /* Up to this many bytes are printed sooner than a file is made. */
    SMALL_READ = 4 << 10,
    LARGEST_READ = 8 << 20,
    SLOW_READ = 16 << 20,
    PRINTED_WHOLE_MAX = 1 << 16
};

/* From "{0x0, 0x40400000}", where each number is UNIT bytes. */
static GBytes *parse_words(const char *printed, guint unit)
{
    GByteArray *bytes = g_byte_array_new();

    for (const char *at = printed; (at = strchr(at, 'x')) != NULL; at++) {
        guint64 word = GUINT64_TO_LE(g_ascii_strtoull(at + 1, NULL, 16));

        g_byte_array_append(bytes, (const guint8 *)&word, unit);
    }
    return g_byte_array_free_to_bytes(bytes);
}

/* The time goes into printing each number, so they are as wide as they can be. */
static GBytes *print_bytes(TnCuda *cuda, TnPlace place, guint64 address, size_t count,
                           GError **error)
{
    static const char *const words[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    guint unit = 1U << g_bit_nth_lsf(count | 8, -1);
    g_autofree char *line = g_strdup_printf(
        "with language c -- with print elements unlimited -- with print repeats unlimited -- "
        "output/x *(@global unsigned %s *)0x%" G_GINT64_MODIFIER "x@%zu",
        words[unit], address, count / unit);
    g_autofree char *printed = tn_gdb_command(cuda->base, place, line, error);

    return printed != NULL ? parse_words(printed, unit) : NULL;
}

/* The bytes of a value. They go through a file on cuda-gdb's machine, which may not be this one,
 * and come from there as a line of its console. */
static GBytes *dump_value(TnCuda *cuda, TnPlace place, const char *expression, GError **error)
{
    g_autofree char *file =
        tn_gdb_command(cuda->base, place, "shell mktemp /tmp/tunan.XXXXXXXX", error);

    if (file == NULL)
        return NULL;
    if (!g_regex_match_simple("^/tmp/tunan\\.\\w+$", g_strchomp(file), 0, 0)) {
        tn_fail(error, "cuda-gdb cannot make a file in /tmp to read the device through");
        return NULL;
    }

    g_autofree char *write = g_strdup_printf(
        "with language c++ -- with max-value-size unlimited -- dump binary value %s %s", file,
        expression);
    g_autofree char *send =
        g_strdup_printf("shell printf '~\"'; base64 -w 0 %1$s; printf '\"\\n'; rm -f %1$s", file);
    g_autofree char *written = tn_gdb_command(cuda->base, place, write, error);
    char *text = tn_gdb_command(cuda->base, place, send, written != NULL ? error : NULL);
    gsize size = 0;

    if (written == NULL || text == NULL) {
        g_free(text);
        return NULL;
    }
    if (strlen(text) > 1)
        g_base64_decode_inplace(text, &size);
    return g_bytes_new_take(text, size);
}

static GBytes *read_device(TnCuda *cuda, TnPlace place, guint64 address, size_t count,
                           GError **error)
{
    g_autofree char *bytes =
        g_strdup_printf("*(@global char *)0x%" G_GINT64_MODIFIER "x@%zu", address, count);
    g_autoptr(GBytes) read = count <= SMALL_READ ? print_bytes(cuda, place, address, count, error)
                                                 : dump_value(cuda, place, bytes, error);

    if (read == NULL || g_bytes_get_size(read) == count)
        return g_steal_pointer(&read);
    tn_fail(error, "cuda-gdb gave %zu of the %zu bytes at 0x%jx", g_bytes_get_size(read), count,
            (uintmax_t)address);
    return NULL;
}

GBytes *tn_cuda_read_array(TnBackend *base, TnPlace place, guint64 address, size_t count,
                           GError **error)
{
    if (tn_cuda_memory_at(tn_cuda(base), address) == TN_MEMORY_HOST)
        return tn_gdb_read_array(base, place, address, count, error);

    g_autoptr(GByteArray) all = g_byte_array_new();

    while (all->len < count) {
        size_t size = MIN(count - all->len, LARGEST_READ);
        g_autoptr(GBytes) some = read_device(tn_cuda(base), place, address + all->len, size, error);

        if (some == NULL)
            return NULL;
        g_byte_array_append(all, g_bytes_get_data(some, NULL), (guint)size);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&all));
}

static bool spread_pointer(TnCuda *cuda, TnPlace place, const char *pointer, TnGdbRow *row)
{
    g_autofree char *first = g_strdup_printf("*(%s)", pointer);
    g_autofree char *number = g_strdup_printf("(unsigned long)(%s)", pointer);
    gint64 count =
        tn_cuda_count_from(cuda, place, first, (guint64)tn_cuda_ask_number(cuda, place, number));

    if (count >= 0)
        *row = (TnGdbRow){g_steal_pointer(&first), (guint64)count};
    return count >= 0;
}

bool tn_cuda_find_row(TnGdbExtension *extension, TnPlace place, const char *object,
                      const char *type, bool outermost, TnGdbRow *row)
{
    TnCuda *cuda = (TnCuda *)extension;
    g_auto(GStrv) vector = g_regex_split_simple(TN_CUDA_VECTOR_TYPE, type, 0, 0);
    g_auto(TnThrust) thrust = {0};

    if (g_regex_match_simple("\\*[ a-z_]*&*$|\\(\\*[ a-z_]*\\)(\\[\\d+\\])+$", type, 0, 0))
        return outermost && spread_pointer(cuda, place, object, row);
    if (g_strv_length(vector) > 2 && *vector[2] != '\0') {
        *row = (TnGdbRow){g_strdup_printf("(%s).x", object), g_ascii_digit_value(*vector[2])};
        return true;
    }
    if (!outermost || !tn_cuda_see_thrust(cuda, place, object, &thrust))
        return false;
    if (thrust.vector == NULL)
        return spread_pointer(cuda, place, thrust.pointer, row);
    *row = (TnGdbRow){g_strdup_printf("*(%s)", thrust.pointer), (guint64)thrust.length};
    return true;
}

static guint64 size_of(const TnArray *array)
{
    guint64 size = (guint64)array->size;

    for (int i = 0; i < array->dimensions; i++)
        size *= array->dimension[i].count;
    return size;
}

/* Shared and local memory have addresses of their own, which mean nothing to `read_array`. */
static bool is_global(TnCuda *cuda, TnPlace place, const char *expression, guint64 address)
{
    g_autofree char *question = g_strconcat("whatis/r ", expression, NULL);
    g_autofree char *type = tn_gdb_command(cuda->base, place, question, NULL);
    g_autofree char *byte = g_strdup_printf("*(@global char *)0x%" G_GINT64_MODIFIER "x", address);

    if (tn_cuda_allocation_at(cuda, address) != NULL)
        return true;
    if (type == NULL || g_regex_match_simple("^[^*]*@(shared|local|parameter)[^*]*$", type, 0, 0))
        return false;

    g_autofree char *value = tn_gdb_evaluate(cuda->base, place, byte, NULL);

    return value != NULL;
}

static bool take_contents(TnCuda *cuda, TnPlace place, const char *expression, TnArray *array,
                          GError **error)
{
    if (size_of(array) == 0)
        return tn_fail(error,
                       "the array's size is unknown here\n"
                       "Give its first element and a count, as in tile[0]@100.");
    array->address = 0;
    array->contents = dump_value(cuda, place, expression, error);
    return array->contents != NULL
        && (g_bytes_get_size(array->contents) == size_of(array)
            || tn_fail(error, "cuda-gdb cannot read %s", expression));
}

/* gdb's bars to changing the program do not hold on the device, nor while it is translated. */
static char *translate_to_read(TnCuda *cuda, TnPlace place, const char *expression, GError **error)
{
    g_autoptr(TnGdbSettings) settings =
        tn_gdb_set_for_now(cuda->base, (const char *[]){"may-call-functions off", NULL});

    if (tn_check_no_assignment(expression, false, NULL))
        return tn_cuda_translate(cuda, place, expression, error);
    tn_fail(error, "%s would change the program", expression);
    return NULL;
}

/* Thrust's types are in a namespace named for its version and the GPUs that it was built for. */
static void shorten_type(TnArray *array)
{
    g_auto(GStrv) parts = g_regex_split_simple("THRUST_\\w+::", array->type, 0, 0);

    g_free(array->type);
    array->type = g_strjoinv("", parts);
}

TnArray *tn_cuda_array(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    TnCuda *cuda = tn_cuda(base);
    g_autofree char *translated = translate_to_read(cuda, place, expression, error);
    g_autoptr(TnArray) array =
        translated != NULL ? tn_gdb_array(base, place, translated, error) : NULL;

    if (array == NULL)
        return NULL;
    shorten_type(array);
    if (array->contents != NULL)
        return g_steal_pointer(&array);
    if (!tn_cuda_check_extent(cuda, expression, array->address, size_of(array), error))
        return NULL;
    if (tn_cuda_is_on_device(place) && !is_global(cuda, place, translated, array->address)
        && !take_contents(cuda, place, translated, array, error))
        return NULL;
    array->is_slow =
        size_of(array) > SLOW_READ && tn_cuda_memory_at(cuda, array->address) != TN_MEMORY_HOST;
    return g_steal_pointer(&array);
}

bool tn_cuda_can_name(TnCuda *cuda, TnPlace place, const char *cast)
{
    g_autofree char *size = g_strdup_printf("sizeof(%s)", cast);

    return strstr(cast, "::") == NULL || tn_cuda_ask_number(cuda, place, size) >= 0;
}

char *tn_cuda_print_numbers(TnCuda *cuda, TnPlace place, const char *first, gint64 length, int most)
{
    int count = (int)(length >= 0 ? MIN(length, most) : most);
    g_autofree char *row = g_strdup_printf("%s@%d", first, count);
    g_autoptr(TnArray) array = tn_gdb_array(cuda->base, place, row, NULL);
    g_autoptr(GBytes) bytes = array != NULL && array->dimensions == 1
        ? tn_cuda_read_array(cuda->base, place, array->address, size_of(array), NULL)
        : NULL;

    if (bytes == NULL)
        return g_strdup(_("<cuda-gdb cannot read this type from the host: print it in a kernel>"));

    GString *text = g_string_new("{");

    for (int i = 0; i < count; i++) {
        g_autofree char *number = tn_array_format(
            array, (const guint8 *)g_bytes_get_data(bytes, NULL) + (size_t)i * (size_t)array->size);

        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", number);
    }
    return g_string_free(g_string_append(text, count == length ? "}" : ", ...}"), FALSE);
}

/* What stands for all that a pointer or a vector holds, unless that is too much to print. Takes
 * over OBJECT, and gives it back for anything else. */
static char *spread(TnCuda *cuda, TnPlace place, char *object)
{
    g_autofree char *type = tn_cuda_type_of(cuda, place, object);
    TnGdbRow row = {0};
    bool has_row =
        type != NULL && tn_cuda_find_row(&cuda->extension, place, object, type, true, &row);
    g_autofree char *first = row.first;
    g_autofree char *reached = has_row && row.count <= PRINTED_WHOLE_MAX
        ? tn_cuda_translate(cuda, place, first, NULL)
        : NULL;

    if (reached == NULL)
        return object;
    g_free(object);
    return row.count > 0 ? g_strdup_printf("%s@%d", reached, (int)row.count) : g_strdup("\"\"");
}

static bool is_device_pointer(TnCuda *cuda, const char *value)
{
    return g_str_has_prefix(value, "0x")
        && tn_cuda_memory_at(cuda, g_ascii_strtoull(value, NULL, 16)) != TN_MEMORY_HOST;
}

char *tn_cuda_evaluate_whole(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    char *translated = translate_to_read(tn_cuda(base), place, expression, error);
    g_autofree char *all = translated != NULL ? spread(tn_cuda(base), place, translated) : NULL;
    g_autofree char *value = all != NULL ? tn_gdb_evaluate_whole(base, place, all, error) : NULL;

    if (value != NULL
        && (tn_cuda_holds_containers(value) || is_device_pointer(tn_cuda(base), value))) {
        tn_fail(error, "cuda-gdb cannot read all that %s holds", expression);
        return NULL;
    }
    return g_steal_pointer(&value);
}

/* A pointer to device memory, shown as the array that it nearly always is. */
#include "debug/cuda/expression.h"
#include "debug/cuda/private.h"

#include <stdint.h>
#include <string.h>

enum {
    USUAL_PRINT_LIMIT = 200
};

void tn_sequence_clear(TnSequence *sequence)
{
    g_free(sequence->summary);
    g_free(sequence->elements);
}

static void raise_print_limit(TnCuda *cuda)
{
    if (*cuda->array_length <= MAX(cuda->print_limit, USUAL_PRINT_LIMIT))
        return;
    cuda->print_limit = *cuda->array_length;
    tn_gdb_send(cuda->gdb, NULL, NULL, "-gdb-set print elements %d", cuda->print_limit);
}

static bool is_pointer(const char *type)
{
    return g_regex_match_simple("\\*[ a-z_]*$|\\(\\*", type, 0, 0);
}

/* Small integers are numbers here, and not text that ends at its first zero. */
static const char *format_for(const char *type)
{
    if (is_pointer(type))
        return "/x";
    if (g_regex_match_simple("(unsigned char|\\buint8_t)$", type, 0, 0))
        return "/u";
    return g_regex_match_simple("(signed char|\\bint8_t)$", type, 0, 0) ? "/d" : "";
}

/* Takes fewer than *COUNT where the memory ends sooner. */
static char *print_elements(TnCuda *cuda, TnPlace place, const char *first, const char *type,
                            int *count)
{
    raise_print_limit(cuda);
    for (; *count > 0; *count /= 2) {
        g_autofree char *line = g_strdup_printf("output%s %s@%d", format_for(type), first, *count);
        char *printed = tn_gdb_command(cuda->base, place, line, NULL);

        if (printed != NULL)
            return printed;
    }
    return NULL;
}

static char *element_at(const char *type, guint64 address, bool on_host)
{
    g_autofree char *name = tn_cuda_spell_type(is_pointer(type) ? "unsigned long" : type);

    return g_strdup_printf("*(%s%s *)0x%" G_GINT64_MODIFIER "x", on_host ? "" : "@global ", name,
                           address);
}

/* gdb follows a `char *` into the host's memory, where the device's reads as zeros. */
static char *drop_empty_strings(const char *printed)
{
    g_autoptr(GRegex) followed = g_regex_new("(= 0x[0-9a-f]+) \"\"", G_REGEX_RAW, 0, NULL);

    return g_regex_replace(followed, printed, -1, 0, "\\1", 0, NULL);
}

char **tn_cuda_print_each(TnCuda *cuda, TnPlace place, const char *type, guint64 address,
                          size_t count)
{
    g_autofree char *first =
        element_at(type, address, tn_cuda_memory_at(cuda, address) == TN_MEMORY_HOST);
    g_autofree char *line = g_strdup_printf(
        "with language c++ -- with max-value-size unlimited -- with print elements unlimited -- "
        "with print repeats unlimited -- with print pretty off -- with print array-indexes off -- "
        "with print static-members off -- output/r%s %s@%zu",
        is_pointer(type) ? "x" : "", first, count);
    g_autofree char *printed = tn_gdb_command(cuda->base, place, line, NULL);
    g_autofree char *tidied = printed != NULL ? drop_empty_strings(printed) : NULL;
    g_auto(GStrv) each = tidied != NULL ? tn_expression_split_elements(tidied) : NULL;

    return each != NULL && g_strv_length(each) == count ? g_steal_pointer(&each) : NULL;
}

gint64 tn_cuda_count_from(TnCuda *cuda, TnPlace place, const char *element, guint64 address)
{
    g_autofree char *measure = g_strdup_printf("sizeof(%s)", element);
    gint64 bytes = tn_cuda_bytes_from(cuda, address);
    gint64 size = bytes >= 0 ? tn_cuda_ask_number(cuda, place, measure) : -1;

    return size > 0 ? bytes / size : -1;
}

bool tn_cuda_check_extent(TnCuda *cuda, const char *name, guint64 address, guint64 size,
                          GError **error)
{
    gint64 bytes = tn_cuda_bytes_from(cuda, address);

    return bytes < 0 || size <= (guint64)bytes
        || tn_fail(error, "%s goes %ju bytes past the end of its allocation", name,
                   (uintmax_t)(size - (guint64)bytes));
}

bool tn_cuda_check_elements(TnCuda *cuda, TnPlace place, const char *expression,
                            const char *translated, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*(?|\\*\\s*((?&path))\\s*@[^@]*|((?&path))(?&subscript)\\s*(?:@[^@]*)?)$"
        "(?(DEFINE)(?<path>\\w+(?:(?:\\.|->)\\w+)*)(?<subscript>\\[(?:[^][]++|(?&subscript))*\\]))",
        expression, G_REGEX_RAW, 0);
    g_autofree char *pointer = g_strv_length(parts) > 1 && !tn_expression_has_effects(expression)
        ? tn_cuda_translate(cuda, place, parts[1], NULL)
        : NULL;

    if (pointer == NULL)
        return true;

    g_autofree char *origin = g_strdup_printf("(unsigned long)(%s)", pointer);
    g_autofree char *ending = g_strdup_printf("(unsigned long)&(%1$s) + sizeof(%1$s)", translated);
    gint64 start = tn_cuda_ask_number(cuda, place, origin);
    gint64 end = tn_cuda_bytes_from(cuda, (guint64)start) >= 0
        ? tn_cuda_ask_number(cuda, place, ending)
        : -1;

    return end <= start
        || tn_cuda_check_extent(cuda, expression, (guint64)start, (guint64)(end - start), error)
        || tn_error_hint(error, "`print %1$s` gives its length, and `*(%1$s + I)` reads past it.",
                         parts[1]);
}

/* Gives ARRAY its elements, and returns them printed. LENGTH is -1 if it is unknown. */
static char *list_elements(TnCuda *cuda, TnPlace place, const char *first, const char *type,
                           gint64 length, TnSequence *array)
{
    int count = (int)(length >= 0 ? MIN(length, *cuda->array_length) : *cuda->array_length);
    g_autofree char *printed = print_elements(cuda, place, first, type, &count);

    if (printed == NULL)
        return length == 0 ? g_strdup("{}") : NULL;
    array->elements = g_strdup_printf("%s@%d", first, count);
    if (count == length)
        return g_steal_pointer(&printed);
    if (!g_str_has_suffix(printed, "}"))
        return g_strconcat(printed, g_str_has_suffix(printed, "...") ? "" : "...", NULL);
    return g_strdup_printf("%.*s, ...}", (int)strlen(printed) - 1, printed);
}

bool tn_cuda_see_array(TnCuda *cuda, TnPlace place, const char *expression, const char *value,
                       TnSequence *array)
{
    static const char *const labels[] = {
        [TN_MEMORY_DEVICE] = N_("(device) "), [TN_MEMORY_MANAGED] = N_("(managed) ")};
    bool on_device = tn_cuda_is_on_device(place);
    guint64 address = g_str_has_prefix(value, "0x") ? g_ascii_strtoull(value, NULL, 16) : 0;
    const char *label = on_device ? "" : labels[tn_cuda_memory_at(cuda, address)];

    if (address == 0 || label == NULL || strcmp(expression, "this") == 0
        || (on_device && tn_expression_has_effects(expression)))
        return false;

    g_autofree char *pointee = g_strdup_printf("*(%s)", expression);
    g_autofree char *type = tn_cuda_type_of(cuda, place, pointee);
    bool typed = type != NULL && !g_regex_match_simple("\\bvoid$|\\)$", type, 0, 0);
    g_autofree char *first =
        typed && !on_device ? element_at(type, address, false) : g_strdup(pointee);
    gint64 length = typed ? tn_cuda_count_from(cuda, place, pointee, address) : -1;
    g_autofree char *printed = NULL;
    g_autofree char *bounds =
        length >= 0 ? g_strdup_printf("[%" G_GINT64_FORMAT "] ", length) : g_strdup("");

    if (typed && !on_device && length != 0 && !tn_cuda_can_name(cuda, place, first))
        printed = tn_cuda_print_numbers(cuda, place, pointee, length, *cuda->array_length);
    else if (typed)
        printed = list_elements(cuda, place, first, type, length, array);
    if (printed == NULL && on_device)
        return false;
    if (printed == NULL)
        printed = g_strdup(typed ? _("<cannot be read: it may have been freed>") : "");
    array->summary = g_strchomp(g_strdup_printf("0x%" G_GINT64_MODIFIER "x %s%s%s", address, bounds,
                                                on_device ? "" : _(label), printed));
    return true;
}

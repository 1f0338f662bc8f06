#include "debug/gdb/types.h"

#include <string.h>

static char **match(const char *pattern, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_DOTALL, 0);

    return g_strv_length(parts) > 1 ? g_steal_pointer(&parts) : NULL;
}

bool tn_gdb_read_number_type(const char *type, TnArray *array)
{
    static const struct {
        const char *pattern;
        TnElementKind kind;
        bool is_complex;
    } numbers[] = {
        {"float|double|long double|_Float\\d+|__fp16|__half|real(?:[(*].*)?|double precision",
         TN_ELEMENT_FLOAT},
        {"_?complex(?:[ (*].*)?|(?:std|thrust|cuda)::[\\w:]*complex<(?:float|double)>",
         TN_ELEMENT_FLOAT, true},
        {"[a-z ]*unsigned[a-z ]*|_?bool|logical(?:[(*].*)?|char(?:8|16|32)_t", TN_ELEMENT_UNSIGNED},
        {"(?:signed|char|short|int|long| )+|integer(?:[(*].*)?|wchar_t", TN_ELEMENT_SIGNED},
    };
    g_auto(GStrv) bare =
        match("^(?:const |volatile |_Atomic |(?:struct|class) (?=std::|thrust::|cuda::|__half))*"
              "([^[{&]+?)(?: \\[with .*}| {.*})? ?&*$",
              type);

    for (size_t i = 0; bare != NULL && i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *pattern = g_strdup_printf("^(?:%s)(?<![*])$", numbers[i].pattern);

        if (!g_regex_match_simple(pattern, bare[1], G_REGEX_CASELESS, 0))
            continue;
        g_free(array->type);
        array->type = g_strdup(bare[1]);
        array->kind = numbers[i].kind;
        array->is_complex = numbers[i].is_complex;
        return true;
    }
    return false;
}

static bool read_bounds(const char *text, TnDimension *dimension, GError **error)
{
    g_auto(GStrv) bounds = match("^(?:(-?\\d{1,18}):)?(-?\\d{1,18})$", text);

    if (bounds == NULL && strchr(text, '*') != NULL)
        return tn_fail(error,
                       "the array's size is unknown here\n"
                       "Give its first element and a count, as in a(1)@100.");
    if (bounds == NULL)
        return tn_fail(error, "the array is not allocated or associated");

    gint64 lower = *bounds[1] != '\0' ? g_ascii_strtoll(bounds[1], NULL, 10) : 1;
    gint64 upper = g_ascii_strtoll(bounds[2], NULL, 10);

    *dimension = (TnDimension){lower, (guint64)MAX(0, upper - lower + 1)};
    return true;
}

bool tn_gdb_read_fortran_type(const char *type, TnArray *array, GError **error)
{
    g_auto(GStrv) parts = match("^(?:REF TO -> \\( )?((?:real|integer|complex|logical)"
                                "(?:\\(kind=\\d+\\)|\\*\\d+)?)(?:, allocatable)? ?"
                                "(?:\\(([-0-9:,*]+)\\))?(?: \\))?$",
                                type);
    g_auto(GStrv) bounds = parts != NULL ? g_strsplit(parts[2], ",", TN_DIMENSIONS_MAX) : NULL;

    array->is_fortran = parts != NULL && tn_gdb_read_number_type(parts[1], array);
    for (int i = 0; array->is_fortran && bounds != NULL && bounds[i] != NULL; i++) {
        if (!read_bounds(bounds[i], &array->dimension[array->dimensions++], error))
            return false;
    }
    return true;
}

gint64 tn_gdb_read_array_length(const char *type)
{
    /* "double (*)[4]" is a pointer. */
    g_auto(GStrv) parts = match("(?:[ *]|\\(&&?\\))\\[(\\d{1,18})\\](?:\\[\\d+\\])*$", type);

    return parts != NULL ? g_ascii_strtoll(parts[1], NULL, 10) : -1;
}

bool tn_gdb_split_repetition(const char *expression, char **first, char **count)
{
    g_autofree char *text = g_strstrip(g_strdup(expression));

    for (char *start = text;; start = g_strstrip(start + 1)) {
        char *last = NULL;
        char *closed = NULL; /* where the first bracket does */
        int depth = 0;

        for (char *at = start; *at != '\0'; at++) {
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
            last = depth == 0 && *at == '@' ? at : last;
            closed = closed == NULL && depth == 0 ? at : closed;
        }
        if (last != NULL) {
            *first = g_strndup(start, (gsize)(last - start));
            *count = g_strdup(last + 1);
            return true;
        }
        if (*start != '(' || closed == NULL || closed[1] != '\0')
            return false;
        *closed = '\0';
    }
}

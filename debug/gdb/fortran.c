/* Ways round gdb's faults with Fortran. */
#include "debug/gdb/private.h"

#include <string.h>

/* Up to version 13, gdb takes these for its intrinsics even where they are variables or members. */
#define RESERVED_NAME                                                                              \
    "'[^']*'(*SKIP)(*F)|(?<![$\\w-])(rank|size|shape|kind|loc|mod|modulo|abs|floor|ceiling|cmplx|" \
    "lbound|ubound|allocated|associated)\\b(?!\\s*\\()"

/* Where the operand begins that ends at END, as in "cells(i+1)%inner". */
static const char *operand_before(const char *start, const char *end)
{
    for (int depth = 0; end > start; end--) {
        if (depth == 0 && end[-1] != ')' && !g_ascii_isalnum(end[-1])
            && strchr("_%:", end[-1]) == NULL)
            break;
        depth += (end[-1] == ')') - (end[-1] == '(');
    }
    return end;
}

static bool define(TnBackend *base, TnPlace place, const char *language, int number,
                   const char *object)
{
    g_autofree char *framed =
        g_strdup_printf("--frame %d --language %s \"$tunan_name%d = &%s\"",
                        tn_native_frame(place.frame), language, number, object);
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask_thread(base, place, NULL, "-data-evaluate-expression", framed);

    return reply != NULL;
}

/* Replaces the first such name with a pointer to its object, which C++ can take. Unlike C, that
 * sees a module's variables. */
static bool respell_first(TnBackend *base, TnPlace place, GString *text)
{
    g_auto(GStrv) parts =
        g_regex_split_simple(RESERVED_NAME, text->str, G_REGEX_CASELESS | G_REGEX_RAW, 0);

    if (g_strv_length(parts) < 2)
        return false;

    size_t at = strlen(parts[0]);
    bool is_member = g_str_has_suffix(parts[0], "%");
    bool is_qualified = g_str_has_suffix(parts[0], "::");
    size_t start = is_member || is_qualified
        ? (size_t)(operand_before(parts[0], parts[0] + at) - parts[0])
        : at;
    int number = ++tn_gdb_backend(base)->names;
    g_autofree char *name =
        g_ascii_strdown(text->str + (is_member ? at : start),
                        (gssize)((is_member ? 0 : at - start) + strlen(parts[1])));
    g_autofree char *owner =
        is_member ? g_strdup_printf("(%.*s)", (int)(at - 1 - start), parts[0] + start) : NULL;
    g_autofree char *member = g_strdup_printf("$tunan_name%d->%s", number, name);
    g_autofree char *pointed = g_strdup_printf("(*$tunan_name%d)", number);

    if ((is_member && !define(base, place, "fortran", number, owner))
        || !define(base, place, "c++", number, is_member ? member : name))
        return false;
    g_string_erase(text, (gssize)start, (gssize)(at - start + strlen(parts[1])));
    g_string_insert(text, (gssize)start, pointed);
    return true;
}

char *tn_gdb_respell(TnBackend *base, TnPlace place, const char *arguments)
{
    g_autoptr(GString) text = g_string_new(arguments);

    while (tn_gdb_backend(base)->extension == NULL && respell_first(base, place, text))
        continue;
    return strcmp(text->str, arguments) != 0 ? g_strdup(text->str) : NULL;
}

bool tn_gdb_has_reserved_name(const char *expression)
{
    return g_regex_match_simple(RESERVED_NAME, expression, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

char *tn_gdb_condition_in_cxx(const char *condition, GError **error)
{
    static const char *const words[][2] = {
        {".eq.", "=="},  {".ne.", "!="},   {"/=", "!="},    {".lt.", "<"},  {".le.", "<="},
        {".gt.", ">"},   {".ge.", ">="},   {".and.", "&&"}, {".or.", "||"}, {".not.", "!"},
        {".true.", "1"}, {".false.", "0"}, {"%", "."},
    };
    char *text = g_ascii_strdown(condition, -1);

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        g_auto(GStrv) parts = g_strsplit(text, words[i][0], -1);

        g_free(text);
        text = g_strjoinv(words[i][1], parts);
    }
    if (!g_regex_match_simple("\\w\\s*\\(|'|\\*\\*", text, G_REGEX_RAW, 0))
        return text;
    g_free(text);
    tn_fail(error,
            "this gdb mistakes a name in the condition, such as rank or size, for an intrinsic\n"
            "Leave out subscripts, calls, strings and powers, or choose the ranks with `focus`.");
    return NULL;
}

static bool is_fortran(TnBackend *base, TnPlace place)
{
    g_autoptr(TnMiRecord) reply = tn_gdb_backend(base)->extension == NULL
        ? tn_gdb_ask(base, place, NULL, "-stack-info-frame", " ")
        : NULL;
    const TnMiValue *frame = reply != NULL ? tn_mi_get(reply->results, "frame") : NULL;

    return g_strcmp0(tn_path_language(tn_mi_text(frame, "file")), "fortran") == 0;
}

bool tn_gdb_check_subscripts(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("([A-Za-z][\\w%:]*)\\(", expression, G_REGEX_RAW, 0);
    guint count = g_strv_length(parts) > 1 && is_fortran(base, place) ? g_strv_length(parts) : 0;

    for (guint i = 1; i < count; i += 2) {
        g_autoptr(TnArray) array = tn_gdb_array(base, place, parts[i], NULL);

        if (array != NULL && tn_array_reversed_bytes(array) > 0)
            return tn_fail(error,
                           "%s runs backwards, and gdb misplaces the parts of such an array\n"
                           "Name the whole array, with no subscript.",
                           parts[i]);
    }
    return true;
}

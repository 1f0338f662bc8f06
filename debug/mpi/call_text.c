#include "debug/mpi/call_text.h"

#include <stdbool.h>
#include <string.h>

TnSyntax tn_syntax_of(const char *path)
{
    if (g_regex_match_simple("(?i)\\.(f|for|ftn|f77)$", path, G_REGEX_RAW, 0))
        return TN_SYNTAX_FIXED_FORTRAN;
    return g_regex_match_simple("(?i)\\.(f\\d\\d|cuf)$", path, G_REGEX_RAW, 0) ? TN_SYNTAX_FORTRAN
                                                                               : TN_SYNTAX_C;
}

/* Comments, the marks of a continued line and all but the first quote of a string become blanks,
 * so that every offset and line stays as it was. */
static void blank_out(char *text, TnSyntax syntax)
{
    static const char *const patterns[] = {
        [TN_SYNTAX_C] = "//.*|(?s:/\\*.*?(\\*/|\\z))|\\\\$|([\"'])\\K(\\\\.|(?!\\2).)*\\2",
        [TN_SYNTAX_FORTRAN] = "!.*|&|([\"'])\\K.*?\\1",
        [TN_SYNTAX_FIXED_FORTRAN] = "^[cC*].*|^     \\S|!.*|([\"'])\\K.*?\\1",
    };
    g_autofree char *original = g_strdup(text);
    g_autoptr(GRegex) regex =
        g_regex_new(patterns[syntax], G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0, end = 0;

    for (g_regex_match(regex, original, 0, &match);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL)) {
        for (int i = start; i < end; i++)
            text[i] = text[i] == '\n' ? '\n' : ' ';
    }
}

/* TEXT follows an opening parenthesis. Returns the one that closes it, or NULL. */
static const char *split_arguments(const char *text, GPtrArray *arguments)
{
    const char *start = text;

    for (int depth = 0; *text != '\0' && strchr("\"'#", *text) == NULL; text++) {
        if (depth == 0 && (*text == ',' || *text == ')')) {
            char *argument = g_strndup(start, (gsize)(text - start));

            g_ptr_array_add(arguments, g_strstrip(g_strdelimit(argument, "\n", ' ')));
            start = text + 1;
        }
        if (depth == 0 && *text == ')')
            return text;
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    }
    return NULL;
}

static guint line_at(const char *text, const char *place)
{
    guint line = 0;

    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

char **tn_call_arguments(char *const *lines, guint index, TnSyntax syntax, const char *name)
{
    g_autofree char *text = g_strjoinv("\n", (char **)lines);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\s*\\(", escaped);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | (syntax != TN_SYNTAX_C ? G_REGEX_CASELESS : 0), 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_auto(GStrv) found = NULL;
    int start = 0, end = 0;

    blank_out(text, syntax);
    for (g_regex_match(regex, text, 0, &match);
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL)) {
        g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
        const char *close = split_arguments(text + end, arguments);

        if (line_at(text, text + start) > index || (close != NULL && line_at(text, close) < index))
            continue;
        if (close == NULL || found != NULL)
            return NULL;
        g_ptr_array_add(arguments, NULL);
        found = g_strdupv((char **)arguments->pdata);
    }
    return g_steal_pointer(&found);
}

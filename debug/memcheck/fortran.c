#include "debug/memcheck/fortran.h"

#include "base/file.h"

#include <string.h>

enum {
    LARGEST_SOURCE = 16 << 20,
    FLAGS = G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE
};

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, (GRegexCompileFlags)FLAGS, 0, NULL);

    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL) ?: g_strdup("");
}

/* The source with no comments or continuations. *START is where LINE's statement begins in it. */
static char *join_lines(const char *source, int line, size_t *start)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    GString *text = g_string_new(NULL);
    size_t begun = 0;

    for (int i = 0; lines[i] != NULL; i++) {
        *strchrnul(lines[i], '!') = '\0';
        g_strstrip(lines[i]);
        if (i + 1 == line)
            *start = begun;
        if (*lines[i] == '\0' && begun < text->len)
            continue;
        if (g_str_has_suffix(g_string_append(text, lines[i] + (*lines[i] == '&'))->str, "&"))
            g_string_truncate(text, text->len - 1);
        else
            begun = g_string_append_c(text, '\n')->len;
    }
    *start = MIN(*start, text->len);
    return g_string_free(text, FALSE);
}

static bool is_declared(const char *text, const char *attribute, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b[^;\\n]*\\b%s\\b", attribute, name);

    return g_regex_match_simple(pattern, text, (GRegexCompileFlags)FLAGS, 0);
}

/* "a, grid%cells, stat=s" for "if (x) allocate(a(n), grid(i)%cells(n, 2), stat=s)". */
static char *list_objects(const char *statement)
{
    g_autofree char *marked = replace(statement, "\\ballocate\\s*\\(", "{");
    g_autofree char *flat = replace(marked, "\\((?:[^(){]++|(?R))*\\)|\\s", "");
    g_auto(GStrv) parts = g_regex_split_simple(strchr(flat, '{') != NULL ? "\\{(?:[^)]*::)?([^)]*)"
                                                                         : "(?:^|;)([\\w%]+)=(?!>)",
                                               flat, G_REGEX_RAW, 0);
    GString *objects = g_string_new(NULL);

    for (guint i = 1; i < g_strv_length(parts); i += 2)
        g_string_append_printf(objects, "%s%s", i > 1 ? "," : "", parts[i]);
    return g_string_free(objects, FALSE);
}

bool tn_fortran_allocates_no_pointer(const char *source, int line)
{
    size_t start = G_MAXSIZE;
    g_autofree char *text = join_lines(source, line, &start);
    g_autofree char *statement = g_strndup(text + start, strcspn(text + start, "\n"));
    g_autofree char *list = list_objects(statement);
    g_auto(GStrv) objects = g_strsplit(list, ",", -1);
    int allocatable = 0;

    for (char **object = objects; *object != NULL; object++) {
        g_autofree char *name = replace(*object, ".*%", "");

        if (strchr(*object, '=') != NULL)
            continue;
        if (!g_regex_match_simple("^\\w+$", name, G_REGEX_RAW, 0)
            || !is_declared(text, "allocatable", name) || is_declared(text, "pointer", name))
            return false;
        allocatable++;
    }
    return allocatable > 0;
}

bool tn_fortran_cannot_leak(const char *path, int line)
{
    g_autofree char *source = g_regex_match_simple("\\.[fF](\\d\\d)?$", path, G_REGEX_RAW, 0)
            && g_file_test(path, G_FILE_TEST_IS_REGULAR)
        ? tn_read_file(path, LARGEST_SOURCE, NULL, NULL)
        : NULL;

    return source != NULL && tn_fortran_allocates_no_pointer(source, line);
}

#include "base/columns.h"

/* Moves past a character, and returns its columns. A byte that is not UTF-8 takes one. */
static int take_character(const char **text)
{
    gunichar character = g_utf8_get_char_validated(*text, -1);

    if (!g_unichar_validate(character)) {
        ++*text;
        return 1;
    }
    *text = g_utf8_next_char(*text);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int tn_text_width(const char *text)
{
    int width = 0;

    while (*text != '\0')
        width += take_character(&text);
    return width;
}

size_t tn_text_fit(const char *text, int columns)
{
    const char *end = text;

    for (const char *next = text; *next != '\0'; end = next) {
        columns -= take_character(&next);
        if (columns < 0)
            break;
    }
    return (size_t)(end - text);
}

void tn_append_padded(GString *line, const char *text, int width)
{
    int gap = MAX(ABS(width) - tn_text_width(text), 0);

    g_string_append_printf(line, "%*s%s%*s", width > 0 ? gap : 0, "", text, width < 0 ? gap : 0,
                           "");
}

void tn_append_row(GString *text, const int *widths, ...)
{
    va_list cells;

    va_start(cells, widths);
    const char *cell = va_arg(cells, const char *);
    for (const char *next; (next = va_arg(cells, const char *)) != NULL; cell = next) {
        tn_append_padded(text, cell, *widths++);
        g_string_append(text, "  ");
    }
    va_end(cells);
    g_string_append_printf(text, "%s\n", cell);
}

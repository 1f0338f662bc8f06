#include "debug/memcheck/log.h"

char **tn_check_match(const char *pattern, const char *line)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, line, G_REGEX_RAW, 0);

    return g_strv_length(parts) > 1 ? g_steal_pointer(&parts) : NULL;
}

gint64 tn_check_number(const char *text)
{
    const gint64 largest = G_GINT64_CONSTANT(1) << 48;
    gint64 number = 0;

    for (; (g_ascii_isdigit(*text) || *text == ',') && number < largest; text++)
        number = *text == ',' ? number : number * 10 + (*text - '0');
    return number;
}

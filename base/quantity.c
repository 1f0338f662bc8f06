#include "base/quantity.h"

#include <string.h>

#define NUMBER "([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)"

static bool has_form(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Not strtod() on the rest of the text, which would read on in "1e" or "0x". */
static double take_number(const char **text)
{
    g_autofree char *digits = g_strndup(*text, strspn(*text, G_CSET_DIGITS "."));

    *text += strlen(digits);
    *text += strspn(*text, " ");
    return g_ascii_strtod(digits, NULL);
}

static double take_time_unit(const char **text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"min", 60}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    size_t i = 0;

    while (g_ascii_strncasecmp(*text, units[i].name, strlen(units[i].name)) != 0)
        i++;
    *text += strlen(units[i].name);
    *text += strspn(*text, " ");
    return units[i].seconds;
}

bool tn_parse_duration(const char *text, double unit, double *seconds)
{
    if (has_form("^" NUMBER "(e[+-]?[0-9]{1,2})?\\z", text)) {
        *seconds = g_ascii_strtod(text, NULL) * unit;
        return true;
    }
    if (!has_form("^(" NUMBER " ?(ms|min|[smhd]) ?){1,5}\\z", text))
        return false;
    for (*seconds = 0; *text != '\0';) {
        double number = take_number(&text);

        *seconds += number * take_time_unit(&text);
    }
    return true;
}

bool tn_parse_size(const char *text, guint64 *bytes)
{
    static const char units[] = "KMGT";

    if (!has_form("^" NUMBER " ?([KMGT]i?)?B?\\z", text))
        return false;

    double number = take_number(&text);
    const char *unit = *text != '\0' ? strchr(units, g_ascii_toupper(*text)) : NULL;
    for (const char *power = units; unit != NULL && power <= unit; power++)
        number *= g_ascii_tolower(text[1]) == 'i' ? 1024 : 1000;
    *bytes = (guint64)MIN(number, 1e18);
    return true;
}

#include "debug/effects.h"

#define QUOTED "\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'"

static const char *way_out(void)
{
    return _("What is evaluated at every stop may only read. Run it once in the console.");
}

/* Whether SUSPECT matches anywhere but in quotes and in what is INNOCENT. */
static bool has(const char *expression, const char *suspect, const char *innocent)
{
    g_autofree char *pattern =
        g_strdup_printf("(?:" QUOTED "|%s)(*SKIP)(*FAIL)|%s", innocent, suspect);

    return g_regex_match_simple(pattern, expression, G_REGEX_RAW, 0);
}

bool tn_check_no_assignment(const char *expression, bool is_fortran, GError **error)
{
    bool assigns = is_fortran ? has(expression, "=", "[=!<>/]=")
                              : has(expression, "=|\\+\\+|--|<<=|>>=|^\\s*del\\s", "[=!<>]=");

    return !assigns
        || tn_fail_as(error, TN_ERROR_USAGE, "it would change the program\n%s", way_out());
}

bool tn_check_no_call(const char *expression, GError **error)
{
    return !has(expression, "[\\w\\])]\\s*\\(",
                "(?<![\\w.])(?:len|not|and|or|in|if|else)\\s*\\(|\\.(?:size|length)\\(\\)")
        || tn_refuse_call(error);
}

bool tn_refuse_call(GError **error)
{
    return tn_fail_as(error, TN_ERROR_USAGE,
                      "it calls a function, which could change the program\n%s", way_out());
}

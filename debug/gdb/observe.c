/* Evaluating without changing the program. Only gdb can tell a call from a cast, from an element
 * of a Fortran array or from an operator of C++, so it is told to make none. */
#include "debug/effects.h"
#include "debug/gdb/private.h"

#include <string.h>

static bool is_in_fortran(TnBackend *base, TnPlace place)
{
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, NULL, "-interpreter-exec", "console \"show language\"");

    return reply != NULL && strstr(tn_gdb_console(tn_gdb_backend(base)->gdb), "fortran") != NULL;
}

/* A variable object would only be left without a value, and not say why. */
static void try_without_calls(TnBackend *base, TnPlace place, const char *expression,
                              GError **error)
{
    g_autoptr(TnGdbSettings) settings =
        tn_gdb_set_for_now(base, (const char *[]){"may-call-functions off", NULL});

    g_free(base->ops->evaluate(base, place, expression, error));
}

/* It goes through the ops, which an extension may have replaced. */
TnVariable *tn_gdb_observe(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    g_autoptr(GError) trouble = NULL;

    if (!tn_check_no_assignment(expression, false, NULL)
        && !tn_check_no_assignment(expression, is_in_fortran(base, place), error))
        return NULL;
    if (!g_regex_match_simple("^\\w+\\z", expression, G_REGEX_RAW, 0))
        try_without_calls(base, place, expression, &trouble);
    if (trouble != NULL && strstr(trouble->message, "may-call-functions") != NULL) {
        tn_refuse_call(error);
        return NULL;
    }
    /* What is too large to print whole still makes a tree. */
    if (trouble != NULL && strstr(trouble->message, "max-value-size") == NULL) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    return base->ops->inspect(base, place, expression, error);
}

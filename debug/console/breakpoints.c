#include "debug/console/private.h"

#include <string.h>

static void describe(const TnBreakpoint *breakpoint, GString *answer)
{
    g_autofree char *text = tn_breakpoint_format(breakpoint);
    g_autofree char *file = breakpoint->path != NULL ? g_path_get_basename(breakpoint->path) : NULL;
    g_autofree char *ranks = breakpoint->ranks != NULL ? tn_ranks_format(breakpoint->ranks) : NULL;

    g_string_append_printf(
        answer, breakpoint->kind == TN_BREAK_CODE ? _("Breakpoint %d: %s") : _("Watchpoint %d: %s"),
        breakpoint->id, text);
    if (file != NULL)
        g_string_append_printf(answer, " (%s:%d)", file, breakpoint->line);
    if (ranks != NULL)
        g_string_append_printf(answer, _(", for [%s]"), ranks);
    g_string_append(answer,
                    breakpoint->pending ? _(", pending until code that has it is loaded\n") : "\n");
}

/* A bare line number is in the file where the first stopped rank in focus is. */
static void name_file(const TnCall *call, TnBreakpoint *breakpoint)
{
    g_autoptr(TnRanks) stopped =
        tn_session_ranks(call->session, call->console->focus, TN_DEBUGGEE_STOPPED);

    if (!g_ascii_string_to_unsigned(breakpoint->location, 10, 1, G_MAXINT, NULL, NULL)
        || tn_ranks_first(stopped) < 0)
        return;

    TnPlace place = tn_session_debuggee(call->session, tn_ranks_first(stopped))->place;
    g_autoptr(GPtrArray) frames = TN_ASK(call->session, stack, place, 1, true, NULL);
    const TnFrame *frame = frames != NULL && frames->len > 0 ? frames->pdata[0] : NULL;

    if (frame == NULL || frame->file == NULL)
        return;

    g_autofree char *line = breakpoint->location;

    breakpoint->location = g_strconcat(frame->file, ":", line, NULL);
}

bool tn_console_break(const TnCall *call, GError **error)
{
    if (*call->argument == '\0' && call->variant == TN_BREAK_CODE)
        return tn_fail(error, "%s what? Give a function or FILE:LINE.", call->line);
    if (*call->argument == '\0')
        return tn_fail(error, "%s what? Give an expression.", call->line);

    TnBreakpoint *breakpoint = tn_breakpoint_parse((TnBreakKind)call->variant, call->argument);

    if (breakpoint->kind == TN_BREAK_CODE)
        name_file(call, breakpoint);
    if (call->console->focus != NULL)
        breakpoint->ranks = tn_ranks_copy(call->console->focus);
    if (!tn_session_add_breakpoint(call->session, breakpoint, error))
        return false;
    describe(breakpoint, call->answer);
    return true;
}

bool tn_console_delete(const TnCall *call, GError **error)
{
    const GPtrArray *all = call->session->breakpoints;
    g_auto(GStrv) words = g_strsplit_set(call->argument, " ,", -1);

    while (*call->argument == '\0' && all->len > 0) {
        if (!tn_session_remove_breakpoint(call->session, ((TnBreakpoint *)all->pdata[0])->id,
                                          error))
            return false;
    }
    for (char **word = words; *word != NULL; word++) {
        guint64 id = 0;

        if (**word == '\0')
            continue;
        if (!g_ascii_string_to_unsigned(*word, 10, 1, G_MAXINT, &id, NULL))
            return tn_fail(error, "%s is not a breakpoint's number\n`breakpoints` lists them.",
                           *word);
        if (!tn_session_remove_breakpoint(call->session, (int)id, error))
            return false;
    }
    return true;
}

bool tn_console_breakpoints(const TnCall *call, GError **error)
{
    const GPtrArray *all = call->session->breakpoints;

    for (guint i = 0; i < all->len; i++)
        describe(all->pdata[i], call->answer);
    if (all->len == 0)
        g_string_append(call->answer, _("No breakpoints.\n"));
    return true;
}

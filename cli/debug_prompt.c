#include "cli/debug_prompt.h"

#include "base/interrupt.h"
#include "cli/line_editor.h"
#include "cli/render.h"
#include "debug/channel.h"
#include "debug/console/console.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

/* How long after one rank stops the prompt waits for the next, which may be waiting for that one.
 * A script can't look before it goes on, so it waits longer. */
static const double STRAGGLER_SECONDS = 2;
static const double SCRIPT_STRAGGLER_SECONDS = 5;

typedef struct {
    TnConsole console;
    TnLineEditor *editor;
    char *repeated; /* what an empty line does */
} Prompt;

static void say(GString *text)
{
    tn_print(stdout, text->str);
    fflush(stdout);
    g_string_truncate(text, 0);
}

static bool announce(Prompt *prompt, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    tn_session_drain(prompt->console.session);

    bool announced = tn_console_announce(&prompt->console, text, error);

    say(text);
    return announced;
}

static guint count_stops(const TnSession *session)
{
    guint count = 0;

    for (const GList *link = session->happenings.head; link != NULL; link = link->next)
        count += ((const TnHappening *)link->data)->kind == TN_HAPPENING_STOPPED;
    return count;
}

/* With TIMEOUT of 0, waits for every rank in focus. */
static bool await_focus(Prompt *prompt, double timeout, GError **error)
{
    TnSession *session = prompt->console.session;
    gint64 deadline = TN_NO_DEADLINE;
    guint stops = 0;

    do {
        if (timeout > 0 && count_stops(session) > stops) {
            stops = count_stops(session);
            deadline = tn_deadline(timeout);
        }
    } while (tn_session_any(session, prompt->console.focus, TN_DEBUGGEE_RUNNING)
             && session->failure == NULL && tn_poll_until(deadline));
    if (!tn_session_check(session, error) || !announce(prompt, error))
        return false;

    g_autoptr(TnRanks) running =
        tn_session_ranks(session, prompt->console.focus, TN_DEBUGGEE_RUNNING);
    g_autofree char *list = tn_ranks_format(running);
    g_autoptr(GString) text = g_string_new(NULL);

    if (*list != '\0')
        g_string_printf(
            text, _("[%s] still running: `wait` waits for them, and `interrupt` stops them\n"),
            list);
    say(text);
    return true;
}

static bool execute(Prompt *prompt, const char *line, GError **error)
{
    TnSession *session = prompt->console.session;
    g_autoptr(TnRanks) stopped = tn_session_ranks(session, NULL, TN_DEBUGGEE_STOPPED);
    g_autoptr(GString) answer = g_string_new(NULL);
    double timeout =
        tn_line_editor_is_terminal(prompt->editor) ? STRAGGLER_SECONDS : SCRIPT_STRAGGLER_SECONDS;

    if (strcmp(line, "wait") == 0)
        return await_focus(prompt, 0, error);
    if (!tn_console_execute(&prompt->console, line, answer, error))
        return false;
    if (strcmp(line, "help") == 0)
        g_string_prepend(
            answer,
            _("  quit                   end the job, or let go of one that was attached to\n"
              "  wait                   wait until no rank in focus is running\n"));

    /* Some of gdb's own commands, such as `until`, resume too. */
    bool resumed =
        tn_console_resumes(line) || tn_session_any(session, stopped, TN_DEBUGGEE_RUNNING);

    if (!resumed && !announce(prompt, error))
        return false;
    say(answer);
    return !resumed || await_focus(prompt, timeout, error);
}

/* Only what ends the session is passed up. */
static bool carry_out(Prompt *prompt, const char *line, GError **error)
{
    TnSession *session = prompt->console.session;
    g_autoptr(GError) cause = NULL;

    if (execute(prompt, line, &cause))
        return true;
    while (tn_interrupt_signal() == SIGINT) {
        tn_clear_interrupt();
        g_clear_error(&cause);
        putchar('\n');
        if (!tn_session_any(session, prompt->console.focus, TN_DEBUGGEE_RUNNING)
            || execute(prompt, "interrupt", &cause))
            return true;
    }
    if (!tn_session_check(session, error))
        return false;
    tn_render_error(cause->message);
    return true;
}

static bool has_news(void *data)
{
    const TnSession *session = data;

    return session->happenings.length > 0 || session->failure != NULL;
}

static char *read_command(Prompt *prompt, TnLineOutcome *outcome)
{
    g_autofree char *ranks =
        prompt->console.focus != NULL ? tn_ranks_format(prompt->console.focus) : g_strdup("all");
    g_autofree char *label =
        g_strdup_printf(prompt->console.session->is_job ? "(tunan %s) " : "(tunan) ", ranks);
    char *line =
        tn_line_editor_read(prompt->editor, label, has_news, prompt->console.session, outcome);

    if (line == NULL || !tn_line_editor_is_terminal(prompt->editor))
        return line;
    if (*line == '\0' && prompt->repeated != NULL) {
        g_free(line);
        return g_strdup(prompt->repeated);
    }
    g_free(prompt->repeated);
    prompt->repeated = tn_console_resumes(line) ? g_strdup(line) : NULL;
    return line;
}

static bool converse(Prompt *prompt, GError **error)
{
    static const char *const farewells[] = {"quit", "q", "exit", "detach", "kill", NULL};
    TnSession *session = prompt->console.session;

    while (carry_out(prompt, "", error)) {
        TnLineOutcome outcome = TN_LINE_ENDED;
        g_autofree char *line = tn_session_is_over(session) ? NULL : read_command(prompt, &outcome);
        const char *other_way = session->attached ? "kill" : "detach";

        if (g_strcmp0(line, other_way) == 0)
            tn_render_error(
                session->attached
                    ? _("tunan does not end a job that it attached to\n`quit` lets go of it.")
                    : _("a job that tunan launched cannot go on without it\n`quit` ends it."));
        else if (outcome == TN_LINE_ENDED || (line != NULL && g_strv_contains(farewells, line)))
            return true;
        else if (line != NULL && !carry_out(prompt, line, error))
            return false;
    }
    return false;
}

bool tn_debug_prompt(TnSession *session, GError **error)
{
    Prompt prompt = {{session}, tn_line_editor_new("debug-history", session->events)};
    bool done = converse(&prompt, error);

    tn_line_editor_free(prompt.editor);
    tn_console_clear(&prompt.console);
    g_free(prompt.repeated);
    return done;
}

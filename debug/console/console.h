/* The command language of a job: one line acts on every rank in focus, and equal answers fold.
 * The prompt and an editor's debug console both speak it. */
#pragma once

#include "debug/console/state.h"
#include "debug/survey.h"

void tn_console_clear(TnConsole *console);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnConsole, tn_console_clear)

/* Carries out LINE and appends its answer. A command that resumes ranks does not wait for them.
 * What is not a command of ours goes to the debugger. */
bool tn_console_execute(TnConsole *console, const char *line, GString *answer, GError **error);

/* Whether LINE is a command that resumes ranks. */
bool tn_console_resumes(const char *line);

/* Takes all that has happened, and appends it, folded. Crashes come first. */
bool tn_console_announce(TnConsole *console, GString *answer, GError **error);

/* "breakpoint 2, solve at heat.c:41": why and where a rank has stopped. */
char *tn_stop_describe(const TnStop *stop, const TnFrame *frame);

/* Appends each command's usage and summary. */
void tn_console_help(GString *answer);

/* Takes {line}, one of the debugger's own. */
extern const TnQuestion tn_question_command;

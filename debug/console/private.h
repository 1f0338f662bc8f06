/* What the console's files share. */
#pragma once

#include "debug/console/state.h"
#include "debug/fold.h"
#include "debug/survey.h"

typedef struct {
    TnConsole *console;
    TnSession *session;
    const char *line;
    const char *argument; /* what follows the command's name; never NULL */
    int variant;          /* from the command's row in the table */
    GString *answer;
} TnCall;

/* One stopped rank's answer. */
typedef char *(*TnConsoleQuestion)(const TnCall *call, TnPlace *place, GError **error);

/* Fails if every rank in focus has exited, and says which are running. */
bool tn_console_check_focus(const TnCall *call, GError **error);

/* Puts QUESTION to each stopped rank in focus. A rank's refusal is its answer. */
bool tn_console_ask_all(const TnCall *call, TnConsoleQuestion question, GError **error);

/* With its ranks in front of each answer, if the session is a job. */
void tn_console_append_fold(const TnSession *session, TnFold *fold, GString *answer);

/* The frame and its source line. */
char *tn_console_show_frame(const TnFrame *frame, const char *heading);

bool tn_console_break(const TnCall *call, GError **error);
bool tn_console_delete(const TnCall *call, GError **error);
bool tn_console_breakpoints(const TnCall *call, GError **error);

bool tn_console_stacks(const TnCall *call, GError **error);
bool tn_console_waits(const TnCall *call, GError **error);
bool tn_console_print(const TnCall *call, GError **error);
bool tn_console_locals(const TnCall *call, GError **error);
bool tn_console_stats(const TnCall *call, GError **error);
bool tn_console_export(const TnCall *call, GError **error);
bool tn_console_frame(const TnCall *call, GError **error);
bool tn_console_thread(const TnCall *call, GError **error);
bool tn_console_list(const TnCall *call, GError **error);
bool tn_console_pass_on(const TnCall *call, GError **error);

bool tn_console_kernels(const TnCall *call, GError **error);
bool tn_console_items(const TnCall *call, GError **error);
bool tn_console_device_focus(const TnCall *call, GError **error);
bool tn_console_buffers(const TnCall *call, GError **error);
bool tn_console_scope(const TnCall *call, GError **error);
bool tn_console_registers(const TnCall *call, GError **error);
bool tn_console_findings(const TnCall *call, GError **error);
bool tn_console_array_length(const TnCall *call, GError **error);

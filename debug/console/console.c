#include "debug/console/console.h"
#include "debug/console/private.h"

#include <string.h>

typedef struct {
    const char *names; /* separated by commas, the usual one first */
    const char *usage;
    const char *summary; /* NULL for one that the row before it covers */
    bool (*run)(const TnCall *call, GError **error);
    int variant;
} ConsoleCommand;

void tn_console_clear(TnConsole *console)
{
    g_clear_pointer(&console->focus, tn_ranks_free);
}

void tn_console_append_fold(const TnSession *session, TnFold *fold, GString *answer)
{
    if (session->is_job) {
        tn_fold_format(fold, answer);
        return;
    }
    for (guint i = 0; i < fold->answers->len; i++) {
        const char *text = ((const TnAnswer *)fold->answers->pdata[i])->text;

        g_string_append_printf(answer, "%s%s", text,
                               *text == '\0' || g_str_has_suffix(text, "\n") ? "" : "\n");
    }
}

static bool focus(const TnCall *call, GError **error)
{
    int last = tn_session_size(call->session) - 1;
    bool all = *call->argument == '\0' || strcmp(call->argument, "all") == 0;
    g_autoptr(TnRanks) ranks = all ? NULL : tn_ranks_parse(call->argument, error);

    if (!all && ranks == NULL)
        return false;
    if (!all && tn_ranks_after(ranks, last) >= 0)
        return tn_fail(error, "there is no rank %d: the job has ranks 0-%d",
                       tn_ranks_after(ranks, last), last);
    tn_console_clear(call->console);
    call->console->focus = g_steal_pointer(&ranks);
    return true;
}

static bool resume(const TnCall *call, GError **error)
{
    if (*call->argument != '\0')
        return tn_fail(error, "this command takes no argument here");
    if (!tn_session_any(call->session, call->console->focus, TN_DEBUGGEE_STOPPED)
        && !tn_session_any(call->session, call->console->focus, TN_DEBUGGEE_RUNNING))
        return tn_fail(error,
                       "every rank in focus has exited\n`focus all` selects the others too.");
    return tn_session_resume(call->session, call->console->focus, (TnResume)call->variant, error);
}

static bool interrupt(const TnCall *call, GError **error)
{
    return tn_session_halt(call->session, call->console->focus, error)
        && (!call->session->is_job || tn_console_waits(call, error));
}

static bool status(const TnCall *call, GError **error)
{
    static const char *const states[] = {N_("starting"), N_("stopped"), N_("running"), N_("exited"),
                                         N_("no core dump")};
    g_autoptr(TnFold) fold = tn_fold_new();

    for (int rank = 0; rank < tn_session_size(call->session); rank++) {
        const TnDebuggee *debuggee = tn_session_debuggee(call->session, rank);
        g_autofree char *text =
            g_strjoin(tn_colon(), _(states[debuggee->state]),
                      debuggee->state == TN_DEBUGGEE_STOPPED
                          ? tn_stop_reason_translate(tn_stop_reason_name(debuggee->stop->reason))
                          : NULL,
                      NULL);

        tn_fold_add(fold, rank, text);
    }
    tn_console_append_fold(call->session, fold, call->answer);
    return true;
}

static bool help(const TnCall *call, GError **error)
{
    if (*call->argument != '\0')
        return tn_console_pass_on(call, error);
    tn_console_help(call->answer);
    return true;
}

static const ConsoleCommand commands[] = {
    {"focus", "focus RANKS|all", N_("act on these ranks from now on, as in 0-3,7"), focus},
    {"status,ranks", "status", N_("which ranks are stopped, running and ended"), status},
    {"break,b,br", "break PLACE [if COND]",
     N_("stop the ranks in focus at a function or FILE:LINE"), tn_console_break, TN_BREAK_CODE},
    {"watch", "watch EXPR [if COND]", N_("stop when it changes; also rwatch and awatch"),
     tn_console_break, TN_BREAK_WRITE},
    {"rwatch", NULL, NULL, tn_console_break, TN_BREAK_READ},
    {"awatch", NULL, NULL, tn_console_break, TN_BREAK_ACCESS},
    {"breakpoints,info breakpoints,info break,info b,i b", "breakpoints",
     N_("list the breakpoints and watchpoints"), tn_console_breakpoints},
    {"delete,d", "delete [NUMBER...]", N_("remove these breakpoints, or all"), tn_console_delete},
    {"continue,cont,c,run,r", "continue", N_("run until they stop; Ctrl-C interrupts"), resume,
     TN_RESUME_CONTINUE},
    {"next,n", "next, step, finish", N_("as in gdb; also nexti and stepi"), resume, TN_RESUME_NEXT},
    {"step,s", NULL, NULL, resume, TN_RESUME_STEP},
    {"finish,fin", NULL, NULL, resume, TN_RESUME_FINISH},
    {"nexti,ni", NULL, NULL, resume, TN_RESUME_NEXT_INSTRUCTION},
    {"stepi,si", NULL, NULL, resume, TN_RESUME_STEP_INSTRUCTION},
    {"interrupt", "interrupt", N_("stop the ranks that are running"), interrupt},
    {"waits", "waits", N_("which MPI call each rank is in, and whom it waits for"),
     tn_console_waits},
    {"backtrace,bt,where", "backtrace [all]",
     N_("one tree of the stacks; with all, of helper threads too"), tn_console_stacks},
    {"print,p", "print[/FORMAT] EXPR", N_("one line for each distinct value"), tn_console_print},
    {"locals,info locals", "locals", N_("print each argument and local variable"),
     tn_console_locals},
    {"compare", "compare EXPR", N_("group the ranks by its whole value, and say where they differ"),
     tn_console_print, true},
    {"stats", "stats EXPR", N_("an array's minimum, maximum, mean, NaNs and infinities"),
     tn_console_stats},
    {"export", "export EXPR FILE", N_("write an array as .npy or .csv, one file for each rank"),
     tn_console_export},
    {"frame,f", "frame N, up, down", N_("choose each rank's frame, 0 being the innermost"),
     tn_console_frame, 0},
    {"up", NULL, NULL, tn_console_frame, 1},
    {"down", NULL, NULL, tn_console_frame, -1},
    {"thread,threads,info threads", "thread [N]", N_("choose each rank's Nth thread, or list them"),
     tn_console_thread},
    {"list,l", "list", N_("the source around each rank's line"), tn_console_list},
    {"registers", "registers [GROUP]", N_("the current thread's registers"), tn_console_registers},
    {"scope,scopes", "scope [NAME]", N_("list or show further variables, such as shared memory"),
     tn_console_scope},
    {"kernels", "kernels", N_("the kernels on the device"), tn_console_kernels},
    {"items,blocks,work-items", "blocks, work-items", N_("where the kernel's threads are"),
     tn_console_items},
    {"kernel,block,group,work-group,item", "block X,Y,Z thread X",
     N_("choose a thread; `kernel N` may come first"), tn_console_device_focus},
    {"work-item,workitem,wi", "work-item X,Y,Z", N_("choose a work-item by its global id"),
     tn_console_device_focus},
    {"buffers,buffer", "buffer [NAME [I [N]]]",
     N_("what the kernel has changed, or N elements from I on"), tn_console_buffers},
    {"findings", "findings", N_("invalid accesses and races so far"), tn_console_findings},
    {"set array-length", "set array-length N", N_("how many elements are shown"),
     tn_console_array_length},
    {"help,h", "help [TOPIC]", N_("this list, or gdb's help on a topic"), help},
};

void tn_console_help(GString *answer)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].summary != NULL)
            g_string_append_printf(answer, "  %-23s%s\n", commands[i].usage,
                                   _(commands[i].summary));
    }
    g_string_append(answer, _("Any other command goes to the debugger, for each rank in focus.\n"));
}

static const ConsoleCommand *find_command(const char *line, const char **argument)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(GStrv) names = g_strsplit(commands[i].names, ",", -1);

        for (char **name = names; *name != NULL; name++) {
            const char *rest = g_str_has_prefix(line, *name) ? line + strlen(*name) : NULL;

            if (rest != NULL && strchr(" \t/", *rest) != NULL) {
                *argument = rest + strspn(rest, " \t");
                return &commands[i];
            }
        }
    }
    *argument = "";
    return NULL;
}

static bool names_a_scope(TnSession *session, const char *line)
{
    const TnDebuggee *first = tn_session_debuggee(session, 0);
    g_autoptr(GPtrArray) scopes =
        first->state == TN_DEBUGGEE_STOPPED ? tn_session_scopes(session, first->place) : NULL;

    for (guint i = 0; scopes != NULL && i < scopes->len; i++) {
        if (g_ascii_strcasecmp(((const TnScope *)scopes->pdata[i])->name, line) == 0)
            return true;
    }
    return false;
}

bool tn_console_resumes(const char *line)
{
    const char *argument = NULL;
    const ConsoleCommand *command = find_command(line, &argument);

    return command != NULL && command->run == resume;
}

bool tn_console_execute(TnConsole *console, const char *line, GString *answer, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(line));
    TnCall call = {console, console->session, trimmed, .answer = answer};
    const ConsoleCommand *command = find_command(trimmed, &call.argument);

    if (*trimmed == '\0' || *trimmed == '#')
        return true;
    call.variant = command != NULL ? command->variant : 0;
    if (command == NULL && names_a_scope(console->session, trimmed)) {
        call.argument = trimmed;
        return tn_console_scope(&call, error);
    }
    return (command != NULL ? command->run : tn_console_pass_on)(&call, error);
}

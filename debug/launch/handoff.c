#include "debug/launch/handoff.h"

#include "base/file.h"
#include "debug/launch/emulator.h"
#include "debug/launch/remote.h"
#include "debug/memcheck/setup.h"
#include "debug/model.h"

#include <string.h>

static const TnSpawn on_our_streams = {
    .input = {TN_STREAM_INHERIT}, .output = {TN_STREAM_INHERIT}, .errors = {TN_STREAM_INHERIT}};

/* Replaces BREAKPOINTS with the enabled ones in a file of gdb's `save breakpoints`. */
static void read_saved_breakpoints(const char *script, GPtrArray *breakpoints)
{
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    bool in_ours = false;

    g_ptr_array_set_size(breakpoints, 0);
    for (char **line = lines; *line != NULL; line++) {
        if (strstr(*line, TN_SANITIZER_HOOK) != NULL) {
            in_ours = false;
            continue;
        }

        char **last = in_ours ? (char **)&breakpoints->pdata[breakpoints->len - 1] : NULL;
        /* From gdb 18 on, "with breakpoint pending on -- " comes first. */
        const char *setting = g_str_has_prefix(*line, "with ") ? strstr(*line, " -- ") : NULL;
        const char *command = setting != NULL ? setting + strlen(" -- ") : *line;

        if (g_str_has_prefix(command, "break ") && command[strlen("break ")] != '*') {
            g_ptr_array_add(breakpoints, g_strdup(command + strlen("break ")));
            in_ours = true;
        } else if (in_ours && g_str_has_prefix(*line, "  condition $bpnum ")) {
            g_autofree char *location = *last;

            *last = g_strconcat(location, " if ", *line + strlen("  condition $bpnum "), NULL);
        } else if (in_ours && strcmp(*line, "disable $bpnum") == 0) {
            g_ptr_array_remove_index(breakpoints, breakpoints->len - 1);
            in_ours = false;
        } else if (**line != ' ') {
            in_ours = false;
        }
    }
}

/* With nothing to save gdb writes no file, so the hook first makes an empty one. It is read in
 * the language of the frame, and Fortran has no `!`. */
static bool save_breakpoints_at_quit(const TnTarget *target, TnWords *argv, GError **error)
{
    g_autofree char *path = tn_scratch_path(target->scratch, ".hook");
    g_autofree char *saved = tn_scratch_path(target->scratch, ".breakpoints");
    g_autofree char *hook = g_strdup_printf("define hook-quit\n"
                                            "if $_isvoid($bpnum)\nelse\n"
                                            "shell touch %s\n"
                                            "save breakpoints %s\n"
                                            "end\nend\n",
                                            saved, saved);

    tn_words_add(argv, "-ix", path, NULL);
    return tn_write_file(path, hook, strlen(hook), error);
}

static void add_gdb_breakpoints(TnWords *argv, const GPtrArray *breakpoints)
{
    for (guint i = 0; i < breakpoints->len; i++) {
        g_autofree char *command = g_strconcat("break ", breakpoints->pdata[i], NULL);

        tn_words_add(argv, "-ex", "set breakpoint pending on", "-ex", command, "-ex",
                     "set breakpoint pending auto", NULL);
    }
}

static void add_lldb_breakpoints(TnWords *argv, const GPtrArray *breakpoints)
{
    for (guint i = 0; i < breakpoints->len; i++) {
        g_autoptr(TnBreakpoint) breakpoint =
            tn_breakpoint_parse(TN_BREAK_CODE, breakpoints->pdata[i]);
        g_autofree char *command = g_strconcat("_regexp-break ", breakpoint->location, NULL);
        g_autofree char *quoted =
            breakpoint->condition != NULL ? g_shell_quote(breakpoint->condition) : NULL;
        g_autofree char *condition = g_strconcat("breakpoint modify -c ", quoted, NULL);

        tn_words_add(argv, "-o", command, quoted != NULL ? "-o" : NULL, condition, NULL);
    }
}

static void add_program(TnWords *argv, const TnTarget *target)
{
    const TnDebugRequest *request = target->request;
    bool lldb = target->kind == TN_DEBUGGER_LLDB;
    g_autofree char *pid = g_strdup_printf("%d", request->pid);

    if (request->core != NULL) {
        tn_words_add(argv, "-c", request->core, target->program, NULL);
    } else if (request->pid != 0 && request->host == NULL) {
        tn_words_add(argv, "-p", pid, NULL);
    } else {
        tn_words_add(argv, lldb ? "--" : "--args", target->program, NULL);
        tn_words_extend(argv, request->command != NULL ? request->command + 1 : NULL);
    }
}

static bool start_stub(TnTarget *target, GError **error)
{
    if (tn_target_is_debugged_there(target))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "cuda-gdb's own prompt is for this machine only\n"
                          "Leave out --debugger, or run tunan on %s.",
                          target->request->host->name);
    if (target->request->host != NULL)
        return tn_remote_start(target, NULL, NULL, error);
    return !tn_target_is_emulated(target) || tn_emulator_start(target, &on_our_streams, error);
}

static void collect_breakpoints(const TnTarget *target, GPtrArray *breakpoints)
{
    g_autofree char *path = tn_scratch_path(target->scratch, ".breakpoints");
    g_autofree char *script = tn_read_file(path, 16 << 20, NULL, NULL);

    if (script != NULL)
        read_saved_breakpoints(script, breakpoints);
}

bool tn_hand_off(TnTarget *target, GPtrArray *breakpoints, int *status, GError **error)
{
    if (!start_stub(target, error))
        return false;

    bool lldb = target->kind == TN_DEBUGGER_LLDB;
    g_autoptr(TnWords) argv = tn_target_debugger_argv(target);
    TnSpawn spawn = on_our_streams;
    TnExit exit = {0};

    if (!lldb && !save_breakpoints_at_quit(target, argv, error))
        return false;
    if (!lldb && !tn_sanitizer_add_prompt_script(argv, target, error))
        return false;
    if (target->connect != NULL)
        tn_words_add(argv, lldb ? "-o" : "-ex", target->connect, NULL);
    (lldb ? add_lldb_breakpoints : add_gdb_breakpoints)(argv, breakpoints);
    add_program(argv, target);
    if (target->stub != NULL)
        tn_emit_note(target->events,
                     "The program is stopped at its first instruction: `continue` starts it.");
    spawn.argv = tn_words_argv(argv);
    spawn.folder = target->request->folder;
    spawn.environment = (const char *const *)target->environment;
    spawn.interactive = true;
    if (!tn_run(&spawn, &exit, error))
        return false;
    *status = exit.status;
    collect_breakpoints(target, breakpoints);
    return true;
}

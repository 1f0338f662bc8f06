/* Getting a sanitizer's reports to stop its program. stops.c reads those stops. */
#include "debug/memcheck/setup.h"

#include "agent/rank/sanitizers.h"
#include "base/file.h"

#include <string.h>

static const char *const options[][2] = TN_DEBUGGED_SANITIZER_OPTIONS;

static const char prompt_script[] =
    "commands\n"
    "python\n"
    "def tunan_show_own_frame():\n"
    "    import os, re\n"
    "    frame = gdb.newest_frame()\n"
    "    while frame is not None:\n"
    "        source = frame.find_sal().symtab\n"
    "        path = source.fullname() if source else ''\n"
    "        if os.path.isabs(path) and not re.search(\n"
    "                '^/usr/(include|lib|src)/|/(include/c[+][+]|libsanitizer|compiler-rt)/', "
    "path):\n"
    "            frame.select()\n"
    "            return gdb.execute('frame')\n"
    "        frame = frame.older()\n"
    "tunan_show_own_frame()\n"
    "end\n"
    "end\n";

static void extend_environment(TnTarget *target)
{
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *value = g_strconcat(
            g_environ_getenv(target->environment, options[i][0]) ?: "", ":", options[i][1], NULL);

        target->environment = g_environ_setenv(target->environment, options[i][0], value, TRUE);
    }
}

void tn_sanitizer_set_up(TnTarget *target)
{
    const TnDebugRequest *request = target->request;
    bool attaching = request->pid != 0 || request->job != NULL;

    if (target->sanitizer == NULL || target->debugger == NULL || request->core != NULL)
        return;
    if (target->sanitizer->finds_leaks)
        tn_emit_note(
            target->events,
            attaching ? N_(
                "LeakSanitizer fails a program that ends under a debugger: quit before it does.")
                      : N_("LeakSanitizer cannot run under a debugger: use --memcheck to "
                           "find leaks."));
    /* A rank's wrapper does this, since the launcher's line may set the variables too. */
    if (request->mpi == NULL)
        extend_environment(target);
    /* lldb knows the runtimes, and stops by itself. */
    if (target->kind == TN_DEBUGGER_LLDB)
        return;
    tn_target_add_setup(target, "set breakpoint pending on");
    tn_target_add_setup(target, "break " TN_SANITIZER_HOOK);
    tn_target_add_setup(target, "set breakpoint pending auto");
}

void tn_sanitizer_add_launcher(TnWords *words, const TnTarget *target)
{
    g_autoptr(GString) script = g_string_new(NULL);

    if (target->sanitizer == NULL)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        g_string_append_printf(script, "export %s=\"$%s:%s\"; ", options[i][0], options[i][0],
                               options[i][1]);
    tn_words_add(words, "sh", "-c", g_string_append(script, "exec \"$@\"")->str, "sh", NULL);
}

bool tn_sanitizer_add_prompt_script(TnWords *argv, const TnTarget *target, GError **error)
{
    g_autofree char *path = tn_scratch_path(target->scratch, ".sanitizer");

    if (target->sanitizer == NULL || target->request->core != NULL)
        return true;
    tn_words_add(argv, "-ix", path, NULL);
    return tn_write_file(path, prompt_script, strlen(prompt_script), error);
}

bool tn_sanitizer_is_told_to_recover(const TnDebugRequest *request)
{
    g_autofree char *variables =
        request->variables != NULL ? g_strjoinv(" ", (char **)request->variables) : NULL;
    const char *const places[] = {g_getenv("ASAN_OPTIONS"), g_getenv("MSAN_OPTIONS"), variables,
                                  request->mpi};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (g_regex_match_simple("halt_on_error=(0|false|no)", places[i] ?: "", G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

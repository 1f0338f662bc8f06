#include "debug/memcheck/stops.h"

#include "agent/rank/sanitizers.h"
#include "base/file.h"
#include "debug/stacks.h"

#include <string.h>

enum {
    SUMMARY_BYTES = 128
};

#define RUNTIME_FUNCTION "^_*(interceptor_|(a|l|m|t|ub)san(_|::)|sanitizer(_|::))"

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
        tn_emit_note(target->events,
                     attaching ? "LeakSanitizer fails a program that ends under a debugger: quit "
                                 "before it does."
                               : "LeakSanitizer cannot run under a debugger: use --memcheck to "
                                 "find leaks.");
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

void tn_sanitizer_tidy_stack(GPtrArray *frames)
{
    guint entry = 0;

    if (frames->len == 0
        || !g_str_has_prefix(((const TnFrame *)frames->pdata[0])->function, TN_SANITIZER_HOOK))
        return;
    for (guint i = 0; i < frames->len && !tn_frame_is_own(frames->pdata[i]); i++) {
        const TnFrame *frame = frames->pdata[i];

        if (g_regex_match_simple(RUNTIME_FUNCTION, frame->function, G_REGEX_RAW, 0))
            entry = i;
    }
    g_ptr_array_remove_range(frames, 0, entry);
}

/* A static runtime has no debug information, so the argument is taken from its register. */
static char *read_headline(TnSession *session, TnPlace place)
{
    static const char *const registers[] = {"$rdi", "$x0"};
    char *headline = NULL;

    for (size_t i = 0; headline == NULL && i < G_N_ELEMENTS(registers); i++) {
        g_autoptr(GByteArray) bytes =
            TN_ASK(session, read_memory, place, registers[i], SUMMARY_BYTES, NULL);
        g_autofree char *line =
            bytes != NULL && bytes->len > 0 ? g_strndup((char *)bytes->data, bytes->len) : NULL;

        headline = tn_sanitizer_read_summary(line ?: "");
    }
    return headline ?: g_strdup("a sanitizer has reported an error");
}

static void add_finding(TnSession *session, const TnStop *stop)
{
    g_autoptr(GPtrArray) frames = tn_session_stack(session, stop->rank, stop->thread, NULL);
    const TnFrame *frame =
        frames != NULL && frames->len > 0 ? frames->pdata[tn_frames_find_own(frames)] : NULL;
    TnFinding *finding = g_new(TnFinding, 1);

    *finding =
        (TnFinding){stop->rank, g_strdup(tn_sanitizer_kind(stop->detail)), g_strdup(stop->detail)};
    if (frame != NULL && tn_frame_is_own(frame)) {
        finding->path = g_strdup(frame->path);
        finding->line = frame->line;
    }
    session->listener.found(session->listener.data, finding);
}

void tn_sanitizer_explain_stop(TnSession *session, TnStop *stop)
{
    TnStop *kept = tn_session_debuggee(session, stop->rank)->stop;

    if (stop->reason != TN_STOP_FINDING || stop->detail != NULL || stop->kernel != NULL)
        return;
    stop->detail = read_headline(session, (TnPlace){stop->rank, stop->thread, 0});
    add_finding(session, stop);
    if (!session->sanitizer_recovers
        && g_regex_match_simple("^(Address|Memory)Sanitizer", stop->detail, 0, 0))
        stop->reason = TN_STOP_CRASH;
    if (kept != stop && kept->reason != TN_STOP_CRASH) {
        tn_session_debuggee(session, stop->rank)->stop = tn_stop_copy(stop);
        tn_stop_free(kept);
    }
}

#include "debug/stacks.h"

#include "base/file.h"
#include "debug/memcheck/stops.h"
#include "debug/model_json.h"
#include "debug/mpi/frames.h"
#include "debug/python.h"

#include <string.h>

enum {
    LARGEST_SOURCE = 64 << 20,
    LONGEST_SOURCE_LINE = 400
};

bool tn_frame_is_own(const TnFrame *frame)
{
    static const char *const system_folders[] = {"/usr/include/", "/usr/lib/", "/usr/src/debug/",
                                                 "/build/glibc-"};

    /* The paths of Debian's libraries are relative, and stay so since their sources are absent. */
    if (frame->path == NULL || !g_path_is_absolute(frame->path)
        || strstr(frame->path, "/include/c++/") != NULL
        || strstr(frame->path, "/lib/python3") != NULL
        || strstr(frame->path, "/lib64/python3") != NULL
        || strstr(frame->path, "/libsanitizer/") != NULL
        || strstr(frame->path, "/compiler-rt/") != NULL)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++) {
        if (g_str_has_prefix(frame->path, system_folders[i]))
            return false;
    }
    return true;
}

guint tn_frames_find_own(const GPtrArray *frames)
{
    for (guint i = 0; i < frames->len; i++) {
        if (tn_frame_is_own(frames->pdata[i]))
            return i;
    }
    return 0;
}

char *tn_mpi_call_name(const TnFrame *frame)
{
    static const char *const suffixes[] = {"_", "_", "_f08ts", "_f08", "_f"};
    const char *name = frame->function + (g_ascii_tolower(frame->function[0]) == 'p');

    if (g_ascii_strncasecmp(name, "mpi_", 4) != 0 || name[4] == '\0' || tn_frame_is_own(frame))
        return NULL;

    char *call = g_ascii_strdown(name, -1);

    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_str_has_suffix(call + 5, suffixes[i]))
            call[strlen(call) - strlen(suffixes[i])] = '\0';
    }
    for (int i = 0; i <= 4; i++)
        call[i] = g_ascii_toupper(call[i]);
    return call;
}

static const TnFrame *outermost(const GPtrArray *frames, guint skipped)
{
    return frames->pdata[frames->len - 1 - skipped];
}

/* gdb ends a stack at the main program in some of its processes, and goes on to _start in others.
 * gfortran's `main` only calls the main program. */
static void drop_startup(GPtrArray *frames)
{
    guint startup = 0;

    while (startup + 1 < frames->len
           && (strcmp(outermost(frames, startup)->function, "_start") == 0
               || g_str_has_prefix(outermost(frames, startup)->function, "__libc_start_")))
        startup++;
    if (frames->len == 0 || strcmp(outermost(frames, startup)->function, "main") != 0)
        return;
    if (startup + 1 < frames->len
        && g_strcmp0(tn_path_language(outermost(frames, startup)->file), "fortran") == 0)
        startup++;
    g_ptr_array_remove_range(frames, frames->len - startup, startup);
}

/* STOP is NULL for a thread that was merely stopped along with another. */
static GPtrArray *read_stack(TnSession *session, TnPlace place, TnStop *stop, int depth,
                             GError **error)
{
    GPtrArray *frames = TN_ASK(session, stack, place, depth, true, error);

    if (frames != NULL && (int)frames->len >= depth) {
        g_ptr_array_unref(frames);
        frames = TN_ASK(session, stack, place, depth + 1, true, error);
    }
    if (frames == NULL || frames->len == 0)
        return frames;
    drop_startup(frames);
    tn_python_splice_stack(session, place, depth + 1, frames);
    tn_sanitizer_tidy_stack(frames);
    if ((int)frames->len > depth) {
        g_ptr_array_set_size(frames, depth);
        ((TnFrame *)frames->pdata[depth - 1])->cut = true;
    }
    if (session->is_job)
        tn_mpi_tidy_stack(session, place, stop, frames);
    return frames;
}

GPtrArray *tn_session_stack_to(TnSession *session, int rank, int thread, int depth, GError **error)
{
    const TnStop *last = tn_session_debuggee(session, rank)->stop;
    g_autoptr(TnStop) stop = last != NULL && last->thread == thread ? tn_stop_copy(last) : NULL;

    return read_stack(session, (TnPlace){rank, thread, 0}, stop, depth, error);
}

GPtrArray *tn_session_stack(TnSession *session, int rank, int thread, GError **error)
{
    return tn_session_stack_to(session, rank, thread, TN_STACK_DEPTH, error);
}

GPtrArray *tn_session_examine_stop(TnSession *session, TnStop *stop, GError **error)
{
    tn_sanitizer_explain_stop(session, stop);

    TnPlace *place = &tn_session_debuggee(session, stop->rank)->place;
    GPtrArray *frames = read_stack(session, (TnPlace){stop->rank, stop->thread, 0}, stop,
                                   session->max_frames, error);

    if (frames != NULL && frames->len > 0 && place->thread == stop->thread
        && stop->reason != TN_STOP_STEP)
        place->frame = ((const TnFrame *)frames->pdata[tn_frames_find_own(frames)])->level;
    return frames;
}

/* Reading a library's plug-ins only to find that a thread is that library's own helper would
 * take longer than reaching the breakpoint did. After a hang or a crash it is worth it. */
static bool seems_a_helper(TnSession *session, int rank, int thread)
{
    const TnStop *stop = tn_session_debuggee(session, rank)->stop;
    TnPlace place = {rank, thread, 0};

    if (stop->thread == thread || stop->reason == TN_STOP_INTERRUPT
        || stop->reason == TN_STOP_CRASH)
        return false;

    g_autoptr(GPtrArray) frames = TN_ASK(session, stack, place, TN_STACK_DEPTH, false, NULL);

    return frames != NULL && frames->len > 0
        && !tn_frame_is_own(frames->pdata[tn_frames_find_own(frames)]);
}

json_t *tn_frames_to_json(GPtrArray *frames)
{
    for (guint i = 0; i < frames->len; i++)
        ((TnFrame *)frames->pdata[i])->address = 0;
    return tn_models_to_json(&tn_model_frame, frames);
}

/* Takes whether all threads are wanted, and answers with a list of stacks. */
static json_t *ask_stacks(TnSession *session, TnPlace *place, const json_t *arguments,
                          GError **error)
{
    bool all_threads = json_is_true(arguments);
    g_autoptr(GPtrArray) threads = tn_session_threads(session, place->rank, error);
    json_t *stacks = threads != NULL ? json_array() : NULL;

    for (guint i = 0; threads != NULL && i < threads->len; i++) {
        const TnThread *thread = threads->pdata[i];

        if (!all_threads && i > 0 && seems_a_helper(session, place->rank, thread->id))
            continue;

        /* A thread may have ended in the very moment that the others were stopped. */
        g_autoptr(GPtrArray) frames = tn_session_stack(session, place->rank, thread->id, NULL);

        if (frames != NULL && frames->len > 0
            && (all_threads || i == 0
                || tn_frame_is_own(frames->pdata[tn_frames_find_own(frames)])))
            json_array_append_new(stacks, tn_frames_to_json(frames));
    }
    return stacks;
}

const TnQuestion tn_question_stacks = {"stacks", ask_stacks};

TnStackTree *tn_session_merge_stacks(TnSession *session, const TnRanks *ranks, bool all_threads,
                                     GError **error)
{
    g_autoptr(GPtrArray) replies =
        tn_survey(session, ranks, &tn_question_stacks,
                  json_boolean(all_threads || session->bare_metal), error);

    if (!tn_survey_check(session, replies, error))
        return NULL;

    TnStackTree *tree = tn_stack_tree_new();

    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];

        for (size_t j = 0; j < json_array_size(reply->answer); j++) {
            g_autoptr(GPtrArray) frames =
                tn_models_from_json(&tn_model_frame, json_array_get(reply->answer, j));

            tn_stack_tree_add(tree, reply->ranks, frames);
        }
    }
    return tree;
}

char **tn_frame_source(const TnFrame *frame, int first, int count)
{
    g_autofree char *text = frame->path != NULL && g_file_test(frame->path, G_FILE_TEST_IS_REGULAR)
        ? tn_read_file(frame->path, LARGEST_SOURCE, NULL, NULL)
        : NULL;
    GPtrArray *lines = g_ptr_array_new();
    const char *at = text != NULL && g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;

    for (int line = 1; at != NULL && *at != '\0' && line < first + count; line++) {
        size_t length = strcspn(at, "\n");

        if (line >= first)
            g_ptr_array_add(
                lines, g_strchomp(g_utf8_make_valid(at, (gssize)MIN(length, LONGEST_SOURCE_LINE))));
        at += length + (at[length] == '\n');
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, lines->len == 1);
}

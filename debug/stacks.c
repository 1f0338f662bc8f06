#include "debug/stacks.h"

#include "debug/memcheck/frames.h"
#include "debug/model_json.h"
#include "debug/mpi/frames.h"
#include "debug/python.h"

#include <string.h>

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

GPtrArray *tn_session_stack_at_stop(TnSession *session, TnStop *stop, GError **error)
{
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

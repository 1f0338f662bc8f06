/* Asking each rank what it is waiting in. */
#include "debug/channel.h"
#include "debug/mpi/call_site.h"
#include "debug/mpi/hang.h"
#include "debug/mpi/notes.h"
#include "debug/stacks.h"
#include "debug/stale.h"

/* Ample for a message that is already on its way. */
static const double CONFIRM_SECONDS = 1;

static bool may_block(const char *call)
{
    return call != NULL
        && g_regex_match_simple(
               "^MPI_([RS]?[Ss]end(recv.*)?|M?([Rr]ecv|[Pp]robe)|Wait.*|Barrier|Bcast|(Neighbor_a|"
               "A)ll"
               "(red|gat|to).*|Reduce(_scatter.*)?|(Gath|Scatt)erv?|Scan|Exscan|Init(_thread)?|"
               "Finalize"
               "|Buffer_detach|Comm_(dup|split|create|accept|connect|spawn|disconnect).*|Intercomm_"
               ".*"
               "|(Cart|Graph|Dist_graph)_(create.*|sub)|File_(open|close|sync|set_view|.*_all.*)"
               "|Win_(create|allocate|free|fence|start|complete|wait|lock|unlock|flush).*)(_c)?$",
               call, G_REGEX_RAW, 0);
}

static bool is_in_call(const GPtrArray *frames)
{
    g_autofree char *call = frames->len > 0 ? tn_mpi_call_name(frames->pdata[0]) : NULL;

    return call != NULL;
}

static GPtrArray *read_frames(TnSession *session, int rank, const TnThread *thread)
{
    return tn_session_stack(session, rank, thread->id, NULL) ?: g_ptr_array_new();
}

/* The thread that counts is the first in an MPI call, or else the main one. */
static GPtrArray *find_thread(TnSession *session, TnPlace *place, const GPtrArray *threads)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();

    for (guint i = 0; i < threads->len && !is_in_call(found); i++) {
        g_autoptr(GPtrArray) frames = read_frames(session, place->rank, threads->pdata[i]);

        if (i == 0 || is_in_call(frames)) {
            g_ptr_array_unref(found);
            found = g_steal_pointer(&frames);
            place->thread = ((const TnThread *)threads->pdata[i])->id;
        }
    }
    return g_steal_pointer(&found);
}

static bool has_own_source(const GPtrArray *frames)
{
    for (guint i = 0; i < frames->len; i++) {
        const TnFrame *frame = frames->pdata[i];

        if (tn_frame_is_own(frame) && g_file_test(frame->path, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

/* A library's helper cannot, nor a thread that waits for the rest of its team. Where the program's
 * sources are here, a thread with none of them is a helper, whatever debug information it has. */
static bool may_call_mpi(const GPtrArray *frames, bool sources_are_here)
{
    guint own = tn_frames_find_own(frames);

    if (frames->len == 0 || !tn_frame_is_own(frames->pdata[own])
        || (sources_are_here && !has_own_source(frames)))
        return is_in_call(frames);
    for (guint i = 0; i < own; i++) {
        if (g_regex_match_simple("^(GOMP_(barrier|parallel|loop_end)|gomp_team_barrier_wait|__kmpc_"
                                 "(barrier|fork_call))|pthread_(clock)?join",
                                 ((const TnFrame *)frames->pdata[i])->function, G_REGEX_RAW, 0))
            return false;
    }
    return true;
}

static bool has_other_caller(TnSession *session, TnPlace place, const GPtrArray *threads,
                             bool sources_are_here)
{
    for (guint i = 0; i < threads->len; i++) {
        const TnThread *thread = threads->pdata[i];
        g_autoptr(GPtrArray) frames =
            thread->id != place.thread ? read_frames(session, place.rank, thread) : NULL;

        if (frames != NULL && may_call_mpi(frames, sources_are_here))
            return true;
    }
    return false;
}

static json_t *describe_place(const GPtrArray *frames)
{
    json_t *answer = json_object();
    guint own = tn_frames_find_own(frames);
    g_autofree char *call = frames->len > 0 ? tn_mpi_call_name(frames->pdata[0]) : NULL;

    if (call != NULL)
        json_object_set_new(answer, "call", tn_json_text(call));
    if (call != NULL && own == 0 && frames->len > 1)
        own = 1;

    g_autofree char *where = frames->len > 0 ? tn_frame_describe(frames->pdata[own]) : NULL;

    if (where != NULL)
        json_object_set_new(answer, "where", tn_json_text(where));
    return answer;
}

json_t *tn_ask_wait(TnSession *session, TnPlace *place, const json_t *arguments, GError **error)
{
    g_autoptr(GPtrArray) threads = tn_session_threads(session, place->rank, error);

    if (threads == NULL)
        return NULL;

    TnPlace waiting = {place->rank, place->thread, 0};
    g_autoptr(GPtrArray) frames = find_thread(session, &waiting, threads);
    g_autoptr(json_t) answer = describe_place(frames);
    g_autofree TnMpiState *state = tn_notes_read_state(session, waiting);
    const char *call = json_string_value(json_object_get(answer, "call"));
    bool is_noted = state != NULL && state->is_noting;

    if (is_noted)
        tn_notes_add(session, waiting, state, answer);
    else
        tn_call_site_add(session, waiting, frames->len > 1 ? frames->pdata[1] : NULL,
                         json_integer_value(arguments), answer);
    if (json_object_get(answer, "pending") == NULL && may_block(call))
        json_object_set_new(answer, "pending", json_pack("[{ss}]", "kind", "unknown"));
    if (call != NULL && (!is_noted || state->has_threads)
        && has_other_caller(session, waiting, threads, has_own_source(frames)))
        json_object_set_new(answer, "threads", json_true());
    return tn_session_check(session, error) ? g_steal_pointer(&answer) : NULL;
}

static json_t *ask_finish_call(TnSession *session, TnPlace *place, const json_t *arguments,
                               GError **error)
{
    g_autoptr(GPtrArray) threads = tn_session_threads(session, place->rank, error);
    TnPlace waiting = *place;
    g_autoptr(GPtrArray) frames = threads != NULL ? find_thread(session, &waiting, threads) : NULL;

    if (frames == NULL)
        return NULL;
    if (is_in_call(frames)) {
        waiting.frame = ((const TnFrame *)frames->pdata[0])->level;
        if (!TN_ASK(session, resume, waiting, TN_RESUME_FINISH, error))
            return NULL;
    }
    return json_object();
}

const TnQuestion tn_question_wait = {"wait", tn_ask_wait};
const TnQuestion tn_question_finish_call = {"finish-call", ask_finish_call};

GPtrArray *tn_hang_gather(TnSession *session, GError **error)
{
    g_autoptr(GPtrArray) replies =
        tn_survey(session, NULL, &tn_question_wait,
                  json_integer(tn_session_built_at(session, session->program)), error);

    if (!tn_survey_check(session, replies, error))
        return NULL;

    GPtrArray *waits = TN_ARRAY_OF(json_decref);

    g_ptr_array_set_size(waits, tn_session_size(session));
    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];

        TN_RANKS_FOREACH(rank, reply->ranks)
            waits->pdata[rank] = json_incref(reply->answer);
    }
    for (int rank = 0; rank < tn_session_size(session); rank++) {
        static const char *const states[] = {N_("running"), N_("running"), N_("running"),
                                             N_("exited"), N_("no core dump")};

        if (waits->pdata[rank] == NULL)
            waits->pdata[rank] =
                json_pack("{ss}", "state", states[tn_session_debuggee(session, rank)->state]);
    }
    return waits;
}

static bool was_interrupted(const TnSession *session, int rank)
{
    const TnDebuggee *debuggee = tn_session_debuggee(session, rank);

    return debuggee->state == TN_DEBUGGEE_STOPPED
        && (debuggee->stop->reason == TN_STOP_INTERRUPT || debuggee->stop->reason == TN_STOP_ENTRY);
}

/* A mismatch that the shim has noted is certain. */
static TnRanks *find_doubtful(const TnSession *session, const GPtrArray *waits)
{
    g_autoptr(json_t) hang = tn_hang_analyse(waits);
    g_autoptr(TnRanks) stuck =
        tn_ranks_parse(json_string_value(json_object_get(hang, "stuck")), NULL) ?: tn_ranks_new();
    TnRanks *doubtful = tn_ranks_new();

    TN_RANKS_FOREACH(rank, stuck) {
        if (!session->is_core && was_interrupted(session, rank)
            && (!tn_hang_is_mismatch(hang) || json_object_get(waits->pdata[rank], "recovered")))
            tn_ranks_add(doubtful, rank);
    }
    return doubtful;
}

static void mark_returned(GPtrArray *waits, int rank)
{
    g_autoptr(json_t) before = waits->pdata[rank];
    json_t *answer = json_copy(before);

    json_object_set_new(answer, "returned", json_true());
    json_object_del(answer, "pending");
    json_object_del(answer, "communicators");
    waits->pdata[rank] = answer;
}

bool tn_hang_confirm(TnSession *session, GPtrArray *waits, GError **error)
{
    g_autoptr(TnRanks) doubtful = find_doubtful(session, waits);
    /* One that cannot be run to the end of its call stays as it was seen. */
    g_autoptr(GPtrArray) replies =
        tn_survey(session, doubtful, &tn_question_finish_call, NULL, error);

    if (replies == NULL
        || !tn_session_wait_still(session, doubtful, tn_deadline(CONFIRM_SECONDS), error)
        || !tn_session_halt(session, doubtful, error))
        return false;
    TN_RANKS_FOREACH(rank, doubtful) {
        const TnDebuggee *debuggee = tn_session_debuggee(session, rank);

        if (debuggee->state == TN_DEBUGGEE_STOPPED && debuggee->stop->reason == TN_STOP_STEP)
            mark_returned(waits, rank);
    }
    return true;
}

bool tn_hang_add_to_report(TnSession *session, bool crashed, json_t *report, GError **error)
{
    g_autoptr(GPtrArray) waits = tn_hang_gather(session, error);

    if (waits == NULL || (!crashed && !tn_hang_confirm(session, waits, error)))
        return false;

    g_autoptr(json_t) hang = tn_hang_analyse(waits);

    if (!crashed || tn_hang_is_mismatch(hang))
        json_object_set(report, "hang", hang);
    return true;
}

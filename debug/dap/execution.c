/* Threads, and running and stopping them. */
#include "debug/dap/private.h"
#include "debug/examine.h"
#include "debug/stacks.h"

#include <string.h>

int tn_dap_thread_id(TnDap *dap, int rank, int thread)
{
    char *key = g_strdup_printf("%d %d", rank, thread);
    int id = GPOINTER_TO_INT(g_hash_table_lookup(dap->thread_ids, key));
    TnPlace place = {rank, thread, 0};

    if (id == 0)
        id = (int)g_array_append_val(dap->threads, place)->len;
    g_hash_table_insert(dap->thread_ids, key, GINT_TO_POINTER(id));
    return id;
}

bool tn_dap_find_thread(const TnDap *dap, const json_t *arguments, TnPlace *place, GError **error)
{
    int id = tn_dap_number(arguments, "threadId");

    if (id < 1 || id > (int)dap->threads->len)
        return tn_fail(error, "there is no thread %d", id);
    *place = g_array_index(dap->threads, TnPlace, id - 1);
    return tn_session_debuggee(dap->console.session, place->rank)->state == TN_DEBUGGEE_STOPPED
        || tn_fail(error, "thread %d is not stopped", id);
}

static char *name_thread(const TnSession *session, int rank, const TnThread *thread)
{
    g_autofree char *number = session->is_job
        ? g_strdup_printf(_("rank %d, thread %d"), rank, thread->number)
        : g_strdup_printf(_("thread %d"), thread->number);

    return g_strjoin(tn_comma(), number, thread->name, NULL);
}

json_t *tn_dap_threads(TnDap *dap, const json_t *arguments, GError **error)
{
    TnSession *session = dap->console.session;
    g_autoptr(json_t) list = json_array();
    const json_t *only = json_object_get(arguments, "rank");

    for (int rank = 0; session != NULL && rank < tn_session_size(session); rank++) {
        if (tn_session_debuggee(session, rank)->state == TN_DEBUGGEE_EXITED
            || (only != NULL && json_integer_value(only) != rank))
            continue;

        g_autoptr(GPtrArray) threads = tn_session_threads(session, rank, error);

        if (threads == NULL)
            return NULL;
        for (guint i = 0; i < threads->len; i++) {
            const TnThread *thread = threads->pdata[i];
            g_autofree char *name = name_thread(session, rank, thread);

            json_array_append_new(list,
                                  json_pack("{si so si}", "id",
                                            tn_dap_thread_id(dap, rank, thread->id), "name",
                                            tn_json_text(name), "rank", rank));
        }
    }
    return json_pack("{sO}", "threads", list);
}

/* The protocol speaks of one thread or of all, and a rank is neither. */
static json_t *rank_thread_ids(TnDap *dap, int rank)
{
    g_autoptr(GPtrArray) threads = tn_session_threads(dap->console.session, rank, NULL);
    json_t *ids = json_array();

    for (guint i = 0; threads != NULL && i < threads->len; i++)
        json_array_append_new(
            ids, json_integer(tn_dap_thread_id(dap, rank, ((TnThread *)threads->pdata[i])->id)));
    return ids;
}

static void announce_bystanders(TnDap *dap, int rank, int cause)
{
    g_autoptr(json_t) ids = rank_thread_ids(dap, rank);

    for (size_t i = 0; i < json_array_size(ids); i++) {
        if (json_integer_value(json_array_get(ids, i)) != cause)
            tn_dap_send_event(dap, "stopped",
                              json_pack("{ss sO sb}", "reason", "pause", "threadId",
                                        json_array_get(ids, i), "preserveFocusHint", true));
    }
}

static void announce_stop(TnDap *dap, TnStop *stop)
{
    static const char *const reasons[] = {
        [TN_STOP_ENTRY] = "entry",
        [TN_STOP_BREAKPOINT] = "breakpoint",
        [TN_STOP_WATCHPOINT] = "data breakpoint",
        [TN_STOP_STEP] = "step",
        [TN_STOP_INTERRUPT] = "pause",
        [TN_STOP_SIGNAL] = "exception",
        [TN_STOP_CRASH] = "exception",
        [TN_STOP_FINDING] = "exception",
    };
    TnSession *session = dap->console.session;
    g_autoptr(GPtrArray) frames = tn_session_examine_stop(session, stop, NULL);
    g_autofree char *text = tn_stop_describe(stop, NULL);
    int id = tn_dap_thread_id(dap, stop->rank, stop->thread);
    bool all = !tn_session_any(session, NULL, TN_DEBUGGEE_RUNNING);
    json_t *body = json_pack("{ss si sb so}", "reason", reasons[stop->reason], "threadId", id,
                             "allThreadsStopped", all, "text", tn_json_text(text));

    if (stop->breakpoint != 0)
        json_object_set_new(body, "hitBreakpointIds", json_pack("[i]", stop->breakpoint));
    tn_dap_send_event(dap, "stopped", body);
    if (!all)
        announce_bystanders(dap, stop->rank, id);
}

static void announce_happening(TnDap *dap, const TnHappening *happening)
{
    TnSession *session = dap->console.session;
    const TnDebuggee *debuggee = tn_session_debuggee(session, happening->rank);
    const TnBreakpoint *breakpoint = tn_session_breakpoint(session, happening->breakpoint);

    if (happening->kind == TN_HAPPENING_STOPPED && debuggee->state == TN_DEBUGGEE_STOPPED)
        announce_stop(dap, happening->stop);
    if (breakpoint != NULL)
        tn_dap_send_event(dap, "breakpoint",
                          json_pack("{ss so}", "reason", "changed", "breakpoint",
                                    tn_dap_describe_breakpoint(dap, breakpoint)));
    for (guint i = 0; happening->kind == TN_HAPPENING_EXITED && i < dap->threads->len; i++) {
        if (g_array_index(dap->threads, TnPlace, i).rank == happening->rank)
            tn_dap_send_event(dap, "thread",
                              json_pack("{ss si}", "reason", "exited", "threadId", (int)i + 1));
    }
}

void tn_dap_announce(TnDap *dap)
{
    TnSession *session = dap->console.session;

    if (session == NULL || !dap->configured || dap->terminated)
        return;
    for (TnHappening *next; (next = tn_session_take(session)) != NULL;) {
        g_autoptr(TnHappening) happening = next;

        announce_happening(dap, happening);
    }
    if (session->failure != NULL) {
        tn_emit_warning(dap->events, "%s", session->failure->message);
    } else if (tn_session_is_over(session)) {
        tn_session_drain(session);
        tn_dap_send_event(dap, "exited",
                          json_pack("{si}", "exitCode", tn_session_exit_status(session)));
    } else {
        return;
    }
    dap->terminated = true;
    tn_dap_send_event(dap, "terminated", json_object());
}

static gboolean is_among(void *number, void *reference, void *ranks)
{
    return tn_ranks_contains(ranks, ((const TnDapReference *)reference)->place.rank);
}

void tn_dap_note_resumed(TnDap *dap, const TnRanks *resumed)
{
    g_hash_table_foreach_remove(dap->references, is_among, (void *)resumed);
    TN_RANKS_FOREACH(rank, resumed) {
        g_autoptr(json_t) ids = rank_thread_ids(dap, rank);

        for (size_t i = 0; i < json_array_size(ids); i++)
            tn_dap_send_later(dap, "continued",
                              json_pack("{sO sb}", "threadId", json_array_get(ids, i),
                                        "allThreadsContinued", false));
    }
}

void tn_dap_note_moved(TnDap *dap, int rank)
{
    g_autoptr(TnRanks) moved = tn_ranks_new_range(rank, rank);
    int thread = tn_session_debuggee(dap->console.session, rank)->place.thread;

    if (tn_session_debuggee(dap->console.session, rank)->state != TN_DEBUGGEE_STOPPED) {
        tn_dap_note_resumed(dap, moved);
        return;
    }
    g_hash_table_foreach_remove(dap->references, is_among, moved);
    tn_dap_send_later(
        dap, "stopped",
        json_pack("{ss si}", "reason", "goto", "threadId", tn_dap_thread_id(dap, rank, thread)));
}

json_t *tn_dap_configuration_done(TnDap *dap, const json_t *arguments, GError **error)
{
    TnSession *session = dap->console.session;
    bool runs = !dap->configured && !session->is_core;

    dap->configured = true;
    if (runs
        && !(dap->stop_on_entry ? tn_session_run_to_main(session, error)
                                : tn_session_pass_over(session, NULL, TN_STOP_ENTRY, error)))
        return NULL;
    return json_object();
}

/* An editor's frame in hand has no bearing on a step; stepping out is out of what it shows on top.
 */
static void aim(TnSession *session, int rank, TnResume how)
{
    TnPlace *place = &tn_session_debuggee(session, rank)->place;
    g_autoptr(GPtrArray) frames =
        how == TN_RESUME_FINISH ? tn_session_stack(session, rank, place->thread, NULL) : NULL;

    place->frame =
        frames != NULL && frames->len > 0 ? ((const TnFrame *)frames->pdata[0])->level : 0;
}

static json_t *resume(TnDap *dap, const json_t *arguments, TnResume how, GError **error)
{
    TnSession *session = dap->console.session;
    TnPlace place = {0};

    if (!tn_dap_find_thread(dap, arguments, &place, error))
        return NULL;

    bool alone = json_is_true(json_object_get(arguments, "singleThread"))
        || (dap->console.focus != NULL && !tn_ranks_contains(dap->console.focus, place.rank));
    g_autoptr(TnRanks) ranks = alone
        ? tn_ranks_new_range(place.rank, place.rank)
        : tn_session_ranks(session, dap->console.focus, TN_DEBUGGEE_STOPPED);

    tn_session_debuggee(session, place.rank)->place = place;
    TN_RANKS_FOREACH(rank, ranks)
        aim(session, rank, how);
    if (!tn_session_resume(session, ranks, how, error))
        return NULL;
    tn_dap_note_resumed(dap, ranks);
    return json_pack("{sb}", "allThreadsContinued", !session->is_job);
}

static bool by_instruction(const json_t *arguments)
{
    return strcmp(tn_dap_text(arguments, "granularity"), "instruction") == 0;
}

json_t *tn_dap_continue(TnDap *dap, const json_t *arguments, GError **error)
{
    return resume(dap, arguments, TN_RESUME_CONTINUE, error);
}

json_t *tn_dap_next(TnDap *dap, const json_t *arguments, GError **error)
{
    return resume(dap, arguments,
                  by_instruction(arguments) ? TN_RESUME_NEXT_INSTRUCTION : TN_RESUME_NEXT, error);
}

json_t *tn_dap_step_in(TnDap *dap, const json_t *arguments, GError **error)
{
    return resume(dap, arguments,
                  by_instruction(arguments) ? TN_RESUME_STEP_INSTRUCTION : TN_RESUME_STEP, error);
}

json_t *tn_dap_step_out(TnDap *dap, const json_t *arguments, GError **error)
{
    return resume(dap, arguments, TN_RESUME_FINISH, error);
}

json_t *tn_dap_pause(TnDap *dap, const json_t *arguments, GError **error)
{
    tn_session_interrupt(dap->console.session, NULL);
    return json_object();
}

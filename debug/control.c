/* Running, stopping and breakpoints, for a whole session. */
#include "debug/channel.h"
#include "debug/survey.h"

enum {
    HALT_SECONDS = 30
};

GPtrArray *tn_session_threads(TnSession *session, int rank, GError **error)
{
    TnBackend *backend = tn_session_debuggee(session, rank)->backend;

    return backend != NULL ? backend->ops->threads(backend, rank, error) : g_ptr_array_new();
}

static json_t *ask_to_resume(TnSession *session, TnPlace *place, const json_t *how, GError **error)
{
    g_autoptr(GError) refusal = NULL;

    if (TN_ASK(session, resume, *place, (TnResume)json_integer_value(how), &refusal)
        || tn_session_debuggee(session, place->rank)->state == TN_DEBUGGEE_EXITED)
        return json_null();
    g_propagate_error(error, g_steal_pointer(&refusal));
    return NULL;
}

const TnQuestion tn_question_resume = {"resume", ask_to_resume};

/* One rank that can't take the step does not hold the others back. */
bool tn_session_resume(TnSession *session, const TnRanks *ranks, TnResume how, GError **error)
{
    if (session->is_core)
        return tn_fail(
            error,
            "a core dump cannot run\nIt can only be examined, as with `backtrace` and `print`.");

    g_autoptr(GPtrArray) replies =
        tn_survey(session, ranks, &tn_question_resume, json_integer(how), error);

    return tn_survey_check(session, replies, error);
}

void tn_session_interrupt(TnSession *session, const TnRanks *ranks)
{
    g_autoptr(TnRanks) running = tn_session_ranks(session, ranks, TN_DEBUGGEE_RUNNING);

    TN_RANKS_FOREACH(rank, running) {
        TnBackend *backend = tn_session_debuggee(session, rank)->backend;

        if (backend != NULL)
            backend->ops->interrupt(backend, rank);
    }
}

bool tn_session_halt(TnSession *session, const TnRanks *ranks, GError **error)
{
    gint64 deadline = tn_deadline(HALT_SECONDS + tn_session_size(session));

    tn_session_interrupt(session, ranks);
    return session->undebuggable != NULL || tn_session_wait_still(session, ranks, deadline, error);
}

TnBreakpoint *tn_session_breakpoint(const TnSession *session, int id)
{
    for (guint i = 0; i < session->breakpoints->len; i++) {
        TnBreakpoint *breakpoint = session->breakpoints->pdata[i];

        if (breakpoint->id == id)
            return breakpoint;
    }
    return NULL;
}

/* A stopped rank of the backend that the breakpoint is for, else a running one with no thread,
 * else rank -1. */
static TnPlace place_for(const TnSession *session, const TnBackend *backend, const TnRanks *ranks)
{
    TnPlace place = {-1, 0, 0};

    for (int rank = 0; rank < tn_session_size(session); rank++) {
        const TnDebuggee *debuggee = tn_session_debuggee(session, rank);

        if (debuggee->backend != backend || (ranks != NULL && !tn_ranks_contains(ranks, rank)))
            continue;
        if (debuggee->state == TN_DEBUGGEE_STOPPED)
            return debuggee->place;
        if (debuggee->state == TN_DEBUGGEE_RUNNING)
            place.rank = rank;
    }
    return place;
}

/* The ranks may run different programs, and it is pending only if none of them has its code. */
static bool set_in_code(TnSession *session, TnBreakpoint *breakpoint, GError **error)
{
    g_autofree TnPlace *places = g_new(TnPlace, session->backends->len);
    g_autofree char *path = NULL;
    int line = -1;

    for (guint i = 0; i < session->backends->len; i++) {
        TnBackend *backend = session->backends->pdata[i];

        places[i] = place_for(session, backend, breakpoint->ranks);
        if (places[i].rank >= 0 && backend->ops->begin_breakpoint != NULL)
            backend->ops->begin_breakpoint(backend, breakpoint, places[i]);
    }
    for (guint i = 0; i < session->backends->len; i++) {
        TnBackend *backend = session->backends->pdata[i];

        if (places[i].rank < 0)
            continue;
        if (!backend->ops->add_breakpoint(backend, breakpoint, places[i], error))
            return false;
        if (!breakpoint->pending && line < 0) {
            path = g_strdup(breakpoint->path);
            line = breakpoint->line;
        }
    }
    if (breakpoint->pending && line >= 0) {
        g_free(breakpoint->path);
        breakpoint->path = g_steal_pointer(&path);
        breakpoint->line = line;
        breakpoint->pending = false;
    }
    return true;
}

static bool set_on_data(TnSession *session, TnBreakpoint *breakpoint, GError **error)
{
    g_autoptr(TnRanks) stopped = tn_session_ranks(session, breakpoint->ranks, TN_DEBUGGEE_STOPPED);

    if (tn_ranks_first(stopped) < 0)
        return tn_fail(
            error, "a watchpoint needs a stopped process\n`interrupt` stops one that is running.");
    TN_RANKS_FOREACH(rank, stopped) {
        TnDebuggee *debuggee = tn_session_debuggee(session, rank);

        if (!debuggee->backend->ops->add_breakpoint(debuggee->backend, breakpoint, debuggee->place,
                                                    error))
            return false;
    }
    return true;
}

bool tn_session_add_breakpoint(TnSession *session, TnBreakpoint *breakpoint, GError **error)
{
    breakpoint->id = ++session->last_breakpoint;
    g_ptr_array_add(session->breakpoints, breakpoint);
    if (session->undebuggable != NULL)
        tn_fail(error, "%s", session->undebuggable);
    else if ((breakpoint->kind == TN_BREAK_CODE ? set_in_code : set_on_data)(session, breakpoint,
                                                                             error))
        return true;
    tn_error_prefix(error, "cannot stop at %s", breakpoint->location);
    tn_session_remove_breakpoint(session, session->last_breakpoint--, NULL);
    return false;
}

bool tn_session_remove_breakpoint(TnSession *session, int id, GError **error)
{
    TnBreakpoint *breakpoint = tn_session_breakpoint(session, id);
    bool removed = true;

    if (breakpoint == NULL)
        return tn_fail(error, "there is no breakpoint %d\n`breakpoints` lists them.", id);
    /* Every backend has to forget it, even after one has failed. */
    for (guint i = 0; i < session->backends->len; i++) {
        TnBackend *backend = session->backends->pdata[i];

        removed =
            backend->ops->remove_breakpoint(backend, breakpoint, removed ? error : NULL) && removed;
    }
    g_ptr_array_remove(session->breakpoints, breakpoint);
    return removed;
}

bool tn_session_pass_over(TnSession *session, const TnRanks *ranks, TnStopReason reason,
                          GError **error)
{
    g_autoptr(TnRanks) passed = tn_ranks_new();

    for (GList *link = session->happenings.head, *next; link != NULL; link = next) {
        TnHappening *happening = link->data;

        next = link->next;
        if (happening->stop == NULL || happening->stop->reason != reason
            || (ranks != NULL && !tn_ranks_contains(ranks, happening->rank)))
            continue;
        tn_ranks_add(passed, happening->rank);
        g_queue_delete_link(&session->happenings, link);
        tn_happening_free(happening);
    }
    return tn_ranks_first(passed) < 0
        || tn_session_resume(session, passed, TN_RESUME_CONTINUE, error);
}

static void count_as_entry(TnStop *stop, int id)
{
    if (stop != NULL && stop->breakpoint == id)
        *stop = (TnStop){stop->rank, stop->thread, TN_STOP_ENTRY, .kernel = stop->kernel};
}

bool tn_session_run_to(TnSession *session, const char *function, bool *found, GError **error)
{
    TnBreakpoint *goal = tn_breakpoint_parse(TN_BREAK_CODE, function);

    if (!tn_session_add_breakpoint(session, goal, error))
        return false;
    *found = !goal->pending;
    if (*found
        && (!tn_session_pass_over(session, NULL, TN_STOP_ENTRY, error)
            || !tn_session_wait_still(session, NULL, TN_NO_DEADLINE, error)))
        return false;
    for (GList *link = session->happenings.head; link != NULL; link = link->next)
        count_as_entry(((TnHappening *)link->data)->stop, goal->id);
    for (int rank = 0; rank < tn_session_size(session); rank++)
        count_as_entry(tn_session_debuggee(session, rank)->stop, goal->id);
    return tn_session_remove_breakpoint(session, session->last_breakpoint--, error);
}

bool tn_session_run_to_main(TnSession *session, GError **error)
{
    bool found =
        session->attached || session->is_core || session->at_main || session->undebuggable != NULL;

    /* gfortran's name for the main program, which its `main` only calls. */
    return (found || session->has_many_programs
            || tn_session_run_to(session, "MAIN__", &found, error))
        && (found || tn_session_run_to(session, "main", &found, error));
}

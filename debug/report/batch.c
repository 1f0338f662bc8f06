#include "debug/report/batch.h"

#include "base/interrupt.h"
#include "debug/channel.h"
#include "debug/memcheck/stops.h"
#include "debug/mpi/hang.h"
#include "debug/report/stops.h"
#include "debug/stacks.h"

#include <signal.h>
#include <string.h>

/* One fault often fells several ranks, a moment apart. */
static const double FELLOW_CRASH_SECONDS = 1;

typedef struct {
    TnBreakpoint *breakpoint; /* NULL once it has been removed */
    json_t *summary;
    int *hits; /* by rank */
    int ranks_done;
} BreakpointTally;

typedef struct {
    TnSession *session;
    const TnBatchOptions *options;
    TnStopLog *log;
    BreakpointTally *tallies;
    guint tally_count;
    TnCapture **last_signal; /* by rank: it is a crash if the rank then dies of it */
    gint64 deadline;
    bool crashed;
} Batch;

static bool record(Batch *batch, GPtrArray *stops, const char *reason, GError **error)
{
    g_autoptr(GPtrArray) captures = tn_capture_stops(batch->session, stops, reason, error);

    for (guint i = 0; captures != NULL && i < captures->len; i++)
        tn_stop_log_add(batch->log, captures->pdata[i]);
    return captures != NULL;
}

static void note_crash(Batch *batch)
{
    if (!batch->crashed)
        batch->deadline = tn_deadline(batch->session->is_job ? FELLOW_CRASH_SECONDS : 0);
    batch->crashed = true;
}

/* Whether the hit is to be reported. */
static bool count_hit(Batch *batch, const TnStop *stop)
{
    BreakpointTally *tally = batch->tallies;

    while (tally < batch->tallies + batch->tally_count
           && (tally->breakpoint == NULL || tally->breakpoint->id != stop->breakpoint))
        tally++;
    if (tally == batch->tallies + batch->tally_count)
        return false;

    int hits = ++tally->hits[stop->rank];

    if (hits <= batch->options->max_hits)
        json_object_set_new(tally->summary, "hits",
                            json_integer(tn_report_number(tally->summary, "hits") + 1));
    else
        json_object_set_new(tally->summary, "more", json_true());
    tally->ranks_done += hits == batch->options->max_hits + 1;
    return hits <= batch->options->max_hits;
}

static bool remove_spent_breakpoints(Batch *batch, GError **error)
{
    for (BreakpointTally *tally = batch->tallies; tally < batch->tallies + batch->tally_count;
         tally++) {
        const TnBreakpoint *spent = tally->ranks_done == tn_session_size(batch->session)
            ? g_steal_pointer(&tally->breakpoint)
            : NULL;

        if (spent != NULL && !tn_session_remove_breakpoint(batch->session, spent->id, error))
            return false;
    }
    return true;
}

/* Adds STOP to REPORTED if it is to be. */
static bool on_stop(Batch *batch, TnStop *stop, GPtrArray *reported, GError **error)
{
    tn_sanitizer_explain_stop(batch->session, stop);

    bool is_hit = stop->reason == TN_STOP_BREAKPOINT || stop->reason == TN_STOP_WATCHPOINT;

    if (stop->reason == TN_STOP_CRASH)
        note_crash(batch);
    if (is_hit ? count_hit(batch, stop)
               : stop->reason == TN_STOP_CRASH || stop->reason == TN_STOP_FINDING)
        g_ptr_array_add(reported, tn_stop_copy(stop));
    if (stop->reason != TN_STOP_SIGNAL)
        return true;

    g_autoptr(GPtrArray) one = g_ptr_array_new();

    g_ptr_array_add(one, stop);

    g_autoptr(GPtrArray) captures = tn_capture_stops(batch->session, one, "crash", error);

    tn_capture_free(batch->last_signal[stop->rank]);
    batch->last_signal[stop->rank] = captures != NULL ? g_ptr_array_steal_index(captures, 0) : NULL;
    return captures != NULL;
}

static void on_end(Batch *batch, int rank)
{
    const TnDebuggee *debuggee = tn_session_debuggee(batch->session, rank);

    if (debuggee->signal == NULL)
        return;
    if (batch->last_signal[rank] != NULL
        && g_strcmp0(debuggee->stop->signal, debuggee->signal) == 0)
        tn_stop_log_add(batch->log, batch->last_signal[rank]);
    note_crash(batch);
}

static bool take_some_happenings(Batch *batch, TnRanks *handled, GError **error)
{
    g_autoptr(GPtrArray) reported = TN_ARRAY_OF(tn_stop_free);

    for (TnHappening *next; (next = tn_session_take(batch->session)) != NULL;) {
        g_autoptr(TnHappening) happening = next;
        const TnDebuggee *debuggee = tn_session_debuggee(batch->session, happening->rank);

        if (happening->kind == TN_HAPPENING_EXITED)
            on_end(batch, happening->rank);
        if (happening->kind != TN_HAPPENING_STOPPED || debuggee->state != TN_DEBUGGEE_STOPPED)
            continue;
        if (!on_stop(batch, happening->stop, reported, error))
            return false;
        if (debuggee->stop->reason != TN_STOP_CRASH)
            tn_ranks_add(handled, happening->rank);
    }
    return record(batch, reported, NULL, error) && remove_spent_breakpoints(batch, error);
}

/* A rank's further threads may report their stops while the first is being looked at. */
static bool take_happenings(Batch *batch, TnRanks *handled, GError **error)
{
    while (!g_queue_is_empty(&batch->session->happenings)) {
        if (!take_some_happenings(batch, handled, error))
            return false;
    }
    return true;
}

static bool run(Batch *batch, GError **error)
{
    TnSession *session = batch->session;

    while (tn_session_wait(session, batch->deadline, error)) {
        g_autoptr(TnRanks) handled = tn_ranks_new();

        if (!take_happenings(batch, handled, error))
            return false;
        if (g_get_monotonic_time() + 1000 >= batch->deadline)
            return true;
        if (!tn_session_resume(session, handled, TN_RESUME_CONTINUE, error))
            return false;
        if (g_queue_is_empty(&session->happenings)
            && !tn_session_any(session, NULL, TN_DEBUGGEE_RUNNING))
            return true;
    }
    return false;
}

/* A queue's time limit comes as SIGTERM, and is just when a report is wanted. */
static bool run_until_interrupted(Batch *batch, const char **reason, GError **error)
{
    g_autoptr(GError) cause = NULL;

    *reason = NC_("stop", "timeout");
    if (run(batch, &cause))
        return true;
    if (!g_error_matches(cause, TN_ERROR, TN_ERROR_INTERRUPTED)
        || tn_interrupt_signal() == SIGHUP) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    tn_clear_interrupt();
    *reason = "interrupt";
    return true;
}

static bool record_standstill(Batch *batch, const char *reason, GError **error)
{
    g_autoptr(TnRanks) stopped = tn_session_ranks(batch->session, NULL, TN_DEBUGGEE_STOPPED);
    g_autoptr(GPtrArray) stops = TN_ARRAY_OF(tn_stop_free);

    TN_RANKS_FOREACH(rank, stopped) {
        const TnDebuggee *debuggee = tn_session_debuggee(batch->session, rank);
        TnStop stop = {rank, debuggee->place.thread, TN_STOP_INTERRUPT,
                       .kernel = debuggee->stop->kernel};

        g_ptr_array_add(stops, tn_stop_copy(&stop));
    }
    return record(batch, stops, reason, error);
}

static bool add_stacks(Batch *batch, json_t *report, GError **error)
{
    TnSession *session = batch->session;
    g_autoptr(TnStackTree) tree = tn_session_merge_stacks(session, NULL, false, error);
    g_autoptr(GString) text = g_string_new(NULL);

    if (tree == NULL)
        return false;
    tn_stack_tree_format(tree, session->is_job, text);
    if (tree->threads > 1)
        json_object_set_new(report, "stacks",
                            json_pack("{so so}", "tree", tn_stack_tree_to_json(tree, false), "text",
                                      tn_json_text(text->str)));
    return !session->is_job || session->undebuggable != NULL || tn_session_is_over(session)
        || tn_hang_add_to_report(session, batch->crashed, report, error);
}

/* Adds what everything that has not ended is doing. */
static bool add_standstill(Batch *batch, const char *reason, json_t *report, GError **error)
{
    g_autoptr(TnRanks) handled = tn_ranks_new();

    return tn_session_halt(batch->session, NULL, error) && take_happenings(batch, handled, error)
        && (batch->crashed || record_standstill(batch, reason, error))
        && add_stacks(batch, report, error);
}

static const char *outcome_of(const Batch *batch, bool only_looked)
{
    if (batch->crashed)
        return "crashed";
    if (only_looked)
        return "seen";
    if (!tn_session_is_over(batch->session))
        return "hung";
    for (int rank = 0; rank < tn_session_size(batch->session); rank++) {
        if (tn_session_debuggee(batch->session, rank)->status > 0)
            return "exited";
    }
    return tn_session_exit_status(batch->session) == 0 ? "exited" : "lost";
}

/* A launcher ends the others when one rank exits early, so those are only half of the story. */
static void add_own_exits(const TnSession *session, json_t *report)
{
    g_autoptr(TnRanks) exited = tn_ranks_new();
    int status = TN_STATUS_LOST;

    for (int rank = 0; rank < tn_session_size(session); rank++) {
        const TnDebuggee *debuggee = tn_session_debuggee(session, rank);

        if (debuggee->state == TN_DEBUGGEE_EXITED && debuggee->signal == NULL
            && debuggee->status != TN_STATUS_LOST
            && (status == TN_STATUS_LOST || debuggee->status == status)) {
            status = debuggee->status;
            tn_ranks_add(exited, rank);
        }
    }
    if (status != TN_STATUS_LOST)
        json_object_set_new(
            report, "exited",
            json_pack("{so si}", "ranks", tn_ranks_to_json(exited), "status", status));
}

static void add_outcome(const Batch *batch, bool only_looked, json_t *report)
{
    const TnSession *session = batch->session;
    g_autoptr(TnRanks) killed = tn_ranks_new();
    const char *signal = NULL;

    for (int rank = 0; rank < tn_session_size(session); rank++) {
        const char *its = tn_session_debuggee(session, rank)->signal;

        if (its != NULL && (signal == NULL || strcmp(its, signal) == 0)) {
            signal = its;
            tn_ranks_add(killed, rank);
        }
    }
    json_object_set_new(report, "outcome", json_string(outcome_of(batch, only_looked)));
    json_object_set_new(report, "status",
                        tn_session_is_over(session) ? json_integer(tn_session_exit_status(session))
                                                    : json_null());
    if (signal != NULL)
        json_object_set_new(
            report, "killed",
            json_pack("{so ss}", "ranks", tn_ranks_to_json(killed), "signal", signal));
    if (signal != NULL || strcmp(outcome_of(batch, only_looked), "lost") == 0)
        add_own_exits(session, report);
    json_object_set_new(report, "stops", tn_stop_log_to_json(batch->log));
    json_object_set_new(report, "target",
                        json_pack("{ss so}", "kind", session->kind, "description",
                                  tn_json_text(session->description)));
    json_object_update(report, session->further);
    json_object_set(report, "findings", session->findings);
    json_object_set(report, "launches", session->launches);
    json_object_set_new(report, "launch_count", json_integer(session->launches_ended));
}

static json_t *start_tallies(Batch *batch)
{
    const GPtrArray *breakpoints = batch->session->breakpoints;
    json_t *summaries = json_array();

    batch->tally_count = breakpoints->len;
    batch->tallies = g_new(BreakpointTally, breakpoints->len);
    for (guint i = 0; i < breakpoints->len; i++) {
        TnBreakpoint *breakpoint = breakpoints->pdata[i];
        g_autofree char *location = tn_breakpoint_format(breakpoint);
        json_t *summary =
            json_pack("{so si sb}", "location", tn_json_text(location), "hits", 0, "more", false);

        batch->tallies[i] =
            (BreakpointTally){breakpoint, summary, g_new0(int, tn_session_size(batch->session)), 0};
        json_array_append_new(summaries, summary);
    }
    return summaries;
}

static void finish_batch(Batch *batch)
{
    for (guint i = 0; i < batch->tally_count; i++) {
        const BreakpointTally *tally = &batch->tallies[i];

        json_object_set_new(tally->summary, "pending",
                            json_boolean(tally->breakpoint != NULL && tally->breakpoint->pending));
        g_free(tally->hits);
    }
    for (int rank = 0; rank < tn_session_size(batch->session); rank++)
        tn_capture_free(batch->last_signal[rank]);
    g_free(batch->tallies);
    g_free(batch->last_signal);
    tn_stop_log_free(batch->log);
}

json_t *tn_batch_run(TnSession *session, const TnBatchOptions *options, GError **error)
{
    Batch batch = {session, options, tn_stop_log_new(),
                   .last_signal = g_new0(TnCapture *, tn_session_size(session)),
                   .deadline =
                       options->timeout > 0 ? tn_deadline(options->timeout) : TN_NO_DEADLINE};
    g_autoptr(json_t) report = json_pack("{so sb si so}", "program", tn_json_text(session->program),
                                         "mpi", session->is_job, "size", tn_session_size(session),
                                         "breakpoints", start_tallies(&batch));
    bool only_looking =
        session->is_core || (session->attached && batch.tally_count == 0 && options->timeout == 0);
    const char *reason = session->is_core ? NC_("stop", "core") : NC_("stop", "attach");
    bool done = (only_looking || run_until_interrupted(&batch, &reason, error))
        && add_standstill(&batch, reason, report, error);

    if (done) {
        tn_session_drain(session);
        add_outcome(&batch, only_looking, report);
    }
    finish_batch(&batch);
    return done ? g_steal_pointer(&report) : NULL;
}

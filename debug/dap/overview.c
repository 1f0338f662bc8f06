/* Our own requests about a whole session. Ranks come as range lists, so that an answer stays
 * small however many there are. */
#include "debug/dap/align.h"
#include "debug/dap/private.h"
#include "debug/fold.h"
#include "debug/mpi/hang.h"
#include "debug/report/stops.h"
#include "debug/stacks.h"
#include "debug/values/compare.h"

static json_t *fold_to_json(TnFold *fold, const char *key)
{
    json_t *list = json_array();

    tn_fold_sort(fold);
    for (guint i = 0; i < fold->answers->len; i++) {
        const TnAnswer *answer = fold->answers->pdata[i];

        json_array_append_new(list,
                              json_pack("{so so}", "ranks", tn_ranks_to_json(answer->ranks), key,
                                        tn_json_text(answer->text)));
    }
    return list;
}

static const char *state_of(const TnDebuggee *debuggee)
{
    if (debuggee->state == TN_DEBUGGEE_STOPPED)
        return tn_stop_reason_name(debuggee->stop->reason);
    if (debuggee->state == TN_DEBUGGEE_EXITED)
        return debuggee->status == 0 ? "exited" : "failed";
    return debuggee->state == TN_DEBUGGEE_ABSENT ? "absent" : "running";
}

static json_t *describe_states(const TnSession *session)
{
    g_autoptr(TnFold) states = tn_fold_new();

    for (int rank = 0; rank < tn_session_size(session); rank++)
        tn_fold_add(states, rank, state_of(tn_session_debuggee(session, rank)));
    return fold_to_json(states, "state");
}

static json_t *describe_stop(TnDap *dap, int rank)
{
    TnSession *session = dap->console.session;
    const TnDebuggee *debuggee =
        rank >= 0 && rank < tn_session_size(session) ? tn_session_debuggee(session, rank) : NULL;

    if (debuggee == NULL || debuggee->state != TN_DEBUGGEE_STOPPED)
        return json_null();

    TnStop stop = *debuggee->stop;

    /* The device's focus may have moved since, and tunan/kernels tells of that. */
    stop.kernel = NULL;

    g_autofree char *text = tn_stop_describe(&stop, NULL);

    return json_pack("{si si si ss so}", "rank", rank, "count", debuggee->stop_count, "threadId",
                     tn_dap_thread_id(dap, rank, debuggee->place.thread), "reason",
                     state_of(debuggee), "text", tn_json_text(text));
}

static json_t *describe_breakpoints(const TnDap *dap)
{
    const GPtrArray *breakpoints = dap->console.session->breakpoints;
    json_t *list = json_array();

    for (guint i = 0; i < breakpoints->len; i++) {
        const TnBreakpoint *breakpoint = breakpoints->pdata[i];
        json_t *entry = tn_dap_describe_breakpoint(dap, breakpoint);

        json_object_set_new(entry, "location", tn_json_text(breakpoint->location));
        json_object_set_new(entry, "condition", tn_json_text(breakpoint->condition));
        json_object_set_new(entry, "watchpoint", json_boolean(breakpoint->kind != TN_BREAK_CODE));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *describe_findings(const TnSession *session)
{
    json_t *findings = json_deep_copy(session->findings);
    size_t index = 0;
    json_t *finding = NULL;

    json_array_foreach(findings, index, finding) {
        if (*tn_dap_text(finding, "file") != '\0')
            json_object_set_new(finding, "location",
                                tn_dap_describe_source(tn_dap_text(finding, "file")));
    }
    return findings;
}

json_t *tn_dap_state(TnDap *dap, const json_t *arguments, GError **error)
{
    TnSession *session = dap->console.session;

    return json_pack(
        "{ss so so so si sb sb sb so so so so so}", "kind", session->kind, "description",
        tn_json_text(session->description), "program", tn_json_text(session->program),
        "undebuggable", tn_json_text(session->undebuggable), "size", tn_session_size(session),
        "mpi", session->is_job, "device", TN_CAN(session, kernels, 0), "configured",
        dap->configured, "states", describe_states(session), "focus",
        dap->console.focus != NULL ? tn_ranks_to_json(dap->console.focus) : json_null(), "stop",
        describe_stop(dap, tn_dap_number(arguments, "rank")), "breakpoints",
        describe_breakpoints(dap), "findings", describe_findings(session));
}

json_t *tn_dap_stacks(TnDap *dap, const json_t *arguments, GError **error)
{
    g_autoptr(TnStackTree) tree =
        tn_session_merge_stacks(dap->console.session, dap->console.focus,
                                json_is_true(json_object_get(arguments, "allThreads")), error);

    return tree != NULL ? json_pack("{so}", "tree", tn_stack_tree_to_json(tree, true)) : NULL;
}

/* Those at whose places the expression is not about the variables of the frame, if one is given. */
static TnRanks *prepare_comparison(TnDap *dap, const json_t *arguments, GError **error)
{
    TnSession *session = dap->console.session;
    TnPlace place = {0};

    if (!tn_session_any(session, dap->console.focus, TN_DEBUGGEE_STOPPED))
        return tn_ranks_new();
    if (!tn_dap_find_frame(dap, arguments, &place, error)
        || !tn_dap_check_effects(dap, arguments, place, error))
        return NULL;
    return tn_dap_number(arguments, "frameId") != 0
        ? tn_align_frames(session, place, tn_dap_text(arguments, "expression"), error)
        : tn_ranks_new();
}

json_t *tn_dap_compare(TnDap *dap, const json_t *arguments, GError **error)
{
    TnSession *session = dap->console.session;
    g_autoptr(TnRanks) strays = prepare_comparison(dap, arguments, error);
    g_autoptr(TnRanks) stopped = tn_session_ranks(session, dap->console.focus, TN_DEBUGGEE_STOPPED);
    g_autoptr(TnRanks) alike = tn_ranks_new();
    g_autoptr(TnFold) refusals = tn_fold_new();
    g_autoptr(json_t) values = json_array();

    if (strays == NULL)
        return NULL;
    TN_RANKS_FOREACH(rank, stopped) {
        if (tn_ranks_contains(strays, rank))
            tn_fold_add(refusals, rank, _("not in the function of the chosen frame"));
        else
            tn_ranks_add(alike, rank);
    }

    g_autoptr(GPtrArray) replies =
        tn_compare_values(session, alike, tn_dap_text(arguments, "expression"), NULL, true, error);

    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];

        if (reply->refusal != NULL)
            tn_fold_add_all(refusals, reply->ranks, reply->refusal);
        else
            json_array_append_new(values,
                                  json_pack("{so sO sO?}", "ranks", tn_ranks_to_json(reply->ranks),
                                            "value", json_object_get(reply->answer, "text"),
                                            "difference",
                                            json_object_get(reply->answer, "difference")));
    }
    return replies != NULL
        ? json_pack("{sO so}", "values", values, "errors", fold_to_json(refusals, "message"))
        : NULL;
}

/* It grows whenever a rank stops, runs or exits. */
static gint64 progress_of(const TnSession *session)
{
    gint64 progress = 0;

    for (int rank = 0; rank < tn_session_size(session); rank++) {
        const TnDebuggee *debuggee = tn_session_debuggee(session, rank);

        progress += (gint64)TN_DEBUGGEE_ABSENT * debuggee->stop_count + debuggee->state;
    }
    return progress;
}

/* Confirming makes ranks stop anew, upon which a client asks again; so the answer is kept. */
json_t *tn_dap_waits(TnDap *dap, const json_t *arguments, GError **error)
{
    if (!dap->console.session->is_job) {
        tn_fail(error, "this is not an MPI job");
        return NULL;
    }

    TnSession *session = dap->console.session;

    if (dap->hang != NULL && dap->hang_progress == progress_of(session))
        return json_incref(dap->hang);

    g_autoptr(GPtrArray) waits = tn_hang_gather(session, error);

    if (waits == NULL || !tn_hang_confirm(session, waits, error))
        return NULL;
    json_decref(dap->hang);
    dap->hang = tn_hang_analyse(waits);
    dap->hang_progress = progress_of(session);
    return json_incref(dap->hang);
}

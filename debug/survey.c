#include "debug/survey.h"

void tn_reply_free(TnReply *reply)
{
    tn_ranks_free(reply->ranks);
    json_decref(reply->answer);
    g_free(reply->refusal);
    g_free(reply);
}

/* A reply's text is [ANSWER] or "REFUSAL". */
void tn_survey_ask_here(TnSession *session, int rank, const TnQuestion *question,
                        const json_t *arguments, TnFold *replies)
{
    TnDebuggee *debuggee = tn_session_debuggee(session, rank);

    if (debuggee->state != TN_DEBUGGEE_STOPPED || !tn_session_check(session, NULL))
        return;

    g_autoptr(GError) refusal = NULL;
    json_t *answer = question->ask(session, &debuggee->place, arguments, &refusal);
    g_autoptr(json_t) reply =
        answer != NULL ? json_pack("[o]", answer) : tn_json_text(refusal->message);
    g_autofree char *text = json_dumps(reply, JSON_COMPACT | JSON_ENCODE_ANY);

    tn_fold_add(replies, rank, text);
}

static GPtrArray *read_replies(TnFold *fold)
{
    GPtrArray *replies = TN_ARRAY_OF(tn_reply_free);

    tn_fold_sort(fold);
    for (guint i = 0; i < fold->answers->len; i++) {
        const TnAnswer *folded = fold->answers->pdata[i];
        g_autoptr(json_t) read = json_loads(folded->text, JSON_DECODE_ANY, NULL);
        TnReply *reply = g_new(TnReply, 1);

        *reply = (TnReply){tn_ranks_copy(folded->ranks), json_incref(json_array_get(read, 0))};
        if (reply->answer == NULL)
            reply->refusal = g_strdup(json_string_value(read) ?: _("its answer is garbled"));
        g_ptr_array_add(replies, reply);
    }
    return replies;
}

/* Maps each backend that answers by itself to its ranks' places, and leaves the rest in HERE. */
static GHashTable *share_out(const TnSession *session, const TnRanks *ranks, TnRanks *here)
{
    GHashTable *shares = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

    TN_RANKS_FOREACH(rank, ranks) {
        TnDebuggee *debuggee = tn_session_debuggee(session, rank);

        if (!TN_CAN(session, begin_survey, rank)) {
            tn_ranks_add(here, rank);
            continue;
        }
        if (!g_hash_table_contains(shares, debuggee->backend))
            g_hash_table_insert(shares, debuggee->backend, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(shares, debuggee->backend), &debuggee->place);
    }
    return shares;
}

GPtrArray *tn_survey(TnSession *session, const TnRanks *among, const TnQuestion *question,
                     json_t *arguments, GError **error)
{
    g_autoptr(json_t) taken = arguments;
    g_autoptr(TnRanks) stopped = tn_session_ranks(session, among, TN_DEBUGGEE_STOPPED);
    g_autoptr(TnRanks) here = tn_ranks_new();
    g_autoptr(GHashTable) shares = share_out(session, stopped, here);
    g_autoptr(GList) backends = g_hash_table_get_keys(shares);
    g_autoptr(TnFold) fold = tn_fold_new();

    for (const GList *link = backends; link != NULL; link = link->next) {
        TnBackend *backend = link->data;

        backend->ops->begin_survey(backend, question->name, g_hash_table_lookup(shares, backend),
                                   arguments, fold);
    }
    TN_RANKS_FOREACH(rank, here)
        tn_survey_ask_here(session, rank, question, arguments, fold);
    for (const GList *link = backends; link != NULL; link = link->next)
        ((TnBackend *)link->data)->ops->end_survey(link->data);
    return tn_session_check(session, error) ? read_replies(fold) : NULL;
}

bool tn_survey_check(const TnSession *session, const GPtrArray *replies, GError **error)
{
    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];

        if (reply->refusal != NULL && session->is_job)
            return tn_fail(error, "rank %d: %s", tn_ranks_first(reply->ranks), reply->refusal);
        if (reply->refusal != NULL)
            return tn_fail(error, "%s", reply->refusal);
    }
    return replies != NULL;
}

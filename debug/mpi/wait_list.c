/* What each rank waits for, in words and as JSON, with the ranks that are alike folded. */
#include "debug/fold.h"
#include "debug/model.h"
#include "debug/mpi/analysis.h"

#include <string.h>

/* Among more ways of calling one collective, the finding alone says who differs from whom. */
enum {
    MOST_PARTIES = 16
};

/* The pending operations of a rank that differ only in their peers. */
typedef struct {
    const TnPending *first;
    TnRanks *ranks;
} PendingGroup;

static void free_request(PendingGroup *request)
{
    tn_ranks_free(request->ranks);
    g_free(request);
}

/* The party of RANK in the mismatch that PENDING is part of, or NULL. */
static const TnParty *party_of(const TnPending *pending, int rank)
{
    if (pending->gathering == NULL || !tn_gathering_is_mismatched(pending->gathering))
        return NULL;

    const GPtrArray *parties = pending->communicator->parties;

    for (guint i = 0; parties->len <= MOST_PARTIES && i < parties->len; i++) {
        if (tn_ranks_contains(((const TnParty *)parties->pdata[i])->ranks, rank))
            return parties->pdata[i];
    }
    return NULL;
}

static void add_awaited(const TnPending *pending, int rank, TnRanks *ranks)
{
    const TnParty *own = party_of(pending, rank);

    if (pending->gathering != NULL)
        tn_ranks_add_all(ranks, pending->gathering->absent);
    else if (pending->kind != TN_MPI_COLLECTIVE && pending->peer >= 0)
        tn_ranks_add(ranks, pending->peer);
    for (guint i = 0; own != NULL && i < pending->communicator->parties->len; i++) {
        const TnParty *party = pending->communicator->parties->pdata[i];

        if (party != own)
            tn_ranks_add_all(ranks, party->ranks);
    }
}

/* Equal for operations that can be told as one, given their peers. */
static void append_sort(GString *key, const TnPending *pending, int rank)
{
    g_string_append_printf(key, "%d %d %d %p %p %s;", pending->kind, MIN(pending->peer, 0),
                           pending->tag, (void *)pending->gathering,
                           (const void *)party_of(pending, rank), pending->call ?: "");
}

static GPtrArray *group_requests(const TnWaiter *waiter, int rank)
{
    GPtrArray *requests = TN_ARRAY_OF(free_request);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);

    for (guint i = 0; i < waiter->count; i++) {
        append_sort(g_string_truncate(key, 0), &waiter->pending[i], rank);

        PendingGroup *request = g_hash_table_lookup(by_key, key->str);

        if (request == NULL) {
            request = g_new(PendingGroup, 1);
            *request = (PendingGroup){&waiter->pending[i], tn_ranks_new()};
            g_ptr_array_add(requests, request);
            g_hash_table_insert(by_key, g_strdup(key->str), request);
        }
        add_awaited(&waiter->pending[i], rank, request->ranks);
    }
    return requests;
}

/* NULL for a collective that nobody is known to be missing from. */
static char *list_awaited(const TnRanks *ranks, bool is_any, bool is_unknown)
{
    if (is_any)
        return g_strdup("any");
    if (tn_ranks_count(ranks) > 0)
        return tn_ranks_format(ranks);
    return is_unknown ? g_strdup("unknown") : NULL;
}

static json_t *tag_to_json(int tag)
{
    return tag >= 0 ? json_integer(tag) : json_null();
}

static json_t *request_to_json(const PendingGroup *request)
{
    static const char *const kinds[] = {[TN_MPI_OPAQUE] = "unknown",
                                        [TN_MPI_SEND] = "send",
                                        [TN_MPI_RECEIVE] = "receive",
                                        [TN_MPI_COLLECTIVE] = "collective"};
    const TnPending *first = request->first;
    g_autofree char *list =
        list_awaited(request->ranks, first->peer == TN_MPI_ANY, tn_pending_is_unknown(first));

    return json_pack("{ss so so so}", "kind", kinds[first->kind], "call", tn_json_text(first->call),
                     "waits_for", tn_json_text(list), "tag", tag_to_json(first->tag));
}

static char *describe_request(const PendingGroup *request, const TnWaiter *waiter)
{
    const TnPending *first = request->first;
    g_autofree char *ranks = tn_name_ranks(request->ranks);
    bool is_the_call = g_strcmp0(first->call, waiter->call) == 0;
    GString *text = g_string_new(NULL);

    if (tn_pending_is_unknown(first))
        g_string_append(text, _("an unknown rank"));
    else if (first->peer == TN_MPI_ANY)
        g_string_append(text, _("any rank"));
    else
        g_string_append(text, tn_ranks_count(request->ranks) > 0 ? ranks : _("it to complete"));
    if (first->tag >= 0)
        g_string_append_printf(text, _(" (tag %d)"), first->tag);
    if (first->kind == TN_MPI_SEND && (!is_the_call || waiter->count > 1))
        g_string_append(text, _(" to receive"));
    if (first->kind == TN_MPI_COLLECTIVE && !is_the_call && first->call != NULL)
        g_string_append_printf(text, C_("a detail", " (%s)"), first->call);
    return g_string_free(text, FALSE);
}

static char *describe_wait(const TnWaiter *waiter, const GPtrArray *requests)
{
    const char *where = json_string_value(json_object_get(waiter->answer, "where"));
    GString *text = g_string_new(NULL);

    if (waiter->state != NULL)
        g_string_append(text, _(waiter->state));
    else if (waiter->call != NULL)
        g_string_append_printf(text, C_("an MPI call", "in %s"), waiter->call);
    else
        g_string_append(text, _("in no MPI call"));
    if (tn_waiter_has(waiter, "returned"))
        g_string_append(text, _(", which has since returned"));
    for (guint i = 0; i < requests->len; i++) {
        g_autofree char *request = describe_request(requests->pdata[i], waiter);
        const char *further = waiter->any ? _(" or %s") : _(" and %s");

        g_string_append_printf(text, i == 0 ? _(", waiting for %s") : further, request);
    }
    if (where != NULL)
        g_string_append_printf(text, "%s%s", tn_colon(), where);
    return g_string_free(text, FALSE);
}

static json_t *wait_to_json(const TnWaiter *waiter, int rank)
{
    g_autoptr(GPtrArray) requests = group_requests(waiter, rank);
    g_autofree char *text = describe_wait(waiter, requests);
    g_autoptr(TnRanks) awaited = tn_ranks_new();
    json_t *listed = json_array();
    bool is_any = false, is_unknown = false;
    int tag = waiter->count > 0 ? waiter->pending[0].tag : -1;

    for (guint i = 0; i < requests->len; i++) {
        const PendingGroup *request = requests->pdata[i];

        tn_ranks_add_all(awaited, request->ranks);
        is_any = is_any || request->first->peer == TN_MPI_ANY;
        is_unknown = is_unknown || tn_pending_is_unknown(request->first);
        tag = request->first->tag == tag ? tag : -1;
        json_array_append_new(listed, request_to_json(request));
    }

    g_autofree char *list = list_awaited(awaited, is_any, is_unknown);

    return json_pack("{so sO so so so sb so}", "call", tn_json_text(waiter->call), "where",
                     json_object_get(waiter->answer, "where") ?: json_null(), "waits_for",
                     tn_json_text(list), "tag", tag_to_json(tag), "requests", listed, "any",
                     waiter->any, "text", tn_json_text(text));
}

/* Equal for ranks whose waits are, and short however many ranks they wait for. */
static char *key_of(const TnWaiter *waiter, int rank)
{
    GString *key = g_string_new(NULL);

    g_string_printf(key, "%s\n%s\n%s\n%d %d", waiter->state ?: "", waiter->call ?: "",
                    json_string_value(json_object_get(waiter->answer, "where")) ?: "", waiter->any,
                    tn_waiter_has(waiter, "returned"));
    for (guint i = 0; i < waiter->count; i++) {
        const TnPending *pending = &waiter->pending[i];

        g_string_append_printf(key, " %d ", pending->kind != TN_MPI_COLLECTIVE ? pending->peer : 0);
        append_sort(key, pending, rank);
    }
    return g_string_free(key, FALSE);
}

json_t *tn_analysis_list_waits(const TnAnalysis *analysis)
{
    g_autoptr(TnFold) alike = tn_fold_new();
    json_t *waits = json_array();

    for (int rank = 0; rank < analysis->size; rank++) {
        g_autofree char *key = key_of(&analysis->waiters[rank], rank);

        tn_fold_add(alike, rank, key);
    }
    for (guint i = 0; i < alike->answers->len; i++) {
        const TnRanks *ranks = ((const TnAnswer *)alike->answers->pdata[i])->ranks;
        g_autofree char *list = tn_ranks_format(ranks);
        json_t *wait =
            wait_to_json(&analysis->waiters[tn_ranks_first(ranks)], tn_ranks_first(ranks));

        json_object_set_new(wait, "ranks", json_string(list));
        json_array_append_new(waits, wait);
    }
    return waits;
}

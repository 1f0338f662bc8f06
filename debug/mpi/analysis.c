#include "debug/mpi/analysis.h"

#include "debug/model.h"

#include <string.h>

char *tn_name_ranks(const TnRanks *ranks)
{
    g_autofree char *list = tn_ranks_format(ranks);

    return g_strdup_printf(ngettext("rank %s", "ranks %s", tn_ranks_count(ranks)), list);
}

static const char *text_of(const json_t *object, const char *member)
{
    return json_string_value(json_object_get(object, member));
}

static int number_below(const json_t *value, json_int_t limit)
{
    return json_is_integer(value) && json_integer_value(value) >= 0
            && json_integer_value(value) < limit
        ? (int)json_integer_value(value)
        : TN_MPI_UNKNOWN;
}

static TnMpiKind read_kind(const char *kind)
{
    if (g_strcmp0(kind, "send") == 0)
        return TN_MPI_SEND;
    if (g_strcmp0(kind, "receive") == 0)
        return TN_MPI_RECEIVE;
    return g_strcmp0(kind, "collective") == 0 ? TN_MPI_COLLECTIVE : TN_MPI_OPAQUE;
}

static TnRanks *read_members(const TnAnalysis *analysis, const char *list)
{
    g_autoptr(TnRanks) members = list != NULL ? tn_ranks_parse(list, NULL) : NULL;

    return members != NULL && tn_ranks_after(members, analysis->size - 1) < 0
        ? g_steal_pointer(&members)
        : NULL;
}

static TnPending read_pending(TnAnalysis *analysis, int rank, const json_t *item)
{
    TnPending pending = {read_kind(text_of(item, "kind")), text_of(item, "call"),
                         number_below(json_object_get(item, "peer"), analysis->size),
                         number_below(json_object_get(item, "tag"), G_MAXINT64)};
    gint64 ordinal = json_integer_value(json_object_get(item, "ordinal"));

    if (g_strcmp0(text_of(item, "peer"), "any") == 0)
        pending.peer = TN_MPI_ANY;
    if (text_of(item, "on") == NULL)
        return pending;
    pending.communicator = tn_analysis_communicator(analysis, text_of(item, "on"));
    if (pending.communicator->members == NULL)
        pending.communicator->members = read_members(analysis, text_of(item, "members"));
    if (pending.kind == TN_MPI_COLLECTIVE && pending.call != NULL && ordinal > 0
        && pending.communicator->members != NULL)
        pending.gathering = tn_analysis_gather(analysis, rank, &pending, ordinal);
    return pending;
}

static void read_waiter(TnAnalysis *analysis, int rank)
{
    TnWaiter *waiter = &analysis->waiters[rank];
    const json_t *items = json_object_get(waiter->answer, "pending");

    waiter->call = text_of(waiter->answer, "call");
    waiter->any = tn_waiter_has(waiter, "any");
    waiter->count = waiter->call != NULL ? (guint)json_array_size(items) : 0;
    waiter->pending = g_new(TnPending, waiter->count);
    for (guint i = 0; i < waiter->count; i++)
        waiter->pending[i] = read_pending(analysis, rank, json_array_get(items, i));
}

static gint64 *new_route(int from, int to)
{
    gint64 *route = g_new(gint64, 1);

    /* GLib hashes only the lower half. */
    *route = (gint64)to * (TN_RANK_MAX + 4) + from;
    return route;
}

/* From a route to a GPtrArray of the receives that wait on it. */
static GHashTable *index_receives(const TnAnalysis *analysis)
{
    GHashTable *index = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                              (GDestroyNotify)g_ptr_array_unref);

    for (int rank = 0; rank < analysis->size; rank++) {
        for (guint i = 0; i < analysis->waiters[rank].count; i++) {
            TnPending *receive = &analysis->waiters[rank].pending[i];

            if (receive->kind != TN_MPI_RECEIVE)
                continue;

            g_autofree gint64 *route = new_route(receive->peer, rank);
            GPtrArray *receives = g_hash_table_lookup(index, route);

            if (receives == NULL)
                g_hash_table_insert(index, g_steal_pointer(&route), receives = g_ptr_array_new());
            g_ptr_array_add(receives, receive);
        }
    }
    return index;
}

/* What is unknown may well be equal. */
static void match_send(TnPending *send, int from, GHashTable *index)
{
    g_autofree gint64 *route = new_route(from, send->peer);
    const GPtrArray *receives = g_hash_table_lookup(index, route);

    for (guint i = 0; receives != NULL && i < receives->len; i++) {
        TnPending *receive = receives->pdata[i];

        if ((send->tag == receive->tag || send->tag < 0 || receive->tag < 0)
            && (send->communicator == receive->communicator || send->communicator == NULL
                || receive->communicator == NULL))
            send->is_matched = receive->is_matched = true;
    }
}

static void match_messages(const TnAnalysis *analysis)
{
    g_autoptr(GHashTable) index = index_receives(analysis);

    for (int rank = 0; rank < analysis->size; rank++) {
        for (guint i = 0; i < analysis->waiters[rank].count; i++) {
            TnPending *send = &analysis->waiters[rank].pending[i];

            if (send->kind == TN_MPI_SEND && send->peer >= 0) {
                match_send(send, rank, index);
                match_send(send, TN_MPI_ANY, index);
            }
        }
    }
}

TnAnalysis *tn_analysis_new(const GPtrArray *waits)
{
    TnAnalysis *analysis = g_new(TnAnalysis, 1);

    *analysis = (TnAnalysis){
        .size = (int)waits->len,
        .waiters = g_new0(TnWaiter, waits->len),
        .communicators = TN_ARRAY_OF(tn_communicator_free),
        .gatherings = TN_ARRAY_OF(tn_gathering_free),
        .communicator_by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .gathering_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (int rank = 0; rank < analysis->size; rank++)
        analysis->waiters[rank] =
            (TnWaiter){waits->pdata[rank], text_of(waits->pdata[rank], "state")};
    for (int rank = 0; rank < analysis->size; rank++)
        read_waiter(analysis, rank);
    match_messages(analysis);
    tn_analysis_find_mismatches(analysis);
    return analysis;
}

void tn_analysis_free(TnAnalysis *analysis)
{
    for (int rank = 0; rank < analysis->size; rank++)
        g_free(analysis->waiters[rank].pending);
    g_hash_table_unref(analysis->communicator_by_id);
    g_hash_table_unref(analysis->gathering_by_key);
    g_ptr_array_unref(analysis->communicators);
    g_ptr_array_unref(analysis->gatherings);
    g_free(analysis->waiters);
    g_free(analysis);
}

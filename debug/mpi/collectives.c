/* Who is missing from each collective, and which collectives do not match. The members of a
 * communicator must enter its collectives in one order, so the Nth of each is the same one. */
#include "debug/model.h"
#include "debug/mpi/analysis.h"

#include <string.h>

typedef void (*Visitor)(TnCommunicator *communicator, int rank, gint64 ordinal, const char *text,
                        GHashTable *seen);

static void free_party(TnParty *party)
{
    tn_ranks_free(party->ranks);
    g_free(party);
}

void tn_communicator_free(TnCommunicator *communicator)
{
    tn_ranks_free(communicator->members);
    g_clear_pointer(&communicator->entered, g_array_unref);
    g_ptr_array_unref(communicator->parties);
    g_free(communicator);
}

void tn_gathering_free(TnGathering *gathering)
{
    tn_ranks_free(gathering->waiting);
    tn_ranks_free(gathering->absent);
    g_free(gathering);
}

TnCommunicator *tn_analysis_communicator(TnAnalysis *analysis, const char *id)
{
    TnCommunicator *communicator = g_hash_table_lookup(analysis->communicator_by_id, id);

    if (communicator == NULL) {
        communicator = g_new(TnCommunicator, 1);
        *communicator = (TnCommunicator){id, .parties = TN_ARRAY_OF(free_party)};
        g_ptr_array_add(analysis->communicators, communicator);
        g_hash_table_insert(analysis->communicator_by_id, (char *)id, communicator);
    }
    return communicator;
}

/* One that has exited will enter no more, and may have been through MPI_Finalize. */
static gint64 count_entered(const TnWaiter *member, const char *id, const char *call)
{
    const json_t *histories = json_object_get(member->answer, "communicators");
    const json_t *history = json_object_get(histories, id);

    if (tn_waiter_has_exited(member))
        return strcmp(call, "MPI_Finalize") == 0 ? -1 : 0;
    if (history != NULL)
        return json_integer_value(json_object_get(history, "entered"));
    return histories == NULL
            || (tn_waiter_has(member, "forgot") && strcmp(call, "MPI_Finalize") != 0)
        ? -1
        : 0;
}

static void find_absent(const TnAnalysis *analysis, TnCommunicator *communicator,
                        TnGathering *gathering)
{
    guint index = 0;

    if (communicator->entered == NULL) {
        communicator->entered = g_array_new(FALSE, FALSE, sizeof(gint64));
        TN_RANKS_FOREACH(rank, communicator->members) {
            gint64 count =
                count_entered(&analysis->waiters[rank], communicator->id, gathering->call);

            g_array_append_val(communicator->entered, count);
        }
    }
    TN_RANKS_FOREACH(rank, communicator->members) {
        gint64 count = g_array_index(communicator->entered, gint64, index++);

        if (count < 0)
            gathering->has_unknown = true;
        else if (count < gathering->ordinal)
            tn_ranks_add(gathering->absent, rank);
    }
}

TnGathering *tn_analysis_gather(TnAnalysis *analysis, int rank, const TnPending *pending,
                                gint64 ordinal)
{
    g_autofree char *key = g_strdup_printf("%s %" G_GINT64_FORMAT " %s", pending->communicator->id,
                                           ordinal, pending->call);
    TnGathering *gathering = g_hash_table_lookup(analysis->gathering_by_key, key);

    g_assert(pending->communicator->members != NULL);
    if (gathering == NULL) {
        gathering = g_new(TnGathering, 1);
        *gathering = (TnGathering){pending->call, pending->communicator, ordinal, tn_ranks_new(),
                                   tn_ranks_new()};
        find_absent(analysis, pending->communicator, gathering);
        g_ptr_array_add(analysis->gatherings, gathering);
        g_hash_table_insert(analysis->gathering_by_key, g_steal_pointer(&key), gathering);
    }
    tn_ranks_add(gathering->waiting, rank);
    return gathering;
}

/* Visits every recent collective of every rank, with a table for the visitor to fill. */
static void visit_histories(TnAnalysis *analysis, Visitor visit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (int rank = 0; rank < analysis->size; rank++) {
        const char *id = NULL;
        json_t *history = NULL;

        json_object_foreach(json_object_get(analysis->waiters[rank].answer, "communicators"), id,
                            history) {
            TnCommunicator *communicator = tn_analysis_communicator(analysis, id);
            const json_t *recent = json_object_get(history, "recent");
            gint64 ordinal = json_integer_value(json_object_get(history, "entered"));

            for (size_t i = json_array_size(recent); i-- > 0 && ordinal > 0; ordinal--)
                visit(communicator, rank, ordinal,
                      json_string_value(json_array_get(recent, i)) ?: "", seen);
        }
    }
}

static void compare(TnCommunicator *communicator, int rank, gint64 ordinal, const char *text,
                    GHashTable *seen)
{
    g_autofree char *key = g_strdup_printf("%s %" G_GINT64_FORMAT, communicator->id, ordinal);
    const char *first = g_hash_table_lookup(seen, key);

    if (first == NULL)
        g_hash_table_insert(seen, g_steal_pointer(&key), (char *)text);
    else if (strcmp(first, text) != 0
             && (communicator->mismatch == 0 || ordinal < communicator->mismatch))
        communicator->mismatch = ordinal;
}

static void join_party(TnCommunicator *communicator, int rank, gint64 ordinal, const char *text,
                       GHashTable *seen)
{
    if (ordinal != communicator->mismatch)
        return;

    g_autofree char *key = g_strjoin(" ", communicator->id, text, NULL);
    TnParty *party = g_hash_table_lookup(seen, key);

    if (party == NULL) {
        party = g_new(TnParty, 1);
        *party = (TnParty){text, tn_ranks_new()};
        g_ptr_array_add(communicator->parties, party);
        g_hash_table_insert(seen, g_steal_pointer(&key), party);
    }
    tn_ranks_add(party->ranks, rank);
}

void tn_analysis_find_mismatches(TnAnalysis *analysis)
{
    visit_histories(analysis, compare);
    visit_histories(analysis, join_party);
}

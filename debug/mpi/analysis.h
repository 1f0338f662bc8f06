/* The answers of tn_ask_wait() from a whole job, related to each other. Private to hang.c and its
 * parts. Strings belong to the answers. */
#pragma once

#include "agent/rank/mpi_state.h"
#include "base/json.h"
#include "base/ranks.h"

/* The ranks that entered a collective in one and the same way. */
typedef struct {
    const char *text; /* "MPI_Bcast (root 0, 8 bytes)" */
    TnRanks *ranks;
} TnParty;

typedef struct {
    const char *id;
    TnRanks *members;   /* NULL unless somebody waits on it */
    GArray *entered;    /* of gint64, how many collectives each has; -1 if unknown. May be NULL */
    gint64 mismatch;    /* the ordinal of the first collective that is known not to match, or 0 */
    GPtrArray *parties; /* of TnParty, at that one */
    int node;           /* for any one of its members; 0 until the graph needs it */
} TnCommunicator;

/* One collective that somebody waits in. */
typedef struct {
    const char *call;
    const TnCommunicator *communicator;
    gint64 ordinal;
    TnRanks *waiting, *absent;
    bool has_unknown; /* members, of whom it is not known whether they have come */
    int nodes[2];     /* for all of the absent, and for any one; 0 until the graph needs them */
} TnGathering;

typedef struct {
    TnMpiKind kind;
    const char *call;
    int peer, tag;                /* as in TnMpiOperation */
    TnCommunicator *communicator; /* NULL if unknown */
    TnGathering *gathering;       /* of a collective; NULL if unknown */
    bool is_matched;              /* its peer waits for the other end of this message */
} TnPending;

typedef struct {
    const json_t *answer;
    const char *state; /* NULL if it is stopped */
    const char *call;
    bool any;
    guint count;
    TnPending *pending;
} TnWaiter;

typedef struct {
    int size;
    TnWaiter *waiters;
    GPtrArray *communicators, *gatherings;
    GHashTable *communicator_by_id, *gathering_by_key;
} TnAnalysis;

TnAnalysis *tn_analysis_new(const GPtrArray *waits);
void tn_analysis_free(TnAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnAnalysis, tn_analysis_free)

/* Whether its answer has this member. */
static inline bool tn_waiter_has(const TnWaiter *waiter, const char *member)
{
    return json_object_get(waiter->answer, member) != NULL;
}

static inline bool tn_waiter_has_exited(const TnWaiter *waiter)
{
    return g_strcmp0(waiter->state, "exited") == 0;
}

/* Whether it is the collective that does not match, or comes after it. */
static inline bool tn_gathering_is_mismatched(const TnGathering *gathering)
{
    return gathering->communicator->mismatch != 0
        && gathering->ordinal >= gathering->communicator->mismatch;
}

/* Whether nothing is known of whom it waits for. */
static inline bool tn_pending_is_unknown(const TnPending *pending)
{
    return pending->kind == TN_MPI_COLLECTIVE ? pending->gathering == NULL
                                              : pending->peer == TN_MPI_UNKNOWN;
}

/* "rank 2" or "ranks 0-1,3". */
char *tn_name_ranks(const TnRanks *ranks);

/* collectives.c */

TnCommunicator *tn_analysis_communicator(TnAnalysis *analysis, const char *id);
void tn_communicator_free(TnCommunicator *communicator);
void tn_gathering_free(TnGathering *gathering);

/* Notes that RANK waits in collective ORDINAL of PENDING's communicator, whose members are known.
 */
TnGathering *tn_analysis_gather(TnAnalysis *analysis, int rank, const TnPending *pending,
                                gint64 ordinal);
void tn_analysis_find_mismatches(TnAnalysis *analysis);

/* wait_list.c: the `waits` of tn_hang_analyse(). */
json_t *tn_analysis_list_waits(const TnAnalysis *analysis);

/* Sets of MPI ranks, kept as ranges so that "0-99999" costs what "7" does. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The highest rank that a set may hold. */
#define TN_RANK_MAX 9999999

typedef struct TnRanks TnRanks;

TnRanks *tn_ranks_new(void);
TnRanks *tn_ranks_new_range(int first, int last);
TnRanks *tn_ranks_copy(const TnRanks *ranks);
void tn_ranks_free(TnRanks *ranks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRanks, tn_ranks_free)

/* Reads a list such as "0-3,7". Items come in any order, and may overlap or have blanks
 * around them. */
TnRanks *tn_ranks_parse(const char *text, GError **error);

/* The shortest list that tn_ranks_parse() reads back; "" for the empty set. */
char *tn_ranks_format(const TnRanks *ranks);

/* Adding in ascending order takes constant time. */
void tn_ranks_add(TnRanks *ranks, int rank);
void tn_ranks_add_range(TnRanks *ranks, int first, int last);
void tn_ranks_add_all(TnRanks *ranks, const TnRanks *others);

bool tn_ranks_contains(const TnRanks *ranks, int rank);
int tn_ranks_count(const TnRanks *ranks);

/* The lowest member above RANK, or -1 if there is none. */
int tn_ranks_after(const TnRanks *ranks, int rank);

static inline int tn_ranks_first(const TnRanks *ranks)
{
    return tn_ranks_after(ranks, -1);
}

#define TN_RANKS_FOREACH(rank, ranks)                                                              \
    for (int rank = tn_ranks_first(ranks); (rank) >= 0; (rank) = tn_ranks_after(ranks, rank))

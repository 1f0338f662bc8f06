/* How a job's wall time splits into computing, MPI, OpenMP waiting and I/O. */
#pragma once

#include "base/ranks.h"
#include "fdo/stacks/tree.h"

typedef struct {
    int rank;
    double seconds;
    double shares[TN_ACTIVITIES]; /* they add up to 1 */
    double asleep;                /* the part of `seconds` that is in computing's share but waits */
} TnTimeSplit;

/* A new array of TnTimeSplit, by rank. */
GArray *tn_split_ranks(const TnCallTree *tree);

/* The mean of all ranks' seconds, and the shares of their sum. */
TnTimeSplit tn_split_mean(const GArray *ranks);

typedef struct {
    TnRanks *ranks;
    TnTimeSplit mean;
} TnLikeRanks;

/* A new array of a few TnLikeRanks, in the order of their first ranks. The shares within each
 * differ by no more than sampling explains, unless that would make too many. */
GArray *tn_split_fold(const TnCallTree *tree, const GArray *ranks);

/* The lines at which a job's ranks wait, and for whom.
 *
 * All ranks are sampled at the same instants. While some wait in MPI, the blame for that is shared
 * among those that are outside it. So it goes to the cause, however many ranks pass the delay on.
 */
#pragma once

#include "base/ranks.h"
#include "fdo/stacks/tree.h"

typedef struct {
    const char *call;
    TnActivity activity;
    uint32_t site; /* the program's node that made the call, or TN_NO_NODE */
    double share;  /* of the ranks' wall time */

    TnRanks *late;      /* those with most of the blame; empty if none stands out */
    uint32_t late_node; /* where they mostly were; or TN_NO_NODE */
} TnJobWait;

/* A new array of TnJobWait, the largest first. */
GArray *tn_job_waits(const TnCallTree *tree);

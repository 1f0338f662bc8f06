/* What each request of a rank stands for, from the call that starts it to the one that frees it.
 * Any thread may call these. */
#pragma once

#include "agent/rank/mpi_abi.h"

#pragma GCC visibility push(hidden)

void tn_mpi_remember_request(TnMpiWord request, const TnMpiOperation *operation);
void tn_mpi_forget_request(TnMpiWord request);

/* Of kind TN_MPI_OPAQUE if it is not known. */
TnMpiOperation tn_mpi_find_request(TnMpiWord request);

/* Marks those of OPERATIONS as complete whose REQUESTS are null or not started. */
void tn_mpi_mark_idle(TnMpiOperation *operations, const TnMpiWord *requests, size_t count);

/* Waits for the known ones, and marks each as it completes, so that those on show are always the
 * ones that are really outstanding. It leaves them all for the real call to free. */
void tn_mpi_mark_until_complete(TnMpiOperation *operations, const TnMpiWord *requests,
                                size_t count);

#pragma GCC visibility pop

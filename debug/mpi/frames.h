/* A rank's stack without the insides of the MPI library and of the PMPI shim. */
#pragma once

#include "debug/session.h"

/* In a job that is attached to, a stop at a breakpoint in such a function is a crash. */
bool tn_mpi_is_abort(const char *function);

/* Makes an MPI call one frame of FRAMES, which are those of PLACE's thread, unless the thread has
 * crashed inside it. If the shim or an abort caused STOP, that is reworded to say how the rank is
 * ending. STOP is NULL for a thread that was merely stopped along with another. */
void tn_mpi_tidy_stack(TnSession *session, TnPlace place, TnStop *stop, GPtrArray *frames);

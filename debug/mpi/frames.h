/* A rank's stack without the insides of the MPI library and of the PMPI shim. */
#pragma once

#include "debug/session.h"

/* Makes an MPI call one frame of FRAMES, which are those of PLACE's thread, unless the thread has
 * crashed inside it. If the shim caused STOP, that is reworded to say how the rank is ending. STOP
 * is NULL for a thread that was merely stopped along with another. */
void tn_mpi_tidy_stack(TnSession *session, TnPlace place, TnStop *stop, GPtrArray *frames);

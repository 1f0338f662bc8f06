/* A rank's stack without the insides of the MPI library and of the PMPI shim. */
#pragma once

#include "debug/launch/target.h"
#include "debug/session.h"

/* For a job that is attached to, which has no shim: sets breakpoints where a rank aborts it. The
 * second tells those functions by name, and a stop at one of those breakpoints is a crash. */
void tn_mpi_set_up_aborts(TnTarget *target);
bool tn_mpi_is_abort(const char *function);

/* Makes an MPI call one frame of FRAMES, which are those of PLACE's thread, unless the thread has
 * crashed inside it. If the shim or an abort caused STOP, that is reworded to say how the rank is
 * ending. STOP is NULL for a thread that was merely stopped along with another. */
void tn_mpi_tidy_stack(TnSession *session, TnPlace place, TnStop *stop, GPtrArray *frames);

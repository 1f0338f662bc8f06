/* Sharing a job's ranks out among gdbs. */
#pragma once

#include "debug/launch/target.h"
#include "debug/mpi/roster.h"

/* Starts every rank's stub, and a gdb for each few ranks of a node: on that node or, where it
 * cannot run there or the job is on another host, on this machine. Returns once every rank is
 * stopped. */
bool tn_job_start_debuggers(TnRoster *roster, TnTarget *target, GError **error);

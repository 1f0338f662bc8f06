/* Stops a rank in the debugger when it is about to end by itself, with the job unfinished. Once
 * it has ended, the launcher kills the others, and nothing is left to look at. */
#pragma once

#include "agent/rank/mpi_abi.h"

#pragma GCC visibility push(hidden)

/* From MPI_Init to MPI_Finalize, any exit and any fatal error traps. Before that, an exit with a
 * failure does. */
void tn_mpi_watch_ending(void);
void tn_mpi_allow_ending(void);

/* Publishes STATUS and raises SIGTRAP, which the debugger swallows. Only the first call does, and
 * only in the process that is being debugged. */
void tn_mpi_trap(int status);

/* Where the library's fatal errors cannot be caught by name, a handler of the shim's stands in for
 * MPI_ERRORS_ARE_FATAL. The first gives what to set for the program's HANDLER, and the second
 * turns what the library has put at the address HANDLER back into what the program set. */
TnMpiWord tn_mpi_substitute_handler(TnMpiWord handler);
void tn_mpi_conceal_handler(TnMpiWord handler);

#pragma GCC visibility pop

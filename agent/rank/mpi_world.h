/* The communicators of a rank: who their members are, and which collectives it has entered.
 * Any thread may call these. */
#pragma once

#include "agent/rank/mpi_abi.h"

#pragma GCC visibility push(hidden)

/* Fills in the communicator and the peer of OPERATION. PEER is a rank of COMMUNICATOR. */
void tn_mpi_address_message(TnMpiOperation *operation, TnMpiWord communicator, int peer);

/* The same for a collective and its root, which is negative if it has none. Also counts it as
 * entered, and gives it its ordinal. */
void tn_mpi_enter_collective(TnMpiOperation *operation, TnMpiWord communicator, int root);
void tn_mpi_enter_finalize(TnMpiOperation *operation);

/* COMMUNICATOR has just been made by the collective MAKER. It need not be usable yet. */
void tn_mpi_adopt_communicator(TnMpiWord communicator, const TnMpiOperation *maker);

/* To be called before a handle may come to mean something else. */
void tn_mpi_forget_communicator(TnMpiWord communicator);

#pragma GCC visibility pop

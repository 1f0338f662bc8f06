/* The PMPI shim: preloaded into each rank, it notes whom every blocking call waits for.
 * mpi_calls.c lists the calls, and each of them comes through here. */
#pragma once

#include "agent/rank/mpi_abi.h"

#pragma GCC visibility push(hidden)

/* MPI_Sendrecv has the most. Passing on more words than a caller gave is harmless. */
enum {
    TN_MPI_ARGUMENTS = 12
};

typedef struct TnMpiCall TnMpiCall;

/* Makes the real call with ARGUMENTS, and takes notes around it. */
typedef int TnMpiRole(const TnMpiCall *call, TnMpiWord *arguments);

/* Its small numbers are positions among the arguments, from 1. 0 stands for none. */
struct TnMpiCall {
    const char *symbol;
    const char *name; /* the same for all the symbols of one call */
    TnMpiRole *role;
    uint8_t communicator;
    uint8_t to, from; /* a peer, which its tag follows */
    uint8_t root, reduction;
    uint8_t data, root_data; /* a count, which its type follows */
    uint8_t made;            /* the communicator that it makes */
    uint8_t request;         /* the one that it starts, or those that it may complete */
    uint8_t count;           /* of those, if they are an array */
    bool is_persistent;
    bool is_large; /* its counts have 64 bits */
    void *next;
};

TnMpiRole tn_mpi_on_message, tn_mpi_on_collective, tn_mpi_on_wait_all, tn_mpi_on_wait_any,
    tn_mpi_on_test, tn_mpi_on_init, tn_mpi_on_finalize, tn_mpi_on_free, tn_mpi_on_abort,
    tn_mpi_on_set_handler, tn_mpi_on_get_handler;

/* ARGUMENTS are indexed by position, so the first word is not used. */
int tn_mpi_intercept(TnMpiCall *call, TnMpiWord arguments[1 + TN_MPI_ARGUMENTS]);

#pragma GCC visibility pop

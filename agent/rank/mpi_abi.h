/* The shim's view of the MPI library in its process.
 *
 * One shim serves every library, so it includes no mpi.h. Handles are pointers in Open MPI and in
 * MPI 5's standard ABI, and ints in MPICH and its kin; either fits a word, and so does every other
 * argument. */
#pragma once

#include "agent/rank/mpi_state.h"

#include <stdbool.h>
#include <stddef.h>

extern TnMpiState tunan_mpi_state_2;

#pragma GCC visibility push(hidden)

typedef uintptr_t TnMpiWord;

enum {
    TN_MPI_REDUCTIONS = 12
};

/* The constants that differ between ABIs. */
typedef struct {
    size_t handle_size;
    int any_source, no_process, thread_multiple;
    TnMpiWord world, self, no_communicator, no_type;
    TnMpiWord errors_are_fatal; /* 0 in Open MPI, whose fatal errors are caught by name */
    TnMpiWord reductions[TN_MPI_REDUCTIONS];
} TnMpiAbi;

/* NULL for a library of any other ABI, of whose handles nothing may be assumed. The functions
 * below that take or give a handle are for known ones only. */
const TnMpiAbi *tn_mpi_abi(void);

/* The library's own function of this name, or NULL. */
void *tn_mpi_function(const char *name);

/* Whether that function exists and succeeds, with up to five arguments. */
#define TN_MPI_CALL(name, ...)                                                                     \
    ({                                                                                             \
        static void *function;                                                                     \
        tn_mpi_call(&function, "PMPI_" #name, (const TnMpiWord[5]){__VA_ARGS__});                  \
    })
bool tn_mpi_call(void **function, const char *name, const TnMpiWord arguments[5]);

/* Element INDEX of an array of handles. */
TnMpiWord tn_mpi_handle_at(TnMpiWord array, size_t index);

/* An argument as a handle: the upper half of a register that holds an int is undefined. */
TnMpiWord tn_mpi_handle(TnMpiWord argument);

/* "SUM" for MPI_SUM, and "user" for any that is not predefined. */
const char *tn_mpi_reduction_name(TnMpiWord operation);

#pragma GCC visibility pop

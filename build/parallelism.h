#pragma once

/* Whether a project's sources use MPI and OpenMP, by their text. */

#include <stdbool.h>

typedef enum {
    TN_MPI_UNUSED,
    TN_MPI_OPTIONAL, /* only under a condition that names MPI, such as #ifdef USE_MPI */
    TN_MPI_USED,
} TnMpiUse;

typedef struct {
    TnMpiUse mpi;
    bool mpif_h; /* through Fortran's binding that declares no routines */
    bool openmp;
} TnParallelism;

/* Reads the native sources and headers below `folder`, but for hidden ones. */
TnParallelism tn_find_parallelism(const char *folder);

/* The calls that the shim follows, and where each has its arguments.
 *
 * Each is wrapped under its MPI_ name and its PMPI_ name, because Fortran's bindings go straight
 * to the latter. */
#include "agent/rank/mpi_shim.h"

#define PARAMETERS                                                                                 \
    TnMpiWord a, TnMpiWord b, TnMpiWord c, TnMpiWord d, TnMpiWord e, TnMpiWord f, TnMpiWord g,     \
        TnMpiWord h, TnMpiWord i, TnMpiWord j, TnMpiWord k, TnMpiWord l

#define WRAP_SYMBOL(symbol, name, role, ...)                                                       \
    int symbol(PARAMETERS);                                                                        \
    int symbol(PARAMETERS)                                                                         \
    {                                                                                              \
        static TnMpiCall call = {#symbol, "MPI_" #name, tn_mpi_on_##role, __VA_ARGS__};            \
        return tn_mpi_intercept(&call, (TnMpiWord[]){0, a, b, c, d, e, f, g, h, i, j, k, l});      \
    }

#define WRAP(name, ...)                                                                            \
    WRAP_SYMBOL(MPI_##name, name, __VA_ARGS__) WRAP_SYMBOL(PMPI_##name, name, __VA_ARGS__)

/* With its twin of MPI 4 for large counts. */
#define WRAP_BOTH(name, ...)                                                                       \
    WRAP(name, __VA_ARGS__)                                                                        \
    WRAP_SYMBOL(MPI_##name##_c, name, __VA_ARGS__, .is_large = true)                               \
    WRAP_SYMBOL(PMPI_##name##_c, name, __VA_ARGS__, .is_large = true)

/* A collective and its non-blocking form. The communicator is at AT, and then comes the request. */
#define COLLECTIVE(wrap, name, started, at, ...)                                                   \
    wrap(name, collective, at, ##__VA_ARGS__)                                                      \
        wrap(started, collective, at, .request = (at) + 1, ##__VA_ARGS__)

/* NOLINTBEGIN(readability-identifier-naming): the names are the MPI standard's */
WRAP_BOTH(Send, message, 6, .to = 4)
WRAP_BOTH(Ssend, message, 6, .to = 4)
WRAP_BOTH(Rsend, message, 6, .to = 4)
WRAP_BOTH(Recv, message, 6, .from = 4)
WRAP(Probe, message, 3, .from = 1)
WRAP(Mprobe, message, 3, .from = 1)
WRAP_BOTH(Sendrecv, message, 11, .to = 4, .from = 9)
WRAP_BOTH(Sendrecv_replace, message, 8, .to = 4, .from = 6)

WRAP_BOTH(Isend, message, 6, .to = 4, .request = 7)
WRAP_BOTH(Issend, message, 6, .to = 4, .request = 7)
WRAP_BOTH(Irsend, message, 6, .to = 4, .request = 7)
WRAP_BOTH(Ibsend, message, 6, .to = 4, .request = 7)
WRAP_BOTH(Irecv, message, 6, .from = 4, .request = 7)
WRAP_BOTH(Send_init, message, 6, .to = 4, .request = 7, .is_persistent = true)
WRAP_BOTH(Ssend_init, message, 6, .to = 4, .request = 7, .is_persistent = true)
WRAP_BOTH(Rsend_init, message, 6, .to = 4, .request = 7, .is_persistent = true)
WRAP_BOTH(Recv_init, message, 6, .from = 4, .request = 7, .is_persistent = true)

WRAP(Wait, wait_all, .request = 1)
WRAP(Waitall, wait_all, .count = 1, .request = 2)
WRAP(Waitany, wait_any, .count = 1, .request = 2)
WRAP(Waitsome, wait_any, .count = 1, .request = 2)
WRAP(Test, test, .request = 1)
WRAP(Testall, test, .count = 1, .request = 2)
WRAP(Testany, test, .count = 1, .request = 2)
WRAP(Testsome, test, .count = 1, .request = 2)
WRAP(Request_free, test, .request = 1)

COLLECTIVE(WRAP, Barrier, Ibarrier, 1)
COLLECTIVE(WRAP_BOTH, Bcast, Ibcast, 5, .data = 2, .root = 4)
COLLECTIVE(WRAP_BOTH, Reduce, Ireduce, 7, .data = 3, .reduction = 5, .root = 6)
COLLECTIVE(WRAP_BOTH, Allreduce, Iallreduce, 6, .data = 3, .reduction = 5)
COLLECTIVE(WRAP, Reduce_scatter, Ireduce_scatter, 6, .reduction = 5)
COLLECTIVE(WRAP_BOTH, Reduce_scatter_block, Ireduce_scatter_block, 6, .data = 3, .reduction = 5)
COLLECTIVE(WRAP_BOTH, Scan, Iscan, 6, .data = 3, .reduction = 5)
COLLECTIVE(WRAP_BOTH, Exscan, Iexscan, 6, .data = 3, .reduction = 5)
COLLECTIVE(WRAP_BOTH, Gather, Igather, 8, .data = 2, .root_data = 5, .root = 7)
COLLECTIVE(WRAP, Gatherv, Igatherv, 9, .root = 8)
COLLECTIVE(WRAP_BOTH, Scatter, Iscatter, 8, .data = 5, .root_data = 2, .root = 7)
COLLECTIVE(WRAP, Scatterv, Iscatterv, 9, .root = 8)
COLLECTIVE(WRAP_BOTH, Allgather, Iallgather, 7, .data = 5)
COLLECTIVE(WRAP, Allgatherv, Iallgatherv, 8)
COLLECTIVE(WRAP_BOTH, Alltoall, Ialltoall, 7, .data = 5)
COLLECTIVE(WRAP, Alltoallv, Ialltoallv, 9)
COLLECTIVE(WRAP, Alltoallw, Ialltoallw, 9)
COLLECTIVE(WRAP_BOTH, Neighbor_allgather, Ineighbor_allgather, 7)
COLLECTIVE(WRAP, Neighbor_allgatherv, Ineighbor_allgatherv, 8)
COLLECTIVE(WRAP_BOTH, Neighbor_alltoall, Ineighbor_alltoall, 7)
COLLECTIVE(WRAP, Neighbor_alltoallv, Ineighbor_alltoallv, 9)
COLLECTIVE(WRAP, Neighbor_alltoallw, Ineighbor_alltoallw, 9)

WRAP(Comm_dup, collective, 1, .made = 2)
WRAP(Comm_idup, collective, 1, .made = 2, .request = 3)
WRAP(Comm_dup_with_info, collective, 1, .made = 3)
WRAP(Comm_split, collective, 1, .made = 4)
WRAP(Comm_split_type, collective, 1, .made = 5)
WRAP(Comm_create, collective, 1, .made = 3)
WRAP(Cart_create, collective, 1, .made = 6)
WRAP(Cart_sub, collective, 1, .made = 3)
WRAP(Graph_create, collective, 1, .made = 6)
WRAP(Dist_graph_create, collective, 1, .made = 9)
WRAP(Dist_graph_create_adjacent, collective, 1, .made = 10)
WRAP_BOTH(Win_create, collective, 5)
WRAP_BOTH(Win_allocate, collective, 4)
WRAP(Comm_free, free)
WRAP(Comm_disconnect, free)

WRAP(Init, init)
WRAP(Init_thread, init)
WRAP(Finalize, finalize)
WRAP(Abort, abort)
WRAP(Comm_set_errhandler, set_handler)
WRAP(Comm_get_errhandler, get_handler)

/* Where Open MPI goes on an error under MPI_ERRORS_ARE_FATAL. */
WRAP_SYMBOL(ompi_mpi_abort, Abort, abort)
/* NOLINTEND(readability-identifier-naming) */

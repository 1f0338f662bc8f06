/* How tunan, the relay on each node and the wrapper of each rank talk.
 *
 *     tunan --(standard streams, through ssh or srun)-- relay --(Unix socket)-- wrapper
 *                                                          `--(standard streams)-- server
 *
 * All links carry the same packets: a header, then LENGTH bytes. The relay only routes them by
 * rank. A server (debug/node/server.h) holds a gdb for some of the node's ranks, and gets what
 * their stubs say in tunan's place. Numbers are little-endian, like every machine that tunan runs
 * on. */
#pragma once

#include <stdint.h>

#define TN_RANK_PROTOCOL "3"
#define TN_PACKET_PAYLOAD_MAX 32768

typedef struct {
    uint32_t type;
    uint32_t rank;
    uint32_t length;
} TnPacketHeader;

typedef enum {
    /* To tunan. */
    TN_PACKET_READY = 1, /* the relay has started: TN_RANK_PROTOCOL */
    TN_PACKET_HELLO,     /* a rank is there: "SIZE HOST PROGRAM" */
    TN_PACKET_STDOUT,
    TN_PACKET_STDERR,
    TN_PACKET_STUB_FAILED, /* it has ended without a word of the protocol: its last messages */
    TN_PACKET_GONE,        /* the wrapper has ended; a server is told too */
    TN_PACKET_NEIGHBOUR,   /* the job goes on at another node: "HOST MARK" */
    TN_PACKET_SEARCHED,    /* every HELLO and NEIGHBOUR of a search has been sent */

    /* From tunan. */
    TN_PACKET_START, /* start the stub, whose name or path this is */
    TN_PACKET_EXIT,  /* the program has ended, with this status in decimal */
    /* A debugger's arguments, each ended by a NUL. It is started in the stub's place. */
    TN_PACKET_START_DEBUGGER,
    TN_PACKET_START_SERVER, /* for these ranks, as uint32_t; the first stands for it from then on */

    /* Between a wrapper and whoever holds its rank's gdb. */
    TN_PACKET_STUB_ENDED,
    TN_PACKET_READ,   /* "PID ADDRESS COUNT", in decimal */
    TN_PACKET_MEMORY, /* as much of that as can be read, and then an empty one */

    /* Both ways. tunan sends TN_RANK_ONE_GPU or TN_RANK_ALL_GPUS, and the answer names the rank's
     * GPU, or is empty if its node has none. */
    TN_PACKET_GPU,
    TN_PACKET_SERVER, /* bytes of debug/node/wire.h; empty when the server has ended */
    TN_PACKET_STUB,   /* bytes of gdb's remote protocol, or of a debugger's machine interface */
} TnPacketType;

/* A wrapper that finds no relay on its node asks for one through the launcher, with a line on
 * standard error: TN_RANK_CALL JOB HOST [SLURM_JOB_ID SLURM_NODE]. */
#define TN_RANK_CALL "tunan-rank-calling"

/* Where launchers put {the rank, the job's size}. Slurm comes last, since an mpirun inside an
 * allocation inherits its variables. */
#define TN_RANK_VARIABLES                                                                          \
    {                                                                                              \
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, {"PMI_RANK", "PMI_SIZE"},                \
        {                                                                                          \
            "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"                                                 \
        }                                                                                          \
    }

#define TN_RANK_ONE_GPU "one"
#define TN_RANK_ALL_GPUS "all"

/* `tunan-rank check one|all SANITIZER ARG...` has each of the sanitizer's lines begin with
 * TN_RANK_CHECK RANK/SIZE, and first writes such a line itself. `tunan-rank label COMMAND...`
 * does that to standard error, where RANK/SIZE= says that it has begun and RANK/SIZE=STATUS that it
 * has ended. */
#define TN_RANK_CHECK "tunan-memcheck"

/* These lie beside tunan-rank: the server, the PMPI shim, and what notes CUDA's allocations. */
#define TN_NODE_SERVER "tunan-node"
#define TN_MPI_SHIM "libtunan-mpi.so"
#define TN_CUDA_LIBRARY "libtunan-cuda.so"

/* If this is set for a rank's debugger, the rank gets that library. */
#define TN_CUDA_VARIABLE "TUNAN_CUDA_ALLOCATIONS"

/* What the PMPI shim publishes in each rank, for the debugger to read when the job hangs or the
 * rank ends. MPI libraries ship without debug information, so a call's peer has to be caught on
 * entry. Every rank here is one of MPI_COMM_WORLD, and addresses are the rank's own. */
#pragma once

#include <stdint.h>

#define TN_MPI_STATE_SYMBOL "tunan_mpi_state_2"

/* Holds the id of the process that is being debugged. */
#define TN_MPI_PID_VARIABLE "TUNAN_RANK_PID"

enum {
    TN_MPI_THREADS_MAX = 64,
    TN_MPI_COMMUNICATORS_MAX = 1024,
    TN_MPI_HISTORY = 8,
    TN_MPI_UNKNOWN = -1,
    TN_MPI_ANY = -2,
};

/* A communicator's id is the same in all its members. 0 stands for an unknown one. */
enum {
    TN_MPI_WORLD = 1,
    TN_MPI_FINALIZERS = 2, /* the same ranks, whose one collective is MPI_Finalize */
};

typedef enum {
    TN_MPI_OPAQUE, /* a request that was started by a call that the shim does not follow */
    TN_MPI_SEND,
    TN_MPI_RECEIVE,
    TN_MPI_COLLECTIVE,
    TN_MPI_COMPLETE,
} TnMpiKind;

typedef enum {
    TN_MPI_NO_EXIT, /* any trap is of an abort or an error */
    TN_MPI_EXIT_BEFORE_INIT,
    TN_MPI_EXIT_BEFORE_FINALIZE,
} TnMpiExit;

typedef struct {
    char call[32];     /* that started it: "MPI_Irecv" */
    char reduction[8]; /* "SUM", "user" or "" */
    uint64_t communicator;
    uint64_t ordinal; /* of a collective, from 1 on each communicator */
    int64_t bytes;    /* of a collective, where all members must agree on it; or TN_MPI_UNKNOWN */
    int32_t peer;     /* or the root; or TN_MPI_ANY or TN_MPI_UNKNOWN */
    int32_t tag;      /* negative if any will do */
    int32_t kind;
    int32_t is_persistent;
} TnMpiOperation;

/* What one thread's call waits for. It lies on that thread's stack. */
typedef struct {
    uint64_t operations; /* the address of COUNT TnMpiOperations */
    uint32_t count;
    uint32_t any; /* 1 if the call may need no more than one of them */
} TnMpiNote;

typedef struct {
    uint64_t id;
    uint64_t members; /* the address of a list such as "0-3,7" */
    uint32_t members_length;
    /* 1 if the shim did not see it being made. All such with the same members share this entry. */
    uint16_t is_shared;
    uint16_t is_freed;
    uint64_t collectives;                  /* how many this rank has entered */
    TnMpiOperation recent[TN_MPI_HISTORY]; /* those, each at its ordinal modulo the length */
} TnMpiCommunicator;

typedef struct {
    uint64_t notes[TN_MPI_THREADS_MAX]; /* the addresses of TnMpiNotes, and zeros */
    uint64_t communicators;             /* the address of an array of TnMpiCommunicators */
    uint32_t communicator_count;
    uint32_t is_noting;     /* 1 from MPI_Init to MPI_Finalize, in a library of a known ABI */
    uint32_t has_forgotten; /* 1 if a communicator that the rank has used is not among them */
    uint32_t has_threads;   /* 1 under MPI_THREAD_MULTIPLE */
    uint32_t exit;          /* a TnMpiExit */
    int32_t status;         /* what exit() or MPI_Abort() was given, once the shim has trapped */
} TnMpiState;

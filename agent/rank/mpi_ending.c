#include "agent/rank/mpi_ending.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* MPI_MAX_ERROR_STRING is no more in any library. */
enum {
    ERROR_TEXT_MAX = 4096
};

static pid_t debugged; /* what the rank itself starts inherits the shim, but has no debugger */
static enum {
    BEFORE_INIT,
    UNFINISHED,
    FINALIZED
} phase;
static bool links_mpi;
static TnMpiWord own_handler;
static void (*next_exit)(int);

void tn_mpi_trap(int status)
{
    if (debugged != getpid())
        return;
    tunan_mpi_state_2.status = status;
    (void)raise(SIGTRAP);
    /* Only now: the debugger knows the trap by this frame, which a tail call would not leave. */
    debugged = 0;
}

/* Before MPI_Init, only a failure of a program that has an MPI library counts. */
static void trap_exit(int status, void *data)
{
    (void)data;
    if (debugged != getpid() || phase == FINALIZED
        || (phase == BEFORE_INIT && (status == 0 || !links_mpi)))
        return;
    tunan_mpi_state_2.exit =
        phase == BEFORE_INIT ? TN_MPI_EXIT_BEFORE_INIT : TN_MPI_EXIT_BEFORE_FINALIZE;
    tn_mpi_trap(status);
}

static void trap_failure(int status, void *data)
{
    if (status != 0)
        trap_exit(status, data);
}

/* A successful exit may yet call MPI_Finalize, from a destructor. The first handler runs last. */
__attribute__((constructor)) static void prepare(void)
{
    const char *pid = getenv(TN_MPI_PID_VARIABLE);

    next_exit = dlsym(RTLD_NEXT, "_exit");
    links_mpi = dlsym(RTLD_NEXT, "PMPI_Init") != NULL;
    (void)dlerror();
    if (pid != NULL && strtol(pid, NULL, 10) == getpid() && on_exit(trap_exit, NULL) == 0)
        debugged = getpid();
}

/* These replace libc's, which run no handlers. */
void _exit(int status)
{
    trap_exit(status, NULL);
    if (next_exit != NULL)
        next_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

void _Exit(int status)
{
    _exit(status);
}

/* The library would print the error only after the trap, which a report never gets past. */
static void on_fatal_error(TnMpiWord communicator, const int *code)
{
    static char text[ERROR_TEXT_MAX];
    TnMpiWord handle = tn_mpi_handle_at(communicator, 0);
    int length = 0;

    if (debugged == getpid()
        && TN_MPI_CALL(Error_string, (TnMpiWord)*code, (TnMpiWord)text, (TnMpiWord)&length))
        dprintf(STDERR_FILENO, "%s\n", text);
    tn_mpi_trap(*code);
    TN_MPI_CALL(Comm_set_errhandler, handle, tn_mpi_abi()->errors_are_fatal);
    TN_MPI_CALL(Comm_call_errhandler, handle, (TnMpiWord)*code);
}

static void replace_handler(TnMpiWord communicator)
{
    TnMpiWord handler = 0;

    if (!TN_MPI_CALL(Comm_get_errhandler, communicator, (TnMpiWord)&handler))
        return;
    if (handler == tn_mpi_abi()->errors_are_fatal)
        TN_MPI_CALL(Comm_set_errhandler, communicator, own_handler);
    TN_MPI_CALL(Errhandler_free, (TnMpiWord)&handler);
}

void tn_mpi_watch_ending(void)
{
    const TnMpiAbi *abi = tn_mpi_abi();

    phase = UNFINISHED;
    if (debugged == getpid() && on_exit(trap_failure, NULL) == 0 && abi != NULL
        && abi->errors_are_fatal != 0
        && TN_MPI_CALL(Comm_create_errhandler, (TnMpiWord)on_fatal_error,
                       (TnMpiWord)&own_handler)) {
        replace_handler(abi->world);
        replace_handler(abi->self);
    }
}

void tn_mpi_allow_ending(void)
{
    phase = FINALIZED;
}

TnMpiWord tn_mpi_substitute_handler(TnMpiWord handler)
{
    return own_handler != 0 && tn_mpi_handle(handler) == tn_mpi_abi()->errors_are_fatal
        ? own_handler
        : handler;
}

void tn_mpi_conceal_handler(TnMpiWord handler)
{
    if (own_handler == 0 || tn_mpi_handle_at(handler, 0) != own_handler)
        return;
    TN_MPI_CALL(Errhandler_free, handler);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): every argument arrives as a word */
    memcpy((void *)handler, &tn_mpi_abi()->errors_are_fatal, tn_mpi_abi()->handle_size);
}

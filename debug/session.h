/* A debugging session: one process or a job of ranks, on any number of backends, as one thing.
 * The prompt, --batch and the DAP server are its front ends. launch/open.h makes one. */
#pragma once

#include "base/events.h"
#include "debug/backend.h"

enum {
    TN_ARRAY_LENGTH_DEFAULT = 16,
    TN_ARRAY_LENGTH_MAX = 65536,
    /* Frames beyond this many are left out, unless more are asked for. */
    TN_STACK_DEPTH = 256,
    TN_STACK_DEPTH_MAX = 1000000
};

typedef enum {
    TN_DEBUGGEE_STARTING,
    TN_DEBUGGEE_STOPPED,
    TN_DEBUGGEE_RUNNING,
    TN_DEBUGGEE_EXITED,
    TN_DEBUGGEE_ABSENT, /* among core dumps, a rank that has none */
} TnDebuggeeState;

typedef struct {
    TnDebuggeeState state;
    TnBackend *backend;
    TnPlace place;  /* of its last stop; front ends move it to the thread and frame in hand */
    TnStop *stop;   /* the gravest reason for its last stop */
    int stop_count; /* how often it has stopped, or its device focus has moved */
    int status;     /* once it has exited: as a shell reports it, or TN_STATUS_LOST */
    char *signal;   /* the one that ended it, or NULL */
    GString *unfinished[2]; /* the last line of its output and of its errors */
} TnDebuggee;

typedef enum {
    TN_HAPPENING_STOPPED,
    TN_HAPPENING_EXITED,
    TN_HAPPENING_BREAKPOINT_CHANGED,
} TnHappeningKind;

typedef struct {
    TnHappeningKind kind;
    int rank;
    TnStop *stop;
    int breakpoint;
} TnHappening;

void tn_happening_free(TnHappening *happening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHappening, tn_happening_free)

/* What got the processes going, and holds what they need. It outlives the backends. */
typedef struct TnLauncher TnLauncher;
struct TnLauncher {
    void (*exited)(TnLauncher *launcher, int rank, int status); /* may be NULL */
    bool (*is_busy)(TnLauncher *launcher); /* more output is to come; may be NULL */
    void (*destroy)(TnLauncher *launcher);
};

typedef struct TnSession {
    TnEvents *events;
    TnBackendListener listener; /* for its backends */
    TnLauncher *launcher;
    GPtrArray *backends;
    GPtrArray *debuggees;   /* by rank */
    GPtrArray *breakpoints; /* in the order added */
    int last_breakpoint;
    GQueue happenings;
    GError *failure;
    char *program;
    bool is_job;   /* of MPI, even if of one rank */
    bool attached; /* to what was running before, and will go on running */
    bool is_core;
    bool sanitizer_recovers; /* the program goes on after an error of ASan's */
    bool has_many_programs;
    gint64 began;    /* by the wall clock */
    json_t *sources; /* stale.c's: when each was compiled */
    int progress;    /* counts what shows that a launch is getting on */

    const char *const *output_files; /* as in the request; may be NULL */

    /* A launcher may set these. */
    const char *kind;  /* "process", "mpi", "cuda", "opencl", "tee" or "dpu" */
    char *description; /* what it really runs on, such as "Oclgrind 21.10"; may be NULL */
    json_t *further;   /* an object: more members for the report */
    bool bare_metal;   /* its threads are hardware, so none is left out as a library's helper */
    bool at_main;      /* its first stop is where a user begins, so nothing runs to `main` */
    /* Set where the program only runs, to why no debugger holds it. The launcher then adds no
     * backend, and itself tells `listener` that each rank is running and has exited. */
    const char *undebuggable;

    int array_length;   /* how many elements of an array or a buffer are shown */
    int max_frames;     /* how many frames a stop is reported with */
    int focus_moves;    /* how often tn_session_focus() has succeeded */
    json_t *findings;   /* see findings.h */
    json_t *launches;   /* [{rank, kernel, buffers}] */
    int launches_ended; /* those that `launches` leaves out too */
    GPtrArray *buffers; /* of TnBuffer: those of the kernel that ended last; may be NULL */
} TnSession;

TnSession *tn_session_new(TnEvents *events);
void tn_session_free(TnSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSession, tn_session_free)

/* For launchers. */

void tn_session_set_size(TnSession *session, int size);

/* Takes over BACKEND, which holds COUNT ranks from FIRST on. */
void tn_session_add_backend(TnSession *session, TnBackend *backend, int first, int count);
void tn_session_add_backend_of(TnSession *session, TnBackend *backend, const TnRanks *ranks);

/* Appends what the program wrote to the stream's file. False if it has none. */
bool tn_session_redirect(TnSession *session, int stream, const char *bytes, size_t length);

/* Does that, or else emits what a rank wrote as output events, a line at a time. */
void tn_session_output(TnSession *session, int rank, int stream, const char *bytes, size_t length);

/* The first failure ends the session: every wait then gives it. */
void tn_session_fail(TnSession *session, const GError *error);

/* The rank has gone without its backend having seen it exit. */
void tn_session_lose(TnSession *session, int rank);

/* For front ends. */

static inline int tn_session_size(const TnSession *session)
{
    return (int)session->debuggees->len;
}

static inline TnDebuggee *tn_session_debuggee(const TnSession *session, int rank)
{
    return session->debuggees->pdata[rank];
}

#define TN_CAN(session, request, rank)                                                             \
    (tn_session_debuggee(session, rank)->backend != NULL                                           \
     && tn_session_debuggee(session, rank)->backend->ops->request != NULL)

/* Makes a request of the backend that holds PLACE's rank, with PLACE and then the rest, of which
 * the last is the GError **. */
#define TN_ASK(session, request, place, ...)                                                       \
    (TN_CAN(session, request, (place).rank)                                                        \
             || (tn_session_refuse(#request, TN_LAST(__VA_ARGS__)), false)                         \
         ? tn_session_debuggee(session, (place).rank)                                              \
               ->backend->ops->request(tn_session_debuggee(session, (place).rank)->backend, place, \
                                       __VA_ARGS__)                                                \
         : 0)
#define TN_LAST(...) TN_PICK(__VA_ARGS__, TN_4TH, TN_3RD, TN_2ND, TN_1ST, 0)(__VA_ARGS__)
#define TN_PICK(a, b, c, d, picked, ...) picked
#define TN_1ST(a) (a)
#define TN_2ND(a, b) (b)
#define TN_3RD(a, b, c) (c)
#define TN_4TH(a, b, c, d) (d)

/* Sets the error for a REQUEST that the backend lacks, in the user's words. */
void tn_session_refuse(const char *request, GError **error);

/* Of TnScope. Never NULL. */
GPtrArray *tn_session_scopes(TnSession *session, TnPlace place);

/* The buffers of the kernel in focus at PLACE or, with none, of the one that ended last. Those
 * whose length is unknown get LENGTH elements, or with 0 the array length. */
GPtrArray *tn_session_buffers(TnSession *session, TnPlace place, size_t length, GError **error);

/* The kernel in focus at PLACE or, with an ID of 0 or more, that one. On the host, the first. */
TnKernel *tn_session_kernel(TnSession *session, TnPlace place, int id, GError **error);

/* Puts KERNEL's group and item in focus, and moves the rank's place there. */
bool tn_session_focus(TnSession *session, int rank, const TnKernel *kernel, GError **error);

GPtrArray *tn_session_threads(TnSession *session, int rank, GError **error);

/* Those of AMONG (NULL: all) that are in STATE. */
TnRanks *tn_session_ranks(const TnSession *session, const TnRanks *among, TnDebuggeeState state);
bool tn_session_any(const TnSession *session, const TnRanks *among, TnDebuggeeState state);
bool tn_session_is_over(const TnSession *session);

/* The status of the lowest rank that failed, or 0. */
int tn_session_exit_status(const TnSession *session);

/* Fails if the session has, or if tunan is interrupted. */
bool tn_session_check(const TnSession *session, GError **error);

/* The oldest thing that has happened and has not been taken yet, or NULL. It does not wait. */
TnHappening *tn_session_take(TnSession *session);

/* Waits until there is something to take, or the deadline (debug/channel.h) has passed. */
bool tn_session_wait(TnSession *session, gint64 deadline, GError **error);

/* Waits until none of AMONG (NULL: all) is starting or running, or the deadline has passed. */
bool tn_session_wait_still(TnSession *session, const TnRanks *among, gint64 deadline,
                           GError **error);

/* Lets the last output in, once the session is over. */
void tn_session_drain(TnSession *session);

/* Each acts on those of RANKS (NULL: all) that it can: the stopped, and the running. */
bool tn_session_resume(TnSession *session, const TnRanks *ranks, TnResume how, GError **error);
void tn_session_interrupt(TnSession *session, const TnRanks *ranks);

/* Interrupts them and waits. One that is stuck in the kernel may still be running after that. */
bool tn_session_halt(TnSession *session, const TnRanks *ranks, GError **error);

/* Takes over BREAKPOINT, and gives it an id. If this fails, it has been freed. A watchpoint is
 * set in each stopped rank, in the frame in hand. */
bool tn_session_add_breakpoint(TnSession *session, TnBreakpoint *breakpoint, GError **error);
bool tn_session_remove_breakpoint(TnSession *session, int id, GError **error);
TnBreakpoint *tn_session_breakpoint(const TnSession *session, int id);

/* Runs every rank to FUNCTION, where it counts as stopped at entry, or to whatever stops it
 * before. Sets *FOUND to false, and runs nothing, if there is no such function. */
bool tn_session_run_to(TnSession *session, const char *function, bool *found, GError **error);

/* The same for the main program, unless it was attached to. */
bool tn_session_run_to_main(TnSession *session, GError **error);

/* Continues those of RANKS (NULL: all) whose stop for REASON has not been taken yet, and drops
 * that stop. */
bool tn_session_pass_over(TnSession *session, const TnRanks *ranks, TnStopReason reason,
                          GError **error);

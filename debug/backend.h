/* The one interface to a debugger. A backend holds one process or several, each known by its
 * rank, and a session (session.h) joins any number of backends into one job.
 *
 * A process runs or stops as a whole, whatever the others do. Requests wait for their answer,
 * serving the poll loop meanwhile, and fail if the debugger dies or hangs. What happens by
 * itself comes through the listener. Questions are for stopped processes only. */
#pragma once

#include "base/error.h"
#include "debug/fold.h"
#include "debug/model.h"

typedef enum {
    TN_RESUME_CONTINUE,
    TN_RESUME_NEXT,
    TN_RESUME_STEP,
    TN_RESUME_FINISH,
    TN_RESUME_NEXT_INSTRUCTION,
    TN_RESUME_STEP_INSTRUCTION,
} TnResume;

typedef struct TnBackend TnBackend;

/* Called from the poll loop, so none of these may make a request. */
typedef struct {
    /* Once for each thread that had a reason to stop, when all have stopped. Takes STOP. Every
     * process begins with one stop. */
    void (*stopped)(void *data, TnStop *stop);
    void (*running)(void *data, int rank);
    /* STATUS is as a shell reports it, or TN_STATUS_LOST. SIGNAL may be NULL. */
    void (*exited)(void *data, int rank, int status, const char *signal);
    void (*breakpoint_changed)(void *data, TnBreakpoint *breakpoint);
    /* The backend is of no further use. */
    void (*failed)(void *data, TnBackend *backend, const GError *error);
    void *data;
    /* Takes FINDING. Repeats of one kind at one line are only counted. */
    void (*found)(void *data, TnFinding *finding);
    /* Takes BUFFERS, of TnBuffer. */
    void (*kernel_ended)(void *data, int rank, const TnKernel *kernel, GPtrArray *buffers);
} TnBackendListener;

/* The connection to the process ended before the process was seen to. */
#define TN_STATUS_LOST (-1)

#define TN_WHOLE_ELEMENTS_MAX 1000000

/* Arrays own their elements, and belong to the caller. Those from `inspect_locals` on may be NULL,
 * and the user is then told that this debugger cannot do that. */
typedef struct {
    /* Kills what it launched, and lets go of what it attached to. */
    void (*destroy)(TnBackend *backend);

    /* Fills in where it landed. BREAKPOINT must live until it is removed. One in code holds for
     * all of the backend's processes that are among its ranks; a watchpoint for PLACE alone. */
    bool (*add_breakpoint)(TnBackend *backend, TnBreakpoint *breakpoint, TnPlace place,
                           GError **error);
    bool (*remove_breakpoint)(TnBackend *backend, const TnBreakpoint *breakpoint, GError **error);

    /* Both return at once. A step is of PLACE's thread, and the process's others run. */
    bool (*resume)(TnBackend *backend, TnPlace place, TnResume how, GError **error);
    void (*interrupt)(TnBackend *backend, int rank);

    /* Of TnThread. This one may be asked of a running process. */
    GPtrArray *(*threads)(TnBackend *backend, int rank, GError **error);
    /* Of at most COUNT TnFrames, from PLACE's frame outwards. Unless THOROUGH is set, it may end
     * in a library that the backend has put off reading. */
    GPtrArray *(*stack)(TnBackend *backend, TnPlace place, int count, bool thorough,
                        GError **error);

    /* Of TnVariable: arguments and locals, each printed whole. */
    GPtrArray *(*locals)(TnBackend *backend, TnPlace place, GError **error);
    char *(*evaluate)(TnBackend *backend, TnPlace place, const char *expression, GError **error);

    /* The same as trees: an aggregate has a brief value, and a handle that lists its children. */
    GPtrArray *(*inspect_locals)(TnBackend *backend, TnPlace place, GError **error);
    TnVariable *(*inspect)(TnBackend *backend, TnPlace place, const char *expression,
                           GError **error);
    GPtrArray *(*children)(TnBackend *backend, TnPlace place, const char *handle, int first,
                           int count, GError **error);
    /* As `inspect`, for what is evaluated at every stop: it refuses to change the program. Where
     * this is NULL, no expression can. */
    TnVariable *(*observe)(TnBackend *backend, TnPlace place, const char *expression,
                           GError **error);
    /* Returns the new value. */
    char *(*assign)(TnBackend *backend, TnPlace place, const char *handle, const char *value,
                    GError **error);

    /* Of TnVariable. */
    GPtrArray *(*registers)(TnBackend *backend, TnPlace place, GError **error);
    /* As many of COUNT bytes as can be read, from the address that an expression gives. */
    GByteArray *(*read_memory)(TnBackend *backend, TnPlace place, const char *address, size_t count,
                               GError **error);
    /* Fails with TN_ERROR_USAGE if the expression is neither a number nor an array of them. */
    TnArray *(*array)(TnBackend *backend, TnPlace place, const char *expression, GError **error);
    /* All of COUNT bytes of such an array, however many. */
    GBytes *(*read_array)(TnBackend *backend, TnPlace place, guint64 address, size_t count,
                          GError **error);
    /* As `evaluate`, but with up to TN_WHOLE_ELEMENTS_MAX elements of each array, each with its
     * index. It refuses to change the program. */
    char *(*evaluate_whole)(TnBackend *backend, TnPlace place, const char *expression,
                            GError **error);
    /* Of TnDisassembled, from the address START up to END. */
    GPtrArray *(*disassemble)(TnBackend *backend, TnPlace place, guint64 start, guint64 end,
                              GError **error);

    /* A line of the debugger's own language. Returns what it printed. */
    char *(*command)(TnBackend *backend, TnPlace place, const char *line, GError **error);

    /* Of TnScope: what there is to see at PLACE besides locals and registers. */
    GPtrArray *(*scopes)(TnBackend *backend, TnPlace place, GError **error);
    /* Of TnVariable: one of those by its name, printed WHOLE or else as trees. */
    GPtrArray *(*scope)(TnBackend *backend, TnPlace place, const char *name, bool whole,
                        GError **error);

    /* Of TnKernel: those on the device now. At most one is focused. */
    GPtrArray *(*kernels)(TnBackend *backend, TnPlace place, GError **error);
    /* Of TnItemRange: where the items of the kernel in focus are. */
    GPtrArray *(*items)(TnBackend *backend, TnPlace place, GError **error);
    /* Puts the id, group and item of KERNEL in focus. From then on the questions and steps of
     * *THREAD, which begins as PLACE's and may be changed, are about that item.
     * It may resume the process to get there, which then stops as after a step. */
    bool (*focus)(TnBackend *backend, TnPlace place, const TnKernel *kernel, int *thread,
                  GError **error);
    /* Of TnBuffer: those of the kernel in focus, and none if there is no such kernel. Sampled
     * ones have LENGTH elements, and on the host are those of the last kernel that was stopped. */
    GPtrArray *(*buffers)(TnBackend *backend, TnPlace place, size_t length, GError **error);

    /* For a backend that answers a survey (survey.h) by itself. The first returns at once, and the
     * second when REPLIES has been added to and PLACES, of TnPlace, have been moved. */
    void (*begin_survey)(TnBackend *backend, const char *question, GPtrArray *places,
                         const json_t *arguments, TnFold *replies);
    void (*end_survey)(TnBackend *backend);
    /* These begin what `add_breakpoint` and `destroy` then wait for, so that all work at once. */
    void (*begin_breakpoint)(TnBackend *backend, const TnBreakpoint *breakpoint, TnPlace place);
    void (*begin_destroy)(TnBackend *backend);
} TnBackendOps;

struct TnBackend {
    const TnBackendOps *ops;
};

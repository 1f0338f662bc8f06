/* What a debugger can tell about a stopped program, in terms that no one debugger owns. */
#pragma once

#include "base/ranks.h"
#include "debug/device.h"

/* One frame of one thread. A lone process is rank 0. */
typedef struct {
    int rank;
    int thread;
    int frame; /* 0 is the innermost */
} TnPlace;

/* The frames of an interpreted language are no debugger's. Each has the number of the native frame
 * that runs it plus a multiple of this, and no variables. */
#define TN_INTERPRETED_FRAME (1 << 20)

static inline int tn_native_frame(int frame)
{
    return frame % TN_INTERPRETED_FRAME;
}

typedef struct {
    int level;      /* its TnPlace.frame */
    char *function; /* "??" if unknown */
    char *file;     /* as the compiler named it; NULL without debug information */
    char *path;     /* where that file is on this machine, as far as the debugger knows */
    int line;
    char *library; /* the shared object, for a frame without debug information */
    guint64 address;
    bool cut; /* it is the last that was read, but has callers */
} TnFrame;

typedef struct {
    int id;     /* unique within its backend */
    int number; /* from 1 within its process, in order of birth */
    char *name; /* may be NULL */
} TnThread;

/* A value, and the root of a tree of them. */
typedef struct {
    char *name;
    char *value;
    char *type;   /* may be NULL */
    char *handle; /* the backend's name for it until the next resume; may be NULL */
    int children; /* how many; -1 if it has some, but they must be listed to be counted */
    bool indexed; /* the children are an array's elements */
} TnVariable;

enum {
    TN_DIMENSIONS_MAX = 15 /* as in Fortran */
};

typedef struct {
    gint64 lower; /* the first index */
    guint64 count;
    gint64 stride; /* in bytes */
} TnDimension;

/* Where the elements of an array of numbers are. A lone number has no dimensions. */
typedef struct {
    char *type; /* of one element, as the source spells it */
    TnElementKind kind;
    int size;        /* of one element, in bytes */
    bool is_complex; /* each element is two floating-point numbers */
    bool is_fortran;
    int dimensions;
    TnDimension dimension[TN_DIMENSIONS_MAX]; /* in the order in which indices are written */
    guint64 address;                          /* of the first element */
    GBytes *contents; /* if set, `address` is an offset into this, and no memory is read */
    bool is_slow;     /* it takes seconds to read, so only a user who asks for all of it gets all */
} TnArray;

/* Variables that are not a frame's own: a block's shared memory, or a region of spram. */
typedef struct {
    char *name;     /* a word to type: "shared" */
    char *title;    /* "Shared memory" */
    bool expensive; /* read only when asked for, and so left out of reports */
} TnScope;

typedef struct {
    guint64 address;
    char *bytes;
    char *text;
    char *function; /* may be NULL */
} TnDisassembled;

typedef enum {
    TN_BREAK_CODE,
    TN_BREAK_WRITE,
    TN_BREAK_READ,
    TN_BREAK_ACCESS,
} TnBreakKind;

typedef struct {
    int id; /* from 1 within a session */
    TnBreakKind kind;
    char *location;  /* a function, FILE:LINE or *ADDRESS; for a watchpoint, an expression */
    char *condition; /* may be NULL */
    TnRanks *ranks;  /* those that it stops; NULL for all */
    bool pending;    /* no code loaded so far matches it */
    char *path;      /* where it landed; may be NULL */
    int line;
} TnBreakpoint;

typedef enum {
    TN_STOP_ENTRY,
    TN_STOP_BREAKPOINT,
    TN_STOP_WATCHPOINT,
    TN_STOP_STEP,
    TN_STOP_INTERRUPT,
    TN_STOP_SIGNAL,  /* one that programs often handle */
    TN_STOP_CRASH,   /* a fault, abort() or MPI_Abort() */
    TN_STOP_FINDING, /* a checker has just reported one; the program can go on */
} TnStopReason;

typedef struct {
    int rank;
    int thread;
    TnStopReason reason;
    int breakpoint;   /* its id, or 0 */
    char *signal;     /* "SIGSEGV", or NULL */
    char *detail;     /* the signal's meaning, a watched change or a returned value; may be NULL */
    TnKernel *kernel; /* with the item that stopped in focus; NULL on the host */
} TnStop;

/* A fixed word, for JSON. */
const char *tn_stop_reason_name(TnStopReason reason);

/* Such a word, or one of a report's further reasons, in the user's language. */
const char *tn_stop_reason_translate(const char *name);

/* Between "SIGSEGV" and its number here: 0 and NULL for what is not a common signal. */
int tn_signal_number(const char *name);
const char *tn_signal_name(int number);

/* Whether the signal means that the program has failed, whatever handler it has. */
bool tn_signal_is_crash(const char *name);

/* How many bytes its first element lies above its lowest. That is 0 unless a dimension runs
 * backwards. */
guint64 tn_array_reversed_bytes(const TnArray *array);

TnScope *tn_scope_new(const char *name, const char *title, bool expensive);
TnFrame *tn_frame_copy(const TnFrame *frame);
TnStop *tn_stop_copy(const TnStop *stop);

/* "solve at heat.c:41", or "poll in libc.so.6". */
char *tn_frame_describe(const TnFrame *frame);

/* "c", "c++" or "fortran", by a source's suffix. NULL for any other, and for NULL. */
const char *tn_path_language(const char *path);

/* Splits "heat.c:41 if step > 3" at the "if". */
TnBreakpoint *tn_breakpoint_parse(TnBreakKind kind, const char *text);
char *tn_breakpoint_format(const TnBreakpoint *breakpoint);

void tn_frame_free(TnFrame *frame);
void tn_thread_free(TnThread *thread);
void tn_variable_free(TnVariable *variable);
void tn_array_free(TnArray *array);
void tn_scope_free(TnScope *scope);
void tn_instruction_free(TnDisassembled *instruction);
void tn_breakpoint_free(TnBreakpoint *breakpoint);
void tn_stop_free(TnStop *stop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnVariable, tn_variable_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnArray, tn_array_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnBreakpoint, tn_breakpoint_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStop, tn_stop_free)

/* An array that owns its elements. */
#define TN_ARRAY_OF(free_function) g_ptr_array_new_with_free_func((GDestroyNotify)(free_function))

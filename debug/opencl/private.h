/* What the files of the OpenCL backend share. */
#pragma once

#include "debug/opencl/link.h"
#include "debug/opencl/module.h"
#include "debug/opencl/sources.h"
#include "debug/opencl/value.h"
#include "debug/session.h"

/* The work-item in focus is a thread of this id, which no thread of gdb's reaches. */
#define TN_CL_THREAD G_MAXINT

typedef struct {
    TnClModule *module;
    TnClSource *source;
    GArray *sites;     /* where breakpoints have landed; see breakpoints.c */
    guint sites_as_of; /* TnClBackend.changes */
    guint marks_as_of;
} TnClProgram;

/* Memory that a whole launch or work-group shares. */
typedef struct {
    const char *name;
    TnClValue value; /* for an argument, the array that it points at */
    GBytes *before;  /* of an argument in global or constant memory; else NULL */
} TnClBlock;

/* The kernel that is running. */
typedef struct {
    TnClLaunch shape;
    TnClProgram *program;
    TnKernel *kernel;
    GArray *blocks;
    guint64 focus;
    TnClLog last_logged;
} TnClKernel;

typedef struct {
    TnBackend base;
    TnBackend *host;
    TnSession *session;
    TnBackendListener listener;
    char *folder;
    TnClLink *link;

    TnClFiles *files;
    GPtrArray *to_search; /* for files, once a program is there */
    GPtrArray *programs;
    guint first_program; /* of the process that is connected */
    GPtrArray *breakpoints;
    guint changes; /* to the breakpoints, from 1 */
    bool has_only_item;
    int only_item[3];

    TnClKernel *running; /* NULL between kernels */
    int launches;
    bool paused;      /* the kernel waits for the user */
    bool catching_up; /* its next stop is the answer to a change of focus */
    bool interrupting;
    GArray *handles; /* of TnClValue, until the next resume */
} TnClBackend;

static inline TnClBackend *tn_cl_backend(TnBackend *backend)
{
    return (TnClBackend *)backend;
}

/* backend.c */
/* With no link and no host yet. */
TnClBackend *tn_cl_backend_new(TnSession *session, const char *folder);
/* What the host's backend is to be given. */
TnBackendListener tn_cl_host_listener(TnClBackend *backend);
/* Fails unless a kernel is stopped and can answer. */
bool tn_cl_check_paused(const TnClBackend *backend, GError **error);

/* execution.c */
bool tn_cl_on_event(void *data, TnClKind kind, const void *payload, size_t size);
void tn_cl_on_closed(void *data);
bool tn_cl_resume(TnBackend *base, TnPlace place, TnResume how, GError **error);
void tn_cl_interrupt(TnBackend *base, int rank);
bool tn_cl_focus(TnBackend *base, TnPlace place, const TnKernel *kernel, int *thread,
                 GError **error);
void tn_cl_program_free(TnClProgram *program);

/* kernel.c */
TnClKernel *tn_cl_kernel_new(TnClBackend *backend, const TnClLaunch *shape);
void tn_cl_kernel_free(TnClKernel *running);
/* With ITEM in focus. It borrows the name. */
TnKernel tn_cl_kernel_at(const TnClKernel *running, guint64 item);
guint64 tn_cl_item_number(const TnKernel *kernel);
/* "work-item (5,0,0)". */
char *tn_cl_item_name(const TnClKernel *running, guint64 item);
TnClPosition tn_cl_position(TnClBackend *backend, guint64 item);
/* The user's file and line of a value, or NULL. */
const char *tn_cl_locate(TnClProgram *program, guint32 value, int *line);
GPtrArray *tn_cl_read_buffers(TnClBackend *backend);
GPtrArray *tn_cl_stack(TnClBackend *backend, int first, int count, GError **error);
GPtrArray *tn_cl_items(TnBackend *base, TnPlace place, GError **error);

/* scene.c */
typedef struct {
    TnClScene base;
    TnClBackend *backend;
    const TnClKernel *running;
    guint64 item;
    guint32 instruction;    /* of the frame in hand */
    bool has_tried_writing; /* where that is not allowed */
} TnClView;

TnClView tn_cl_view(TnClBackend *backend, const TnClKernel *running, guint64 item,
                    guint32 instruction);
bool tn_cl_view_frame(TnClBackend *backend, int frame, TnClView *view, GError **error);
/* The 8 bytes that an LLVM value holds; false if it has none yet. */
bool tn_cl_view_pointer(const TnClView *view, guint32 value, guint64 *pointer);
bool tn_cl_view_variable(const TnClView *view, const TnClVariable *variable, TnClValue *value);
GBytes *tn_cl_view_bytes(const TnClView *view, TnClValue value);

/* variables.c: each is about the work-item in focus. */
GPtrArray *tn_cl_scope(TnClBackend *backend, int frame, const char *name, bool whole,
                       GError **error);
TnVariable *tn_cl_inspect(TnClBackend *backend, int frame, const char *expression, bool whole,
                          GError **error);
GPtrArray *tn_cl_children(TnClBackend *backend, const char *handle, int first, int count,
                          GError **error);
char *tn_cl_assign(TnClBackend *backend, int frame, const char *handle, const char *text,
                   GError **error);

/* arrays.c */
TnArray *tn_cl_array(TnClBackend *backend, int frame, const char *expression, GError **error);

/* breakpoints.c */
bool tn_cl_add_breakpoint(TnBackend *base, TnBreakpoint *breakpoint, TnPlace place, GError **error);
bool tn_cl_remove_breakpoint(TnBackend *base, const TnBreakpoint *breakpoint, GError **error);
GPtrArray *tn_cl_breakpoints_new(void);
GArray *tn_cl_sites_new(void);
/* Tells the plug-in of the running kernel's lines and breakpoints, if they have changed. */
void tn_cl_send_marks(TnClBackend *backend);
/* The id of the breakpoint that stops ITEM where it is, or 0. */
int tn_cl_find_hit(TnClBackend *backend, guint64 item, char **detail);

/* findings.c */
/* NULL for what only repeats the last message. */
TnFinding *tn_cl_read_finding(TnClBackend *backend, const TnClLog *log, const char *text);

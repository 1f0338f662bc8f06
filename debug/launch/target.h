/* A program made ready for a debugger: found, checked, and paired with the debugger that suits
 * it. The hand-off and the driven sessions both start from one. A new kind of target adds to
 * `setup`, sets `connect`, and keeps what it started in `stub`. */
#pragma once

#include "base/events.h"
#include "base/process.h"
#include "base/words.h"
#include "debug/launch/request.h"
#include "debug/memcheck/runtime.h"
#include "debug/scratch.h"

typedef enum {
    TN_DEBUGGER_GDB,
    TN_DEBUGGER_CUDA_GDB,
    TN_DEBUGGER_LLDB,
} TnDebuggerKind;

/* What holds a program that the debugger does not start itself. */
typedef struct TnStub TnStub;
struct TnStub {
    bool (*is_busy)(TnStub *stub); /* more of the program's output is to come */
    void (*destroy)(TnStub *stub);
    pid_t interrupt_by_signal; /* see TnGdbTarget */
};

typedef struct {
    const TnDebugRequest *request;
    TnEvents *events;
    TnScratch *scratch;

    char *program;        /* a file on this machine, with its symbols */
    char *remote_program; /* its path on the request's host */
    char *architecture;
    char *interpreter; /* its dynamic loader, or NULL */
    bool foreign;      /* it is not for this machine's processor */
    bool has_device_code;
    const TnSanitizer *sanitizer; /* may be NULL */

    bool host_has_stub; /* there is a gdbserver on the request's host */

    char *debugger;
    TnDebuggerKind kind; /* cuda-gdb runs beside its program, on a host or a node too */
    char *gpus;          /* what cuda-gdb was found to have, for people; may be NULL */
    char **environment;

    GPtrArray *setup; /* the debugger's first commands */
    char *connect;    /* the command that reaches the stub */
    TnStub *stub;
} TnTarget;

void tn_target_free(TnTarget *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTarget, tn_target_free)

/* As debuggers do, this looks in the program's folder before PATH. */
char *tn_target_find_program(const TnTarget *target, const char *name, GError **error);

void tn_target_add_setup(TnTarget *target, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets `connect` to reach a stub at a Unix socket. */
void tn_target_connect_to(TnTarget *target, const char *socket);

/* Whether the program is to be started here, under qemu-user. */
bool tn_target_is_emulated(const TnTarget *target);

/* Whether the debugger itself is to run on the request's host. */
bool tn_target_is_debugged_there(const TnTarget *target);

/* The debugger and the options that give it the setup, in an array that owns its strings. */
TnWords *tn_target_debugger_argv(const TnTarget *target);

/* What the user asks to debug, from the command line or from an editor. It owns nothing, and
 * must outlive what is made from it. */
#pragma once

#include "base/host.h"
#include "base/project.h"
#include "installer/toolchain.h"

typedef enum {
    TN_CUDA_IF_PRESENT,
    TN_CUDA_ALWAYS,
    TN_CUDA_NEVER,
} TnCudaChoice;

typedef struct TnDebugRequest TnDebugRequest;
struct TnSession;

/* A launcher. It fills an empty session, and returns as tn_session_open() does. */
typedef bool (*TnOpenFunc)(struct TnSession *session, const TnDebugRequest *request,
                           GError **error);

struct TnDebugRequest {
    const TnProject *project;
    const char *folder;           /* absolute: where the program runs, and its sources are */
    const char *const *command;   /* the program and its arguments; NULL with pid or job */
    const char *const *variables; /* NAME=VALUE, added to the program's environment; or NULL */
    int pid;
    const char *core;
    const char *const *more_cores; /* of the same job; may be NULL */
    const char *mpi;               /* the launcher's line, for a shell */
    const char *job;               /* a launcher's process id, or a Slurm job's id */

    const TnHost *host;      /* NULL: this machine */
    const char *host_folder; /* the project's folder there; NULL if it has none */

    const TnToolchain *toolchain; /* may be NULL */
    const char *debugger;         /* NULL: the one that suits the program */
    TnCudaChoice cuda;
    bool memcheck;         /* run it under a checker, and no debugger */
    bool no_racecheck;     /* with memcheck: a CUDA program is not run again for its races */
    bool all_gpus;         /* a job's ranks are not given a GPU each */
    bool opencl;           /* debug its OpenCL kernels */
    const char *work_item; /* with opencl: X[,Y[,Z]], the only one to stop; may be NULL */
    TnOpenFunc tee;        /* set for a security application; `command` is then its arguments */
    bool outside;          /* with tee: outside the TEE, under its language's debugger */
    const char *dpu;       /* the name or path of a profile */
    int array_length;      /* elements shown of an array whose length is unknown, or of a buffer */
    int max_frames;        /* reported of each stop; 0: the default */
    const char *const *setup; /* commands for the debugger to run first; may be NULL */

    const char *remote_shell; /* what reaches a job's other nodes; NULL: srun or ssh */
    int ranks_per_debugger;   /* 0: the default */
    double timeout;           /* seconds that a launch may make no progress; 0: no limit */
    double debugger_timeout;  /* seconds; 0: the default */
    const char *terminal;     /* for one local program's three streams; may be NULL */
    bool pass_input;          /* a driven program reads our standard input */

    const char *output_files[2]; /* here, to append its output and its errors to; may be NULL */
};

/* How many seconds a debugger may owe an answer. */
static inline double tn_request_timeout(const TnDebugRequest *request)
{
    return request->debugger_timeout > 0 ? request->debugger_timeout : 300;
}

static inline bool tn_request_has_many_cores(const TnDebugRequest *request)
{
    return request->more_cores != NULL && *request->more_cores != NULL;
}

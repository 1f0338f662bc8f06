/* What a build made, and the commands that it ran. */
#pragma once

#include "installer/compiler.h"

typedef enum {
    TN_OUTPUT_OBJECT,
    TN_OUTPUT_PROGRAM,
    TN_OUTPUT_SHARED,
    TN_OUTPUT_ARCHIVE,
} TnOutputKind;

typedef struct {
    TnOutputKind kind;
    char *path;     /* absolute */
    char *compiler; /* absolute, and the one that really ran; NULL for an archive, and for a file
                     * that the build derived from another output (cp, objcopy) */
    TnCompilerFamily family;
    char **sources; /* absolute; empty for a pure link, several for `cc a.c b.c -o app` */
} TnOutput;

typedef enum {
    TN_STEP_COMPILE = 1 << 0,
    TN_STEP_LINK = 1 << 1,
    TN_STEP_ARCHIVE = 1 << 2,
} TnBuildStepKind;

/* A command that really ran. */
typedef struct {
    TnBuildStepKind kind; /* compile and link in one step has both bits */
    char *output;         /* absolute */
    char *source;         /* the first, or NULL */
    char *command;        /* as the compiler got it, quoted for a shell */
    char *fallback;       /* NULL, or the flags with which it was retried after a crash */
    gint64 started;       /* microseconds since the epoch */
    gint64 duration;      /* microseconds */
    bool failed;
} TnBuildStep;

typedef struct {
    GPtrArray *outputs; /* of TnOutput: all that the tree now holds of this variant, oldest first */
    GPtrArray *steps;   /* of TnBuildStep, in the order they ended */
    guint compiled, linked; /* source files compiled; programs and shared libraries linked */
    guint reused;           /* outputs put back with no compile or link */
    guint retried;          /* steps with a `fallback` */
    char *program;          /* read it with tn_build_result_program() */
    double seconds;         /* of the whole build, by the wall clock */
    double setup_seconds;   /* the part of those that configuring took */
} TnBuildResult;

TnBuildResult *tn_build_result_new(void);
void tn_build_result_free(TnBuildResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnBuildResult, tn_build_result_free)

/* The path of the program that was asked for, else of the one linked last, or NULL. */
const char *tn_build_result_program(const TnBuildResult *result);

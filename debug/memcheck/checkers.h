/* Which checkers suit a program, and how each is run. */
#pragma once

#include "debug/launch/target.h"
#include "debug/memcheck/log.h"

typedef struct {
    TnWords *command; /* what goes in front of the program */
    TnCheckLog *(*new_log)(const TnCheckSink *sink);
    const char *announcement; /* of one that runs the program again: says why */
} TnChecker;

typedef struct {
    TnChecker checkers[2]; /* the program runs once under each */
    int count;
    char *wrapper;     /* tunan-rank, where a job runs */
    char *description; /* for TnSession; may be NULL */
    bool on_gpu;       /* compute-sanitizer, which marks its own lines on standard output */
    bool uses_mpi, uses_cuda;
} TnCheckPlan;

/* Fails, with the way out, if the machine that runs the program has nothing to check it with. */
bool tn_check_plan_make(TnCheckPlan *plan, const TnTarget *target, GError **error);
void tn_check_plan_clear(TnCheckPlan *plan);

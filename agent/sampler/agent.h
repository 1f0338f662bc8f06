/* The command line of the programs that record a command or a running process:
 *
 *     --output FILE [--report FILE] [--sampler S] [--event E] [--production] [--wall]
 *     [--java FOLDER] (--pid PID --duration SECONDS | [--title TEXT] -- COMMAND...)
 *
 * The standard streams are the command's, so the outcome goes to the report (report.h).
 * The exit status is the command's, or 125 after an error. A rank of a job adds RANK-of-RANKS to
 * the name of its output.
 *
 * SIGUSR1 ends the recording and leaves the command running. So do the usual signals with --pid;
 * with a command they are passed on to it. */
#pragma once

#include "agent/sampler/sampler.h"

#define TN_EXIT_AGENT_FAILED 125

typedef struct {
    TnSamplerKind kind;
    TnSampler *(*open)(TnSampledProgram *target, const TnSampling *sampling);
    const char *means;
    bool takes_event;
} TnWay;

/* `ways` has the best first, and ends with one that has no `open`. */
int tn_agent_main(int argc, char **argv, const TnWay *ways, TnSampling sampling);

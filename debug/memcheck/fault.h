/* One record of a checker on the CPU: a headline, and then remarks, each with the stack that
 * follows it. The first stack is where it happened, or where a leaked block was allocated. */
#pragma once

#include "debug/memcheck/log.h"
#include "debug/model.h"

typedef struct {
    TnFinding *finding; /* the reader fills in what is not about places */
    bool is_certain;    /* it is reported even if it seems to be the MPI library's own */
    GPtrArray *parts;
    int frames;
} TnFault;

TnFault *tn_fault_new(void);
void tn_fault_free(TnFault *fault);

void tn_fault_add_remark(TnFault *fault, const char *text);

/* Copies what it is given, of which PATH and LIBRARY may be NULL. */
void tn_fault_add_frame(TnFault *fault, const char *function, const char *path, int line,
                        const char *library);

/* Gives SINK the finding, at the program's own innermost line, unless it is the MPI library's own.
 * Frees FAULT. */
void tn_fault_report(TnFault *fault, const TnCheckSink *sink);

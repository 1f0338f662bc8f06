/* Reads a thread's Python frames from the state of CPython 3.7 to 3.14. */
#pragma once

#include "agent/stacks/calls.h"
#include "agent/stacks/unwind.h"

/* All zeros at first. */
typedef struct {
    struct TnInterpreter *interpreters; /* for each binary that was asked about */
    size_t count;
    TnTable labels; /* from a function's instruction to 1 + its label */
    uint32_t found[TN_DEEPEST_STACK];
} TnPython;

/* If the unwinder's stack runs Python, returns the frame for its Python calls; else TN_NO_FRAME.
 * The stack then keeps only the native frames that those have called, less the interpreter's. */
uint32_t tn_python_frames(TnPython *python, TnUnwinder *unwinder, uint64_t stack_pointer,
                          TnCalls *calls);

void tn_python_clear(TnPython *python);

/* A Python program's own frames, read from CPython's state with no debug information. */
#pragma once

#include "debug/session.h"

/* If FRAMES, the native stack of PLACE's thread, runs Python, puts up to DEPTH frames of Python's
 * in place of the interpreter's. Extension modules and what they call stay. */
void tn_python_splice_stack(TnSession *session, TnPlace place, int depth, GPtrArray *frames);

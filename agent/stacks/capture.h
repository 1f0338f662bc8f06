/* From a thread's registers to a frame of the recording. */
#pragma once

#include "agent/sampler/threads.h"
#include "agent/stacks/java.h"
#include "agent/stacks/python.h"

typedef struct {
    TnCalls calls;
    TnMapsTable maps;
    TnUnwinder unwinder;
    TnPython python;
    TnJava java;
} TnStackCapture;

/* The thread must stay as it is meanwhile. */
uint32_t tn_capture(TnStackCapture *capture, const TnWatchedThread *thread,
                    const TnFrameState *state);

/* The same for a thread that waits, which is not woken, with what it waits in as the last frame.
 * Returns TN_NO_FRAME if it turns out to be running. */
uint32_t tn_capture_waiting(TnStackCapture *capture, const TnWatchedThread *thread);

void tn_capture_clear(TnStackCapture *capture);

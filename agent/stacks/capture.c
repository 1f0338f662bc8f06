#include "agent/stacks/capture.h"

#include "agent/stacks/syscall_names.h"

#include <stdlib.h>
#include <string.h>

/* Returns whether the stack is whole. */
static bool unwind(TnStackCapture *capture, const TnWatchedThread *thread,
                   const TnFrameState *state)
{
    TnUnwinder *unwinder = &capture->unwinder;
    uint64_t asked_at = tn_maps_of(&capture->maps, thread->pid)->read_at;
    TnMaps *maps = tn_maps_current(&capture->maps, unwinder->binaries, thread, state->pc);

    tn_unwinder_begin(unwinder, maps, thread->tid);

    bool is_whole = tn_unwind(unwinder, *state);
    if (!unwinder->met_unmapped || maps->read_at != asked_at)
        return is_whole;
    /* A caller may be in a library that was loaded just now. */
    tn_maps_read(maps, unwinder->binaries, thread->tid);
    return tn_unwind(unwinder, *state);
}

static bool is_generated(const TnMaps *maps, const TnLiveMapping *mapping)
{
    return mapping->binary == TN_NO_BINARY && mapping->start != maps->vdso;
}

/* What a JVM's code leads to can't be trusted, and its own recorder knows better. */
static uint32_t java_frame(TnStackCapture *capture, pid_t pid)
{
    TnUnwinder *unwinder = &capture->unwinder;
    const char *label = tn_java_label(&capture->java, pid);

    for (size_t i = 0; label != NULL && i < unwinder->depth; i++) {
        if (is_generated(unwinder->maps, tn_maps_find(unwinder->maps, unwinder->addresses[i]))) {
            unwinder->depth = i;
            return tn_calls_named(&capture->calls, TN_NO_FRAME, TN_LIBRARY_JAVA, label);
        }
    }
    return TN_NO_FRAME;
}

static uint32_t add_native_frames(TnStackCapture *capture, uint32_t frame)
{
    const TnUnwinder *unwinder = &capture->unwinder;
    const TnLiveMapping *caller = NULL;

    for (size_t i = unwinder->depth; i-- > 0;) {
        uint64_t address = unwinder->addresses[i];
        const TnLiveMapping *mapping = tn_maps_find(unwinder->maps, address);

        if (mapping->binary != TN_NO_BINARY)
            frame = tn_calls_frame(&capture->calls, frame, mapping->binary,
                                   address - mapping->start + mapping->offset);
        else if (mapping != caller && is_generated(unwinder->maps, mapping))
            frame = tn_calls_named(&capture->calls, frame, TN_LIBRARY_UNKNOWN, TN_LABEL_GENERATED);
        else if (mapping != caller)
            frame = tn_calls_named(&capture->calls, frame, TN_LIBRARY_VDSO, TN_LIBRARY_VDSO);
        caller = mapping;
    }
    return frame;
}

uint32_t tn_capture(TnStackCapture *capture, const TnWatchedThread *thread,
                    const TnFrameState *state)
{
    bool is_whole = unwind(capture, thread, state);
    uint32_t frame = tn_python_frames(&capture->python, &capture->unwinder,
                                      state->values[tn_machine.stack_pointer], &capture->calls);

    if (frame == TN_NO_FRAME)
        frame = java_frame(capture, thread->pid);
    if (frame == TN_NO_FRAME && (!is_whole || capture->unwinder.depth == 0))
        frame =
            tn_calls_named(&capture->calls, TN_NO_FRAME, TN_LIBRARY_UNKNOWN, TN_LABEL_TRUNCATED);
    return add_native_frames(capture, frame);
}

/* /proc/TID/syscall has "running", or a call's number and arguments and then the two registers.
 * Outside a call, the number is -1. */
uint32_t tn_capture_waiting(TnStackCapture *capture, const TnWatchedThread *thread)
{
    char before[256], after[sizeof before];
    TnFrameState state = {0};
    uint64_t stack_pointer = 0;

    if (!tn_thread_read(thread->tid, "syscall", before, sizeof before) || before[0] == 'r')
        return TN_NO_FRAME;

    char *next = before;
    long number = strtol(next, &next, 10);
    while (*next == ' ') {
        stack_pointer = state.pc;
        state.pc = strtoull(next + 1, &next, 16);
    }
    if (state.pc == 0)
        return TN_NO_FRAME;
    tn_state_set(&state, tn_machine.stack_pointer, stack_pointer);

    uint32_t frame = tn_capture(capture, thread, &state);
    if (!tn_thread_read(thread->tid, "syscall", after, sizeof after) || strcmp(before, after) != 0)
        return TN_NO_FRAME;
    return tn_calls_named(&capture->calls, frame, TN_LIBRARY_WAITING,
                          number >= 0                ? tn_syscall_name(number)
                              : thread->state == 'D' ? TN_LABEL_PAGE_FAULT
                                                     : TN_LABEL_STOPPED);
}

void tn_capture_clear(TnStackCapture *capture)
{
    tn_python_clear(&capture->python);
    tn_unwinder_clear(&capture->unwinder);
    tn_maps_table_clear(&capture->maps);
    tn_calls_clear(&capture->calls);
}

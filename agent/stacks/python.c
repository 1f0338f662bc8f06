#include "agent/stacks/python.h"

#include "agent/sampler/failure.h"
#include "agent/stacks/python_state.h"

#include <stdlib.h>

typedef struct TnInterpreter {
    bool is_known;
    const TnPythonLayout *layout; /* NULL for any other binary */
    uint64_t runtime, loop, loop_size;
} TnInterpreter;

typedef struct {
    TnPython *python;
    TnCalls *calls;
    TnPythonReader state;
} PythonStackReader;

static const TnInterpreter *interpreter_in(TnPython *python, TnUnwinder *unwinder,
                                           const TnLiveMapping *mapping)
{
    if (mapping->binary == TN_NO_BINARY)
        return NULL;
    while (python->count <= mapping->binary) {
        python->interpreters =
            tn_make_room(python->interpreters, python->count, sizeof(TnInterpreter));
        python->interpreters[python->count++] = (TnInterpreter){0};
    }

    TnInterpreter *found = &python->interpreters[mapping->binary];
    if (!found->is_known
        && (found->layout = tn_python_layout_of(unwinder->binaries->items[mapping->binary].path))
            != NULL) {
        const TnModule *module = tn_unwinder_module(unwinder, mapping);

        found->runtime = tn_module_symbol(module, "_PyRuntime", NULL);
        found->loop = tn_module_symbol(module, "_PyEval_EvalFrameDefault", &found->loop_size);
    }
    found->is_known = true;
    return found->layout != NULL && found->runtime != 0 ? found : NULL;
}

static bool peek(void *data, uint64_t address, void *bytes, size_t size)
{
    return tn_peek(data, address, bytes, size);
}

static uint32_t label_of(const PythonStackReader *reader, uint64_t frame)
{
    TnPythonSite site = tn_python_site(&reader->state, frame);
    /* A code object's address may be used again, but hardly together with those of its names. */
    uint64_t *label = tn_table_at(&reader->python->labels, site.code ^ (uint64_t)site.offset << 48,
                                  site.name ^ site.file << 20);
    char name[PATH_MAX], file[PATH_MAX];

    if (*label == 0) {
        tn_python_read_string(&reader->state, site.name, name);
        tn_python_read_string(&reader->state, site.file, file);
        *label = 1
            + tn_calls_label(reader->calls, TN_LIBRARY_PYTHON, name, file,
                             tn_python_site_line(&reader->state, &site));
    }
    return (uint32_t)*label - 1;
}

static uint32_t read_frames(const PythonStackReader *reader, uint64_t thread)
{
    uint64_t frame = tn_python_innermost_frame(&reader->state, thread);
    uint32_t innermost = TN_NO_FRAME;
    size_t depth = 0;

    for (size_t i = 0; frame != 0 && i < TN_DEEPEST_STACK; i++) {
        if (!tn_python_is_marker(&reader->state, frame))
            reader->python->found[depth++] = label_of(reader, frame);
        frame = tn_python_caller(&reader->state, frame);
    }
    if (frame != 0)
        innermost =
            tn_calls_named(reader->calls, TN_NO_FRAME, TN_LIBRARY_UNKNOWN, TN_LABEL_TRUNCATED);
    while (depth > 0)
        innermost =
            tn_calls_frame(reader->calls, innermost, TN_LABELLED, reader->python->found[--depth]);
    return innermost;
}

/* Cuts at the innermost run of the interpreter's loop. Its cold parts have no symbol, so without
 * one the cut is at `first`, the innermost frame of the interpreter. */
static void keep_callees(TnUnwinder *unwinder, size_t first, const TnLiveMapping *interpreter,
                         uint64_t loop, uint64_t loop_size)
{
    size_t end = first, kept = 0;

    while (end < unwinder->depth && unwinder->addresses[end] - loop >= loop_size)
        end++;
    for (size_t i = 0; i < (end < unwinder->depth ? end : first); i++)
        if (tn_maps_find(unwinder->maps, unwinder->addresses[i])->binary != interpreter->binary)
            unwinder->addresses[kept++] = unwinder->addresses[i];
    unwinder->depth = kept;
}

uint32_t tn_python_frames(TnPython *python, TnUnwinder *unwinder, uint64_t stack_pointer,
                          TnCalls *calls)
{
    for (size_t i = 0; i < unwinder->depth; i++) {
        uint64_t address = unwinder->addresses[i];
        const TnLiveMapping *mapping = tn_maps_find(unwinder->maps, address);
        const TnInterpreter *found = interpreter_in(python, unwinder, mapping);

        if (found == NULL)
            continue;

        PythonStackReader reader = {python, calls, {found->layout, peek, &unwinder->peek}};
        uint64_t bias = address
            - tn_module_address(tn_unwinder_module(unwinder, mapping),
                                address - mapping->start + mapping->offset);
        bool is_first = unwinder->peek.tid == unwinder->maps->pid;
        uint32_t frame =
            read_frames(&reader,
                        tn_python_find_thread(&reader.state, bias + found->runtime,
                                              unwinder->peek.tid, is_first, stack_pointer));

        if (frame != TN_NO_FRAME)
            keep_callees(unwinder, i, mapping, bias + found->loop, found->loop_size);
        return frame;
    }
    return TN_NO_FRAME;
}

void tn_python_clear(TnPython *python)
{
    free(python->interpreters);
    tn_table_clear(&python->labels);
}

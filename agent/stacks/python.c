#include "agent/stacks/python.h"

#include "agent/sampler/failure.h"
#include "agent/stacks/python_lines.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MOST_THREADS 4096
#define LARGEST_LINE_TABLE (1 << 20)

/* Offsets that all versions share. */
enum {
    THREAD_NEXT = 8,
    OBJECT_LENGTH = 16,
    BYTES_CONTENT = 32,
    STRING_STATE = 32,
    /* From 3.13, _PyRuntime begins with a table of offsets. Those of its lists are here. */
    PUBLISHED_INTERPRETERS = 40,
    PUBLISHED_THREADS = 72,
};

enum {
    STRING_IS_ASCII = 1 << 6,
    OWNED_BY_C = 3, /* or above: a frame that only marks an entry to the interpreter */
};

/* Offsets in the structures of 64-bit builds. 0 stands for a member that a version lacks, except in
 * `frame` and `code`. */
typedef struct {
    unsigned minor;
    unsigned interpreters, threads;                   /* the heads of two lists */
    unsigned thread_id, c_frame, frame;               /* in a thread's state */
    unsigned previous, code, instruction, owner;      /* in a frame */
    unsigned name, file, first_line, lines, bytecode; /* in a code object */
    unsigned ascii_text, other_text;                  /* in a string */
} Layout;

static const Layout layouts[] = {
    {7, 24, 8, 176, 0, 24, 24, 32, 104, 0, 104, 96, 36, 112, 0, 48, 72},
    {8, 32, 8, 176, 0, 24, 24, 32, 104, 0, 112, 104, 40, 120, 0, 48, 72},
    {9, 32, 8, 176, 0, 24, 24, 32, 104, 0, 112, 104, 40, 120, 0, 48, 72},
    {10, 32, 8, 176, 0, 24, 24, 32, 96, 0, 112, 104, 40, 120, 0, 48, 72},
    {11, 40, 16, 160, 56, 8, 48, 32, 56, 0, 128, 112, 72, 136, 184, 48, 72},
    {12, 40, 72, 144, 56, 0, 8, 0, 56, 70, 128, 112, 68, 136, 192, 40, 56},
    {13, 0, 0, 160, 0, 72, 8, 0, 56, 70, 128, 112, 68, 136, 200, 40, 56},
    {14, 0, 0, 160, 0, 72, 8, 0, 56, 74, 128, 112, 68, 136, 208, 40, 56},
};

typedef struct TnInterpreter {
    bool is_known;
    const Layout *layout; /* NULL for any other binary */
    uint64_t runtime, loop, loop_size;
} TnInterpreter;

typedef struct {
    TnPython *python;
    TnPeek *peek;
    TnCalls *calls;
    const Layout *layout;
} Reader;

/* Debug and free-threaded builds are laid out otherwise, and have a letter after the version. */
static const Layout *layout_of(const char *path)
{
    const char *version = strstr(strrchr(path, '/'), "python3.");
    char *rest = NULL;
    unsigned long minor = version != NULL ? strtoul(version + strlen("python3."), &rest, 10) : 0;

    for (size_t i = 0; rest != NULL && i < sizeof layouts / sizeof *layouts; i++)
        if (layouts[i].minor == minor && *rest != 'd' && *rest != 't')
            return &layouts[i];
    return NULL;
}

static const TnInterpreter *interpreter_in(TnPython *python, TnUnwinder *unwinder,
                                           const TnMapping *mapping)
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
        && (found->layout = layout_of(unwinder->binaries->items[mapping->binary].path)) != NULL) {
        const TnModule *module = tn_unwinder_module(unwinder, mapping);

        found->runtime = tn_module_symbol(module, "_PyRuntime", NULL);
        found->loop = tn_module_symbol(module, "_PyEval_EvalFrameDefault", &found->loop_size);
    }
    found->is_known = true;
    return found->layout != NULL && found->runtime != 0 ? found : NULL;
}

static uint64_t member(const Reader *reader, uint64_t object, uint64_t offset)
{
    return object != 0 ? tn_peek_word(reader->peek, object + offset) : 0;
}

/* Before 3.11 a state has only its pthread_t, which lies just above the thread's stack. The first
 * thread's does not, but its state is the last. */
static uint64_t find_thread(const Reader *reader, uint64_t runtime, bool is_first,
                            uint64_t stack_pointer)
{
    const Layout *layout = reader->layout;
    uint64_t interpreter = member(
        reader, runtime, layout->interpreters ?: member(reader, runtime, PUBLISHED_INTERPRETERS));
    uint64_t thread =
        member(reader, interpreter, layout->threads ?: member(reader, runtime, PUBLISHED_THREADS));
    uint64_t found = 0, nearest = UINT64_MAX;

    for (int i = 0; thread != 0 && i < MOST_THREADS; i++) {
        uint64_t id = member(reader, thread, layout->thread_id);

        if (layout->minor >= 11 && id == (uint64_t)reader->peek->tid)
            return thread;
        if (layout->minor < 11 && (is_first || id - stack_pointer < nearest)) {
            found = thread;
            nearest = id - stack_pointer;
        }
        thread = member(reader, thread, THREAD_NEXT);
    }
    return found;
}

/* A byte of a path that was not UTF-8 is kept as a surrogate. */
static char *put_character(char *next, uint32_t code)
{
    bool is_byte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
    unsigned more = is_byte ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

    *next++ = (char)(is_byte ? code : 0xff80U >> more | code >> 6 * more);
    while (more-- > 0)
        *next++ = (char)(0x80 | (code >> 6 * more & 63));
    return next;
}

static void read_string(const Reader *reader, uint64_t object, char text[PATH_MAX])
{
    uint64_t state = member(reader, object, STRING_STATE), width = state >> 2 & 7;
    uint64_t length = member(reader, object, OBJECT_LENGTH);
    uint64_t at = object
        + ((state & STRING_IS_ASCII) != 0 ? reader->layout->ascii_text
                                          : reader->layout->other_text);
    char *next = text;

    for (uint32_t code = 0; length-- > 0 && width <= sizeof code && next < text + PATH_MAX - 5
         && tn_peek(reader->peek, at, &code, width);
         at += width)
        next = put_character(next, code);
    *next = '\0';
}

static uint32_t read_line(const Reader *reader, uint64_t code, uint64_t offset)
{
    uint64_t lines = member(reader, code, reader->layout->lines);
    uint64_t size = member(reader, lines, OBJECT_LENGTH) % LARGEST_LINE_TABLE;
    uint8_t *table = tn_allocate(size, 1);
    uint32_t line = (uint32_t)member(reader, code, reader->layout->first_line);

    if (tn_peek(reader->peek, lines + BYTES_CONTENT, table, size))
        line += (uint32_t)tn_python_line(reader->layout->minor, table, size, offset);
    free(table);
    return line;
}

/* In bytes. A function that has yet to start is before its first instruction. */
static uint64_t instruction_offset(const Reader *reader, uint64_t frame, uint64_t code)
{
    const Layout *layout = reader->layout;
    uint64_t instruction = member(reader, frame, layout->instruction);
    int32_t offset = (int32_t)(layout->minor >= 11       ? instruction - code - layout->bytecode
                                   : layout->minor == 10 ? 2 * instruction
                                                         : instruction);

    return offset > 0 ? (uint64_t)offset : 0;
}

static uint32_t label_of(const Reader *reader, uint64_t frame)
{
    const Layout *layout = reader->layout;
    /* From 3.14 the lowest bits say how the reference is counted. */
    uint64_t code = member(reader, frame, layout->code) & ~UINT64_C(3);
    uint64_t offset = instruction_offset(reader, frame, code);
    uint64_t name = member(reader, code, layout->name), file = member(reader, code, layout->file);
    /* A code object's address may be used again, but hardly together with those of its names. */
    uint64_t *label = tn_table_at(&reader->python->labels, code ^ offset << 48, name ^ file << 20);
    char name_text[PATH_MAX], file_text[PATH_MAX];

    if (*label == 0) {
        read_string(reader, name, name_text);
        read_string(reader, file, file_text);
        *label = 1
            + tn_calls_label(reader->calls, TN_LIBRARY_PYTHON, name_text, file_text,
                             read_line(reader, code, offset));
    }
    return (uint32_t)*label - 1;
}

static uint32_t read_frames(const Reader *reader, uint64_t thread)
{
    const Layout *layout = reader->layout;
    uint64_t holder = layout->c_frame != 0 ? member(reader, thread, layout->c_frame) : thread;
    uint64_t frame = member(reader, holder, layout->frame);
    uint32_t innermost = TN_NO_FRAME;
    size_t depth = 0;

    for (size_t i = 0; frame != 0 && i < TN_DEEPEST_STACK; i++) {
        if (layout->owner == 0 || (uint8_t)member(reader, frame, layout->owner) < OWNED_BY_C)
            reader->python->found[depth++] = label_of(reader, frame);
        frame = member(reader, frame, layout->previous);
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
static void keep_callees(TnUnwinder *unwinder, size_t first, const TnMapping *interpreter,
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
        const TnMapping *mapping = tn_maps_find(unwinder->maps, address);
        const TnInterpreter *found = interpreter_in(python, unwinder, mapping);

        if (found == NULL)
            continue;

        Reader reader = {python, &unwinder->peek, calls, found->layout};
        uint64_t bias = address
            - tn_module_address(tn_unwinder_module(unwinder, mapping),
                                address - mapping->start + mapping->offset);
        bool is_first = unwinder->peek.tid == unwinder->maps->pid;
        uint32_t frame = read_frames(
            &reader, find_thread(&reader, bias + found->runtime, is_first, stack_pointer));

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

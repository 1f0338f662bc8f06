#include "agent/stacks/python_state.h"

#include "agent/stacks/python_lines.h"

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
    IS_ENTRY_IN_3_11 = 68, /* in a frame */
    STRING_IS_ASCII = 1 << 6,
    OWNED_BY_C = 3, /* or above: a frame that only marks an entry to the interpreter */
};

/* Offsets in the structures of 64-bit builds. 0 stands for a member that a version lacks, except in
 * `frame` and `code`. */
struct TnPythonLayout {
    unsigned minor;
    unsigned interpreters, threads;                   /* the heads of two lists */
    unsigned thread_id, c_frame, frame;               /* in a thread's state */
    unsigned previous, code, instruction, owner;      /* in a frame */
    unsigned name, file, first_line, lines, bytecode; /* in a code object */
    unsigned ascii_text, other_text;                  /* in a string */
};

static const TnPythonLayout layouts[] = {
    {7, 24, 8, 176, 0, 24, 24, 32, 104, 0, 104, 96, 36, 112, 0, 48, 72},
    {8, 32, 8, 176, 0, 24, 24, 32, 104, 0, 112, 104, 40, 120, 0, 48, 72},
    {9, 32, 8, 176, 0, 24, 24, 32, 104, 0, 112, 104, 40, 120, 0, 48, 72},
    {10, 32, 8, 176, 0, 24, 24, 32, 96, 0, 112, 104, 40, 120, 0, 48, 72},
    {11, 40, 16, 160, 56, 8, 48, 32, 56, 0, 128, 112, 72, 136, 184, 48, 72},
    {12, 40, 72, 144, 56, 0, 8, 0, 56, 70, 128, 112, 68, 136, 192, 40, 56},
    {13, 0, 0, 160, 0, 72, 8, 0, 56, 70, 128, 112, 68, 136, 200, 40, 56},
    {14, 0, 0, 160, 0, 72, 8, 0, 56, 74, 128, 112, 68, 136, 208, 40, 56},
};

const TnPythonLayout *tn_python_layout(unsigned long minor)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (layouts[i].minor == minor)
            return &layouts[i];
    return NULL;
}

/* Debug and free-threaded builds are laid out otherwise, and have a letter after the version. */
const TnPythonLayout *tn_python_layout_of(const char *path)
{
    const char *version = strstr(strrchr(path, '/') ?: path, "python3.");
    char *rest = NULL;
    unsigned long minor = version != NULL ? strtoul(version + strlen("python3."), &rest, 10) : 0;

    return rest != NULL && *rest != 'd' && *rest != 't' ? tn_python_layout(minor) : NULL;
}

static uint64_t member(const TnPythonReader *reader, uint64_t object, uint64_t offset)
{
    uint64_t word = 0;

    return object != 0 && reader->read(reader->data, object + offset, &word, sizeof word) ? word
                                                                                          : 0;
}

/* A state has its pthread_t, which lies just above the thread's stack, and from 3.11 its id after
 * that. The first thread's pthread_t lies elsewhere, but its state is the last. */
uint64_t tn_python_find_thread(const TnPythonReader *reader, uint64_t runtime, int tid,
                               bool is_first, uint64_t stack_pointer)
{
    const TnPythonLayout *layout = reader->layout;
    bool has_id = layout->minor >= 11, by_id = has_id && tid != 0;
    uint64_t interpreter = member(
        reader, runtime, layout->interpreters ?: member(reader, runtime, PUBLISHED_INTERPRETERS));
    uint64_t thread =
        member(reader, interpreter, layout->threads ?: member(reader, runtime, PUBLISHED_THREADS));
    uint64_t found = 0, nearest = UINT64_MAX;

    for (int i = 0; thread != 0 && i < MOST_THREADS; i++) {
        uint64_t id =
            member(reader, thread, layout->thread_id - (has_id && !by_id ? sizeof id : 0));

        if (by_id && id == (uint64_t)tid)
            return thread;
        if (!by_id && (is_first || id - stack_pointer < nearest)) {
            found = thread;
            nearest = id - stack_pointer;
        }
        thread = member(reader, thread, THREAD_NEXT);
    }
    return found;
}

uint64_t tn_python_innermost_frame(const TnPythonReader *reader, uint64_t thread)
{
    const TnPythonLayout *layout = reader->layout;

    return member(reader, layout->c_frame != 0 ? member(reader, thread, layout->c_frame) : thread,
                  layout->frame);
}

uint64_t tn_python_caller(const TnPythonReader *reader, uint64_t frame)
{
    return member(reader, frame, reader->layout->previous);
}

bool tn_python_is_marker(const TnPythonReader *reader, uint64_t frame)
{
    return reader->layout->owner != 0
        && (uint8_t)member(reader, frame, reader->layout->owner) >= OWNED_BY_C;
}

bool tn_python_is_entry(const TnPythonReader *reader, uint64_t frame)
{
    if (reader->layout->minor == 11)
        return (uint8_t)member(reader, frame, IS_ENTRY_IN_3_11) != 0;
    return reader->layout->minor < 11
        || tn_python_is_marker(reader, tn_python_caller(reader, frame));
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

void tn_python_read_string(const TnPythonReader *reader, uint64_t object, char text[PATH_MAX])
{
    uint64_t state = member(reader, object, STRING_STATE), width = state >> 2 & 7;
    uint64_t length = member(reader, object, OBJECT_LENGTH);
    uint64_t at = object
        + ((state & STRING_IS_ASCII) != 0 ? reader->layout->ascii_text
                                          : reader->layout->other_text);
    char *next = text;

    for (uint32_t code = 0; length-- > 0 && width <= sizeof code && next < text + PATH_MAX - 5
         && reader->read(reader->data, at, &code, width);
         at += width)
        next = put_character(next, code);
    *next = '\0';
}

/* In bytes. A function that has yet to start is before its first instruction. */
static uint32_t instruction_offset(const TnPythonReader *reader, uint64_t frame, uint64_t code)
{
    const TnPythonLayout *layout = reader->layout;
    uint64_t instruction = member(reader, frame, layout->instruction);
    int32_t offset = (int32_t)(layout->minor >= 11       ? instruction - code - layout->bytecode
                                   : layout->minor == 10 ? 2 * instruction
                                                         : instruction);

    return offset > 0 ? (uint32_t)offset : 0;
}

TnPythonSite tn_python_site(const TnPythonReader *reader, uint64_t frame)
{
    const TnPythonLayout *layout = reader->layout;
    /* From 3.14 the lowest bits say how the reference is counted. */
    uint64_t code = member(reader, frame, layout->code) & ~UINT64_C(3);

    return (TnPythonSite){code, member(reader, code, layout->name),
                          member(reader, code, layout->file),
                          instruction_offset(reader, frame, code)};
}

uint32_t tn_python_site_line(const TnPythonReader *reader, const TnPythonSite *site)
{
    uint64_t lines = member(reader, site->code, reader->layout->lines);
    uint64_t size = member(reader, lines, OBJECT_LENGTH) % LARGEST_LINE_TABLE;
    uint8_t *table = malloc(size + 1);
    uint32_t line = (uint32_t)member(reader, site->code, reader->layout->first_line);

    if (table != NULL && reader->read(reader->data, lines + BYTES_CONTENT, table, size))
        line += (uint32_t)tn_python_line(reader->layout->minor, table, size, site->offset);
    free(table);
    return line;
}

/* Reads the state of CPython 3.7 to 3.14 in another process, with no debug information. The
 * profiler and the debugger share it. Every uint64_t here is an address in that process, or 0. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct TnPythonLayout TnPythonLayout;

typedef struct {
    const TnPythonLayout *layout;
    bool (*read)(void *data, uint64_t address, void *bytes, size_t size);
    void *data;
} TnPythonReader;

/* Where a frame is. */
typedef struct {
    uint64_t code, name, file; /* a code object, and two strings */
    uint32_t offset;           /* of its instruction, in bytes */
} TnPythonSite;

/* By the name of the interpreter's file, or as for Python 3.`minor`. NULL if it is not known. */
const TnPythonLayout *tn_python_layout_of(const char *path);
const TnPythonLayout *tn_python_layout(unsigned long minor);

/* The state of a thread, given _PyRuntime. It is found by `tid` where that is known (not 0) and
 * the version keeps it, and otherwise by its stack or by being the process's first. */
uint64_t tn_python_find_thread(const TnPythonReader *reader, uint64_t runtime, int tid,
                               bool is_first, uint64_t stack_pointer);

/* Garbage may link frames in a ring, so bound any walk. */
uint64_t tn_python_innermost_frame(const TnPythonReader *reader, uint64_t thread);
uint64_t tn_python_caller(const TnPythonReader *reader, uint64_t frame);

/* Whether the frame is of no function, and only marks an entry to the interpreter. */
bool tn_python_is_marker(const TnPythonReader *reader, uint64_t frame);

/* Whether C called this function, so that it is the outermost of one run of the interpreter. */
bool tn_python_is_entry(const TnPythonReader *reader, uint64_t frame);

TnPythonSite tn_python_site(const TnPythonReader *reader, uint64_t frame);
uint32_t tn_python_site_line(const TnPythonReader *reader, const TnPythonSite *site);
void tn_python_read_string(const TnPythonReader *reader, uint64_t object, char text[PATH_MAX]);

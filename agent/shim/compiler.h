#pragma once

/* Which compiler a command calls, behind any launchers, and which one is to run. */

#include "agent/shim/text.h"
#include "agent/shim/tools.h"

typedef struct {
    Tool tool;
    const char *language;  /* c, c++, fortran or cuda */
    const char *requested; /* the absolute path of the project's choice */
    const char *path;      /* of the one to run */
    List launchers;        /* the project's own, outermost first */
    List arguments;
} Compiler;

/* Fails if `program` is a launcher that is given no compiler known by name. */
bool find_compiler(const char *program, const List *arguments, Compiler *compiler);

/* What it prints for `option`, without the last newline. It is asked once a build. */
const char *compiler_answer(const Compiler *compiler, const char *option);

/* "gcc", "clang" or "other". nvcc counts as GCC, to which it hands host code. */
const char *compiler_family(const Compiler *compiler);

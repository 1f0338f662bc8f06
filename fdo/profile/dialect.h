/* The form of profile that one compiler reads. */
#pragma once

#include "installer/compiler.h"

typedef struct {
    TnCompilerFamily family; /* GCC's binary format, or LLVM's text */
    unsigned gcov_version;   /* GCC alone: 1, 2 or 3 */
    bool discriminators;     /* whether it tells apart the blocks of one line */
    /* It falls back on discriminator 0 for a block with no count of its own. GCC for openEuler
     * does, which is known by its having discriminators in a release that came without them. */
    bool whole_lines;
} TnProfileFormat;

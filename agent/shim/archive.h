#pragma once

/* The members of a static library, in GNU ar's format.
 *
 *     archive = "!<arch>\n" or "!<thin>\n", member...
 *     member  = name (16 bytes), 32 bytes, decimal size (10), "`\n", content, padding to even
 *
 * The names "/" and "/SYM64/" are the index. "//" holds the long names, each ending in "/\n", and
 * "/N" is the one at offset N there. In a thin archive only those three have content, and a name is
 * a path from the archive's folder. */

#include "agent/shim/files.h"

typedef struct {
    Mapping *items;
    size_t count;
} Members;

bool is_archive(Mapping file);

/* None if it is damaged. `path` is the file's own. */
Members read_archive(const char *path, Mapping file);

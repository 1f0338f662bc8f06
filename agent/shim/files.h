#pragma once

/* Files, for the shim and the graph runner. */

#include "agent/shim/text.h"

/* The whole file with a NUL behind it, or NULL. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
char *read_descriptor(int descriptor, size_t *size);

/* `bytes` is NULL for what is no file, or can't be read. */
typedef struct {
    const char *bytes;
    size_t size;
} Mapping;

Mapping map_file(const char *path);
void unmap_file(Mapping file);

/* digest_bytes() of its content. */
uint64_t digest_file(const char *path);

bool write_all(int descriptor, const void *bytes, size_t size);

/* Both write aside and rename, so a reader sees all or nothing. A copy keeps the mode. */
bool write_file(const char *path, const void *bytes, size_t size);
bool copy_file(const char *from, const char *to);

/* Makes the folders that lead to `path`. */
void make_parents(const char *path);

const char *current_folder(void);

/* With the links in its folder resolved, but not a link that it is itself. */
const char *absolute_path(const char *path);

/* The stamp that protocol.h describes, or "" if there is no such file. */
const char *stamp_of(const char *path);

/* The prerequisites of all the rules in a compiler's dependency file. */
List parse_depfile(const char *text);

/* The arguments in a response file, with GCC's quoting undone; and the reverse. */
List parse_response_file(const char *text);
char *format_response_file(const List *arguments);

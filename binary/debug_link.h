/* Where a stripped binary's separate debug file may be: the places where gdb looks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct Elf;

/* Has this process look at that file too. */
void tn_debug_link_offer(const char *path);

/* The paths to try, in order, for the BINARY at PATH, whose build ID may be NULL. */
GPtrArray *tn_debug_link_paths(struct Elf *binary, const char *path, const char *id);

/* Whether CANDIDATE has the checksum that BINARY's .gnu_debuglink gives. */
bool tn_debug_link_matches(struct Elf *binary, struct Elf *candidate);

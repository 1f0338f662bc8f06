#pragma once

/* The objects and static libraries that a link's arguments name, by path or by -l. */

#include "agent/shim/text.h"

/* Returns what is to stand in the file's place, or NULL to leave it. It is also given words that
 * name no such file. */
typedef const char *(*InputMapper)(const char *path, void *data);

List map_link_inputs(const List *arguments, InputMapper map, void *data);

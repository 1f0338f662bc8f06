#pragma once

#include "agent/shim/text.h"

/* Moves this process into a mount namespace of its own, and mounts each of `from` on the path of
 * the same index in `to`. Returns NULL, or what went wrong. */
const char *mount_privately(const List *from, const List *to);

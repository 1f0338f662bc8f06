#pragma once

/* The patterns of tunan.ini: a shell's, and `**` for any number of folders. */

#include "base/words.h"

#include <stdbool.h>

bool tn_is_pattern(const char *text);
bool tn_pattern_matches(const char *pattern, const char *path);

/* Adds the files that match, and sorts `paths`. Both they and the pattern are relative to `folder`,
 * unless the pattern is absolute. */
void tn_expand_pattern(const char *folder, const char *pattern, TnWords *paths);

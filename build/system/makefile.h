#pragma once

/* What can be read off a makefile's text. Asking make would run its $(shell) calls once more. */

#include <glib.h>
#include <stdbool.h>

/* Whether the makefile in `folder` has a rule for the file at `path` that compiles or links it, and
 * gives it no prerequisites. make runs such a rule only if the file is missing. */
bool tn_makefile_needs_removal(const char *folder, const char *path);

/* The folders outside `folder` that its makefile names by a relative path, or as its sources. */
char **tn_makefile_outside_folders(const char *folder);

/* A shell command line that is to be stored and run later takes its secrets from the environment.
 */
#pragma once

#include "base/error.h"

/* LINE with a reference to a variable in the place of each secret. A shell runs either alike. */
char *tn_references_put(const char *line);

/* Puts their values back, so that the line runs on any host. It fails if one is not set. */
char *tn_references_resolve(const char *line, GError **error);

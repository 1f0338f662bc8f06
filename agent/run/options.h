#pragma once

/* The command line of protocol.h. */

#include "agent/shim/text.h"

void options_read(char **argv);

/* The first value of `option`, or NULL; and all of them. */
const char *option_value(const char *option);
List option_values(const char *option);

char *const *options_command(void);

/* What --help prints. man/gather-help makes the man pages of it. */
#pragma once

#include "cli/command.h"

#include <stdio.h>

void tn_help_print(const TnCommand *command);

/* Lists the commands whose names begin with PREFIX. */
void tn_help_print_commands(FILE *stream, const char *prefix);

/* One run of a command, from its words to its exit status. */
#pragma once

#include "cli/command.h"

/* Parses ARGV, which begins at the last word of the command's name, runs the command,
 * reports its outcome, and returns the exit status. */
int tn_command_main(const TnCommand *command, char **argv);

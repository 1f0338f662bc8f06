/* A command's options, from its command line and from tunan.ini. */
#pragma once

#include "cli/command.h"

/* Sets the command's option variables from ARGV, which begins with its name, and CONTEXT's
 * arguments, mode and project. After --help, it sets `wants_help` and loads no project. */
bool tn_options_parse(const TnCommand *command, char **argv, TnContext *context, GError **error);

/* All of them, with those that every command takes, and then a zeroed row. Free with g_free(). */
TnOption *tn_options_of(const TnCommand *command);

/* The option that WORD names, as --name or -n, or NULL. */
const TnOption *tn_options_find(const TnOption *options, const char *word);

/* Whether it takes the next word as its value, whatever that is. */
bool tn_option_needs_value(const TnOption *option);

/* Its help, in the user's language. */
char *tn_option_help(const TnOption *option);

/* Sets those of OPTIONS that tunan.ini may hold, and that are not set, from that section. */
void tn_options_fill(const TnOption *options, const TnProject *project, const char *section);

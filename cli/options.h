/* A command's options, from its command line and from tunan.ini. */
#pragma once

#include "cli/command.h"

/* Sets the command's option variables, CONTEXT's arguments, mode and project, and
 * *VERBOSE. --help prints the command's help and exits. */
bool tn_options_parse(const TnCommand *command, char **argv, TnContext *context, bool *verbose,
                      GError **error);

/* All of them, with those that every command takes, and then a zeroed row. Free with g_free(). */
GOptionEntry *tn_options_of(const TnCommand *command);

/* The option that WORD names, as --name or -n, or NULL. */
const GOptionEntry *tn_options_find(const GOptionEntry *entries, const char *word);

/* Whether it takes the next word as its value. */
bool tn_option_needs_value(const GOptionEntry *entry);

/* Gives those of ENTRIES that are not set their values from that section of tunan.ini. */
void tn_options_fill(const GOptionEntry *entries, const TnProject *project, const char *section);

/* One declaration of an option, or of a key of tunan.ini. The command line's parser, --help, the
 * man pages, the shells' completions and the checks of tunan.ini all read it.
 *
 * A command's table is in its file in cli/. Where tunan.ini may hold some of its options, the rows
 * are in base/options/, since every program that loads tunan.ini checks it: both the command and
 * base/project_keys.c include them, and each defines TN_INTO(variable). After a change, run
 * `make man-update po-update`. */
#pragma once

#include "base/language.h"

#include <stdbool.h>

/* With the type of the option's variable. */
typedef enum {
    TN_VALUE_TEXT,     /* char * */
    TN_VALUE_REPEATED, /* char **; in tunan.ini, under KEY and any KEY.SUFFIX */
    TN_VALUE_WORDS,    /* the same, but in tunan.ini each is in a shell's quoting */
    TN_VALUE_BOOLEAN,  /* gboolean */
    TN_VALUE_COUNT,    /* int; in tunan.ini, from 1 */
    TN_VALUE_LIMIT,    /* int from 1, or -1 if the option has no value, as for make's -j */
    TN_VALUE_NUMBER,   /* double */
    TN_VALUE_DURATION, /* double, in seconds */
} TnOptionType;

/* Who reads a text, and so what in it is likely to be a slip. */
typedef enum {
    TN_TEXT_NAME,  /* a name, a path or a URL */
    TN_TEXT_SHELL, /* a command line */
    TN_TEXT_FREE,  /* a pattern, or a debugger's own language */
} TnTextKind;

/* What a shell's completion looks for. */
typedef enum {
    TN_COMPLETE_NOTHING,
    TN_COMPLETE_FILES,
    TN_COMPLETE_FOLDERS,
    TN_COMPLETE_PROGRAMS,
    TN_COMPLETE_LIST, /* the option's offers, after each comma */
    TN_COMPLETE_RECIPES,
    TN_COMPLETE_INSTALLED,
    TN_COMPLETE_TOOLCHAINS, /* the machine's own too */
    TN_COMPLETE_HOSTS,
    TN_COMPLETE_RUNS,
    TN_COMPLETE_PRESETS,
    TN_COMPLETE_TARGETS,
    TN_COMPLETE_DPU_PROFILES,
} TnCompletionSource;

/* A table of these ends with a zeroed row. */
typedef struct {
    const char *name;
    TnOptionType type;
    void *variable;
    const char *help;        /* marked with N_() */
    const char *placeholder; /* what the help calls the value */
    char letter;
    const char *usual; /* a default, for a %s in the help */

    bool in_project; /* the command's section of tunan.ini may hold it */
    TnTextKind text;
    const char *choices; /* all that tunan.ini may say, with a space between each two; or NULL */

    TnCompletionSource complete;
    const char *offers; /* further words to complete to, likewise */
} TnOption;

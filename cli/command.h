/* A command: one thin file that defines a TnCommand, and a line in cli/commands.c. */
#pragma once

#include "base/events.h"
#include "base/host.h"
#include "base/option.h"
#include "base/project.h"
#include "db/database.h"

typedef enum {
    TN_RENDER_TEXT,
    TN_RENDER_JSON,   /* --json */
    TN_RENDER_EVENTS, /* --events */
} TnRenderMode;

/* What a running command has to hand. */
typedef struct {
    char **arguments;    /* the words before `--` that are not options; never NULL */
    char **after_dashes; /* the words after `--`, or NULL if there is no `--` */
    TnRenderMode mode;
    bool verbose, wants_help;
    TnEvents *events;
    TnProject *project; /* with TN_COMMAND_PROJECT: the folder of -C, or the current one */
    int64_t run;        /* with TN_COMMAND_RECORDED: this run's id, or 0 if it can't be recorded */
    int exit_status;    /* set it to pass on a child's, or to exit 1 after a result */
    bool has_elements;  /* see tn_render_element() */
    TnDatabase *database; /* NULL until tn_context_database has opened it */
} TnContext;

typedef enum {
    TN_COMMAND_RECORDED = 1 << 0,      /* it goes in the history; its result gains "run" */
    TN_COMMAND_PROJECT = 1 << 1,       /* it takes -C, and reads tunan.ini */
    TN_COMMAND_SHOWS_OUTPUT = 1 << 2,  /* output events are drawn even without --verbose */
    TN_COMMAND_ARGUMENTS = 1 << 3,     /* it takes words that are not options */
    TN_COMMAND_DASHES = 1 << 4,        /* it takes `-- WORD...`; else those join the arguments */
    TN_COMMAND_GIVES_SECRET = 1 << 5,  /* its result is not redacted, so it must not be recorded */
    TN_COMMAND_READS_SECTION = 1 << 6, /* it takes options from tunan.ini in its own way */
} TnCommandFlags;

/* For the rows in base/options/. */
#define TN_INTO(variable) (&(variable))

typedef struct {
    const char *name;        /* "build", or "profile record" */
    const char *usage;       /* what follows the name in the usage line */
    const char *summary;     /* one line, for `tunan --help`; marked with N_() */
    const char *description; /* follows the options in its --help; likewise, or NULL */
    const char *examples;    /* indented lines, or NULL */
    unsigned flags;
    TnCompletionSource complete; /* its arguments */
    const TnOption *options;     /* may be NULL */
    /* Of tunan.ini, for the options that it may hold. The file fills in each that the command line
     * left NULL, 0 or false. */
    const char *section;
    bool (*run)(TnContext *context, GError **error);
    /* May be NULL. Whether the options make it a question, which stays out of the history. */
    bool (*only_asks)(void);
} TnCommand;

/* Every command, in the order of `tunan --help`. */
extern const TnCommand *const tn_commands[];
extern const size_t tn_command_count;

/* The command of that NAME or, BY_PREFIX, the first whose name begins with it; else NULL. */
const TnCommand *tn_command_find(const char *name, bool by_prefix);

/* The user's database, opened on first use. */
TnDatabase *tn_context_database(TnContext *context, GError **error);

/* The host that `tunan host add` gave this NAME. */
TnHost *tn_context_host(TnContext *context, const char *name, GError **error);

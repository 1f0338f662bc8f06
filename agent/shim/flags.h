#pragma once

/* Turning the project's command into the variant's. */

#include "agent/shim/command.h"
#include "agent/shim/compiler.h"

typedef struct {
    Compiler compiler;
    Command command;
    const char *family;
    const char *scope; /* of its compile's keys in the plan: the family, or a unit */

    bool intermediate;    /* it compiles to intermediate code (lto.h) */
    uint64_t substituted; /* 0, or a digest of the intermediate code that it links... */
    List arguments;       /* ...and the project's arguments with that in place */
} ShimJob;

/* Sets the family and the scope. */
void job_classify(ShimJob *job);

/* The plan's "default", "compile" or "intermediate" flags for it. */
List job_flags(const ShimJob *job, const char *kind);

/* The compiler and all its arguments. `last` goes at the end. */
List job_argv(const ShimJob *job, const List *last);

/* What goes in front of that: the project's launchers, else tunan.ini's, and none for a command
 * that reads or writes a profile. */
List job_launchers(const ShimJob *job);

/* The flags for retry number `attempt`, from 0; empty if there are no more. */
List job_fallback(const ShimJob *job, int attempt);

/* The option with which to strip a link's output after the plan's post-link step, or NULL. */
const char *job_deferred_strip(const ShimJob *job);

/* A digest of all that the variant adds to the job, for the journal. */
const char *job_identity(const ShimJob *job);

/* A digest of what it adds to this one run of the compiler, fit for a file name. */
const char *job_variant(const ShimJob *job);

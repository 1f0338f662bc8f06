/* The one error convention: a function that can fail takes a GError ** last and
 * returns false or NULL. The first line of a message names the thing and the
 * cause; further lines give details and the way out. Every function here
 * returns false, so that `return tn_fail(...)` reads as one step. Formats are translated. */
#pragma once

#include "base/language.h"

#include <glib.h>
#include <stdbool.h>

#define TN_ERROR tn_error_quark()
GQuark tn_error_quark(void);

typedef enum {
    TN_ERROR_FAILED,
    TN_ERROR_USAGE, /* the command line is wrong: exit status 2 */
    TN_ERROR_NOT_FOUND,
    TN_ERROR_UNREACHED,   /* a build passed over something that it had to make again */
    TN_ERROR_INTERRUPTED, /* a signal asked tunan to stop */
    TN_ERROR_NO_ROOM,     /* a full disk, a quota or a limit on file size */
    TN_ERROR_NEWER,       /* the state is a newer tunan's */
} TnErrorCode;

bool tn_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool tn_fail_as(GError **error, TnErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Appends ": " and the text of errno. The code follows it: NOT_FOUND, NO_ROOM or FAILED. */
bool tn_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts "CONTEXT: " in front of an error that is already set. */
bool tn_error_prefix(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a line to an error that is already set: a detail, or what to do next.
 * An interruption has no cure, so it is left as it is. */
bool tn_error_hint(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The name in a NULL-terminated list that WORD most likely misspells, or NULL. */
const char *tn_nearest_spelling(const char *word, const char *const *names);

/* A regular expression of the user's, over bytes. A bad one is TN_ERROR_USAGE. */
GRegex *tn_compile_pattern(const char *pattern, GRegexCompileFlags flags, GError **error);

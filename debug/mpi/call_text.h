/* Finds the arguments of a call in source text. */
#pragma once

#include <glib.h>

typedef enum {
    TN_SYNTAX_C,
    TN_SYNTAX_FORTRAN,
    TN_SYNTAX_FIXED_FORTRAN,
} TnSyntax;

TnSyntax tn_syntax_of(const char *path);

/* The arguments, without comments or outer blanks, of the call of NAME that covers line INDEX of
 * LINES. NULL unless there is exactly one, with no string or directive in it. */
char **tn_call_arguments(char *const *lines, guint index, TnSyntax syntax, const char *name);

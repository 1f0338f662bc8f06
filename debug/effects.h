/* Tells from its text whether an expression may change the program, for the op `observe`. These
 * err towards refusing, and refuse with TN_ERROR_USAGE. */
#pragma once

#include "base/error.h"

/* In Fortran `/=` compares, and `--` negates twice. */
bool tn_check_no_assignment(const char *expression, bool is_fortran, GError **error);

/* For Java and Python, where only a call looks like one. Asking for a length is allowed. */
bool tn_check_no_call(const char *expression, GError **error);

/* Always false. */
bool tn_refuse_call(GError **error);

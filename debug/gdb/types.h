/* What gdb's `ptype` says of numbers and arrays of them, in C, C++ and Fortran. */
#pragma once

#include "debug/model.h"

/* Sets the array's type, kind and `is_complex`, if TYPE is that of a number. */
bool tn_gdb_read_number_type(const char *type, TnArray *array);

/* Likewise for Fortran's "real(kind=8), allocatable (0:9,20)", with the bounds as well. Fails only
 * for such a type whose bounds are unknown; `is_fortran` says whether it is one. */
bool tn_gdb_read_fortran_type(const char *type, TnArray *array, GError **error);

/* N for "double [N][4]" and "struct cell {...} (&)[N]"; -1 for what is no array of known length. */
gint64 tn_gdb_read_array_length(const char *type);

/* The `@` of "*p@n" that applies last, within any parentheses around the whole. Sets both parts. */
bool tn_gdb_split_repetition(const char *expression, char **first, char **count);

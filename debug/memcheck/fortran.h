/* A Fortran main program's allocatable variables last to its end, and need not be freed. gfortran
 * keeps them on the stack, which is gone by the time of a leak check, so checkers call them lost.
 * Only what is allocated through a pointer can leak. */
#pragma once

#include <stdbool.h>

/* Whether PATH is Fortran, and the following holds of its text. */
bool tn_fortran_cannot_leak(const char *path, int line);

/* Whether the statement at LINE of the free-form SOURCE allocates, or assigns to, nothing but what
 * that text declares allocatable. False where it cannot tell. */
bool tn_fortran_allocates_no_pointer(const char *source, int line);

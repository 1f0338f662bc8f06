/* Reading a value as gdb prints it, in C's notation or in Fortran's. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether elements or members have been left out, or the value could not be printed in full. */
bool tn_printed_is_cut(const char *text);

/* Whether a C++ container shows its pointers and not its elements, for want of a pretty-printer. */
bool tn_printed_has_raw_container(const char *text);

/* Whether two values that print as this may yet differ: it is one of those, or has an array of
 * characters, of which nothing after a NUL is shown. */
bool tn_printed_may_hide(const char *text);

typedef struct {
    char *path; /* ".cells[250].mass"; "" if the values differ at the top */
    char *one, *other;
} TnDifference;

void tn_difference_clear(TnDifference *difference);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnDifference, tn_difference_clear)

/* The first place at which two values differ, if each element is printed with its index. */
void tn_printed_difference(const char *one, const char *other, TnDifference *difference);

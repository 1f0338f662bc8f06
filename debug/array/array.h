/* An array of numbers in a stopped program, read in bulk. */
#pragma once

#include "debug/session.h"

/* Makes the array of COUNT indices of one dimension, from the one written FIRST on. */
bool tn_array_narrow(TnArray *array, int dimension, gint64 first, guint64 count, GError **error);

/* How many elements it has. They are numbered from 0 in the order of their language: in Fortran
 * the first index varies fastest, and elsewhere the last. */
guint64 tn_array_length(const TnArray *array);

/* The indices of an element, one for each dimension, as the program would write them. */
void tn_array_indices(const TnArray *array, guint64 element, gint64 *indices);

/* "(3,7)" or "[2][6]". */
char *tn_array_subscript(const TnArray *array, guint64 element);

/* Gets COUNT elements, packed, of which the first has the number FIRST. False ends the visit. */
typedef bool (*TnArrayVisitor)(const guint8 *elements, guint64 first, size_t count, void *data);

/* Passes all elements to VISIT, in order, a few MiB at a time. Fails only if reading does. */
bool tn_array_visit(TnSession *session, TnPlace place, const TnArray *array, TnArrayVisitor visit,
                    void *data, GError **error);

/* The same for COUNT of them, from the one numbered FIRST on. */
bool tn_array_visit_some(TnSession *session, TnPlace place, const TnArray *array, guint64 first,
                         guint64 count, TnArrayVisitor visit, void *data, GError **error);

/* Those elements, packed. */
GBytes *tn_array_read(TnSession *session, TnPlace place, const TnArray *array, guint64 first,
                      guint64 count, GError **error);

/* Reads all of them into its `contents`. */
bool tn_array_load(TnSession *session, TnPlace place, TnArray *array, GError **error);

/* "double[3][4]" or "real(kind=8)(0:9,20)". */
char *tn_array_describe(const TnArray *array);

/* The value of one element; the magnitude, if it is complex. */
double tn_array_number(const TnArray *array, const guint8 *element);

/* One element, with all its digits. */
char *tn_array_format(const TnArray *array, const guint8 *element);

/* Arrays as files for other tools. */
#pragma once

#include "debug/array/array.h"

/* Refuses a name that ends in neither .npy nor .csv. */
bool tn_array_check_export(const char *path, GError **error);

/* NumPy's format keeps the shape, the element's type and every bit. In CSV (comma-separated
 * values) the last index runs along a row, and an array of one dimension is a column. */
bool tn_array_export(TnSession *session, TnPlace place, TnArray *array, const char *path,
                     GError **error);

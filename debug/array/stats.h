/* What is in an array, in a few numbers. Complex elements count by their magnitude. */
#pragma once

#include "debug/array/array.h"

/* Places are the numbers of elements, and mean something only if there is such an element. */
typedef struct {
    guint64 count, nans, infinities;
    guint64 first_nan, first_infinity;
    /* Of the finite elements; NaN if there are none. */
    double minimum, maximum, mean;
    guint64 minimum_at, maximum_at;
} TnArrayStats;

bool tn_array_stats(TnSession *session, TnPlace place, const TnArray *array, TnArrayStats *stats,
                    GError **error);

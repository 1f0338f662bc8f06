#include "debug/array/stats.h"

#include <math.h>
#include <string.h>

typedef struct {
    const TnArray *array;
    TnArrayStats *stats;
    guint64 finite;
    long double sum;
    guint64 lowest, highest; /* see order_of() */
} StatsTally;

/* A number that sorts as the element does. A double would round integers of 64 bits together. */
static guint64 order_of(const TnArray *array, const guint8 *element, double number)
{
    const guint64 sign = (guint64)1 << 63;
    bool exact = array->kind != TN_ELEMENT_FLOAT && array->size == sizeof sign;
    guint64 bits = 0;

    memcpy(&bits, exact ? (const void *)element : &number, sizeof bits);
    if (exact)
        return array->kind == TN_ELEMENT_SIGNED ? bits ^ sign : bits;
    return (bits & sign) != 0 ? ~bits : bits | sign;
}

static void count_finite(StatsTally *tally, guint64 at, guint64 order, double number)
{
    TnArrayStats *stats = tally->stats;

    if (tally->finite == 0 || order < tally->lowest) {
        tally->lowest = order;
        stats->minimum = number;
        stats->minimum_at = at;
    }
    if (tally->finite == 0 || order > tally->highest) {
        tally->highest = order;
        stats->maximum = number;
        stats->maximum_at = at;
    }
    tally->finite++;
    tally->sum += number;
}

static bool count_elements(const guint8 *elements, guint64 first, size_t count, void *data)
{
    StatsTally *tally = data;
    TnArrayStats *stats = tally->stats;

    for (guint64 at = first; at < first + count; at++, elements += tally->array->size) {
        double number = tn_array_number(tally->array, elements);

        if (isfinite(number))
            count_finite(tally, at, order_of(tally->array, elements, number), number);
        else if (isnan(number) && stats->nans++ == 0)
            stats->first_nan = at;
        else if (isinf(number) && stats->infinities++ == 0)
            stats->first_infinity = at;
    }
    return true;
}

bool tn_array_stats(TnSession *session, TnPlace place, const TnArray *array, TnArrayStats *stats,
                    GError **error)
{
    StatsTally tally = {array, stats};

    *stats = (TnArrayStats){tn_array_length(array), .minimum = NAN, .maximum = NAN, .mean = NAN};
    if (!tn_array_visit(session, place, array, count_elements, &tally, error))
        return false;
    if (tally.finite > 0)
        stats->mean = (double)(tally.sum / tally.finite);
    return true;
}

#include "fdo/judge/parts.h"

#include <math.h>

TnParts tn_parts_new(unsigned count)
{
    TnParts parts = {.count = count};

    for (unsigned i = 0; i < count; i++)
        parts.ratios[i] = g_array_new(false, false, sizeof(double));
    return parts;
}

void tn_parts_clear(TnParts *parts)
{
    while (parts->count > 0)
        g_array_unref(parts->ratios[--parts->count]);
}

void tn_parts_forget(TnParts *parts)
{
    for (unsigned i = 0; i < parts->count; i++)
        g_array_set_size(parts->ratios[i], 0);
}

void tn_parts_add(TnParts *parts, const TnLap *other, const TnLap *own)
{
    for (unsigned i = 0; other->failure == NULL && own->failure == NULL && i < parts->count; i++) {
        double ratio = log(other->figures.parts[i] / own->figures.parts[i]);

        g_array_append_val(parts->ratios[i], ratio);
    }
}

TnEstimate tn_parts_estimate(const TnParts *parts, unsigned index, double confidence)
{
    return tn_estimate((const double *)parts->ratios[index]->data, parts->ratios[index]->len,
                       confidence);
}

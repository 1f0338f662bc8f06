#include "base/ranks.h"

#include "base/error.h"

#include <string.h>

typedef struct {
    int first;
    int last;
} Range;

struct TnRanks {
    GArray *ranges; /* ascending, and no two touch */
};

static Range *range_at(const TnRanks *ranks, guint index)
{
    return &g_array_index(ranks->ranges, Range, index);
}

/* The index of the first range that ends at or above RANK. */
static guint range_reaching(const TnRanks *ranks, int rank)
{
    guint low = 0;
    guint high = ranks->ranges->len;

    if (high > 0 && range_at(ranks, high - 1)->first <= rank)
        low = high - 1;
    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (range_at(ranks, middle)->last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

TnRanks *tn_ranks_new(void)
{
    TnRanks *ranks = g_new(TnRanks, 1);

    ranks->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    return ranks;
}

TnRanks *tn_ranks_new_range(int first, int last)
{
    TnRanks *ranks = tn_ranks_new();

    tn_ranks_add_range(ranks, first, last);
    return ranks;
}

TnRanks *tn_ranks_copy(const TnRanks *ranks)
{
    TnRanks *copy = tn_ranks_new();

    tn_ranks_add_all(copy, ranks);
    return copy;
}

void tn_ranks_free(TnRanks *ranks)
{
    if (ranks == NULL)
        return;
    g_array_unref(ranks->ranges);
    g_free(ranks);
}

void tn_ranks_add_range(TnRanks *ranks, int first, int last)
{
    guint start = range_reaching(ranks, first - 1);
    guint end = start;
    Range joined = {first, last};

    if (first > last)
        return;
    for (; end < ranks->ranges->len && range_at(ranks, end)->first <= last + 1; end++) {
        joined.first = MIN(joined.first, range_at(ranks, end)->first);
        joined.last = MAX(joined.last, range_at(ranks, end)->last);
    }
    if (end == start) {
        g_array_insert_val(ranks->ranges, start, joined);
        return;
    }
    *range_at(ranks, start) = joined;
    if (end > start + 1)
        g_array_remove_range(ranks->ranges, start + 1, end - start - 1);
}

void tn_ranks_add(TnRanks *ranks, int rank)
{
    tn_ranks_add_range(ranks, rank, rank);
}

void tn_ranks_add_all(TnRanks *ranks, const TnRanks *others)
{
    for (guint i = 0; i < others->ranges->len; i++)
        tn_ranks_add_range(ranks, range_at(others, i)->first, range_at(others, i)->last);
}

int tn_ranks_after(const TnRanks *ranks, int rank)
{
    guint index = range_reaching(ranks, rank + 1);

    return index < ranks->ranges->len ? MAX(rank + 1, range_at(ranks, index)->first) : -1;
}

bool tn_ranks_contains(const TnRanks *ranks, int rank)
{
    return rank >= 0 && tn_ranks_after(ranks, rank - 1) == rank;
}

int tn_ranks_count(const TnRanks *ranks)
{
    int count = 0;

    for (guint i = 0; i < ranks->ranges->len; i++)
        count += range_at(ranks, i)->last - range_at(ranks, i)->first + 1;
    return count;
}

char *tn_ranks_format(const TnRanks *ranks)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < ranks->ranges->len; i++) {
        const Range *range = range_at(ranks, i);

        g_string_append_printf(text, i == 0 ? "%d" : ",%d", range->first);
        if (range->last > range->first)
            g_string_append_printf(text, "-%d", range->last);
    }
    return g_string_free(text, FALSE);
}

static bool parse_rank(char *text, int *rank)
{
    guint64 value = 0;
    bool valid = g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, TN_RANK_MAX, &value, NULL);

    *rank = (int)value;
    return valid;
}

static bool add_item(TnRanks *ranks, const char *item)
{
    g_auto(GStrv) ends = g_strsplit(item, "-", 2);
    int first = 0;
    int last = 0;

    if (ends[0] == NULL || !parse_rank(ends[0], &first)
        || !parse_rank(ends[1] != NULL ? ends[1] : ends[0], &last) || last < first)
        return false;
    tn_ranks_add_range(ranks, first, last);
    return true;
}

TnRanks *tn_ranks_parse(const char *text, GError **error)
{
    g_autoptr(TnRanks) ranks = tn_ranks_new();
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    bool valid = items[0] != NULL;

    for (char **item = items; valid && *item != NULL; item++)
        valid = add_item(ranks, *item);
    if (!valid) {
        tn_fail(error, "'%s' is not a list of ranks\nWrite numbers and rising ranges: 0-3,7", text);
        return NULL;
    }
    return g_steal_pointer(&ranks);
}

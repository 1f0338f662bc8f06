#include "fdo/judge/sites.h"

#include <string.h>

enum {
    LINES_OF_A_STATEMENT = 3, /* so far may a product be from the sum that takes it */
};

struct TnSites {
    GArray *operations;
    GHashTable *places; /* of GPtrArray of operations, by key_of(); column 0 has the whole line */
};

static char *key_of(const char *file, uint32_t line, uint32_t column)
{
    return g_strdup_printf("%u:%u:%s", line, column, file);
}

static void add_at(TnSites *sites, TnOperation *operation, uint32_t column)
{
    g_autofree char *key = key_of(operation->file, operation->line, column);
    GPtrArray *place = g_hash_table_lookup(sites->places, key);

    if (place == NULL) {
        place = g_ptr_array_new();
        g_hash_table_insert(sites->places, g_steal_pointer(&key), place);
    }
    g_ptr_array_add(place, operation);
}

TnSites *tn_sites_new(GArray *operations)
{
    TnSites *sites = g_new(TnSites, 1);

    *sites = (TnSites){
        operations,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    for (guint i = 0; i < operations->len; i++) {
        TnOperation *operation = &g_array_index(operations, TnOperation, i);

        if (operation->file == NULL || operation->symbol == NULL)
            continue;
        add_at(sites, operation, 0);
        if (operation->column != 0)
            add_at(sites, operation, operation->column);
    }
    return sites;
}

void tn_sites_free(TnSites *sites)
{
    g_hash_table_unref(sites->places);
    g_array_unref(sites->operations);
    g_free(sites);
}

static const GPtrArray *place_at(const TnSites *sites, const char *file, uint32_t line,
                                 uint32_t column)
{
    g_autofree char *key = key_of(file, line, column);

    return g_hash_table_lookup(sites->places, key);
}

static bool is_sum(const TnOperation *operation)
{
    return operation->kind != TN_ARITHMETIC_MULTIPLY;
}

static bool leads_to(const char *calls, const char *longer)
{
    size_t length = strlen(calls);

    return strncmp(calls, longer, length) == 0 && (longer[length] == '\0' || longer[length] == '<');
}

/* The copy of a place that runs when it is reached through CALLS is the one that has most of them
 * inlined. NULL if there is none. */
static const char *find_copy(const GPtrArray *place, const char *calls)
{
    const char *best = NULL;

    for (guint i = 0; place != NULL && i < place->len; i++) {
        const TnOperation *operation = place->pdata[i];

        if (is_sum(operation) && leads_to(operation->calls, calls)
            && (best == NULL || strlen(operation->calls) > strlen(best)))
            best = operation->calls;
    }
    return best;
}

typedef struct {
    uint64_t fused, apart;
} Sums;

/* With no CALLS, of every copy; with no SYMBOL, in every function. */
static Sums count_sums(const GPtrArray *place, const char *calls, const char *symbol)
{
    Sums sums = {0};

    for (guint i = 0; place != NULL && i < place->len; i++) {
        const TnOperation *operation = place->pdata[i];

        if ((calls == NULL || operation->calls == calls)
            && (symbol == NULL || operation->symbol == symbol)) {
            sums.fused += operation->kind == TN_ARITHMETIC_FUSED;
            sums.apart += operation->kind == TN_ARITHMETIC_ADD;
        }
    }
    return sums;
}

/* One place may have both, as a macro does. Unrolling then leaves their proportion. */
static bool sums_agree(Sums one, Sums other)
{
    return one.fused * other.apart == one.apart * other.fused;
}

static bool has_sums(Sums sums)
{
    return sums.fused + sums.apart > 0;
}

/* Clones of a function may differ, so its namesake counts first. The baseline may have the sum at a
 * neighbour's place, if it moved the instruction. */
static Sums baseline_sums(const TnSites *baseline, const TnOperation *operation)
{
    const uint32_t columns[] = {operation->column, 0};

    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        const GPtrArray *place = place_at(baseline, operation->file, operation->line, columns[i]);
        const char *copy = find_copy(place, operation->calls);
        Sums namesake = count_sums(place, copy, operation->symbol);
        Sums all = count_sums(place, copy, NULL);

        if (has_sums(all))
            return has_sums(namesake) ? namesake : all;
    }
    return (Sums){.apart = 1};
}

/* Besides its own chain of calls, a copy serves each longer one that only the baseline inlined. */
static bool check_sum(const TnSites *baseline, const TnSites *candidate,
                      const TnOperation *operation, bool *must_fuse)
{
    const GPtrArray *before =
        place_at(baseline, operation->file, operation->line, operation->column);
    const GPtrArray *after =
        place_at(candidate, operation->file, operation->line, operation->column);
    Sums own = count_sums(after, operation->calls, operation->symbol);
    Sums wanted = baseline_sums(baseline, operation);
    bool agrees = sums_agree(own, wanted);

    *must_fuse |= wanted.fused > 0;
    for (guint i = 0; before != NULL && i < before->len; i++) {
        const TnOperation *other = before->pdata[i];

        if (is_sum(other) && other->calls != operation->calls
            && find_copy(after, other->calls) == operation->calls) {
            *must_fuse |= other->kind == TN_ARITHMETIC_FUSED;
            agrees &= sums_agree(own, count_sums(before, other->calls, NULL));
        }
    }
    return agrees;
}

/* In a*b + c*d either product can be fused. The other is then all that shows which it was. */
static bool check_product(const TnSites *baseline, const TnOperation *operation)
{
    const GPtrArray *place =
        place_at(baseline, operation->file, operation->line, operation->column);

    for (guint i = 0; place != NULL && i < place->len; i++)
        if (!is_sum(place->pdata[i]))
            return true;
    for (uint32_t line = MAX(operation->line, LINES_OF_A_STATEMENT) - LINES_OF_A_STATEMENT;
         line <= operation->line + LINES_OF_A_STATEMENT; line++)
        if (count_sums(place_at(baseline, operation->file, line, 0), NULL, NULL).fused > 0)
            return false;
    return true;
}

static int by_symbol(const void *left, const void *right)
{
    return strcmp(((const TnSiteDifference *)left)->operation->symbol,
                  ((const TnSiteDifference *)right)->operation->symbol);
}

GArray *tn_sites_compare(const TnSites *baseline, const TnSites *candidate)
{
    GArray *differences = g_array_new(false, false, sizeof(TnSiteDifference));
    g_autoptr(GHashTable) differing = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) fusing = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < candidate->operations->len; i++) {
        const TnOperation *operation = &g_array_index(candidate->operations, TnOperation, i);
        bool must_fuse = false;

        if (operation->file == NULL || operation->symbol == NULL)
            continue;
        if (!(is_sum(operation) ? check_sum(baseline, candidate, operation, &must_fuse)
                                : check_product(baseline, operation))
            && g_hash_table_add(differing, (void *)operation->symbol))
            g_array_append_vals(differences, &(TnSiteDifference){operation}, 1);
        if (must_fuse)
            g_hash_table_add(fusing, (void *)operation->symbol);
    }
    for (guint i = 0; i < differences->len; i++) {
        TnSiteDifference *difference = &g_array_index(differences, TnSiteDifference, i);

        difference->must_fuse = g_hash_table_contains(fusing, difference->operation->symbol);
    }
    g_array_sort(differences, by_symbol);
    return differences;
}

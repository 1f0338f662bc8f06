#include "fdo/sample/drift.h"

#include "binary/symbols.h"

#include <math.h>

typedef enum {
    OLD,
    NEW,
    SIDES
} Side;

typedef struct {
    const TnSamples *samples[SIDES];
    GHashTable *files; /* TnSampledBinary -> the path that the user gave for it */
    TnDrift *drift;
} Comparison;

static void shift_clear(void *shift)
{
    g_free(((TnShift *)shift)->function);
}

void tn_drift_free(TnDrift *drift)
{
    g_array_unref(drift->binaries);
    g_array_unref(drift->shifts);
    g_free(drift);
}

static bool assign_file(Comparison *comparison, const char *path, GError **error)
{
    g_autoptr(TnElf) elf = tn_elf_open(path, error);
    bool used = false;

    if (elf == NULL)
        return false;
    for (Side side = OLD; side < SIDES; side++) {
        const TnSampledBinary *binary =
            tn_samples_find(comparison->samples[side], path, tn_elf_build_id(elf), NULL);

        if (binary != NULL)
            g_hash_table_insert(comparison->files, (void *)binary, (void *)path);
        used |= binary != NULL;
    }
    return used
        || tn_fail(error,
                   "neither recording has samples of this build of %s\n"
                   "`tunan profile info` lists the binaries and their build ids.",
                   path);
}

/* What lies at the recorded path by now may be another build. */
static TnElf *open_file(const Comparison *comparison, Side side, const TnSampledBinary *binary)
{
    const char *given = g_hash_table_lookup(comparison->files, binary);
    const char *path = given != NULL ? given : binary->path;
    g_autoptr(TnElf) elf =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? tn_elf_open(path, NULL) : NULL;

    if (elf == NULL
        || tn_samples_find(comparison->samples[side], path, tn_elf_build_id(elf), NULL) != binary)
        return NULL;
    return g_steal_pointer(&elf);
}

static double *shares_of(GHashTable *functions, const TnSymbol *symbol)
{
    /* Clones come and go from one build to the next, so they count as their function. */
    g_autofree char *name =
        symbol != NULL ? tn_symbol_display_name(symbol->name) : g_strdup("[no symbol]");
    double *shares = g_hash_table_lookup(functions, name);

    if (shares == NULL) {
        shares = g_new0(double, SIDES);
        g_hash_table_insert(functions, g_steal_pointer(&name), shares);
    }
    return shares;
}

/* Returns false if the binary's file, or its symbols, can't be had. */
static bool add_functions(const Comparison *comparison, Side side, const TnSampledBinary *binary,
                          GHashTable *functions)
{
    g_autoptr(TnElf) elf = open_file(comparison, side, binary);

    if (elf == NULL)
        return false;

    g_autoptr(TnSymbols) symbols = tn_symbols_read(elf);
    g_autoptr(GArray) ips = tn_counts_sorted(&binary->ips);
    bool named = false;

    for (guint i = 0; i < ips->len; i++) {
        const TnCount *ip = &g_array_index(ips, TnCount, i);
        uint64_t address = 0;
        const TnSymbol *symbol = tn_elf_offset_to_address(elf, ip->from, &address)
            ? tn_symbols_at(symbols, address)
            : NULL;

        shares_of(functions, symbol)[side] += (double)ip->count / (double)binary->ips.total;
        named |= symbol != NULL;
    }
    return named;
}

static void compare_functions(Comparison *comparison, TnBinaryDrift *pair)
{
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter iterator;
    void *name = NULL;
    void *value = NULL;
    double overlap = 0;
    const TnSampledBinary *old = pair->old_share > 0 ? pair->old : NULL;
    const TnSampledBinary *new = pair->new_share > 0 ? pair->new : NULL;
    const TnSampledBinary *either = new != NULL ? new : old;

    if (either == NULL || (old != NULL && !add_functions(comparison, OLD, old, functions))
        || (new != NULL && !add_functions(comparison, NEW, new, functions)))
        return;
    g_hash_table_iter_init(&iterator, functions);
    while (g_hash_table_iter_next(&iterator, &name, &value)) {
        const double *shares = value;
        TnShift shift = {g_strdup(name), either->path, shares[OLD] * pair->old_share,
                         shares[NEW] * pair->new_share};

        overlap += fmin(shares[OLD], shares[NEW]);
        g_array_append_val(comparison->drift->shifts, shift);
    }
    if (old != NULL && new != NULL)
        pair->by_function = fmax(0, 1 - overlap);
}

static double share_of(const TnSamples *samples, const TnSampledBinary *binary)
{
    double total = 0;

    for (guint i = 0; i < samples->binaries->len; i++)
        total += (double)((const TnSampledBinary *)samples->binaries->pdata[i])->ips.total;
    return binary != NULL && total > 0 ? (double)binary->ips.total / total : 0;
}

static void add_pair(Comparison *comparison, const TnSampledBinary *old, const TnSampledBinary *new,
                     bool same_build)
{
    TnBinaryDrift pair = {old,
                          new,
                          share_of(comparison->samples[OLD], old),
                          share_of(comparison->samples[NEW], new),
                          same_build,
                          NAN,
                          NAN};

    if (pair.old_share == 0 && pair.new_share == 0)
        return;
    if (same_build && old->ranges.length > 0 && new->ranges.length > 0)
        pair.by_address = 1 - tn_counts_overlap(&old->ranges, &new->ranges);
    else if (same_build && pair.old_share > 0 && pair.new_share > 0)
        pair.by_address = 1 - tn_counts_overlap(&old->ips, &new->ips);
    compare_functions(comparison, &pair);
    g_array_append_val(comparison->drift->binaries, pair);
}

static const TnSampledBinary *take_namesake(GPtrArray *unpaired, const TnSampledBinary *binary)
{
    g_autofree char *name = g_path_get_basename(binary->path);

    for (guint i = 0; i < unpaired->len; i++) {
        g_autofree char *other = g_path_get_basename(((TnSampledBinary *)unpaired->pdata[i])->path);

        if (g_str_equal(name, other))
            return g_ptr_array_remove_index(unpaired, i);
    }
    return NULL;
}

static void pair_up(Comparison *comparison)
{
    g_autoptr(GPtrArray) olds = tn_samples_hottest(comparison->samples[OLD]);
    g_autoptr(GPtrArray) news = tn_samples_hottest(comparison->samples[NEW]);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();

    for (guint i = 0; i < olds->len; i++) {
        const TnSampledBinary *new =
            tn_samples_counterpart(comparison->samples[NEW], olds->pdata[i]);

        if (new != NULL && g_ptr_array_remove(news, (void *)new))
            add_pair(comparison, olds->pdata[i], new, true);
        else
            g_ptr_array_add(rest, olds->pdata[i]);
    }
    for (guint i = 0; i < rest->len; i++)
        add_pair(comparison, rest->pdata[i], take_namesake(news, rest->pdata[i]), false);
    for (guint i = 0; i < news->len; i++)
        add_pair(comparison, NULL, news->pdata[i], false);
}

static int compare_pairs(const void *left_pointer, const void *right_pointer)
{
    const TnBinaryDrift *left = left_pointer;
    const TnBinaryDrift *right = right_pointer;
    double difference = right->old_share + right->new_share - left->old_share - left->new_share;

    return (difference > 0) - (difference < 0);
}

static int compare_shifts(const void *left_pointer, const void *right_pointer)
{
    const TnShift *left = left_pointer;
    const TnShift *right = right_pointer;
    double difference =
        fabs(right->new_share - right->old_share) - fabs(left->new_share - left->old_share);

    return difference != 0 ? (difference > 0) - (difference < 0)
                           : strcmp(left->function, right->function);
}

static bool sum_up(TnDrift *drift, TnEvents *events, GError **error)
{
    const char *advice = _("Give the files of both builds, with their symbols, by --binary.");
    double overlap = 0;
    double unknown = 0;

    for (guint i = 0; i < drift->binaries->len; i++) {
        const TnBinaryDrift *pair = &g_array_index(drift->binaries, TnBinaryDrift, i);
        double common = fmin(pair->old_share, pair->new_share);
        double own = isnan(pair->by_address) ? pair->by_function : pair->by_address;

        if (!isnan(own)) {
            overlap += common * (1 - own);
        } else if (common > 0) {
            unknown += common;
            if (unknown > 0.5)
                return tn_fail(error, "the recordings are of different builds of %s\n%s",
                               pair->new->path, advice);
            tn_emit_warning(events,
                            "leaving out %s, of which the recordings have different builds\n%s",
                            pair->new->path, advice);
        }
    }
    drift->total = fmax(0, 1 - overlap / (1 - unknown));
    return true;
}

static bool has_samples(const TnSamples *samples)
{
    g_autoptr(GPtrArray) binaries = tn_samples_hottest(samples);

    return binaries->len > 0 && share_of(samples, binaries->pdata[0]) > 0;
}

TnDrift *tn_drift_measure(const TnSamples *old, const TnSamples *new, const char *const *files,
                          TnEvents *events, GError **error)
{
    g_autoptr(TnDrift) drift = g_new0(TnDrift, 1);
    g_autoptr(GHashTable) given = g_hash_table_new(NULL, NULL);
    Comparison comparison = {{old, new}, given, drift};

    drift->binaries = g_array_new(FALSE, FALSE, sizeof(TnBinaryDrift));
    drift->shifts = g_array_new(FALSE, FALSE, sizeof(TnShift));
    g_array_set_clear_func(drift->shifts, shift_clear);
    if (!has_samples(old) || !has_samples(new)) {
        tn_fail(error, "%s",
                has_samples(old)
                    ? _("the second recording has no samples in any binary\nRecord a longer run.")
                    : _("the first recording has no samples in any binary\nRecord a longer run."));
        return NULL;
    }
    for (; files != NULL && *files != NULL; files++)
        if (!assign_file(&comparison, *files, error))
            return NULL;
    pair_up(&comparison);
    g_array_sort(drift->binaries, compare_pairs);
    g_array_sort(drift->shifts, compare_shifts);
    return sum_up(drift, events, error) ? g_steal_pointer(&drift) : NULL;
}

#include "fdo/judge/expectation.h"

enum {
    MOST_RUNS = 16,
};

struct TnExpectation {
    const char *line;
    const TnCompareRules *rules;
    GPtrArray *runs; /* of TnProducts */
    TnProducts *fast;

    GHashTable *patterns; /* a set: the names that vary, with "#" for their digits */
    GHashTable *expected; /* TnExpected by name or pattern; NULL for one that only some runs have */
    bool names_vary;      /* in more than their digits, so any unknown file may be such a one */
};

static void free_expected(void *expected)
{
    if (expected != NULL)
        tn_expected_free(expected);
}

TnExpectation *tn_expectation_new(const char *line, const TnCompareRules *rules)
{
    TnExpectation *expectation = g_new(TnExpectation, 1);

    *expectation = (TnExpectation){
        line, rules, g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
        .patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_expected)};
    return expectation;
}

void tn_expectation_free(TnExpectation *expectation)
{
    g_ptr_array_unref(expectation->runs);
    g_clear_pointer(&expectation->fast, g_hash_table_unref);
    g_hash_table_unref(expectation->patterns);
    g_hash_table_unref(expectation->expected);
    g_free(expectation);
}

static char *pattern_of(const char *name)
{
    GString *pattern = g_string_new(NULL);

    for (const char *next = name; *next != '\0'; next++)
        if (!g_ascii_isdigit(*next) || next == name || !g_ascii_isdigit(next[-1]))
            g_string_append_c(pattern, g_ascii_isdigit(*next) ? '#' : *next);
    return g_string_free(pattern, false);
}

/* Files whose names hold a process id or the time go under their pattern, one after the other. */
static TnProducts *by_pattern(const TnExpectation *expectation, TnProducts *products)
{
    TnProducts *keyed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) names = tn_sorted_keys(products);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *pattern = pattern_of(names->pdata[i]);
        const char *key =
            g_hash_table_contains(expectation->patterns, pattern) ? pattern : names->pdata[i];
        GBytes *bytes = g_bytes_ref(g_hash_table_lookup(products, names->pdata[i]));
        GBytes *earlier = g_hash_table_lookup(keyed, key);

        if (earlier != NULL) {
            g_autoptr(GBytes) later = bytes;

            bytes = g_byte_array_free_to_bytes(
                g_byte_array_append(g_bytes_unref_to_array(g_bytes_ref(earlier)),
                                    g_bytes_get_data(later, NULL), (guint)g_bytes_get_size(later)));
        }
        g_hash_table_insert(keyed, g_strdup(key), bytes);
    }
    return keyed;
}

static bool is_in_all(const GPtrArray *runs, const char *name)
{
    for (guint i = 0; i < runs->len; i++)
        if (!g_hash_table_contains(runs->pdata[i], name))
            return false;
    return true;
}

static void find_patterns(TnExpectation *expectation)
{
    GHashTableIter each;
    void *name;

    for (guint i = 0; i < expectation->runs->len; i++)
        for (g_hash_table_iter_init(&each, expectation->runs->pdata[i]);
             g_hash_table_iter_next(&each, &name, NULL);)
            if (!is_in_all(expectation->runs, name))
                g_hash_table_add(expectation->patterns, pattern_of(name));
}

static void expect_product(TnExpectation *expectation, const GPtrArray *runs, TnProducts *fast,
                           const char *key)
{
    GBytes *contents[MOST_RUNS];
    bool is_always = is_in_all(runs, key);

    for (guint i = 0; i < runs->len; i++)
        contents[i] = g_hash_table_lookup(runs->pdata[i], key);
    expectation->names_vary |= !is_always;
    g_hash_table_insert(expectation->expected, g_strdup(key),
                        is_always
                            ? tn_expected_new(contents, runs->len,
                                              fast != NULL ? g_hash_table_lookup(fast, key) : NULL,
                                              expectation->rules)
                            : NULL);
}

void tn_expectation_learn(TnExpectation *expectation, TnProducts *products, bool fast)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    GHashTableIter each;
    void *key;

    if (fast)
        expectation->fast = expectation->fast ?: g_hash_table_ref(products);
    else
        g_ptr_array_add(expectation->runs, g_hash_table_ref(products));
    if (expectation->runs->len > MOST_RUNS)
        g_ptr_array_remove_index(expectation->runs, MOST_RUNS / 2);
    find_patterns(expectation);
    for (guint i = 0; i < expectation->runs->len; i++)
        g_ptr_array_add(runs, by_pattern(expectation, expectation->runs->pdata[i]));

    g_autoptr(TnProducts) fast_run =
        expectation->fast != NULL ? by_pattern(expectation, expectation->fast) : NULL;
    g_hash_table_remove_all(expectation->expected);
    for (guint i = 0; i < runs->len; i++)
        for (g_hash_table_iter_init(&each, runs->pdata[i]);
             g_hash_table_iter_next(&each, &key, NULL);)
            if (!g_hash_table_contains(expectation->expected, key))
                expect_product(expectation, runs, fast_run, key);
}

static bool is_stream(const char *key)
{
    return g_str_equal(key, TN_PRODUCT_OUTPUT) || g_str_equal(key, TN_PRODUCT_ERRORS);
}

static char *title_of(const TnExpectation *expectation, const char *key)
{
    if (!is_stream(key))
        return g_strdup(key);
    return g_strdup_printf(g_str_equal(key, TN_PRODUCT_OUTPUT) ? _("the output of `%s`")
                                                               : _("the standard error of `%s`"),
                           expectation->line);
}

static bool check_product(TnExpectation *expectation, const char *key, GBytes *bytes,
                          GError **error)
{
    TnExpected *expected = g_hash_table_lookup(expectation->expected, key);
    g_autofree char *title = title_of(expectation, key);

    if (expected == NULL)
        return true;
    if (bytes == NULL)
        return tn_fail(error, "no command wrote %s, which the baseline does", key);

    g_autofree char *difference = tn_expected_difference(expected, bytes);

    if (difference == NULL)
        return true;
    if (!is_stream(key) && !tn_is_text(bytes))
        return tn_fail(error,
                       "%s differs from the baseline's\n"
                       "If that is harmless, allow it with --ignore-file GLOB.",
                       title);
    return tn_fail(error,
                   "%s differs from the baseline's: %s\n"
                   "If that is harmless, allow it with --ignore PATTERN or --tolerance.",
                   title, difference);
}

bool tn_expectation_check(TnExpectation *expectation, TnProducts *products, GError **error)
{
    g_autoptr(TnProducts) keyed = by_pattern(expectation, products);
    g_autoptr(GPtrArray) wanted = tn_sorted_keys(expectation->expected);
    g_autoptr(GPtrArray) found = tn_sorted_keys(keyed);

    for (guint i = 0; i < wanted->len; i++)
        if (!check_product(expectation, wanted->pdata[i],
                           g_hash_table_lookup(keyed, wanted->pdata[i]), error))
            return false;
    for (guint i = 0; i < found->len && !expectation->names_vary; i++)
        if (!g_hash_table_contains(expectation->expected, found->pdata[i]))
            return tn_fail(error,
                           "it changed %s, which the baseline does not\n"
                           "If that is harmless, allow it with --ignore-file GLOB.",
                           (const char *)found->pdata[i]);
    return true;
}

bool tn_expectation_has_result(const TnExpectation *expectation)
{
    GHashTableIter each;
    void *expected;

    for (g_hash_table_iter_init(&each, expectation->expected);
         g_hash_table_iter_next(&each, NULL, &expected);)
        if (expected != NULL && tn_expected_has_result(expected))
            return true;
    return false;
}

bool tn_expectation_has_file(const TnExpectation *expectation, const char *name)
{
    return is_in_all(expectation->runs, name);
}

static void add_once(TnWords *words, const char *word)
{
    if (!g_strv_contains(tn_words_argv(words), word))
        tn_words_add(words, word, NULL);
}

TnRepeats tn_expectation_describe(const TnExpectation *expectation, TnWords *files,
                                  TnWords *left_out)
{
    g_autoptr(GPtrArray) keys = tn_sorted_keys(expectation->expected);
    TnRepeats least = TN_REPEATS_ALL;

    for (guint i = 0; i < keys->len; i++) {
        const TnExpected *expected = g_hash_table_lookup(expectation->expected, keys->pdata[i]);
        TnRepeats repeats = expected != NULL ? tn_expected_repeats(expected) : TN_REPEATS_NOTHING;
        g_autofree char *title = title_of(expectation, keys->pdata[i]);

        if (repeats == TN_REPEATS_NOTHING)
            add_once(left_out, title);
        else if (!is_stream(keys->pdata[i]))
            add_once(files, title);
        least = repeats == TN_REPEATS_NOTHING ? least : MAX(least, repeats);
    }
    return least;
}

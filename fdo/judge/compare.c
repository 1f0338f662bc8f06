#include "fdo/judge/compare.h"

#include "base/language.h"
#include "fdo/judge/line.h"
#include "fdo/judge/words.h"

#include <math.h>
#include <string.h>

enum {
    QUOTED_BYTES = 100,
};

struct TnExpected {
    const TnCompareRules *rules;
    GBytes *bytes, *fast_bytes;
    TnRepeats repeats;

    /* Read when they are first needed, since most outputs are the same to the byte. */
    GArray *runs; /* of TnText, whose lines correspond */
    TnText fast;  /* likewise, or with no lines */
    bool in_any_order;
    GHashTable *transient; /* a set of the skeletons of lines that come and go */
    bool has_unique_lines; /* some of those are of one run alone, so any unknown line may be one */
    bool has_infinities;   /* among those lines */
};

static TnText *run_at(const TnExpected *expected, guint index)
{
    return &g_array_index(expected->runs, TnText, index);
}

static bool is_finite_line(const char *line)
{
    g_autoptr(GArray) words = tn_split_words(line);

    for (guint i = 0; i < words->len; i++)
        if (g_array_index(words, TnWord, i).digits > 0
            && !isfinite(g_array_index(words, TnWord, i).value))
            return false;
    return true;
}

/* KNOWN has the skeletons that stay, for a text that is not the baseline's; else it is NULL. */
static void drop_transient_lines(TnExpected *expected, TnText *text, GHashTable *known)
{
    guint kept = 0;

    g_hash_table_unref(tn_text_outline(text));
    for (guint i = 0; i < text->lines->len; i++) {
        const TnLine *line = tn_text_line(text, i);
        bool goes = g_hash_table_contains(expected->transient, line->skeleton)
            || (known != NULL && expected->has_unique_lines
                && !g_hash_table_contains(known, line->skeleton));
        bool is_finite = !goes || is_finite_line(line->text);

        expected->has_infinities |= known == NULL && !is_finite;
        if (!goes || !(is_finite || expected->has_infinities))
            g_array_index(text->lines, TnLine, kept++) = *line;
    }
    g_array_set_size(text->lines, kept);
}

/* Adds the skeletons that MORE has more often than FEWER. Returns whether any is not in FEWER. */
static bool add_surplus(GHashTable *surplus, GHashTable *more, GHashTable *fewer)
{
    GHashTableIter each;
    void *skeleton, *count;
    bool any_unique = false;

    for (g_hash_table_iter_init(&each, more); g_hash_table_iter_next(&each, &skeleton, &count);) {
        guint other = GPOINTER_TO_UINT(g_hash_table_lookup(fewer, skeleton));

        if (GPOINTER_TO_UINT(count) > other)
            g_hash_table_add(surplus, g_strdup(skeleton));
        any_unique |= other == 0;
    }
    return any_unique;
}

static void find_transient_lines(TnExpected *expected)
{
    g_autoptr(GHashTable) first = tn_text_outline(run_at(expected, 0));

    for (guint i = 1; i < expected->runs->len; i++) {
        g_autoptr(GHashTable) other = tn_text_outline(run_at(expected, i));
        bool first_has_unique = add_surplus(expected->transient, first, other);

        expected->has_unique_lines |=
            add_surplus(expected->transient, other, first) && first_has_unique;
    }
}

/* A fast clock brings more lines of progress. If it loses any line, it has cut the work short. */
static void take_fast_lines(TnExpected *expected)
{
    g_autoptr(GHashTable) usual = tn_text_outline(run_at(expected, 0));
    g_autoptr(GHashTable) fast = tn_text_outline(&expected->fast);
    g_autoptr(GHashTable) lost = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    add_surplus(lost, usual, fast);
    if (g_hash_table_size(lost) == 0)
        add_surplus(expected->transient, fast, usual);
}

static guint count_differing_lines(const TnExpected *expected)
{
    guint count = 0;

    for (guint run = 1; run < expected->runs->len; run++)
        for (guint i = 0; i < run_at(expected, 0)->lines->len; i++)
            count += !g_str_equal(tn_text_line(run_at(expected, 0), i)->text,
                                  tn_text_line(run_at(expected, run), i)->text);
    return count;
}

static guint count_differing_words(const TnExpected *expected)
{
    guint count = 0;

    for (guint run = 1; run < expected->runs->len; run++)
        for (guint i = 0; i < run_at(expected, 0)->lines->len; i++)
            count += tn_line_distance(tn_text_line(run_at(expected, 0), i)->text,
                                      tn_text_line(run_at(expected, run), i)->text);
    return count;
}

static void sort_runs(TnExpected *expected, bool by_content)
{
    expected->in_any_order = by_content;
    for (guint i = 0; i < expected->runs->len; i++)
        tn_text_sort(run_at(expected, i), by_content);
}

/* Sorting also brings like numbers together, so it must do far better than no sorting. */
static TnRepeats find_order(TnExpected *expected)
{
    if (count_differing_lines(expected) == 0)
        return TN_REPEATS_ALL;

    guint in_order = count_differing_words(expected);
    sort_runs(expected, true);
    if (count_differing_lines(expected) == 0)
        return TN_REPEATS_IN_ANY_ORDER;
    if (3 * count_differing_words(expected) > 2 * in_order)
        sort_runs(expected, false);
    return TN_REPEATS_SOME_WORDS;
}

static void align_lines(TnExpected *expected)
{
    guint length = run_at(expected, 0)->lines->len;
    bool lengths_vary = false;

    for (guint i = 1; i < expected->runs->len; i++)
        lengths_vary |= run_at(expected, i)->lines->len != length;
    if (lengths_vary)
        find_transient_lines(expected);
    if (expected->fast.lines != NULL && expected->fast.lines->len > length)
        take_fast_lines(expected);

    bool drops = g_hash_table_size(expected->transient) > 0;
    for (guint i = 0; drops && i < expected->runs->len; i++)
        drop_transient_lines(expected, run_at(expected, i), NULL);
    if (drops && expected->fast.lines != NULL)
        drop_transient_lines(expected, &expected->fast, NULL);
    expected->repeats = find_order(expected);
    if (drops)
        expected->repeats = TN_REPEATS_SOME_LINES;
    if (expected->fast.lines != NULL
        && expected->fast.lines->len != run_at(expected, 0)->lines->len)
        tn_text_clear(&expected->fast);
    if (expected->fast.lines != NULL && expected->in_any_order)
        tn_text_sort(&expected->fast, true);
}

static void read_runs(TnExpected *expected, GBytes *const *runs, guint count)
{
    if (expected->runs->len > 0)
        return;
    for (guint i = 0; i < count; i++) {
        TnText text = tn_text_read(runs[i], expected->rules);

        g_array_append_val(expected->runs, text);
    }
    if (expected->fast_bytes != NULL)
        expected->fast = tn_text_read(expected->fast_bytes, expected->rules);
    align_lines(expected);
}

TnExpected *tn_expected_new(GBytes *const *runs, guint count, GBytes *fast,
                            const TnCompareRules *rules)
{
    TnExpected *expected = g_new(TnExpected, 1);
    bool all_equal = true, all_text = tn_is_text(runs[0]);

    *expected =
        (TnExpected){rules, g_bytes_ref(runs[0]), fast != NULL ? g_bytes_ref(fast) : NULL,
                     .runs = g_array_new(false, false, sizeof(TnText)),
                     .transient = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(expected->runs, (GDestroyNotify)tn_text_clear);
    for (guint i = 1; i < count; i++) {
        all_equal &= g_bytes_equal(runs[0], runs[i]);
        all_text &= tn_is_text(runs[i]);
    }
    if (!all_equal && all_text)
        read_runs(expected, runs, count);
    else if (!all_equal)
        expected->repeats = TN_REPEATS_NOTHING;
    return expected;
}

void tn_expected_free(TnExpected *expected)
{
    g_bytes_unref(expected->bytes);
    g_clear_pointer(&expected->fast_bytes, g_bytes_unref);
    g_array_unref(expected->runs);
    tn_text_clear(&expected->fast);
    g_hash_table_unref(expected->transient);
    g_free(expected);
}

TnRepeats tn_expected_repeats(const TnExpected *expected)
{
    return expected->repeats;
}

/* LINES has room for one of each run. */
static TnKnownLine known_line(const TnExpected *expected, guint index, const char **lines)
{
    for (guint i = 0; i < expected->runs->len; i++)
        lines[i] = tn_text_line(run_at(expected, i), index)->text;
    return (TnKnownLine){lines, expected->runs->len,
                         expected->fast.lines != NULL ? tn_text_line(&expected->fast, index)->text
                                                      : NULL,
                         expected->rules->tolerance};
}

bool tn_expected_has_result(TnExpected *expected)
{
    if (expected->repeats == TN_REPEATS_NOTHING || !tn_is_text(expected->bytes))
        return expected->repeats != TN_REPEATS_NOTHING;
    read_runs(expected, &expected->bytes, 1);

    g_autofree const char **lines = g_new(const char *, expected->runs->len);
    for (guint i = 0; i < run_at(expected, 0)->lines->len; i++) {
        TnKnownLine known = known_line(expected, i, lines);

        if (tn_line_has_result(&known))
            return true;
    }
    return false;
}

/* The part of LINE around where it first differs from OTHER. */
static char *excerpt(const char *line, const char *other)
{
    size_t same = 0;

    while (line[same] != '\0' && line[same] == other[same])
        same++;

    size_t start = same > QUOTED_BYTES ? same - QUOTED_BYTES / 2 : 0;
    g_autofree char *part = g_strndup(line + start, QUOTED_BYTES + QUOTED_BYTES / 2);
    return g_utf8_make_valid(part, -1);
}

static char *text_difference(const TnExpected *expected, const TnText *got)
{
    g_autofree const char **lines = g_new(const char *, expected->runs->len);
    guint wanted = run_at(expected, 0)->lines->len;

    for (guint i = 0; i < MIN(got->lines->len, wanted); i++) {
        const TnLine *line = tn_text_line(got, i);
        TnKnownLine known = known_line(expected, i, lines);

        if (!tn_line_matches(&known, line->text)) {
            const char *first = tn_text_line(run_at(expected, 0), i)->text;
            g_autofree char *is = excerpt(line->text, first);
            g_autofree char *was = excerpt(first, line->text);

            return g_strdup_printf(_("line %u is \"%s\", not \"%s\""), line->number, is, was);
        }
    }
    return got->lines->len == wanted
        ? NULL
        : g_strdup_printf(_("the number of lines is %u, not %u"), got->lines->len, wanted);
}

static char *byte_difference(GBytes *got, GBytes *wanted)
{
    gsize got_size = 0;
    gsize wanted_size = 0;
    const char *a = g_bytes_get_data(got, &got_size);
    const char *b = g_bytes_get_data(wanted, &wanted_size);

    for (gsize i = 0; i < MIN(got_size, wanted_size); i++)
        if (a[i] != b[i])
            return g_strdup_printf(_("byte %zu differs"), i + 1);
    return g_strdup_printf(_("the number of bytes is %zu, not %zu"), got_size, wanted_size);
}

char *tn_expected_difference(TnExpected *expected, GBytes *output)
{
    if (expected->repeats == TN_REPEATS_NOTHING || g_bytes_equal(output, expected->bytes))
        return NULL;
    if (!tn_is_text(output) || !tn_is_text(expected->bytes))
        return byte_difference(output, expected->bytes);
    read_runs(expected, &expected->bytes, 1);

    g_auto(TnText) text = tn_text_read(output, expected->rules);
    if (g_hash_table_size(expected->transient) > 0) {
        g_autoptr(GHashTable) known = tn_text_outline(run_at(expected, 0));

        drop_transient_lines(expected, &text, known);
    }
    if (expected->in_any_order)
        tn_text_sort(&text, true);
    return text_difference(expected, &text);
}

#include "fdo/judge/compare.h"

#include <string.h>

static char *difference(const char *first, const char *second, const char *got,
                        const TnCompareRules *rules)
{
    g_autoptr(GBytes) one = g_bytes_new(first, strlen(first));
    g_autoptr(GBytes) two = g_bytes_new(second, strlen(second));
    g_autoptr(GBytes) output = g_bytes_new(got, strlen(got));
    g_autoptr(TnExpected) expected = tn_expected_new((GBytes *[]){one, two}, 2, NULL, rules);

    return tn_expected_difference(expected, output);
}

static void assert_difference(const char *first, const char *second, const char *got,
                              TnCompareRules rules, const char *wanted)
{
    g_autofree char *found = difference(first, second, got, &rules);

    g_assert_cmpstr(found, ==, wanted);
}

static const TnCompareRules exact = {NULL};

static void the_first_difference_is_named(void)
{
    assert_difference("a\nb 1\n", "a\nb 1\n", "a\nb 2\n", exact, "line 2 is \"b 2\", not \"b 1\"");
    assert_difference("a b\n", "a b\n", "a  b\n", exact, "line 1 is \"a  b\", not \"a b\"");
    assert_difference("a\n", "a\n", "", exact, "the number of lines is 0, not 1");
    assert_difference("", "", "", exact, NULL);
}

static void numbers_may_differ_within_the_tolerance(void)
{
    const char *base = "x=1000.0, e=1e-17 in 2ms\n";
    const TnCompareRules loose = {NULL, 1e-6};

    assert_difference(base, base, "x=1000.0005, e=-3e-16 in 2ms\n", loose, NULL);
    assert_difference("1000.0", "1000.0", "1000.01", loose,
                      "line 1 is \"1000.01\", not \"1000.0\"");
    assert_difference("1", "1", "nan", loose, "line 1 is \"nan\", not \"1\"");
    assert_difference("1", "1", "inf", loose, "line 1 is \"inf\", not \"1\"");
    assert_difference("2ms", "2ms", "2s", loose, "line 1 is \"2s\", not \"2ms\"");
}

static void only_the_words_that_the_baseline_varies_are_passed_over(void)
{
    assert_difference("42 in 1.5 s", "42 in 1.7 s", "42 in 0.9 s", exact, NULL);
    assert_difference("42 in 1.5 s", "42 in 1.7 s", "43 in 1.5 s", exact,
                      "line 1 is \"43 in 1.5 s\", not \"42 in 1.5 s\"");
}

static bool matches(const char *first, const char *second, const char *got)
{
    g_autofree char *found = difference(first, second, got, &exact);

    return found == NULL;
}

static void durations_rates_and_process_ids_may_differ_by_any_amount(void)
{
    g_assert_true(matches("7 in 250 ms", "7 in 260 ms", "7 in 2 ms"));
    g_assert_true(matches("Time used: 0.1 secs", "Time used: 0.1 secs", "Time used: 0.0 secs"));
    g_assert_true(matches("7, 1.2 s", "7, 1.3 s", "7, 400 ms"));
    g_assert_true(matches("7 at 10.5 MB/s", "7 at 10.1 MB/s", "7 at 990.0 MB/s"));
    g_assert_true(matches("pid 99998: 7", "pid 99999: 7", "pid 301: 7"));
    g_assert_false(matches("took 15 steps", "took 15 steps", "took 16 steps"));
    g_assert_false(matches("t = 0.5 s", "t = 0.5 s", "t = 0.6 s"));
}

static void other_numbers_that_vary_stay_finite_and_of_the_same_order(void)
{
    g_assert_true(matches("sum 3.14159", "sum 3.14162", "sum 3.1409"));
    g_assert_true(matches("error 1e-16", "error -4e-16", "error 0"));
    g_assert_false(matches("sum 3.14159", "sum 3.14162", "sum nan"));
    g_assert_false(matches("sum 3.14159", "sum 3.14162", "sum inf"));
    g_assert_false(matches("sum 3.14159", "sum 3.14162", "sum 3141.6"));
    g_assert_false(matches("sum 3.14159", "sum 3.14162", "sum 0.00000"));
    g_assert_false(matches("sum 3.14159", "sum 3.14162", "sum -3.14160"));
    g_assert_false(matches("sum 3.14159", "sum 3.14162", "sum failed"));
}

static void only_dates_of_the_run_itself_are_passed_over(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) before = g_date_time_add_seconds(now, -100);
    const TnCompareRules rules = {.since = g_date_time_to_unix(before)};
    static const char *const formats[] = {"%F %T ok", "%a %b %e %T ok", "at %s", "%Y%m%dT%H%M%S"};

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *early = g_date_time_format(before, formats[i]);
        g_autofree char *late = g_date_time_format(now, formats[i]);

        assert_difference(early, early, late, rules, NULL);
    }
    assert_difference("due 1999-03-01", "due 1999-03-01", "due 1999-03-02", rules,
                      "line 1 is \"due 1999-03-02\", not \"due 1999-03-01\"");
}

static void a_fast_clock_shows_which_bare_number_is_a_duration(void)
{
    g_autoptr(GBytes) usual = g_bytes_new_static("7 2\n", 4);
    g_autoptr(GBytes) fast = g_bytes_new_static("7 100\n", 6);
    g_autoptr(GBytes) sooner = g_bytes_new_static("7 1\n", 4);
    g_autoptr(GBytes) wrong = g_bytes_new_static("8 2\n", 4);
    g_autoptr(TnExpected) expected = tn_expected_new(&usual, 1, fast, &exact);
    g_autofree char *none = tn_expected_difference(expected, sooner);
    g_autofree char *found = tn_expected_difference(expected, wrong);

    g_assert_null(none);
    g_assert_nonnull(found);
}

static void lines_of_progress_may_come_and_go(void)
{
    const char *first = "at 10\nat 30\nresult 7\n", *second = "at 12\nresult 7\n";

    g_assert_true(matches(first, second, "result 7\n"));
    g_assert_false(matches(first, second, "at 10\nresult 8\n"));
    g_assert_false(matches(first, second, "at nan\nresult 7\n"));
}

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {"\n",   " ",    "1", "-2.5e3", "nan",
                                         "ms",   "took", ":", "12:30",  "\xff",
                                         "\r\n", "0x1f", "a", "/s",     "1e999"};
    GString *text = g_string_new(NULL);

    for (int left = g_rand_int_range(random, 0, 16); left > 0; left--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static void whatever_the_baseline_prints_matches_itself(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);

    for (int round = 0; round < 5000; round++) {
        g_autofree char *first = random_text(random), *second = random_text(random);
        g_autofree char *other = random_text(random);

        g_assert_true(matches(first, second, first));
        g_assert_true(matches(first, second, second));
        matches(first, second, other);
    }
}

static void lines_that_the_baseline_shuffles_match_in_any_order(void)
{
    assert_difference("a\nb\nc\n", "b\na\nc\n", "c\nb\na\n", exact, NULL);
    assert_difference("a\nb\nc\n", "b\na\nc\n", "d\nb\na\n", exact, "line 1 is \"d\", not \"c\"");
}

static void ignored_lines_may_come_and_go(void)
{
    g_autoptr(GRegex) regex = g_regex_new("^time", G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) ignored = g_ptr_array_new();

    g_ptr_array_add(ignored, regex);
    assert_difference("time \xff\na\n", "a\n", "time 1\ntime 2\na\n", (TnCompareRules){ignored},
                      NULL);
    assert_difference("a\n", "a\n", "time\nb\n", (TnCompareRules){ignored},
                      "line 2 is \"b\", not \"a\"");
}

static void binary_output_is_compared_by_bytes(void)
{
    g_autoptr(GBytes) base = g_bytes_new("\0 1.0", 5);
    g_autoptr(GBytes) other = g_bytes_new("\0 1.1", 5);
    const TnCompareRules loose = {NULL, 0.5};
    g_autoptr(TnExpected) expected = tn_expected_new(&base, 1, NULL, &loose);
    g_autofree char *found = tn_expected_difference(expected, other);

    g_assert_cmpstr(found, ==, "byte 5 differs");
}

static void any_changed_byte_of_repeatable_output_is_found(void)
{
    static const char alphabet[] = "a1. \t\n=(\xc3";
    g_autoptr(GRand) random = g_rand_new_with_seed(4);

    for (int round = 0; round < 20000; round++) {
        char base[24] = "";
        char changed[sizeof base];

        for (size_t i = 0; i < sizeof base - 1; i++)
            base[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        memcpy(changed, base, sizeof base);
        changed[g_rand_int_range(random, 0, sizeof base - 1)] = '7';

        g_autofree char *found = difference(base, base, changed, &exact);
        g_assert_nonnull(found);
    }
}

#define ADD(test) g_test_add_func("/compare/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD(the_first_difference_is_named);
    ADD(numbers_may_differ_within_the_tolerance);
    ADD(only_the_words_that_the_baseline_varies_are_passed_over);
    ADD(durations_rates_and_process_ids_may_differ_by_any_amount);
    ADD(other_numbers_that_vary_stay_finite_and_of_the_same_order);
    ADD(only_dates_of_the_run_itself_are_passed_over);
    ADD(a_fast_clock_shows_which_bare_number_is_a_duration);
    ADD(lines_of_progress_may_come_and_go);
    ADD(whatever_the_baseline_prints_matches_itself);
    ADD(lines_that_the_baseline_shuffles_match_in_any_order);
    ADD(ignored_lines_may_come_and_go);
    ADD(binary_output_is_compared_by_bytes);
    ADD(any_changed_byte_of_repeatable_output_is_found);
    return g_test_run();
}

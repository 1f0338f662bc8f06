#include "fdo/judge/compare.h"

#include <string.h>

static char *difference(const char *first, const char *second, const char *got,
                        const TnCompareRules *rules)
{
    g_autoptr(GBytes) one = g_bytes_new(first, strlen(first));
    g_autoptr(GBytes) two = g_bytes_new(second, strlen(second));
    g_autoptr(GBytes) output = g_bytes_new(got, strlen(got));
    g_autoptr(TnExpected) expected = tn_expected_new(one, two, rules);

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
    g_autoptr(TnExpected) expected = tn_expected_new(base, base, &loose);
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
    ADD(lines_that_the_baseline_shuffles_match_in_any_order);
    ADD(ignored_lines_may_come_and_go);
    ADD(binary_output_is_compared_by_bytes);
    ADD(any_changed_byte_of_repeatable_output_is_found);
    return g_test_run();
}

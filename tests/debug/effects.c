#include "debug/effects.h"

static const char *const harmless[] = {
    "a == b", "a != -b", "a <= b",           "a >= +b",    "p->next[i - 1]", "'='",
    "'\\''",  "\"i++\"", "\"a\\\" = f(x)\"", "len(items)", "items.size()",   "not (a)",
};

/* Harmless parts around MIDDLE. */
static char *surround(GRand *random, const char *middle)
{
    GString *text = g_string_new(middle);

    for (int i = g_rand_int_range(random, 0, 6); i > 0; i--) {
        const char *part = harmless[g_rand_int_range(random, 0, G_N_ELEMENTS(harmless))];

        if (g_rand_boolean(random))
            g_string_append_printf(text, ", %s", part);
        else
            g_string_prepend(g_string_prepend(text, ", "), part);
    }
    return g_string_free(text, FALSE);
}

static void test_only_a_real_effect_is_refused(void)
{
    static const char *const assignments[] = {"a = 1",   "a=-1", "a /= 2", "a <<= 1",
                                              "a >>= 1", "a++",  "--a",    "(a := 1)"};
    static const char *const calls[] = {"f(x)",        "f ()",       "items.pop()",
                                        "table[0](x)", "own.len(x)", "(f)(x)"};
    GRand *random = g_rand_new_with_seed(1);

    for (size_t i = 0; i < 500; i++) {
        g_autofree char *plain = surround(random, "x");
        g_autofree char *assigning = surround(random, assignments[i % G_N_ELEMENTS(assignments)]);
        g_autofree char *calling = surround(random, calls[i % G_N_ELEMENTS(calls)]);

        g_assert_true(tn_check_no_assignment(plain, false, NULL) && tn_check_no_call(plain, NULL));
        g_assert_false(tn_check_no_assignment(assigning, false, NULL));
        g_assert_false(tn_check_no_call(calling, NULL));
    }
    g_rand_free(random);
}

static void test_fortran_has_operators_of_its_own(void)
{
    g_assert_true(tn_check_no_assignment("a(1) /= --b", true, NULL));
    g_assert_false(tn_check_no_assignment("a(1) = b", true, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/effects/only-a-real-effect-is-refused", test_only_a_real_effect_is_refused);
    g_test_add_func("/effects/fortran-has-operators-of-its-own",
                    test_fortran_has_operators_of_its_own);
    return g_test_run();
}

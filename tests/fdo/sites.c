#include "fdo/judge/sites.h"

/* Each is "KIND SYMBOL LINE:COLUMN [CALLS]", where KIND is +, * or F. */
static TnSites *sites_of(const char *const *lines)
{
    GArray *operations = g_array_new(false, false, sizeof(TnOperation));

    for (; *lines != NULL; lines++) {
        g_auto(GStrv) words = g_strsplit_set(*lines, " :", -1);
        const TnOperation operation = {**words == '+'       ? TN_ARITHMETIC_ADD
                                           : **words == '*' ? TN_ARITHMETIC_MULTIPLY
                                                            : TN_ARITHMETIC_FUSED,
                                       g_intern_string(words[1]),
                                       NULL,
                                       g_intern_string("/a.c"),
                                       (uint32_t)g_ascii_strtoull(words[2], NULL, 10),
                                       (uint32_t)g_ascii_strtoull(words[3], NULL, 10),
                                       g_intern_string(words[4] ?: "")};

        g_array_append_val(operations, operation);
    }
    return tn_sites_new(operations);
}

/* WANTED has the functions that differ, with "!" after one that must fuse somewhere. */
static void assert_differing(const char *const *baseline, const char *const *candidate,
                             const char *wanted)
{
    g_autoptr(TnSites) before = sites_of(baseline), after = sites_of(candidate);
    g_autoptr(GArray) differences = tn_sites_compare(before, after);
    g_autoptr(GString) found = g_string_new(NULL);

    for (guint i = 0; i < differences->len; i++) {
        const TnSiteDifference *difference = &g_array_index(differences, TnSiteDifference, i);

        g_string_append_printf(found, "%s%s", difference->operation->symbol,
                               difference->must_fuse ? "!" : "");
    }
    g_assert_cmpstr(found->str, ==, wanted);
}

#define CODE(...) ((const char *const[]){__VA_ARGS__, NULL})

static void inlining_and_unrolling_are_no_difference(void)
{
    assert_differing(CODE("F f 2:9", "+ g 7:3"),
                     CODE("F g 2:9 <8@6", "F g 2:9 <8@6", "F f 2:9", "+ g 7:3", "+ g 7:3"), "");
}

static void a_sum_that_is_newly_fused_or_no_longer_is_one(void)
{
    assert_differing(CODE("* f 2:9", "+ g 17:3"), CODE("F g 17:3"), "g");
    assert_differing(CODE("F f 2:9"), CODE("F f 2:9", "+ g 2:9 <8@6"), "g!");
    assert_differing(CODE("F f 2:9"), CODE("F f 2:9", "F g 30:1"), "g");
}

static void so_is_one_that_only_the_baselines_inlining_fused(void)
{
    assert_differing(CODE("+ f 2:9", "F g 2:9 <8@6"), CODE("+ f 2:9"), "f!");
    assert_differing(CODE("+ f 2:9", "F g 2:9 <8@6"), CODE("F h 2:9 <8@6<20@19"), "");
}

static void so_is_fusing_the_other_product(void)
{
    assert_differing(CODE("* f 2:5", "F f 2:9"), CODE("* f 2:13", "F f 2:9"), "f!");
}

static void any_code_agrees_with_itself(void)
{
    static const char *const calls[] = {"", " <8@6", " <9@6", " <8@6<20@19"};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);

    for (int round = 0; round < 3000; round++) {
        g_auto(GStrv) code = g_new0(char *, 9);

        for (int i = 0; i < 8; i++)
            code[i] = g_strdup_printf(
                "%c %c %d:%d%s", "+*F"[g_rand_int_range(random, 0, 3)],
                'f' + g_rand_int_range(random, 0, 2), g_rand_int_range(random, 1, 3),
                g_rand_int_range(random, 0, 3), calls[g_rand_int_range(random, 0, 4)]);
        assert_differing((const char *const *)code, (const char *const *)code, "");
    }
}

#define ADD(test) g_test_add_func("/sites/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD(inlining_and_unrolling_are_no_difference);
    ADD(a_sum_that_is_newly_fused_or_no_longer_is_one);
    ADD(so_is_one_that_only_the_baselines_inlining_fused);
    ADD(so_is_fusing_the_other_product);
    ADD(any_code_agrees_with_itself);
    return g_test_run();
}

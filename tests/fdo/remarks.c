#include "fdo/explain/remarks.h"

#include <string.h>

static const char *const noise[] = {
    "gcc -O2 -c a.c\n",
    "\n",
    "a.c:3:1: warning: loop not vectorized\n",
    "\xff\xfe:1:\n",
    "   12 |     for (;;)\r\n",
    "make[1]: Leaving directory '/a:1:2: b'",
};

static void assert_remarks(const char *output, const char *wanted)
{
    g_autoptr(GArray) remarks = tn_remarks_parse(output);
    g_autoptr(GString) found = g_string_new(NULL);

    for (guint i = 0; i < remarks->len; i++) {
        const TnRemark *remark = &g_array_index(remarks, TnRemark, i);

        g_string_append_printf(found, "%s:%u %c %s\n", remark->file, remark->line,
                               "+-i"[remark->kind], remark -> text ?: "?");
    }
    g_assert_cmpstr(found->str, ==, wanted);
}

static void gccs_reason_follows_its_loop(void)
{
    assert_remarks("a.c:7:5: missed: couldn't vectorize loop\n"
                   "a.c:8:9: missed: not vectorized: control flow in loop.\n"
                   "a.c:9:5: missed: statement clobbers memory: f ();\n"
                   "a.c:20:5: optimized: loop vectorized using 16 byte vectors\n"
                   "a.c:21:9: missed:   not inlinable: f/3 -> g/12, function body not available\n",
                   "a.c:7 - not vectorized: control flow in loop.\n"
                   "a.c:20 + loop vectorized using 16 byte vectors\n"
                   "a.c:21 i not inlinable: f -> g, function body not available\n");
}

static void clangs_reason_precedes_its_loop(void)
{
    assert_remarks(
        "a.c:8:9: remark: loop not vectorized: call cannot be vectorized [-Rpass-analysis=x]\n"
        "a.c:7:5: remark: loop not vectorized [-Rpass-missed=loop-vectorize]\n"
        "ld.lld: b.c:2:1: loop not vectorized\n",
        "a.c:7 - loop not vectorized: call cannot be vectorized\nb.c:2 - ?\n");
}

static void a_reason_from_another_compile_is_not_taken(void)
{
    assert_remarks("a.c:7:5: missed: couldn't vectorize loop\n"
                   "b.c:8:9: missed: not vectorized: control flow in loop.\n",
                   "a.c:7 - ?\n");
}

static void remarks_are_found_among_any_other_lines(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GString) output = g_string_new(NULL), wanted = g_string_new(NULL);

    for (int line = 1; line < 2000; line++) {
        const char *other = noise[g_rand_int_range(random, 0, G_N_ELEMENTS(noise))];

        g_string_append_len(output, other, g_rand_int_range(random, 0, (int)strlen(other) + 1));
        g_string_append_printf(output, "\nsrc/a b.c:%d:1: optimized: loop vectorized\n", line);
        g_string_append_printf(wanted, "src/a b.c:%d + loop vectorized\n", line);
    }
    assert_remarks(output->str, wanted->str);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/remarks/gccs_reason_follows_its_loop", gccs_reason_follows_its_loop);
    g_test_add_func("/remarks/clangs_reason_precedes_its_loop", clangs_reason_precedes_its_loop);
    g_test_add_func("/remarks/a_reason_from_another_compile_is_not_taken",
                    a_reason_from_another_compile_is_not_taken);
    g_test_add_func("/remarks/remarks_are_found_among_any_other_lines",
                    remarks_are_found_among_any_other_lines);
    return g_test_run();
}

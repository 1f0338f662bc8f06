/* Lines of made-up functions, across made-up edits. */
#include "fdo/stale/align.h"

enum {
    LINES = 120,
    EDITS = 4,
    FUNCTIONS = 300,
};

/* A third of all lines have no code. */
static TnLineShape random_line(GRand *random)
{
    TnLineShape line = {0, 4 * (uint32_t)g_rand_int_range(random, 1, 5)};

    if (g_rand_int_range(random, 0, 3) == 0)
        return (TnLineShape){0};
    line.columns = (uint64_t)1 << line.leftmost;
    for (int i = g_rand_int_range(random, 0, 5); i > 0; i--)
        line.columns |= (uint64_t)1 << g_rand_int_range(random, (int)line.leftmost, 60);
    return line;
}

/* Another optimiser leaves no code for a fifth of the columns. */
static TnLineShape optimised(GRand *random, TnLineShape line)
{
    for (int column = 0; column < 64; column++)
        if (g_rand_int_range(random, 0, 5) == 0)
            line.columns &= ~((uint64_t)1 << column);
    return line;
}

static void lines_are_found_again_after_edits(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    unsigned kept = 0, found = 0;

    for (int function = 0; function < FUNCTIONS; function++) {
        TnLineShape old[LINES], new[LINES * 8];
        uint32_t truth[LINES], partners[LINES], count = 0;

        for (int i = 0, removed = 0; i < LINES; i++, removed--) {
            int edit = g_rand_int_range(random, 0, 2 * LINES / EDITS);

            for (int added = edit == 0 ? g_rand_int_range(random, 1, 7) : 0; added > 0; added--)
                new[count++] = random_line(random);
            removed = edit == 1 ? g_rand_int_range(random, 1, 7) : removed;
            old[i] = random_line(random);
            truth[i] = removed > 0 ? TN_NO_LINE : count;
            if (removed <= 0)
                new[count++] = optimised(random, old[i]);
        }
        tn_align((TnVersion){old, LINES}, (TnVersion){new, count}, partners);
        for (uint32_t i = 0, last = 0; i < LINES; i++) {
            g_assert_true(partners[i] == TN_NO_LINE
                          || (partners[i] >= last && partners[i] < count));
            last = partners[i] != TN_NO_LINE ? partners[i] + 1 : last;
            kept += truth[i] != TN_NO_LINE && old[i].columns != 0;
            found += truth[i] != TN_NO_LINE && old[i].columns != 0 && partners[i] == truth[i];
        }
    }
    g_assert_cmpfloat((double)found / kept, >, 0.98);
}

static void another_function_is_unlike_and_an_indented_one_is_alike(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    TnLineShape one[LINES], other[LINES], indented[LINES + 1] = {{1, 0}};
    uint32_t partners[LINES];

    for (int i = 0; i < LINES; i++) {
        one[i] = random_line(random);
        other[i] = random_line(random);
        indented[i + 1] = (TnLineShape){one[i].columns << 4, one[i].leftmost + 4};
    }
    g_assert_cmpfloat(tn_align((TnVersion){one, LINES}, (TnVersion){one, LINES}, partners), >,
                      0.999);
    g_assert_cmpfloat(tn_align((TnVersion){one, LINES}, (TnVersion){other, LINES}, partners), <,
                      0.3);
    tn_align((TnVersion){one, LINES}, (TnVersion){indented, LINES + 1}, partners);
    g_assert_cmpuint(partners[LINES / 2], ==, LINES / 2 + 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/align/lines_are_found_again_after_edits", lines_are_found_again_after_edits);
    g_test_add_func("/align/another_function_is_unlike_and_an_indented_one_is_alike",
                    another_function_is_unlike_and_an_indented_one_is_alike);
    return g_test_run();
}

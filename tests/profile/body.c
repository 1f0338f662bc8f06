#include "fdo/profile/body.h"

static uint64_t count_at(TnBody *body, int32_t offset, uint16_t discriminator)
{
    return tn_body_line(body, (TnPosition){offset, discriminator})->count;
}

static void a_line_with_no_plain_count_gets_that_of_its_hottest_block(void)
{
    static const TnLineCount lines[] = {
        {{1, 2}, 5}, {{1, 3}, 9}, {{2, 0}, 1}, {{2, 1}, 7}, {{4, 1}, 3}};
    g_autoptr(TnBody) outer = tn_body_new("outer");
    TnBody *bodies[] = {outer, tn_body_inlined(outer, (TnPosition){.offset = 3}, "inner")};

    for (size_t i = 0; i < 2 * G_N_ELEMENTS(lines); i++)
        tn_body_line(bodies[i % 2], lines[i / 2].position)->count = lines[i / 2].count;
    tn_body_add_whole_lines(outer);
    for (size_t i = 0; i < 2; i++) {
        g_assert_cmpuint(bodies[i]->lines->len, ==, G_N_ELEMENTS(lines) + 2);
        g_assert_cmpuint(count_at(bodies[i], 1, 0), ==, 9);
        g_assert_cmpuint(count_at(bodies[i], 1, 2), ==, 5);
        g_assert_cmpuint(count_at(bodies[i], 2, 0), ==, 1);
        g_assert_cmpuint(count_at(bodies[i], 4, 0), ==, 3);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/body/a-line-with-no-plain-count-gets-that-of-its-hottest-block",
                    a_line_with_no_plain_count_gets_that_of_its_hottest_block);
    return g_test_run();
}

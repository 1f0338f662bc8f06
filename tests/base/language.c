#include "base/language.h"
#include "base/columns.h"

static void test_width(void)
{
    g_assert_cmpint(tn_text_width("a构建"), ==, 5);
    g_assert_cmpint(tn_text_width("e\xcc\x81"), ==, 1);
    g_assert_cmpint(tn_text_width("\xb9\xb9\xbd\xa8"), ==, 4);
    g_assert_cmpint(tn_text_width("a\xe6\x9e"), ==, 3);
}

static void test_fit(void)
{
    static const size_t bytes[] = {0, 1, 1, 4, 4, 7, 7};

    for (int columns = 0; columns < (int)G_N_ELEMENTS(bytes); columns++)
        g_assert_cmpuint(tn_text_fit("a构建", columns), ==, bytes[columns]);
}

static void test_rows(void)
{
    static const int widths[] = {5, -6};
    g_autoptr(GString) text = g_string_new(NULL);

    tn_append_row(text, widths, "编号", "状态", "命令", NULL);
    tn_append_row(text, widths, "1", "too wide", "x", NULL);
    g_assert_cmpstr(text->str, ==, " 编号  状态    命令\n    1  too wide  x\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/language/width-counts-columns", test_width);
    g_test_add_func("/language/a-cut-splits-no-character", test_fit);
    g_test_add_func("/language/rows-are-padded-by-columns", test_rows);
    return g_test_run();
}

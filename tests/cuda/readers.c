#include "debug/cuda/expression.h"
#include "debug/cuda/fatbin.h"
#include "debug/model.h"

#include <string.h>

enum {
    ROUNDS = 2000
};

static char *mark(const char *object, void *data)
{
    return g_strdup_printf("<%s>", object);
}

static char *keep(const char *object, void *data)
{
    return NULL;
}

static bool is_type(const char *text, void *data)
{
    return strstr(text, "float") != NULL;
}

static void test_finds_each_object_of_an_expression(void)
{
    static const char *const cases[][2] = {
        {"a[i] * *p", "<<a>[<i>]> * <*<p>>"},
        {"*y@4", "<*<y>>@4"},
        {"p->s.v[1].x", "<<<p>->s.v>[1].x>"},
        {"(a)*b", "(<a>)*<b>"},
        {"(float)*b", "(<float>)<*<b>>"},
        {"*(p + 1) - 1.5e3", "<*(<p> + 1)> - 1.5e3"},
        {"f(*p, \"a[\\\"]\")", "f(<*<p>>, \"a[\\\"]\")"},
        {"*p++ && ns::q", "<*<p>++> && <ns::q>"},
        {"sizeof *p", "sizeof <*<p>>"},
        {"static_cast<T<U> *>(p)[2]", "<static_cast<T<U> *>(<p>)[2]>"},
        {"(anonymous namespace)::x + 1", "<'(anonymous namespace)::x'> + 1"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *marked = tn_expression_rewrite(cases[i][0], &(TnRewriter){mark, is_type});

        g_assert_cmpstr(marked, ==, cases[i][1]);
    }
}

static char *call(const char *whole, const char *index, void *data)
{
    return *whole == 'v' ? g_strdup_printf("at(%s, %s)", whole, index) : NULL;
}

static void test_offers_each_subscript(void)
{
    g_autofree char *rewritten =
        tn_expression_rewrite("v[a[v[1]]].x + v[", &(TnRewriter){keep, is_type, NULL, call});

    g_assert_cmpstr(rewritten, ==, "at(v, a[at(v, 1)]).x + v[");
}

static void test_splits_printed_elements(void)
{
    static const char *const parts[] = {
        "1", "{a = 1, b = {2, 3}}", "{s = \"}, \\\"{\"}", "{c = 44 ',', d = 39 '\\''}", "0x10",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < ROUNDS; round++) {
        const char *chosen[8] = {NULL};

        for (int i = g_rand_int_range(random, 0, G_N_ELEMENTS(chosen) - 1); i >= 0; i--)
            chosen[i] = parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))];

        g_autofree char *joined = g_strjoinv(", ", (char **)chosen);
        g_autofree char *array = g_strdup_printf("{%s}", joined);
        g_auto(GStrv) whole = tn_expression_split_elements(array);

        g_assert_true(g_strv_equal((const char *const *)whole, chosen));
        array[g_rand_int_range(random, 0, (int)strlen(array))] = '\0';

        g_auto(GStrv) cut = tn_expression_split_elements(array);

        g_assert_cmpuint(g_strv_length(cut), <, g_strv_length(whole));
    }
}

static void test_tells_expressions_with_effects(void)
{
    const char *with[] = {"a[i++]", "*--p", "a[i = 2]", "a[i <<= 1]", "f(x)[1]", "v.data ()[0]"};
    const char *without[] = {"a[i == 2]", "a[i <= 2]", "*(p + 1)", "(*(@global int (*)[2])8)[1]"};

    for (size_t i = 0; i < G_N_ELEMENTS(with); i++)
        g_assert_true(tn_expression_has_effects(with[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(without); i++)
        g_assert_false(tn_expression_has_effects(without[i]));
}

static char *random_text(GRand *random, const char *const *pieces, int count)
{
    GString *text = g_string_new(NULL);

    for (int length = g_rand_int_range(random, 0, 30); length > 0; length--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, FALSE);
}

static void test_loses_nothing_of_any_text(void)
{
    static const char *const pieces[] = {
        "a",  "7",     "(",      ")",  "[", "]", "*", "->", ".",  " ",     "'",    "\"",
        "\\", "float", "sizeof", "::", "&", "@", "<", ">",  "++", "_cast", "\xff", ","};
    GRand *random = g_rand_new_with_seed(8);
    g_autofree char *deep = g_strnfill(1 << 20, '(');
    g_autofree char *kept = tn_expression_rewrite(deep, &(TnRewriter){keep, is_type});

    g_assert_cmpstr(kept, ==, deep);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(random, pieces, G_N_ELEMENTS(pieces));
        g_autofree char *same = tn_expression_rewrite(text, &(TnRewriter){keep, is_type});

        g_assert_cmpstr(same, ==, text);
    }
    g_rand_free(random);
}

static void add_container(GByteArray *section, guint64 flags)
{
    const guint64 words[] = {0x00100001ba55ed50, 72, 0x4001010002, 8, 0, 0, 0, flags, 0, 0, 0};

    g_byte_array_append(section, (const guint8 *)words, sizeof words);
}

static void test_counts_debuggable_units_and_survives_damage(void)
{
    g_autoptr(GByteArray) section = g_byte_array_new();
    GRand *random = g_rand_new_with_seed(8);

    add_container(section, 0x11);
    add_container(section, 0x8013);

    TnDeviceCode code = tn_fatbin_read(tn_cursor(section->data, section->len));

    g_assert_cmpint(code.units, ==, 2);
    g_assert_cmpint(code.debuggable, ==, 1);
    for (int round = 0; round < ROUNDS; round++) {
        guint8 *byte = &section->data[g_rand_int_range(random, 0, (gint32)section->len)];
        guint8 before = *byte;
        size_t length = (size_t)g_rand_int_range(random, 0, (gint32)section->len + 1);

        *byte = (guint8)g_rand_int(random);
        code = tn_fatbin_read(tn_cursor(section->data, length));
        g_assert_cmpint(code.debuggable, <=, code.units);
        g_assert_cmpint(code.units, <=, 2);
        *byte = before;
    }
    g_rand_free(random);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/expression/finds each object", test_finds_each_object_of_an_expression);
    g_test_add_func("/expression/tells those with effects", test_tells_expressions_with_effects);
    g_test_add_func("/expression/offers each subscript", test_offers_each_subscript);
    g_test_add_func("/expression/splits printed elements", test_splits_printed_elements);
    g_test_add_func("/expression/loses nothing of any text", test_loses_nothing_of_any_text);
    g_test_add_func("/fatbin/counts debuggable units and survives damage",
                    test_counts_debuggable_units_and_survives_damage);
    return g_test_run();
}

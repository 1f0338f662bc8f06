#include "base/ini.h"
#include "base/cursor.h"

static TnIni *parse(const char *text, GError **error)
{
    return tn_ini_parse("x.ini", text, strlen(text), error);
}

static void assert_refused(const char *text, const char *wanted)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(parse(text, &error));
    g_assert_true(g_str_has_prefix(error->message, wanted));
}

static void every_way_of_saving_gives_the_same_value(void)
{
    static const char *const forms[] = {
        "[preset My_Own]\nc-flags=-DA='b\\n' #1\n",
        "\uFEFF[preset My_Own]\r\nc-flags = -DA='b\\n' #1\r\n",
        "; note\n# note\n\n  [ PRESET   My_Own ]  \n\tC_Flags\t=\t-DA='b\\n' #1  ",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(TnIni) ini = parse(forms[i], NULL);

        g_assert_cmpstr(tn_ini_get(ini, "preset My_Own", "c-flags"), ==, "-DA='b\\n' #1");
    }
}

static void mistakes_are_refused_with_their_line(void)
{
    assert_refused("[a]\n\nno equals sign\n", "x.ini:3: expected");
    assert_refused("key = 1\n", "x.ini:1: key comes before any [section]");
    assert_refused("[a]\nkey = 1\n[A]\nKEY = 2\n", "x.ini:4: key is already set on line 2");
    assert_refused("[a]\nkey = caf\xe9\n", "x.ini is not UTF-8");
    assert_refused("[a]\n<<<<<<< HEAD\n", "x.ini:2: this line marks a merge conflict");
    assert_refused("[a]\nkey = 1\n=======\r\n", "x.ini:3: this line marks a merge conflict");
    assert_refused("[a]\nkey = A=1 \\\n  B=2\n", "x.ini:2: a backslash does not continue");
}

static void what_cannot_be_seen_is_named(void)
{
    assert_refused("# note\r[a]\rkey = 1\r", "x.ini:1: a line ends with CR alone");
    assert_refused("[a]\nkey\u00a0= 1", "x.ini:2: this line holds the invisible character U+00A0");
    assert_refused("[a]\nkey = \u30001", "x.ini:2: this line holds the invisible character U+3000");
    assert_refused("[a]\nkey = 1\u200b", "x.ini:2: this line holds the invisible character U+200B");
    assert_refused("[a]\n\uFEFF[b]", "x.ini:2: this line holds the invisible character U+FEFF");
    assert_refused("\xff\xfe[", "x.ini is not UTF-8");
}

static void a_word_processors_quotes_and_spaces_pass_only_where_they_are_meant(void)
{
    g_autoptr(TnIni) ini = parse("[a]\ncurly = A=“b c”\nspace = 'a'\u00a0b\n"
                                 "meant = '“a”' \"\\\"\u00a0\" it’s\nclosing = A=”b c”",
                                 NULL);
    g_autoptr(GError) curly = NULL, space = NULL;
    g_auto(GStrv) words = tn_ini_get_words(ini, "a", "meant", NULL);
    g_autofree char *joined = g_strjoinv(",", words);

    g_assert_cmpstr(joined, ==, "“a”,\"\u00a0,it’s");
    g_assert_null(tn_ini_get_words(ini, "a", "curly", &curly));
    g_assert_nonnull(
        strstr(curly->message, ":2: curly holds U+201C, which only looks like a quote"));
    g_assert_null(tn_ini_get_words(ini, "a", "closing", NULL));
    g_assert_null(tn_ini_get_words(ini, "a", "space", &space));
    g_assert_nonnull(
        strstr(space->message, ":3: space holds U+00A0, which only looks like a space"));
}

static void a_long_line_is_quoted_up_to_a_whole_character(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    for (int i = 0; i < 100; i++)
        g_string_append(text, "图");
    g_assert_null(parse(text->str, &error));
    g_assert_true(g_str_has_suffix(error->message, "图"));
    g_assert_null(strstr(error->message, text->str));
}

static void a_key_repeats_with_a_suffix(void)
{
    g_autoptr(TnIni) ini = parse("[a]\nrun.b = 1\nrun = 2\nrunner = 3\n", NULL);
    g_auto(GStrv) values = tn_ini_get_all(ini, "a", "run");
    g_autofree char *joined = g_strjoinv(",", values);
    g_autoptr(GError) error = NULL;

    g_assert_cmpstr(joined, ==, "1,2");
    g_assert_false(
        tn_ini_check_keys(ini, "a", (const char *const[]){"run.*", "runners", NULL}, &error));
    g_assert_cmpstr(error->message, ==,
                    "x.ini:4: [a] has no key \"runner\"\nDid you mean \"runners\"?");
}

static void random_text_parses_or_names_the_file(void)
{
    static const char *const pieces[] = {"[", "]", "a",  "B", "=", " ", "\n",    "\r",
                                         "#", ";", "\\", "é", "_", ".", "[s]\n", "k=v\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int parsed = 0;

    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new("[s]\n");
        g_autoptr(GError) error = NULL;

        for (int i = g_rand_int_range(random, 0, 12); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);

        g_autoptr(TnIni) ini = parse(text->str, &error);
        if (ini == NULL) {
            g_assert_true(g_str_has_prefix(error->message, "x.ini:"));
            continue;
        }
        parsed++;
        for (const char *const *key = tn_ini_keys(ini, "s"); *key != NULL; key++)
            g_assert_nonnull(tn_ini_get(ini, "s", *key));
    }
    g_assert_cmpint(parsed, >, 1000);
}

static void a_cursor_never_reads_past_its_end(void)
{
    TnCursor cursor = tn_cursor("\x01\x02\x03\x04\x05", 5);

    g_assert_cmphex(tn_cursor_u16(&cursor), ==, 0x0201);
    cursor.big_endian = true;
    g_assert_cmphex(tn_cursor_u16(&cursor), ==, 0x0304);
    g_assert_false(cursor.overrun);
    g_assert_cmpstr(tn_cursor_string(&cursor), ==, "");
    g_assert_true(cursor.overrun);
    g_assert_null(tn_cursor_take(&cursor, UINT64_MAX));
}

#define ADD(test) g_test_add_func("/text/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD(every_way_of_saving_gives_the_same_value);
    ADD(mistakes_are_refused_with_their_line);
    ADD(what_cannot_be_seen_is_named);
    ADD(a_word_processors_quotes_and_spaces_pass_only_where_they_are_meant);
    ADD(a_long_line_is_quoted_up_to_a_whole_character);
    ADD(a_key_repeats_with_a_suffix);
    ADD(random_text_parses_or_names_the_file);
    ADD(a_cursor_never_reads_past_its_end);
    return g_test_run();
}

#include "tee/key.h"

#include <string.h>

/* What a log would hold of TEXT, given a line at a time. */
static char *logged(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *log = g_string_new(NULL);
    TnKeyScan scan = TN_KEY_SCAN_OUTSIDE;

    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *shown = tn_tee_withhold_keys(*line, &scan);

        if (shown != NULL)
            g_string_append_printf(log, "%s\n", shown);
    }
    return g_string_free(log, FALSE);
}

static void only_the_key_is_left_out(void)
{
    g_autofree char *log = logged("key: -----BEGIN EC PRIVATE KEY-----\r\nsecret\r\n"
                                  "-----END EC PRIVATE KEY----- done\n\n"
                                  "-----BEGIN PUBLIC KEY-----\nplain\n-----END PUBLIC KEY-----");

    g_assert_cmpstr(log, ==,
                    "key: [private key withheld]\n done\n\n"
                    "-----BEGIN PUBLIC KEY-----\nplain\n-----END PUBLIC KEY-----\n");
}

static void a_logger_may_label_the_lines_or_only_name_the_first(void)
{
    g_autofree char *log =
        logged("I -----BEGIN PRIVATE KEY-----\n"
               "I 0123456789012345678901234567890123456789012345678901234567890\n"
               "I tail==\nI -----END PRIVATE KEY-----\n"
               "E expected -----BEGIN PRIVATE KEY-----\nE giving up\nbye");

    g_assert_cmpstr(
        log, ==, "I [private key withheld]\nE expected [private key withheld]\nE giving up\nbye\n");
}

static void no_arrangement_shows_a_key_or_hides_the_rest(void)
{
    static const char *const labels[] = {"", "RSA ", "ENCRYPTED ", "OPENSSH ", "SM2 "};
    static const char *const gaps[] = {"\n", "\r\n", "\\n", " ", "\xff", "-", "-----BEGIN ."};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        int keys = g_rand_int_range(random, 1, 4);

        for (int i = 0; i < keys; i++) {
            const char *label = labels[g_rand_int_range(random, 0, G_N_ELEMENTS(labels))];
            const char *gap = gaps[g_rand_int_range(random, 0, G_N_ELEMENTS(gaps))];

            g_string_append_printf(text, "%s-----BEGIN %sPRIVATE KEY-----%ssecret%s", gap, label,
                                   gap, gap);
            g_string_append_printf(text, "-----END %sPRIVATE KEY-----%splain", label, gap);
        }

        g_autofree char *log = logged(text->str);
        g_auto(GStrv) parts = g_strsplit(log, "plain", -1);
        g_autofree char *cut =
            logged(g_string_truncate(text, g_rand_int_range(random, 0, (int)text->len))->str);

        g_assert_null(strstr(log, "secret"));
        g_assert_null(strstr(cut, "secret"));
        g_assert_cmpint(g_strv_length(parts), ==, keys + 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/keys/only-the-key-is-left-out", only_the_key_is_left_out);
    g_test_add_func("/keys/a-logger-may-label-the-lines-or-only-name-the-first",
                    a_logger_may_label_the_lines_or_only_name_the_first);
    g_test_add_func("/keys/no-arrangement-shows-a-key-or-hides-the-rest",
                    no_arrangement_shows_a_key_or_hides_the_rest);
    return g_test_run();
}

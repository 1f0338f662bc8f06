#include "base/secret/secrets.h"

#include "base/process.h"
#include "base/secret/reference.h"

#include <string.h>

static void assert_redacted(const char *command, const char *text, const char *wanted)
{
    g_autoptr(TnSecrets) secrets = tn_secrets_new();

    tn_secrets_learn_line(secrets, command);

    g_autofree char *got = tn_secrets_redact(secrets, text, TN_SECRETS_ALL);
    g_assert_cmpstr(got, ==, wanted);
}

static void forms_are_found_in_any_text(void)
{
    static const char *const cases[][2] = {
        {"from https://me:pw@host/a@b", "from https://***@host/a@b"},
        {"https://ghp_abc@host/x and http://u:a/b#c@host",
         "https://***@host/x and http://***@host"},
        {"http://h/f.tgz?v=2&access_token=abcd&sig=e%2Ff#x",
         "http://h/f.tgz?v=2&access_token=***&sig=***#x"},
        {"http://h/t/ab-0123456789abcdef0123/forge", "http://h/t/***/forge"},
        {"make REPO_TOKEN=abc; PGPASSWORD='a b' psql",
         "make REPO_TOKEN=***; PGPASSWORD='***' psql"},
        {"CFLAGS=-DAPI_KEY=\\\"abc\\\" -O2", "CFLAGS=-DAPI_KEY=\\\"***\\\" -O2"},
        {"app --api-key=abc --password h4x -Dmy.authToken=x1",
         "app --api-key=*** --password *** -Dmy.authToken=***"},
        {"-H 'Authorization: Bearer a.b-c' -H 'X-Api-Key: k1'",
         "-H 'Authorization: Bearer ***' -H 'X-Api-Key: ***'"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_redacted("", cases[i][0], cases[i][1]);
}

static void what_is_no_secret_stays(void)
{
    static const char *const commands[] = {
        "make CC=gcc CFLAGS='-O2 -DKEY_SIZE=2048 -DWITH_AUTH=ON' KEYBOARD=dvorak",
        "GIT_AUTHOR_NAME=somebody TOKENIZERS_PARALLELISM=enabled XAUTHORITY=cookies sort --key 2,3",
        "make TOKEN=$TOKEN SECRET=\"$(cat file)\" KEY_FILE=site.pem KEY=/dev/null",
        "git clone ssh://somebody@host/x http://host:8080/a@b?version=12345",
        "ssh -o PasswordAuthentication=no -o PubkeyAuthentication=yes",
    };
    static const char *const texts[] = {"#1 parse (token=0x4005f0, key=12345)",
                                        "option --password needs a value", "bad key: unknown"};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        assert_redacted(commands[i], commands[i], commands[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_redacted("", texts[i], texts[i]);
}

static void what_a_command_held_is_found_alone(void)
{
    assert_redacted("psql 'host=a password=swordfish'", "bad swordfish", "bad ***");
    assert_redacted("sh -c 'app --token \"two words\" x'", "got two words.", "got ***.");
    assert_redacted("curl http://me:p%40ssw0rd@host", "as me with p@ssw0rd", "as me with ***");
    assert_redacted("app --password abc", "abc: app --password abc", "abc: app --password ***");
}

static void json_keeps_its_shape_and_fixed_words(void)
{
    g_autoptr(TnSecrets) secrets = tn_secrets_new();
    g_autoptr(json_t) value =
        json_pack("{ss s[s i]}", "kept", "baseline", "list", "a x\"b\\c\"y", 1);
    g_autoptr(json_t) wanted = json_pack("{ss s[s i]}", "kept", "baseline", "list", "a ***", 1);

    tn_secrets_learn_words(secrets, (const char *[]){"KEY=baseline", "TOKEN=x\"b\\c\"y", NULL});

    g_autoptr(json_t) got = tn_secrets_redact_json(secrets, value);
    g_assert_true(json_equal(got, wanted));
}

static char *run_shell(const char *line, const char *const *environment)
{
    return tn_run_for_output(&(TnSpawn){.argv = (const char *[]){"/bin/sh", "-c", line, NULL},
                                        .environment = environment},
                             NULL);
}

static char *random_secret(GRand *random)
{
    static const char alphabet[] = "ab1 '\"\\$;&*=(#";
    GString *value = g_string_new(NULL);

    g_string_printf(value, "M%08x", g_rand_int(random));
    for (int left = g_rand_int_range(random, 0, 6); left > 0; left--)
        g_string_append_c(value, alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)]);
    return g_string_free(value, false);
}

/* A real shell says whether the two lines mean the same. */
static void a_line_with_references_runs_as_the_original(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(15);

    for (int round = 0; round < 150; round++) {
        g_autofree char *value = random_secret(random), *quoted = g_shell_quote(value);
        g_autofree char *marker = g_strndup(value, 9);
        g_autofree char *setting = g_strconcat("API_KEY=", value, NULL);
        g_autofree char *whole = g_shell_quote(setting);
        g_autofree char *line = round % 3 == 0 ? g_strdup_printf("printf '<%%s>' %s \"$0\"", whole)
            : round % 3 == 1 ? g_strdup_printf("printf '<%%s>' API_KEY=%s; echo b", quoted)
                             : g_strdup_printf("printf '<%%s>' --api-key %s c", quoted);
        g_autofree char *stored = tn_references_put(line), *again = tn_references_put(stored);
        g_autofree char *wanted = run_shell(line, NULL);
        g_autofree char *got = run_shell(stored, (const char *[]){setting, NULL});

        g_assert_null(strstr(stored, marker));
        g_assert_cmpstr(again, ==, stored);
        g_assert_nonnull(wanted);
        g_assert_cmpstr(got, ==, wanted);

        g_setenv("API_KEY", value, true);
        g_autofree char *resolved = tn_references_resolve(stored, NULL);
        g_autofree char *without_environment = run_shell(resolved, (const char *[]){NULL});
        g_assert_cmpstr(without_environment, ==, wanted);
    }
}

static void two_values_of_one_name_get_two_variables(void)
{
    g_autofree char *stored = tn_references_put("get http://a:first1@x \"http://b:second2@$HOST\"");

    g_assert_cmpstr(stored, ==,
                    "get http://\"${URL_CREDENTIALS:?is a secret}\"@x "
                    "\"http://\"\"${URL_CREDENTIALS_2:?is a secret}\"\"@$HOST\"");
}

static void any_bytes_give_spans_in_order(void)
{
    static const char *const pieces[] = {"TOKEN",
                                         "=",
                                         "'",
                                         "\"",
                                         "\\",
                                         " ",
                                         "://",
                                         "@",
                                         ":",
                                         "?",
                                         "&",
                                         "--key",
                                         "-c",
                                         "x9y8",
                                         "\xff",
                                         "\n",
                                         "Authorization: ",
                                         "$"};
    g_autoptr(GRand) random = g_rand_new_with_seed(15);

    for (int round = 0; round < 5000; round++) {
        g_autoptr(TnSecrets) secrets = tn_secrets_new();
        g_autoptr(GString) text = g_string_new(NULL);

        for (int left = g_rand_int_range(random, 0, 14); left > 0; left--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        tn_secrets_learn_line(secrets, text->str);

        g_autoptr(GArray) spans = tn_secrets_find(secrets, text->str, TN_SECRETS_ALL);
        size_t end = 0;
        for (guint i = 0; i < spans->len; i++) {
            g_assert_cmpuint(g_array_index(spans, TnSecretSpan, i).start, >=, end);
            end = g_array_index(spans, TnSecretSpan, i).end;
        }
        g_assert_cmpuint(end, <=, text->len);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/secrets/forms-are-found-in-any-text", forms_are_found_in_any_text);
    g_test_add_func("/secrets/what-is-no-secret-stays", what_is_no_secret_stays);
    g_test_add_func("/secrets/what-a-command-held-is-found-alone",
                    what_a_command_held_is_found_alone);
    g_test_add_func("/secrets/json-keeps-its-shape-and-fixed-words",
                    json_keeps_its_shape_and_fixed_words);
    g_test_add_func("/secrets/a-line-with-references-runs-as-the-original",
                    a_line_with_references_runs_as_the_original);
    g_test_add_func("/secrets/two-values-of-one-name-get-two-variables",
                    two_values_of_one_name_get_two_variables);
    g_test_add_func("/secrets/any-bytes-give-spans-in-order", any_bytes_give_spans_in_order);
    return g_test_run();
}

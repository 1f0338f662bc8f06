#include "base/secret/forms.h"

#include <string.h>

/* The words of a name are in upper case, and joined by `_`. */
static const char marking[] = "TOKEN(?!I[SZ])|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|"
                              "(KEYS?|AUTH|AUTHORIZATION|_PWD|_PASS|SSHPASS)(?![A-Z])";
static const char describing[] = "_(FILE|PATH|DIR|SOCK|SIZE|LEN|LENGTH|BITS|COUNT|TYPE|METHOD)$";
static const char setting[] =
    "(?i)^(\\d{0,3}(,\\d{1,3})?|on|off|yes|no|true|false|none|auto|\\*+)$";
static const char in_a_query[] = "(?i)(^|-)(sig|signature|jwt|pwd|pass)$";

#define NAME "(?<![\\w.-])(?<name>[\\w.-]++)"
#define VALUE "(?|\\\\?\"(?<value>[^\"\\\\]*+)|'\\\\?\"?(?<value>[^'\"\\\\]*+)|(?<value>" BARE "))"
#define BARE "[^\\s'\"`\\\\;&|)]++"

typedef enum {
    USER_PART,
    CONDA_TOKEN,
    QUERY,
    HEADER,
    ASSIGNMENT,
    OPTION,
    FORMS,
} SecretForm;

static const struct {
    const char *clue, *pattern;
} forms[FORMS] = {
    /* Either half may be the token. People leave a slash in a password unescaped. */
    [USER_PART] = {"://",
                   "(?<name>://)(?<value>[^/?#\\s'\"]+|[^\\s/:@[]++:(?!\\d++[/?#])[^\\s@]*+)@"},
    [CONDA_TOKEN] = {"/t/", "(?<name>/t/)(?<value>[\\w-]{20,}+)/"},
    [QUERY] = {"://", "[?&;](?<name>[\\w.-]++)=(?<value>[^\\s&#'\"`<]++)"},
    [HEADER] = {": ", NAME ": (?:(?:Bearer|Basic|[Tt]oken) )?+(?<value>" BARE ")"},
    [ASSIGNMENT] = {"=", NAME "=" VALUE},
    [OPTION] = {"--", "(?<![\\w-])(?<name>--[\\w-]++) ++(?!-)" VALUE},
};

/* PATTERN is one of this file's constants. */
static GRegex *compiled(const char *pattern)
{
    static GHashTable *all;

    all = all ?: g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(all, pattern))
        g_hash_table_insert(all, (char *)pattern, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return g_hash_table_lookup(all, pattern);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match(compiled(pattern), text, 0, NULL);
}

static bool is_marked(const char *name)
{
    g_autoptr(GString) words = g_string_new(NULL);

    for (const char *next = name; *next != '\0'; next++) {
        if (next > name && g_ascii_islower(next[-1]) && g_ascii_isupper(*next))
            g_string_append_c(words, '_');
        g_string_append_c(words, g_ascii_isalnum(*next) ? g_ascii_toupper(*next) : '_');
    }
    return matches(marking, words->str) && !matches(describing, words->str);
}

static bool names_a_file(const char *value)
{
    return (value[0] == '/' || g_str_has_prefix(value, "./"))
        && g_file_test(value, G_FILE_TEST_EXISTS);
}

bool tn_is_secret(const char *name, const char *value)
{
    return is_marked(name) && !matches(setting, value) && !names_a_file(value);
}

static bool is_plain_word(const char *text)
{
    return text[strspn(text, G_CSET_a_2_z)] == '\0';
}

static bool is_secret_as(SecretForm form, const char *name, const char *value, bool is_command)
{
    switch (form) {
    case USER_PART:
    case CONDA_TOKEN:
        return !matches(setting, value);
    case QUERY:
        return tn_is_secret(matches(in_a_query, name) ? "TOKEN" : name, value);
    case HEADER:
        return (strchr(name, '-') > name || g_ascii_strcasecmp(name, "Authorization") == 0)
            && (is_command || (g_ascii_isupper(*name) && !is_plain_word(value)))
            && tn_is_secret(name, value);
    case ASSIGNMENT:
        return (is_command || *name == '-' || strpbrk(name, G_CSET_a_2_z) == NULL)
            && tn_is_secret(name, value);
    default:
        return (is_command || !is_plain_word(value)) && tn_is_secret(name, value);
    }
}

/* A login name is no secret. */
static bool is_ssh_user(const char *text, int separator, const char *user)
{
    return separator >= 3 && g_str_has_prefix(text + separator - 3, "ssh") && !strchr(user, ':');
}

/* Returns where the search goes on: a value that is no secret may hold one, as CFLAGS does. */
static int take_match(const char *text, SecretForm form, const GMatchInfo *match, bool is_command,
                      TnSecretFormFunc found, void *data)
{
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    g_autofree char *value = g_match_info_fetch_named(match, "value");
    int label = 0, after_name = 0, start = 0, end = 0;

    g_match_info_fetch_named_pos(match, "name", &label, &after_name);
    g_match_info_fetch_named_pos(match, "value", &start, &end);
    if ((*value == '$' && text[start - 1] != '\'') || !is_secret_as(form, name, value, is_command)
        || (form == USER_PART && is_ssh_user(text, label, value)))
        return after_name;

    const char *variable = form == USER_PART                         ? "URL_CREDENTIALS"
        : form == CONDA_TOKEN || (form == QUERY && !is_marked(name)) ? "URL_TOKEN"
                                                                     : name;
    found(text, &(TnSecretForm){variable, label, start, end}, data);
    return end;
}

void tn_each_secret_form(const char *text, bool is_command, TnSecretFormFunc found, void *data)
{
    gssize length = (gssize)strlen(text);

    for (SecretForm form = 0; form < FORMS; form++)
        for (int from = strstr(text, forms[form].clue) != NULL ? 0 : -1; from >= 0;) {
            g_autoptr(GMatchInfo) match = NULL;

            from = g_regex_match_full(compiled(forms[form].pattern), text, length, from, 0, &match,
                                      NULL)
                ? take_match(text, form, match, is_command, found, data)
                : -1;
        }
}

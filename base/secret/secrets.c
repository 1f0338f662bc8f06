#include "base/secret/secrets.h"

#include "base/process.h"
#include "base/secret/forms.h"

#include <string.h>

enum {
    SHORTEST_BARE = 6, /* a shorter value would be found in too much else */
    SHORTEST_LINE = 16,
};

typedef struct {
    char *value;
    char *label; /* what must come before it, such as "TOKEN=", or NULL */
    char *variable;
} Secret;

struct TnSecrets {
    GPtrArray *learnt;
};

static void free_secret(void *data)
{
    Secret *secret = data;

    g_free(secret->value);
    g_free(secret->label);
    g_free(secret->variable);
    g_free(secret);
}

TnSecrets *tn_secrets_new(void)
{
    TnSecrets *secrets = g_new(TnSecrets, 1);

    secrets->learnt = g_ptr_array_new_with_free_func(free_secret);
    return secrets;
}

void tn_secrets_free(TnSecrets *secrets)
{
    g_ptr_array_unref(secrets->learnt);
    g_free(secrets);
}

/* Hiding a password such as "postgres" in every path would only give it away. */
static bool is_public(const char *value)
{
    g_autofree char *here = g_get_current_dir();

    return strstr(here, value) != NULL || strstr(g_get_home_dir(), value) != NULL;
}

static char *variable_for(const char *name)
{
    const char *bare = g_str_has_prefix(name, "-D") ? name + 2 : name + strspn(name, "-");

    return g_strcanon(g_ascii_strup(bare, -1), G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static void add(TnSecrets *secrets, const char *name, const char *label, const char *value)
{
    bool needs_label = strlen(value) < SHORTEST_BARE || is_public(value);

    if (*value == '\0' || (needs_label && label == NULL))
        return;
    for (guint i = 0; i < secrets->learnt->len; i++) {
        const Secret *known = secrets->learnt->pdata[i];

        if (g_str_equal(known->value, value) && (!known->label || !g_strcmp0(known->label, label)))
            return;
    }

    Secret *secret = g_new(Secret, 1);
    *secret = (Secret){g_strdup(value), needs_label ? g_strdup(label) : NULL, variable_for(name)};
    g_ptr_array_add(secrets->learnt, secret);
}

/* A program may print a part alone: a line of a key, or a URL's password, decoded. */
static void add_with_parts(TnSecrets *secrets, const char *name, const char *label,
                           const char *value)
{
    g_auto(GStrv) lines = g_strsplit(value, "\n", -1);
    const char *colon = g_str_equal(name, "URL_CREDENTIALS") ? strchr(value, ':') : NULL;
    g_autofree char *decoded = g_uri_unescape_string(colon != NULL ? colon + 1 : value, NULL);

    add(secrets, name, label, value);
    for (char **line = lines; *line != NULL; line++)
        if (strlen(*line) >= SHORTEST_LINE)
            add(secrets, name, NULL, *line);
    if (colon != NULL)
        add(secrets, "URL_PASSWORD", NULL, colon + 1);
    if (decoded != NULL)
        add(secrets, colon != NULL ? "URL_PASSWORD" : name, NULL, decoded);
}

static void learn_form(const char *text, const TnSecretForm *form, void *secrets)
{
    g_autofree char *label = g_strndup(text + form->label, form->start - form->label);
    g_autofree char *value = g_strndup(text + form->start, form->end - form->start);

    add_with_parts(secrets, form->name, label, value);
}

static size_t name_length(const char *word)
{
    return strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:-");
}

/* SPELLING is the value as a shell line had it, or NULL. */
static bool learn_value(TnSecrets *secrets, const char *name, const char *separator,
                        const char *value, const char *spelling)
{
    g_autofree char *label = g_strconcat(name, separator, NULL);
    const char *unquoted = spelling != NULL ? spelling + (*spelling == '"') : "";

    if (!tn_is_secret(name, value))
        return false;
    if (*unquoted == '$' || *unquoted == '`' || strstr(unquoted, "\"${") != NULL)
        return true;
    add_with_parts(secrets, name, label, value);
    if (spelling != NULL && (strpbrk(value, "'\"\\") || !strstr(spelling, value)))
        add(secrets, name, label, spelling);
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): each turn is on a part of the text before */
static void learn_word(TnSecrets *secrets, const char *previous, const char *word,
                       const char *spelling)
{
    g_autofree char *name = g_strndup(word, name_length(word));
    const char *rest = word + strlen(name);
    const char *spelt_rest = spelling != NULL ? strchr(spelling, '=') : NULL;

    if (g_str_equal(previous, "-c") || g_str_equal(previous, "-ec"))
        tn_secrets_learn_line(secrets, word);
    else if (previous[0] == '-' && previous[name_length(previous)] == '\0' && word[0] != '-'
             && learn_value(secrets, previous, " ", word, spelling))
        return;
    else if (*rest != '='
             || !learn_value(secrets, name, "=", rest + 1, spelt_rest ? spelt_rest + 1 : NULL))
        tn_each_secret_form(word, true, learn_form, secrets);
}

void tn_secrets_learn_line(TnSecrets *secrets, const char *line)
{
    static GRegex *shell_word;
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *previous = g_strdup("");

    shell_word = shell_word
        ?: g_regex_new("(?:'[^']*+'|\"(?:\\\\.|[^\"\\\\]++)*+\"|\\\\.|[^\\s'\"\\\\;&|<>()]++)++",
                       G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    for (g_regex_match(shell_word, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *spelling = g_match_info_fetch(match, 0);
        char *word = g_shell_unquote(spelling, NULL) ?: g_strdup(spelling);

        learn_word(secrets, previous, word, spelling);
        g_free(previous);
        previous = word;
    }
}
/* NOLINTEND(misc-no-recursion) */

void tn_secrets_learn_words(TnSecrets *secrets, const char *const *words)
{
    for (const char *previous = ""; words != NULL && *words != NULL; previous = *words++)
        learn_word(secrets, previous, *words, NULL);
}

void tn_secrets_learn_own_words(TnSecrets *secrets, const char *const *words)
{
    for (const char *previous = ""; *words != NULL; previous = *words++) {
        const char *attached = g_str_has_prefix(*words, "--") ? strchr(*words, '=') : NULL;

        if (g_str_equal(*words, "--")) {
            tn_secrets_learn_words(secrets, words + 1);
            return;
        }
        if (attached != NULL)
            tn_secrets_learn_line(secrets, attached + 1);
        if (strchr(*words, ' ') != NULL && g_str_has_prefix(previous, "--") && attached == NULL)
            tn_secrets_learn_line(secrets, *words);
        else
            learn_word(secrets, previous, *words, NULL);
    }
}

/* A proxy may be named with no scheme. */
static void learn_environment(TnSecrets *secrets)
{
    g_auto(GStrv) variables = g_get_environ();

    for (char **variable = variables; *variable != NULL; variable++) {
        g_autofree char *name = g_ascii_strup(*variable, (gssize)strcspn(*variable, "="));
        const char *value = *variable + strlen(name);
        g_autofree char *url = *value != '\0' ? g_strconcat("http://", value + 1, NULL) : NULL;

        if (url != NULL && g_str_has_suffix(name, "_PROXY") && strstr(value, "://") == NULL)
            learn_word(secrets, "", url, NULL);
        /* The colours of ls are by file name, and modules and functions are code. */
        else if (!g_str_equal(name, "LS_COLORS") && !g_str_has_prefix(name, "BASH_FUNC_"))
            learn_word(secrets, "", *variable, NULL);
    }
}

TnSecrets *tn_secrets(void)
{
    static TnSecrets *own;

    if (own == NULL)
        learn_environment(own = tn_secrets_new());
    return own;
}

static bool follows(const char *text, const char *place, const char *label)
{
    size_t length = strlen(label);

    for (; (size_t)(place - text) >= length; place--) {
        if (memcmp(place - length, label, length) == 0)
            return true;
        if (strchr("'\"\\", place[-1]) == NULL)
            break;
    }
    return false;
}

static void add_span(const char *text, const TnSecretForm *form, void *spans)
{
    TnSecretSpan span = {form->start, form->end, NULL};

    g_array_append_val((GArray *)spans, span);
}

static int by_start_and_longest(const void *left, const void *right)
{
    const TnSecretSpan *a = left, *b = right;

    return ((a->start > b->start) - (a->start < b->start)) ?: (a->end < b->end) - (a->end > b->end);
}

static void join_overlaps(GArray *spans)
{
    TnSecretSpan *all = (TnSecretSpan *)spans->data;
    guint kept = 0;

    g_array_sort(spans, by_start_and_longest);
    for (guint i = 0; i < spans->len; i++)
        if (kept > 0 && all[i].start < all[kept - 1].end)
            all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    g_array_set_size(spans, kept);
}

GArray *tn_secrets_find(const TnSecrets *secrets, const char *text, TnSecretKinds kinds)
{
    GArray *spans = g_array_new(false, false, sizeof(TnSecretSpan));

    for (guint i = 0; (kinds & TN_SECRETS_LEARNT) && i < secrets->learnt->len; i++) {
        const Secret *secret = secrets->learnt->pdata[i];
        size_t length = strlen(secret->value);

        for (const char *place = text; (place = strstr(place, secret->value)); place += length) {
            TnSecretSpan span = {place - text, place - text + length, secret->variable};

            if (secret->label == NULL || follows(text, place, secret->label))
                g_array_append_val(spans, span);
        }
    }
    if (kinds & TN_SECRETS_FORMS)
        tn_each_secret_form(text, false, add_span, spans);
    join_overlaps(spans);
    return spans;
}

static char *redact_from(const TnSecrets *secrets, const char *text, size_t from,
                         TnSecretKinds kinds)
{
    g_autoptr(GArray) spans = tn_secrets_find(secrets, text, kinds);
    GString *result = g_string_new(NULL);

    for (guint i = 0; i < spans->len; i++) {
        const TnSecretSpan *span = &g_array_index(spans, TnSecretSpan, i);

        if (span->end <= from)
            continue;
        g_string_append_len(result, text + from, (gssize)(MAX(span->start, from) - from));
        g_string_append(result, TN_REDACTED);
        from = span->end;
    }
    return g_string_free(g_string_append(result, text + from), false);
}

char *tn_secrets_redact(const TnSecrets *secrets, const char *text, TnSecretKinds kinds)
{
    return text != NULL ? redact_from(secrets, text, 0, kinds) : NULL;
}

char **tn_secrets_redact_words(const TnSecrets *secrets, const char *const *words)
{
    char **result = g_new0(char *, g_strv_length((char **)words) + 1);

    for (size_t i = 0; words[i] != NULL; i++) {
        const char *option =
            i > 0 && *words[i - 1] == '-' && !strchr(words[i - 1], '=') ? words[i - 1] : "";
        g_autofree char *pair = g_strjoin(" ", option, words[i], NULL);

        result[i] = redact_from(secrets, pair, strlen(option) + 1, TN_SECRETS_ALL);
    }
    return result;
}

char *tn_secrets_redact_line(const TnSecrets *secrets, const char *text)
{
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(text, NULL, &words, NULL))
        return redact_from(secrets, text, 0, TN_SECRETS_ALL);

    g_auto(GStrv) clean = tn_secrets_redact_words(secrets, (const char *const *)words);
    return g_strv_equal((const char *const *)words, (const char *const *)clean)
        ? g_strdup(text)
        : tn_shell_join((const char *const *)clean);
}

/* Programs act on a word such as "done" or "baseline", which may be some variable's value too. */
static bool is_fixed_word(const char *text)
{
    return strlen(text) < SHORTEST_LINE && text[strspn(text, G_CSET_a_2_z "+-")] == '\0';
}

/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth */
json_t *tn_secrets_redact_json(const TnSecrets *secrets, json_t *value)
{
    json_t *copy = json_copy(value), *member;
    const char *key;
    size_t i;

    json_array_foreach(value, i, member)
        json_array_set_new(copy, i, tn_secrets_redact_json(secrets, member));
    json_object_foreach(value, key, member)
        json_object_set_new(copy, key, tn_secrets_redact_json(secrets, member));
    if (json_is_string(value) && !is_fixed_word(json_string_value(value))) {
        g_autofree char *text = redact_from(secrets, json_string_value(value), 0, TN_SECRETS_ALL);

        if (!g_str_equal(text, json_string_value(value))) {
            json_decref(copy);
            copy = tn_json_text(text);
        }
    }
    return copy;
}

bool tn_secrets_blot(const TnSecrets *secrets, char *bytes, size_t size)
{
    bool found = false;

    for (size_t at = 0; at < size; at += strnlen(bytes + at, size - at) + 1) {
        g_autofree char *text = g_strndup(bytes + at, strnlen(bytes + at, size - at));
        g_autoptr(GArray) spans = tn_secrets_find(secrets, text, TN_SECRETS_ALL);

        for (guint i = 0; i < spans->len; i++) {
            const TnSecretSpan *span = &g_array_index(spans, TnSecretSpan, i);

            memset(bytes + at + span->start, '*', span->end - span->start);
        }
        found |= spans->len > 0;
    }
    return found;
}

char *tn_redact(const char *text)
{
    return tn_secrets_redact(tn_secrets(), text, TN_SECRETS_ALL);
}

bool tn_holds_secret(const char *bytes, size_t size)
{
    g_autoptr(GString) copy = g_string_new_len(bytes, (gssize)size);

    return tn_secrets_blot(tn_secrets(), copy->str, copy->len);
}

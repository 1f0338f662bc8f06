#include "base/secret/reference.h"

#include "base/secret/secrets.h"

#include <string.h>

#define REMARK "is a secret"
#define PATTERN "\"\\$\\{(\\w+):\\?" REMARK "\\}\""

/* The quotation mark that is open after the first LENGTH bytes. */
static const char *open_quote(const char *line, size_t length)
{
    const char *open = "";

    for (size_t i = 0; i < length; i++)
        if (line[i] == '\\' && *open != '\'')
            i++;
        else if (*open != '\0')
            open = line[i] == *open ? "" : open;
        else if (line[i] == '\'' || line[i] == '"')
            open = line[i] == '"' ? "\"" : "'";
    return open;
}

/* Two values may ask for one name. */
static const char *claim_variable(GHashTable *values, const char *wanted, const char *value)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *name =
            number == 1 ? g_strdup(wanted) : g_strdup_printf("%s_%u", wanted, number);
        const char *variable = g_intern_string(name);

        if (!g_hash_table_contains(values, variable))
            g_hash_table_insert(values, (char *)variable, g_strdup(value));
        if (g_str_equal(g_hash_table_lookup(values, variable), value))
            return variable;
    }
}

char *tn_references_put(const char *line)
{
    tn_secrets_learn_line(tn_secrets(), line);

    g_autoptr(GArray) spans = tn_secrets_find(tn_secrets(), line, TN_SECRETS_LEARNT);
    g_autoptr(GHashTable) values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GString *result = g_string_new(NULL);
    size_t from = 0;

    for (guint i = 0; i < spans->len; i++) {
        const TnSecretSpan *span = &g_array_index(spans, TnSecretSpan, i);
        g_autofree char *value = g_strndup(line + span->start, span->end - span->start);
        const char *quote = open_quote(line, span->start);
        bool fills_quotes = *quote != '\0' && *open_quote(line, span->start - 1) == '\0'
            && line[span->end] == *quote;
        size_t start = span->start - fills_quotes, end = span->end + fills_quotes;

        g_string_append_len(result, line + from, (gssize)(start - from));
        g_string_append_printf(result, "%s\"${%s:?" REMARK "}\"%s", open_quote(line, start),
                               claim_variable(values, span->variable, value),
                               open_quote(line, end));
        from = end;
    }
    return g_string_free(g_string_append(result, line + from), false);
}

char *tn_references_resolve(const char *line, GError **error)
{
    /* Text and variables in turn. */
    g_auto(GStrv) pieces = g_regex_split_simple(PATTERN, line, G_REGEX_RAW, 0);

    for (guint i = 1; i < g_strv_length(pieces); i += 2) {
        g_autofree char *name = pieces[i];
        const char *value = g_getenv(name) ?: "";

        pieces[i] = g_shell_quote(value);
        if (*value == '\0') {
            tn_fail(error, "it takes a secret from the variable %s, which is not set", name);
            return NULL;
        }
    }
    return g_strjoinv("", pieces);
}

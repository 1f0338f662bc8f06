/* A variant's run side, as settings for a command's environment. */
#include "build/variant/variant.h"

#include <string.h>

const char *tn_variable_separator(const char *name)
{
    if (g_str_equal(name, "JAVA_TOOL_OPTIONS"))
        return " ";
    return g_str_equal(name, "LD_PRELOAD") || g_str_equal(name, "GLIBC_TUNABLES") ? ":" : NULL;
}

/* The JVM splits its list at spaces that are not in quotes, and knows no escapes. */
static char *quote_item(const char *item, const char *separator)
{
    const char *quote = strchr(item, '"') != NULL ? "'" : "\"";

    return g_strcmp0(separator, " ") == 0 && strpbrk(item, " \t'\"") != NULL
        ? g_strconcat(quote, item, quote, NULL)
        : g_strdup(item);
}

TnWords *tn_variant_settings(const TnVariant *variant)
{
    g_auto(GStrv) merged = g_new0(char *, 1);
    TnWords *settings = tn_words_new(NULL);

    for (guint i = variant->environment->len; i-- > 0;) {
        g_auto(GStrv) parts = g_strsplit(variant->environment->pdata[i], "=", 2);

        if (g_strv_length(parts) < 2 || *parts[0] == '\0')
            continue;

        const char *separator = tn_variable_separator(parts[0]);
        const char *rest = g_environ_getenv(merged, parts[0]) ?: g_getenv(parts[0]);
        g_autofree char *item = quote_item(parts[1], separator);
        g_autofree char *value = g_strjoin(separator, item, rest, NULL);
        if (rest == NULL || separator != NULL)
            merged = g_environ_setenv(merged, parts[0], value, true);
    }
    tn_words_extend(settings, TN_STRV(merged));
    return settings;
}

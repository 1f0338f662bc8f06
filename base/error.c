#include "base/error.h"

#include <errno.h>
#include <string.h>

G_DEFINE_QUARK(tunan, tn_error)

#define FORMAT_ARGUMENTS(text, format)                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *text = g_strdup_vprintf(_(format), arguments);                                \
    va_end(arguments)

bool tn_fail(GError **error, const char *format, ...)
{
    FORMAT_ARGUMENTS(message, format);
    g_set_error_literal(error, TN_ERROR, TN_ERROR_FAILED, message);
    return false;
}

bool tn_fail_as(GError **error, TnErrorCode code, const char *format, ...)
{
    FORMAT_ARGUMENTS(message, format);
    g_set_error_literal(error, TN_ERROR, (int)code, message);
    return false;
}

static TnErrorCode code_of(int cause)
{
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        return TN_ERROR_NO_ROOM;
    return cause == ENOENT ? TN_ERROR_NOT_FOUND : TN_ERROR_FAILED;
}

bool tn_fail_errno(GError **error, const char *format, ...)
{
    int cause = errno;

    FORMAT_ARGUMENTS(message, format);
    return tn_fail_as(error, code_of(cause), "%s: %s", message, g_strerror(cause));
}

bool tn_error_prefix(GError **error, const char *format, ...)
{
    FORMAT_ARGUMENTS(context, format);
    g_prefix_error(error, "%s: ", context);
    return false;
}

bool tn_error_hint(GError **error, const char *format, ...)
{
    if (error == NULL || *error == NULL || g_error_matches(*error, TN_ERROR, TN_ERROR_INTERRUPTED))
        return false;

    FORMAT_ARGUMENTS(hint, format);
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strconcat(message, "\n", hint, NULL);
    return false;
}

GRegex *tn_compile_pattern(const char *pattern, GRegexCompileFlags flags, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GRegex *regex = g_regex_new(pattern, G_REGEX_RAW | flags, 0, &cause);

    /* PCRE's reason follows GLib's words and a colon, which is wide in Chinese. */
    if (regex == NULL)
        tn_fail_as(error, TN_ERROR_USAGE, "'%s' is not a regular expression%s", pattern,
                   g_strrstr(cause->message, "：") ?: g_strrstr(cause->message, ": ") ?: "");
    return regex;
}

static size_t edit_distance(const char *from, const char *to)
{
    size_t length = strlen(to);
    g_autofree size_t *row = g_new(size_t, length + 1);

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from != '\0'; from++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));

            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *tn_nearest_spelling(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t limit = MAX(2, strlen(word) / 3) + 1;

    for (; *names != NULL; names++) {
        size_t distance = edit_distance(word, *names);

        if (distance < limit) {
            nearest = *names;
            limit = distance;
        }
    }
    return nearest;
}

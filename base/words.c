#include "base/words.h"

#include <stdarg.h>

#include "base/file.h"

static void clear_word(void *word)
{
    g_free(*(char **)word);
}

static void take(TnWords *words, char *word)
{
    g_array_append_val(words, word);
}

static void add_rest(TnWords *words, va_list rest)
{
    const char *word;

    while ((word = va_arg(rest, const char *)) != NULL)
        take(words, g_strdup(word));
}

TnWords *tn_words_new(const char *first, ...)
{
    TnWords *words = g_array_new(TRUE, FALSE, sizeof(char *));
    va_list rest;

    g_array_set_clear_func(words, clear_word);
    if (first == NULL)
        return words;
    take(words, g_strdup(first));
    va_start(rest, first);
    add_rest(words, rest);
    va_end(rest);
    return words;
}

void tn_words_add(TnWords *words, ...)
{
    va_list rest;

    va_start(rest, words);
    add_rest(words, rest);
    va_end(rest);
}

void tn_words_printf(TnWords *words, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    take(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void tn_words_extend(TnWords *words, const char *const *more)
{
    for (; more != NULL && *more != NULL; more++)
        take(words, g_strdup(*more));
}

const char *const *tn_words_argv(const TnWords *words)
{
    return (const char *const *)(void *)words->data;
}

char **tn_words_steal(TnWords *words)
{
    return (char **)(void *)g_array_free(words, FALSE);
}

void tn_words_sort(TnWords *words)
{
    g_array_sort(words, tn_compare_strings);
}

void tn_words_add_launcher(TnWords *words, const char *line)
{
    g_autofree char *script = g_strdup_printf("exec env %s \"$@\"", line);

    tn_words_add(words, "/bin/sh", "-c", script, "sh", NULL);
}

#include "agent/shim/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void die(const char *format, ...)
{
    va_list arguments;

    fputs("tunan: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

void *allocate(size_t size)
{
    enum {
        BLOCK_SIZE = 64 * 1024,
        ALIGNMENT = 8,
    };
    static char *block;
    static size_t left;
    size_t rounded = (size + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);

    if (block == NULL || rounded > left) {
        left = rounded > BLOCK_SIZE ? rounded : BLOCK_SIZE;
        block = calloc(1, left);
        if (block == NULL)
            die("out of memory");
    }
    left -= rounded;
    return block + left;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    size_t size;
    char *text;

    va_start(arguments, format);
    size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    text = allocate(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *copy_text(const char *text, size_t length)
{
    return memcpy(allocate(length + 1), text, length);
}

bool equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), own = strlen(suffix);

    return length >= own && equal(text + length - own, suffix);
}

bool is_among(const char *word, const char *words)
{
    size_t wanted = strlen(word);

    while (*words != '\0') {
        size_t length = strcspn(words, " ");

        if (length == wanted && memcmp(words, word, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

/* Each step is a bijection of the digest, so one changed word always changes the result. */
static uint64_t mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15U;
    digest = (digest ^ (digest >> 32)) * 0xd6e8feb86659fd93U;
    return digest ^ (digest >> 29);
}

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
    const char *next = bytes;
    uint64_t word;

    digest = mix(digest, size + 1);
    for (; size >= sizeof word; next += sizeof word, size -= sizeof word) {
        memcpy(&word, next, sizeof word);
        digest = mix(digest, word);
    }
    word = 0;
    memcpy(&word, next, size);
    return mix(digest, word);
}

uint64_t digest_text(uint64_t digest, const char *text)
{
    return digest_bytes(digest, text, strlen(text));
}

void list_add(List *list, const char *item)
{
    if (list->length + 2 > list->capacity) {
        const char **items;

        list->capacity = list->capacity > 0 ? list->capacity * 2 : 4;
        items = allocate(list->capacity * sizeof *items);
        if (list->length > 0)
            memcpy(items, list->items, list->length * sizeof *items);
        list->items = items;
    }
    list->items[list->length++] = item;
    list->items[list->length] = NULL;
}

void list_extend(List *list, const List *more)
{
    for (size_t i = 0; i < more->length; i++)
        list_add(list, more->items[i]);
}

void list_add_vector(List *list, char *const *items)
{
    for (; *items != NULL; items++)
        list_add(list, *items);
}

List list_of(const char *const *items)
{
    List list = {0};

    list_add_vector(&list, (char *const *)items);
    return list;
}

char *list_join(const List *list, const char *separator)
{
    size_t size = 1;
    char *text, *end;

    for (size_t i = 0; i < list->length; i++)
        size += strlen(list->items[i]) + strlen(separator);
    text = end = allocate(size);
    for (size_t i = 0; i < list->length; i++)
        end = stpcpy(stpcpy(end, i > 0 ? separator : ""), list->items[i]);
    return text;
}

List split_text(const char *text, const char *separators)
{
    List pieces = {0};

    for (text += strspn(text, separators); *text != '\0'; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);

        list_add(&pieces, copy_text(text, length));
        text += length;
    }
    return pieces;
}

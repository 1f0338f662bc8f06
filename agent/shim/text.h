#pragma once

/* Strings and lists for programs that run briefly: nothing is freed, and running out of memory
 * ends the program. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Prints "tunan: " and the message, and exits with status 1. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed. */
void *allocate(size_t size) __attribute__((returns_nonnull));

char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *copy_text(const char *text, size_t length) __attribute__((returns_nonnull));
bool equal(const char *left, const char *right);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* Whether `word` is one of `words`, which has a space between each two. */
bool is_among(const char *word, const char *words);

/* Continues the 64-bit `digest` over the bytes. Fast, and not proof against an attacker. */
uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size);
uint64_t digest_text(uint64_t digest, const char *text);

/* Starts as {0}. Once it has an item, `items` ends with NULL. */
typedef struct {
    const char **items;
    size_t length, capacity;
} List;

void list_add(List *list, const char *item);
void list_extend(List *list, const List *more);
void list_add_vector(List *list, char *const *items);

/* A list of the arguments. */
#define LIST(...) list_of((const char *const[]){__VA_ARGS__, NULL})
List list_of(const char *const *items);

/* The items, with `separator` between each two. */
char *list_join(const List *list, const char *separator);

/* The pieces of `text` between any of `separators`, without the empty ones. */
List split_text(const char *text, const char *separators);

#pragma once

/* A growing argv: an array of strings that it owns, always with a NULL behind the last. */

#include <glib.h>

typedef GArray TnWords;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnWords, g_array_unref)

/* Both take strings up to a NULL. */
TnWords *tn_words_new(const char *first, ...);
void tn_words_add(TnWords *words, ...) G_GNUC_NULL_TERMINATED;

void tn_words_printf(TnWords *words, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `more` may be NULL. */
void tn_words_extend(TnWords *words, const char *const *more);

/* Adds a user's launcher line, such as "mpirun -n 4", to run the words that follow. As in a shell,
 * it may begin with assignments. */
void tn_words_add_launcher(TnWords *words, const char *line);

void tn_words_sort(TnWords *words);

const char *const *tn_words_argv(const TnWords *words);

/* Frees the array, and returns its words. */
char **tn_words_steal(TnWords *words);

/* For a `char **` where a `const char *const *` is wanted, which C does not convert. */
#define TN_STRV(strings) ((const char *const *)(strings))

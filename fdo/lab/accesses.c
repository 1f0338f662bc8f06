#include "fdo/lab/accesses.h"

#include "build/variant/variant.h"

#include <stdlib.h>
#include <string.h>

TnAccesses *tn_accesses_new(void)
{
    TnAccesses *accesses = g_new0(TnAccesses, 1);

    accesses->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return accesses;
}

void tn_accesses_free(TnAccesses *accesses)
{
    g_hash_table_unref(accesses->paths);
    g_free(accesses);
}

static guint bit_of(char kind)
{
    return kind >= 'a' && kind <= 'z' ? 1U << (kind - 'a') : 0;
}

static void add(TnAccesses *accesses, const char *path, guint bits)
{
    bits |= GPOINTER_TO_UINT(g_hash_table_lookup(accesses->paths, path));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table's values are numbers */
    g_hash_table_insert(accesses->paths, g_strdup(path), GUINT_TO_POINTER(bits));
}

/* A path as the user's folder would have it. A file that is gone leaves only its folder to go by.
 */
static char *resolve(const char *logged, TnLogPlace place, bool whole)
{
    g_autofree char *copy = g_strconcat(place.prefix, place.project, NULL);
    g_autofree char *here = tn_replace_path(logged, place.view, copy);
    g_autofree char *folder = whole ? g_strdup(here) : g_path_get_dirname(here);
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *name = g_path_get_basename(here);
    g_autofree char *path = g_canonicalize_filename(real == NULL ? here
                                                        : whole  ? real
                                                                 : name,
                                                    real);

    return g_strdup(g_str_has_prefix(path, place.prefix) ? path + strlen(place.prefix) : path);
}

/* Reading depends on a link and on its target. Writing may be of the link alone. */
size_t tn_accesses_read(TnAccesses *accesses, const char *bytes, size_t size, TnLogPlace place)
{
    const char *record = bytes;

    for (const char *end; (end = memchr(record, '\0', size - (size_t)(record - bytes))) != NULL;
         record = end + 1) {
        accesses->has_unseen |= record[0] == ACCESS_UNSEEN;
        accesses->habits |= record[0] == ACCESS_HABIT ? bit_of(record[1]) : 0;
        if (record == end || record[1] != '/' || g_str_has_prefix(record + 1, "/proc/")
            || g_str_has_prefix(record + 1, "/dev/std") || g_str_has_prefix(record + 1, "/dev/fd/"))
            continue;
        for (int whole = 0; whole < (record[0] == ACCESS_WRITE ? 1 : 2); whole++) {
            g_autofree char *path = resolve(record + 1, place, whole);

            add(accesses, path, bit_of(record[0]));
        }
    }
    return (size_t)(record - bytes);
}

void tn_accesses_merge(TnAccesses *accesses, const TnAccesses *more)
{
    GHashTableIter each;
    void *path, *bits;

    accesses->has_unseen |= more->has_unseen;
    accesses->habits |= more->habits;
    for (g_hash_table_iter_init(&each, more->paths); g_hash_table_iter_next(&each, &path, &bits);)
        add(accesses, path, GPOINTER_TO_UINT(bits));
}

bool tn_accesses_have(const TnAccesses *accesses, const char *path, const char *kinds)
{
    guint bits = GPOINTER_TO_UINT(g_hash_table_lookup(accesses->paths, path));

    for (; *kinds != '\0'; kinds++)
        if (bits & bit_of(*kinds))
            return true;
    return false;
}

const char *tn_accesses_find(const TnAccesses *accesses, const char *suffix, const char *kinds)
{
    GHashTableIter each;
    void *path;

    for (g_hash_table_iter_init(&each, accesses->paths);
         g_hash_table_iter_next(&each, &path, NULL);)
        if (g_str_has_suffix(path, suffix) && tn_accesses_have(accesses, path, kinds))
            return path;
    return NULL;
}

bool tn_accesses_show(const TnAccesses *accesses, Habit habit)
{
    return (accesses->habits & bit_of((char)habit)) != 0;
}

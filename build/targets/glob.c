#include "build/targets/glob.h"

#include <fnmatch.h>
#include <string.h>

#include "build/scan.h"

#define WILDCARDS "*?["

typedef struct {
    const char *pattern; /* from its first part that has a wildcard */
    const char *prefix;  /* the parts before that */
    size_t base_length;  /* of the folder that is walked, with its slash */
    int most_slashes;
    TnWords *paths;
} Expansion;

bool tn_is_pattern(const char *text)
{
    return strpbrk(text, WILDCARDS) != NULL;
}

static const char *after_folder(const char *path)
{
    const char *slash = strchr(path, '/');

    return slash != NULL ? slash + 1 : NULL;
}

/* Matches `rest` at each depth of `path` that no hidden folder leads to. */
static bool matches_below(const char *rest, const char *path)
{
    for (; path != NULL; path = *path != '.' ? after_folder(path) : NULL)
        if (tn_pattern_matches(rest, path))
            return true;
    return false;
}

bool tn_pattern_matches(const char *pattern, const char *path)
{
    const char *pattern_rest = after_folder(pattern), *path_rest = after_folder(path);

    if (strstr(pattern, "**") == NULL)
        return fnmatch(pattern, path, FNM_PATHNAME | FNM_PERIOD) == 0;
    if (g_str_has_prefix(pattern, "**"))
        return matches_below(pattern + (pattern[2] == '/' ? 3 : 1), path);
    if (pattern_rest == NULL || path_rest == NULL)
        return fnmatch(pattern, path, FNM_PATHNAME | FNM_PERIOD) == 0;

    g_autofree char *pattern_part = g_strndup(pattern, (size_t)(pattern_rest - 1 - pattern));
    g_autofree char *path_part = g_strndup(path, (size_t)(path_rest - 1 - path));
    return fnmatch(pattern_part, path_part, FNM_PERIOD) == 0
        && tn_pattern_matches(pattern_rest, path_rest);
}

static int count_slashes(const char *path)
{
    int count = 0;

    while ((path = after_folder(path)) != NULL)
        count++;
    return count;
}

static bool visit(const char *path, const char *name, bool is_folder, void *data)
{
    const Expansion *expansion = data;
    const char *relative = path + expansion->base_length;

    if (is_folder)
        return name[0] != '.' && count_slashes(relative) < expansion->most_slashes;
    if (tn_pattern_matches(expansion->pattern, relative)) {
        char *match = g_strconcat(expansion->prefix, relative, NULL);

        g_array_append_val(expansion->paths, match);
    }
    return true;
}

void tn_expand_pattern(const char *folder, const char *pattern, TnWords *paths)
{
    const char *slash = memrchr(pattern, '/', strcspn(pattern, WILDCARDS));
    g_autofree char *prefix = g_strndup(pattern, slash != NULL ? (size_t)(slash + 1 - pattern) : 0);
    g_autofree char *base = g_canonicalize_filename(prefix, folder);
    const char *rest = pattern + strlen(prefix);
    Expansion expansion = {rest, prefix, strlen(base) + 1,
                           strstr(rest, "**") != NULL ? G_MAXINT : count_slashes(rest), paths};

    tn_walk(base, visit, &expansion);
    tn_words_sort(paths);
}

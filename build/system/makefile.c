#include "build/system/makefile.h"

#include <string.h>

#include "base/file.h"
#include "base/words.h"

enum {
    LARGEST_MAKEFILE = 16 << 20,
    PATTERN_FLAGS = G_REGEX_RAW | G_REGEX_MULTILINE,
};

static char *read_makefile(const char *folder)
{
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    char *text = NULL;

    for (size_t i = 0; text == NULL && i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);

        text = tn_read_file(path, LARGEST_MAKEFILE, NULL, NULL);
    }
    return text ?: g_strdup("");
}

/* The first group of each match. */
static TnWords *find_all(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, (GRegexCompileFlags)PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    TnWords *found = tn_words_new(NULL);

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        char *group = g_match_info_fetch(match, 1);

        g_array_append_val(found, group);
    }
    return found;
}

static bool is_variable_for(const char *target, const char *name, const char *text)
{
    g_autoptr(TnWords) variable = find_all("^\\$[({](\\w+)[)}]$", target);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *setting = variable->len > 0
        ? g_strdup_printf("^%s[ \t]*[:?]*=[ \t]*%s\\s*$", tn_words_argv(variable)[0], escaped)
        : NULL;

    return setting != NULL
        && g_regex_match_simple(setting, text, (GRegexCompileFlags)PATTERN_FLAGS, 0);
}

bool tn_makefile_needs_removal(const char *folder, const char *path)
{
    g_autofree char *text = read_makefile(folder);
    const char *name = tn_path_within(folder, path);
    g_autoptr(TnWords) targets =
        find_all("^([^\\s:#=]+)[ \t]*:[ \t]*(?:;|(?:#.*)?\r?\n(?:\t.*\n)*?\t).*\\s-o\\s?\\S", text);

    for (const char *const *target = tn_words_argv(targets); *target != NULL; target++)
        if (g_str_equal(*target, name) || is_variable_for(*target, name, text))
            return true;
    return false;
}

char **tn_makefile_outside_folders(const char *folder)
{
    g_autofree char *text = read_makefile(folder);
    g_autoptr(TnWords) names = find_all(
        "(?|(?<![\\w./)}])(\\.\\.(?:/[\\w.-]+)*)|^(?i:vpath|\\w*src\\w*)[ \t]*[:?]*=[ \t]*(/\\S+))",
        text);
    TnWords *folders = tn_words_new(NULL);

    for (const char *const *name = tn_words_argv(names); *name != NULL; name++) {
        g_autofree char *path = g_canonicalize_filename(*name, folder);
        g_autofree char *found =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_path_get_dirname(path) : g_strdup(path);

        if (!g_strv_contains(tn_words_argv(folders), found))
            tn_words_add(folders, found, NULL);
    }
    return (char **)(void *)g_array_free(folders, FALSE);
}

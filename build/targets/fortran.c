#include "build/targets/fortran.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *folder;
    const char *const *include_folders;
    TnFortranUnit *unit;
} FortranScan;

/* A comment, or a continuation mark with the comment lines that may follow it. */
static const char noise[] = "&[ \\t]*(?:!.*)?\\r?\\n(?:[ \\t]*(?:!.*)?\\r?\\n)*(?:[ \\t]*&)?|!.*";

static const char statements[] =
    "(?:^(?:\\xef\\xbb\\xbf)?|;)[ \\t]*(?:"
    "module[ \\t]+(?<module>\\w+)(?=[ \\t\\r]*(?:;|$))"
    "|use(?:[ \\t]*,[ \\t]*non_intrinsic[ \\t]*::|[ \\t]*::|[ \\t])[ \\t]*(?<use>\\w+)"
    "|submodule[ \\t]*\\([ \\t]*(?<ancestor>\\w+)[ \\t]*(?::[ \\t]*(?<parent>\\w+)[ \\t]*)?\\)"
    "[ \\t]*(?<submodule>\\w+)"
    "|#?[ \\t]*include[ \\t]*[\"'](?<include>[^\"'\\n]+))";

static void scan_file(const FortranScan *scan, const char *path);

static bool include_from(const FortranScan *scan, const char *directory, const char *name)
{
    g_autofree char *path =
        strcmp(directory, ".") == 0 ? g_strdup(name) : g_build_filename(directory, name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, scan->folder);
    enum {
        MOST_INCLUDES = 1000 /* for a file that includes itself by ever longer paths */
    };

    if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR))
        return false;
    if (!g_strv_contains(tn_words_argv(scan->unit->includes), path)
        && scan->unit->includes->len < MOST_INCLUDES) {
        tn_words_add(scan->unit->includes, path, NULL);
        scan_file(scan, path);
    }
    return true;
}

static void include(const FortranScan *scan, const char *includer, const char *name)
{
    g_autofree char *beside = g_path_get_dirname(includer);
    bool found = include_from(scan, beside, name);

    for (const char *const *folder = scan->include_folders; !found && *folder != NULL; folder++)
        found = include_from(scan, *folder, name);
}

static char *name_in(const GMatchInfo *match, const char *group)
{
    g_autofree char *name = g_match_info_fetch_named(match, group);

    return name != NULL && *name != '\0' ? g_ascii_strdown(name, -1) : NULL;
}

static void take_statement(const FortranScan *scan, const char *path, const GMatchInfo *match)
{
    g_autofree char *module = name_in(match, "module"), *use = name_in(match, "use");
    g_autofree char *ancestor = name_in(match, "ancestor"), *parent = name_in(match, "parent");
    g_autofree char *submodule = name_in(match, "submodule");
    g_autofree char *included = g_match_info_fetch_named(match, "include");

    tn_words_add(scan->unit->provides, module, NULL);
    tn_words_add(scan->unit->uses, use, NULL);
    if (submodule != NULL) {
        tn_words_printf(scan->unit->provides, "%s@%s", ancestor, submodule);
        tn_words_printf(scan->unit->uses, "%s@%s", ancestor, parent ?: "");
    }
    if (included != NULL && *included != '\0')
        include(scan, path, included);
}

static void scan_file(const FortranScan *scan, const char *path)
{
    static GRegex *noise_pattern, *statement_pattern;
    g_autofree char *absolute = g_canonicalize_filename(path, scan->folder);
    g_autofree char *text = NULL, *code = NULL;
    g_autoptr(GMatchInfo) match = NULL;

    if (noise_pattern == NULL) {
        noise_pattern = g_regex_new(noise, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
        statement_pattern = g_regex_new(
            statements, G_REGEX_RAW | G_REGEX_OPTIMIZE | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0,
            NULL);
    }
    if (!g_file_get_contents(absolute, &text, NULL, NULL))
        return;
    code = g_regex_replace_literal(noise_pattern, text, -1, 0, "", 0, NULL);
    for (g_regex_match(statement_pattern, code ?: text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        take_statement(scan, path, match);
}

TnFortranUnit *tn_fortran_scan(const char *folder, const char *source,
                               const char *const *include_folders)
{
    TnFortranUnit *unit = g_new(TnFortranUnit, 1);

    *unit = (TnFortranUnit){tn_words_new(NULL), tn_words_new(NULL), tn_words_new(NULL)};
    scan_file(&(FortranScan){folder, include_folders, unit}, source);
    return unit;
}

void tn_fortran_unit_free(TnFortranUnit *unit)
{
    g_array_unref(unit->provides);
    g_array_unref(unit->uses);
    g_array_unref(unit->includes);
    g_free(unit);
}

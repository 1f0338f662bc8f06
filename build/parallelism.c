#include "build/parallelism.h"

#include <string.h>

#include "base/file.h"
#include "build/scan.h"

enum {
    LARGEST_SOURCE = 64 << 20
};

/* One group for each kind of line. A comment's text never begins its line in one of these ways,
 * unless it is in a block comment, which the last alternative passes over. */
static const char lines_that_count[] =
    "^[ \\t]*(?:"
    "(?<mpif>(?:#[ \\t]*)?(?i:include)[ \\t]*[\"'<]mpif\\.h)"
    "|(?<mpi>#[ \\t]*include[ \\t]*[<\"](?:[\\w/]*/)?mpi\\.h"
    "|(?i:use(?:[ \\t]+|[ \\t]*(?:,[ \\t]*\\w+[ \\t]*)?::[ \\t]*)mpi(?:_f08)?\\b))"
    "|(?<openmp>#[ \\t]*(?:pragma[ \\t]+omp\\b|include[ \\t]*[<\"]omp\\.h)|(?i:[!c*]\\$omp\\b"
    "|(?:!\\$[ \\t]+)?(?:use\\b[\\w \\t,:]*\\bomp_lib|include[ \\t]*[\"']omp_lib)))"
    "|#[ \\t]*(?:(?<condition>if.*)|(?<end>endif))"
    "|/\\*(?s:.*?)\\*/)";

typedef struct {
    GRegex *regex;
    TnParallelism found;
} ParallelismSearch;

static bool has_group(const GMatchInfo *match, const char *name)
{
    int start = -1;

    return g_match_info_fetch_named_pos(match, name, &start, NULL) && start >= 0;
}

/* Not a header's guard, as in #ifndef MPI_TOOLS_H, nor #ifndef NO_MPI. */
static bool asks_for_mpi(const GMatchInfo *match)
{
    g_autofree char *condition = g_match_info_fetch_named(match, "condition");

    return g_regex_match_simple("^if(def)?\\b[^!]*(?<![A-Z])MPI(?![A-Z])", condition, G_REGEX_RAW,
                                0);
}

static void search_text(ParallelismSearch *search, const char *text)
{
    TnParallelism *found = &search->found;
    g_autoptr(GMatchInfo) match = NULL;
    int optional_depth = 0; /* of conditions, from the outermost that asks for MPI */

    for (g_regex_match(search->regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        if (has_group(match, "condition") && (optional_depth > 0 || asks_for_mpi(match)))
            optional_depth++;
        if (has_group(match, "end") && optional_depth > 0)
            optional_depth--;
        if (has_group(match, "mpi") || has_group(match, "mpif"))
            found->mpi = MAX(found->mpi, optional_depth > 0 ? TN_MPI_OPTIONAL : TN_MPI_USED);
        found->mpif_h = found->mpif_h || has_group(match, "mpif");
        found->openmp = found->openmp || has_group(match, "openmp");
    }
}

static bool search_file(const char *path, const char *name, bool is_folder, void *data)
{
    const char *language = tn_source_language(name);
    bool is_native = language != NULL ? strcmp(language, "java") != 0 : tn_is_header(name);
    g_autofree char *text = is_native && name[0] != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR)
        ? tn_read_file(path, LARGEST_SOURCE, NULL, NULL)
        : NULL;

    if (text != NULL)
        search_text(data, text);
    return name[0] != '.';
}

TnParallelism tn_find_parallelism(const char *folder)
{
    g_autoptr(GRegex) regex =
        g_regex_new(lines_that_count, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    ParallelismSearch search = {regex};

    tn_walk(folder, search_file, &search);
    return search.found;
}

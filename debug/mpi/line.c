#include "debug/mpi/line.h"

#include <string.h>

typedef struct {
    const TnTarget *target;
    char *prefix;
    GPtrArray *words; /* as a shell reads them, quotes and all */
} LauncherLine;

static void add_shell_words(LauncherLine *line, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "((?:[^\\s'\"\\\\]++|\\\\.|'[^']*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|\\S)++)", text,
        G_REGEX_RAW | G_REGEX_DOTALL, 0);

    for (guint i = 1; i < g_strv_length(parts); i += 2)
        g_ptr_array_add(line->words, g_strdup(parts[i]));
}

static char *word_at(const LauncherLine *line, guint index)
{
    return g_shell_unquote(line->words->pdata[index], NULL) ?: g_strdup("");
}

static bool word_matches(const LauncherLine *line, guint index, const char *pattern)
{
    g_autofree char *word = word_at(line, index);

    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

static char *program_at(const LauncherLine *line, guint index)
{
    g_autofree char *word = word_at(line, index);

    if (line->target->request->host != NULL)
        return *word != '-' && strchr(word, '/') != NULL ? g_steal_pointer(&word) : NULL;
    return *word != '-' ? tn_target_find_program(line->target, word, NULL) : NULL;
}

/* Launchers have hundreds of options, and a value may name a program too: `--map-by node`. */
static bool may_be_a_value(const LauncherLine *line, guint index)
{
    return (index > 0 && word_matches(line, index - 1, "^-[^=]*$")
            && !word_matches(line, index, "/"))
        || (index > 1 && word_matches(line, index - 2, "^--?(g?env|\\w*mca)$"));
}

static void wrap(LauncherLine *line, guint index, const char *program)
{
    g_autofree char *quoted = g_shell_quote(program);

    g_free(line->words->pdata[index]);
    line->words->pdata[index] = g_strjoin(" ", line->prefix, quoted, NULL);
}

static bool wrap_part(LauncherLine *line, guint first, guint end, GError **error)
{
    for (int doubtful = 0; doubtful <= 1; doubtful++) {
        for (guint i = first; i < end; i++) {
            g_autofree char *program =
                doubtful || !may_be_a_value(line, i) ? program_at(line, i) : NULL;

            if (program != NULL) {
                wrap(line, i, program);
                return true;
            }
        }
    }

    g_autoptr(GString) part = g_string_new(NULL);

    for (guint i = first; i < end; i++)
        g_string_append_printf(part, " %s", (const char *)line->words->pdata[i]);
    return tn_fail_as(error, TN_ERROR_NOT_FOUND,
                      "no program is found in this part of the job's line:%s\n"
                      "A `:` separates the programs of a job. Build this one, or check its path.",
                      part->str);
}

/* The line may begin with assignments, or with commands such as `nice`. */
static guint after_launcher(const LauncherLine *line, guint end)
{
    for (guint i = 0; i < end; i++) {
        if (word_matches(line, i, "(^|/)(mpirun|mpiexec|orterun|prterun|srun)[^/=]*$"))
            return i + 1;
    }
    return 1;
}

bool tn_job_line(const TnTarget *target, const char *const *prefix, TnWords *argv, GError **error)
{
    g_autofree char *joined = tn_shell_join(prefix);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    LauncherLine line = {target, joined, words};

    add_shell_words(&line, target->request->mpi);

    guint own = words->len;

    for (const char *const *word = target->request->command; *word != NULL; word++)
        g_ptr_array_add(words, g_shell_quote(*word));
    for (guint first = after_launcher(&line, own), end; first < words->len; first = end + 1) {
        for (end = first; end < words->len && !word_matches(&line, end, "^:$");)
            end++;
        if (first <= own && own < end)
            wrap(&line, own, target->remote_program ?: target->program);
        else if (!wrap_part(&line, first, end, error))
            return false;
    }
    g_ptr_array_add(words, NULL);

    g_autofree char *text = g_strjoinv(" ", (char **)words->pdata);

    tn_words_add_launcher(argv, text);
    return true;
}

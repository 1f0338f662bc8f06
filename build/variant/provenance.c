#include "build/variant/provenance.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/process.h"
#include "build/scan.h"
#include "build/system/makefile.h"

enum {
    MOST_FILES_OUTSIDE = 100000,
};

struct TnProvenance {
    char *folder;
    const TnCompiler *compiler;
    GHashTable *sources;    /* base names */
    GHashTable *checked_in; /* relative paths */
    bool looked_outside;
    guint files_left;
};

TnProvenance *tn_provenance_new(const char *folder, const TnCompiler *compiler)
{
    TnProvenance *provenance = g_new0(TnProvenance, 1);

    provenance->folder = g_strdup(folder);
    provenance->compiler = compiler;
    return provenance;
}

void tn_provenance_free(TnProvenance *provenance)
{
    g_clear_pointer(&provenance->sources, g_hash_table_unref);
    g_clear_pointer(&provenance->checked_in, g_hash_table_unref);
    g_free(provenance->folder);
    g_free(provenance);
}

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool is_checked_in(TnProvenance *provenance, const char *path)
{
    if (provenance->checked_in == NULL) {
        const char *const argv[] = {"git", "-c", "core.quotePath=off", "ls-files", NULL};
        g_autofree char *names = tn_run_for_output(&(TnSpawn){argv, provenance->folder}, NULL);

        provenance->checked_in = new_set();
        for (char *rest = names; rest != NULL;)
            g_hash_table_add(provenance->checked_in, g_strdup(strsep(&rest, "\n")));
    }
    return g_hash_table_contains(provenance->checked_in, tn_path_within(provenance->folder, path));
}

static char *stem_of(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot != NULL ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
}

/* make removes the C that it had from lex and yacc. */
static bool note_source(const char *path, const char *name, bool is_folder, void *data)
{
    TnProvenance *provenance = data;
    g_autofree char *stem = stem_of(name);

    if (!is_folder && tn_source_language(name) != NULL)
        g_hash_table_add(provenance->sources, g_strdup(name));
    if (g_str_has_suffix(name, ".l") || g_str_has_suffix(name, ".y"))
        g_hash_table_add(provenance->sources, g_strconcat(stem, ".c", NULL));
    provenance->files_left -= provenance->files_left > 0;
    return provenance->files_left > 0;
}

static GHashTable *sources_of(TnProvenance *provenance)
{
    if (provenance->sources == NULL) {
        provenance->sources = new_set();
        provenance->files_left = G_MAXUINT;
        tn_walk(provenance->folder, note_source, provenance);
    }
    return provenance->sources;
}

/* The project may be a build folder, apart from its sources. */
static bool has_source(TnProvenance *provenance, const char *name)
{
    if (!g_hash_table_contains(sources_of(provenance), name) && !provenance->looked_outside) {
        g_auto(GStrv) folders = tn_makefile_outside_folders(provenance->folder);

        provenance->looked_outside = true;
        provenance->files_left = MOST_FILES_OUTSIDE;
        for (char **folder = folders; *folder != NULL; folder++)
            tn_walk(*folder, note_source, provenance);
    }
    return g_hash_table_contains(provenance->sources, name);
}

static bool is_named_after(const char *path, const char *source)
{
    g_autofree char *stem = stem_of(source);

    return strstr(strrchr(path, '/'), stem) != NULL;
}

/* An assembler leaves no source's name, and bitcode has none where it could be read. */
static bool has_unnamed_source(TnProvenance *provenance, const char *path, bool is_elf)
{
    GHashTableIter each;
    void *source;

    for (g_hash_table_iter_init(&each, sources_of(provenance));
         g_hash_table_iter_next(&each, &source, NULL);)
        if ((!is_elf || g_strcmp0(tn_source_language(source), "assembler") == 0)
            && is_named_after(path, source))
            return true;
    return false;
}

static bool is_project_object(TnProvenance *provenance, const char *path, const TnMarks *marks)
{
    if (g_regex_match_simple("/CMakeFiles/[^/]+\\.dir/|\\.p/[^/]+$|\\.[gp]ch$", path, G_REGEX_RAW,
                             0))
        return true;
    for (guint i = 0; i < marks->sources->len; i++)
        if (is_named_after(path, marks->sources->pdata[i])
            && has_source(provenance, marks->sources->pdata[i]))
            return true;
    return marks->sources->len == 0 && has_unnamed_source(provenance, path, marks->is_elf);
}

/* The C library's start-up code brings names of its own into a program. */
static bool is_project_link(TnProvenance *provenance, TnOutputKind kind, const TnMarks *marks)
{
    guint found = 0;

    for (guint i = 0; i < marks->sources->len; i++)
        found += has_source(provenance, marks->sources->pdata[i]);
    if (kind == TN_OUTPUT_ARCHIVE)
        return found > 0 && found == marks->sources->len;
    if (found > 0 || marks->names_units)
        return found > 0;
    return provenance->compiler != NULL
        && strstr(marks->compilers, provenance->compiler->version) != NULL;
}

bool tn_provenance_is_product(TnProvenance *provenance, const char *path)
{
    struct stat status;
    TnOutputKind kind;

    if (stat(path, &status) != 0 || !(status.st_mode & S_IWUSR) || !tn_sniff_product(path, &kind))
        return false;

    g_auto(TnMarks) marks = tn_read_marks(path);
    return (kind == TN_OUTPUT_OBJECT ? is_project_object(provenance, path, &marks)
                                     : is_project_link(provenance, kind, &marks))
        && !is_checked_in(provenance, path);
}

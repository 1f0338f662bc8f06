/* GCC names a counts file after the way in which the object's path was spelled, by rules that
 * changed in versions 8, 9 and 11. An instrumented object holds the name, so that is read. */
#include "fdo/gcda/units.h"

#include "base/file.h"

#include <string.h>

#define COUNTS_SUFFIX ".gcda"
#define NOTES_SUFFIX ".gcno"

typedef struct {
    const char *root, *project, *destination;
    char *prefix;           /* the counts folder and a slash */
    GHashTable *names;      /* a set of the counts files, without prefix and suffix */
    GHashTable *candidates; /* a set of the notes files that are in the tree */
} NotesSearch;

static void unit_free(void *pointer)
{
    TnUnitNotes *unit = pointer;

    g_free(unit->counts_path);
    tn_notes_free(unit->notes);
    g_free(unit);
}

static bool find_names(NotesSearch *search, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = tn_map_file(path, error);

    if (file == NULL)
        return false;

    const char *next = g_mapped_file_get_contents(file);
    const char *end = next + g_mapped_file_get_length(file);
    size_t prefix_length = strlen(search->prefix);

    while (next < end
           && (next = memmem(next, (size_t)(end - next), search->prefix, prefix_length)) != NULL) {
        next += prefix_length;

        g_autofree char *name = g_strndup(next, strnlen(next, (size_t)(end - next)));

        if (g_str_has_suffix(name, COUNTS_SUFFIX))
            g_hash_table_add(search->names, g_strndup(name, strlen(name) - strlen(COUNTS_SUFFIX)));
    }
    return true;
}

static char *without_extension(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot != NULL && strchr(dot, '/') == NULL ? g_strndup(path, (size_t)(dot - path))
                                                   : g_strdup(path);
}

/* Returns the notes file if it exists. The result belongs to the search. */
static const char *note_candidate(NotesSearch *search, const char *folder, const char *stem)
{
    g_autofree char *name = g_strconcat(stem, NOTES_SUFFIX, NULL);
    g_autofree char *whole = g_canonicalize_filename(name, folder);
    g_autofree char *path = g_strconcat(search->root, whole, NULL);

    if (!g_hash_table_contains(search->candidates, path)
        && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_hash_table_add(search->candidates, g_strdup(path));
    return g_hash_table_lookup(search->candidates, path);
}

/* A command that also links puts its notes in OUTPUT-SOURCE from GCC 11 on, and before that in
 * SOURCE in its own folder. */
static void find_candidates(NotesSearch *search, const TnOutput *output)
{
    g_autofree char *stem = without_extension(output->path);
    g_autofree char *folder = g_path_get_dirname(output->path);

    note_candidate(search, folder, stem);
    for (char **source = output->sources;
         output->kind != TN_OUTPUT_OBJECT && source != NULL && *source != NULL; source++) {
        g_autofree char *source_folder = g_path_get_dirname(*source);
        g_autofree char *source_name = g_path_get_basename(*source);
        g_autofree char *source_stem = without_extension(source_name);
        g_autofree char *joined = g_strconcat(output->path, "-", source_stem, NULL);

        note_candidate(search, folder, joined);
        note_candidate(search, folder, source_stem);
        note_candidate(search, source_folder, source_stem);
        note_candidate(search, search->project, source_stem);
    }
}

static char *unmangle(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, strchr(name, '/') != NULL ? "/" : "#", -1);

    for (char **part = parts; *part != NULL; part++)
        if (g_str_equal(*part, "^")) {
            g_free(*part);
            *part = g_strdup("..");
        }
    return g_strjoinv("/", parts);
}

/* Up to GCC 8 a name is relative to wherever the compiler ran, and units may share one. */
static GPtrArray *notes_of(NotesSearch *search, const char *name)
{
    g_autofree char *stem = unmangle(name);
    g_autofree char *rooted = g_canonicalize_filename(stem, "/");
    g_autofree char *ending = g_strconcat(rooted, NOTES_SUFFIX, NULL);
    const char *exact = note_candidate(search, search->project, stem);
    GPtrArray *found = g_ptr_array_new();
    GHashTableIter iterator;
    void *path = NULL;

    g_hash_table_iter_init(&iterator, search->candidates);
    while (exact == NULL && g_hash_table_iter_next(&iterator, &path, NULL))
        if (g_str_has_suffix(path, ending))
            g_ptr_array_add(found, path);
    if (exact != NULL)
        g_ptr_array_add(found, (void *)exact);
    return found;
}

static bool add_unit(NotesSearch *search, const char *name, GPtrArray *units, GError **error)
{
    g_autoptr(GPtrArray) paths = notes_of(search, name);
    g_autofree char *spelled = g_strconcat(search->prefix, name, COUNTS_SUFFIX, NULL);
    g_autofree char *counts_path = g_canonicalize_filename(spelled, NULL);

    /* Counts that two units share would mislead one, and `-o ../x.o` can lead out of the folder. */
    if (paths->len != 1 || !g_str_has_prefix(counts_path, search->prefix))
        return true;

    TnNotes *notes = tn_notes_read(paths->pdata[0], error);

    if (notes == NULL)
        return false;

    TnUnitNotes *unit = g_new(TnUnitNotes, 1);

    *unit = (TnUnitNotes){
        g_build_filename(search->destination, counts_path + strlen(search->prefix), NULL), notes};
    g_ptr_array_add(units, unit);
    return true;
}

static bool read_units(NotesSearch *search, const TnBuildResult *build, GPtrArray *units,
                       GError **error)
{
    for (guint i = 0; i < build->outputs->len; i++) {
        const TnOutput *output = build->outputs->pdata[i];
        g_autofree char *path = g_strconcat(search->root, output->path, NULL);

        if (output->compiler == NULL || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        find_candidates(search, output);
        if (!find_names(search, path, error))
            return false;
    }

    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(search->names), (GCompareFunc)strcmp);

    for (const GList *name = names; name != NULL; name = name->next)
        if (!add_unit(search, name->data, units, error))
            return false;
    return units->len > 0
        || tn_fail(error,
                   "the instrumented build left no notes files (%s)\n"
                   "GCC writes them beside each object that it compiles.",
                   NOTES_SUFFIX);
}

GPtrArray *tn_units_collect(const TnBuildResult *build, const char *root, const char *project,
                            const char *counts, const char *destination, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) candidates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *prefix = g_strconcat(counts, "/", NULL);
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(unit_free);
    NotesSearch search = {root, project, destination, prefix, names, candidates};

    return read_units(&search, build, units, error) ? g_steal_pointer(&units) : NULL;
}

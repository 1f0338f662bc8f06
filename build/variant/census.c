#include "build/variant/census.h"

#include <string.h>

#include "base/file.h"
#include "build/scan.h"
#include "build/variant/record.h"

typedef struct {
    TnTree *tree;
    GHashTable *sources;  /* base names of those in the tree; read when first needed */
    GHashTable *compiled; /* base names of those that a shim saw */
} Audit;

static GPtrArray *scan_tree(const TnTree *tree)
{
    g_autofree char *directory = tn_tree_path(tree, tree->directory);
    GPtrArray *paths = tn_scan_for_products(tree->folder);

    if (strcmp(directory, tree->folder) != 0 && tn_tree_show(tree, directory) == directory)
        g_ptr_array_extend_and_steal(paths, tn_scan_for_products(directory));
    for (const char *const *folder = tn_words_argv(tree->other_folders); *folder != NULL; folder++)
        if (!g_str_equal(*folder, directory))
            g_ptr_array_extend_and_steal(paths, tn_scan_for_products(*folder));
    return paths;
}

TnCensus *tn_census_before(TnTree *tree)
{
    TnCensus *census = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) paths = scan_tree(tree);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        TnOutputKind kind;

        if (tn_ledger_find(tree->ledger, path) != NULL || !tn_sniff_product(path, &kind))
            continue;
        g_hash_table_insert(census, g_strdup(path), g_strdup(tn_stamp(path).text));
        tn_ledger_add_unseen(tree->ledger, path, kind, TN_ORIGIN_UNKNOWN, "",
                             g_hash_table_lookup(census, path));
    }
    return census;
}

static bool note_source(const char *path, const char *name, bool is_folder, void *names)
{
    if (!is_folder && tn_source_language(name) != NULL)
        g_hash_table_add(names, g_strdup(name));
    return true;
}

static void read_source_names(Audit *audit, const TnPlan *plan)
{
    const TnLedger *ledger = audit->tree->ledger;

    audit->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    audit->compiled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tn_walk(audit->tree->folder, note_source, audit->sources);
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];
        g_autofree char *why_stale = entry->removed ? NULL : tn_plan_why_stale(plan, entry);
        const char *cursor = entry->record, *source;

        while (!entry->removed && why_stale == NULL
               && (source = tn_record_next(&cursor, "source")) != NULL)
            g_hash_table_add(audit->compiled, g_path_get_basename(source));
    }
}

/* A compiler leaves its source's name in the symbol table. Returns that of a source of the project
 * if the file names some, and a shim saw none of them. */
static char *find_escaped_source(Audit *audit, const TnPlan *plan, const char *path)
{
    g_auto(TnMarks) marks = tn_read_marks(path);
    const GPtrArray *names = marks.sources;
    const char *escaped = NULL;

    if (names->len > 0 && audit->sources == NULL)
        read_source_names(audit, plan);
    for (guint i = 0; i < names->len; i++) {
        if (g_hash_table_contains(audit->compiled, names->pdata[i]))
            return NULL;
        if (escaped == NULL && g_hash_table_contains(audit->sources, names->pdata[i]))
            escaped = names->pdata[i];
    }
    return g_strdup(escaped);
}

/* As after `cc -o app.tmp && mv app.tmp app`. */
static bool follow_move(TnLedger *ledger, const char *path, const char *stamp)
{
    for (guint i = ledger->entries->len; i-- > 0;) {
        TnEntry *entry = ledger->entries->pdata[i];

        if (!entry->removed && strcmp(entry->stamp, stamp) == 0
            && !g_file_test(entry->path, G_FILE_TEST_EXISTS)) {
            tn_ledger_add(ledger, path, entry->record, TN_ORIGIN_RECORDED, stamp);
            tn_ledger_remove(ledger, entry);
            return true;
        }
    }
    return false;
}

static GPtrArray *find_changed(TnTree *tree, TnCensus *before)
{
    GPtrArray *changed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = scan_tree(tree);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const TnEntry *entry = tn_ledger_find(tree->ledger, path);
        const char *known = entry != NULL ? entry->stamp : g_hash_table_lookup(before, path);
        TnStamp stamp = tn_stamp(path);

        if (g_strcmp0(known, stamp.text) != 0 && !follow_move(tree->ledger, path, stamp.text))
            g_ptr_array_add(changed, g_strdup(path));
    }
    return changed;
}

static const TnEntry *find_unknown_family(const TnLedger *ledger)
{
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (tn_entry_exists(entry) && tn_record_is(entry->record, "family", "other"))
            return entry;
    }
    return NULL;
}

static bool check_families(const TnTree *tree, const TnPlan *plan, GError **error)
{
    const TnEntry *entry = find_unknown_family(tree->ledger);

    if (entry == NULL || tn_variant_is_plain(plan->variant))
        return true;
    return tn_fail(error,
                   "%s was made without the flags of \"%s\": %s is neither GCC nor Clang\n"
                   "Choose one of those with --toolchain.",
                   tn_tree_show(tree, entry->path), plan->variant->name ?: _("the variant"),
                   tn_record_value(entry->record, "compiler"));
}

static bool refuse_escapes(const GString *escapes, guint count, GError **error)
{
    tn_fail(error,
            ngettext("%u compile got past tunan, and so did not get its flags or toolchain:%s",
                     "%u compiles got past tunan, and so did not get its flags or toolchain:%s",
                     count),
            count, escapes->str);
    return tn_error_hint(
        error,
        "tunan sees compilers that the build starts on this machine under a usual name "
        "(cc, gcc, g++, clang, gfortran, nvcc, with any target or version). It can't see "
        "into a container, a daemon or another host.\n"
        "Have the build call such a compiler, as with CC=gcc.");
}

bool tn_census_after(TnTree *tree, TnCensus *before, const TnPlan *plan, GError **error)
{
    enum {
        MOST_SHOWN = 5
    };
    g_autoptr(GPtrArray) changed = find_changed(tree, before);
    g_autoptr(GString) escapes = g_string_new(NULL);
    Audit audit = {tree};
    guint count = 0;

    for (guint i = 0; i < changed->len; i++) {
        const char *path = changed->pdata[i];
        TnEntry *entry = tn_ledger_find(tree->ledger, path);
        g_autofree char *source = NULL;
        TnOutputKind kind;

        if (entry != NULL)
            tn_ledger_remove(tree->ledger, entry);
        if (!tn_plan_changes_commands(plan) || !tn_sniff_product(path, &kind))
            continue;
        source = find_escaped_source(&audit, plan, path);
        if (source == NULL)
            tn_ledger_add_unseen(tree->ledger, path, kind, TN_ORIGIN_DERIVED, plan->identity,
                                 tn_stamp(path).text);
        else if (count++ < MOST_SHOWN)
            g_string_append_printf(escapes, _("\n  %s, from %s"), tn_tree_show(tree, path), source);
    }
    g_clear_pointer(&audit.sources, g_hash_table_unref);
    g_clear_pointer(&audit.compiled, g_hash_table_unref);
    return count == 0 ? check_families(tree, plan, error) : refuse_escapes(escapes, count, error);
}

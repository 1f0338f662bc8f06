/* Bringing a remote build's products home. */

#include "build/remote/remote.h"

#include <string.h>

#include "build/scan.h"
#include "build/variant/record.h"

/* Maps each file's name to its kind and mode, as in "f rwxr-xr-x". The host needs no `find`: this
 * is what rsync would copy to a folder that does not exist. */
static GHashTable *list_files(const TnMirror *mirror, GError **error)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *content = g_strconcat(mirror->folder, "/", NULL);
    g_autofree char *from = tn_host_rsync_path(mirror->host, content);
    g_autofree char *nowhere = g_build_filename(mirror->state, "nowhere", NULL);
    g_autoptr(GString) listing = g_string_new(NULL);
    g_auto(GStrv) lines = NULL;

    if (!tn_mirror_rsync(mirror, (const char *[]){"-rlpn", "--out-format=%i %B %n", NULL}, NULL,
                         from, nowhere, listing, error)) {
        g_hash_table_unref(files);
        return NULL;
    }
    lines = g_strsplit(listing->str, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, " ", 3);

        if (g_strv_length(parts) == 3 && strchr(">c", parts[0][0]) != NULL && strlen(parts[0]) > 8
            && parts[0][1] != 'd')
            g_hash_table_insert(files, tn_rsync_unescape(parts[2]),
                                g_strdup_printf("%c %s", parts[0][1], parts[1]));
    }
    return files;
}

static void note_missing(const TnTree *tree, GHashTable *files)
{
    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        TnEntry *entry = tree->ledger->entries->pdata[i];
        const char *name = tn_tree_show(tree, entry->path);

        if (tn_entry_exists(entry) && !g_hash_table_contains(files, name)) {
            entry->stamp = "";
            tree->ledger->changed = true;
        }
    }
    tn_ledger_forget_missing(tree->ledger);
}

static bool is_product(const TnTree *tree, const char *name, const char *description)
{
    g_autofree char *path = tn_tree_path(tree, name);
    const TnEntry *entry = tn_ledger_find(tree->ledger, path);
    bool is_link = description[0] == 'L';

    if (entry != NULL)
        return tn_entry_kind(entry) != TN_OUTPUT_OBJECT;
    if (g_str_has_suffix(name, ".jar") || g_str_has_suffix(name, ".war")
        || (is_link && strstr(name, ".so") != NULL))
        return true;
    if (tree->system == TN_SYSTEM_TARGETS)
        return g_strv_contains(tn_words_argv(tree->declared), name);

    /* A copy of a program. The other systems write scripts and probes of their own. */
    return (tree->system == TN_SYSTEM_MAKE || tree->system == TN_SYSTEM_COMMAND
            || tree->system == TN_SYSTEM_NINJA)
        && !is_link && strlen(description) > 4 && description[4] == 'x'
        && strstr(name, "CMakeFiles/") == NULL && !g_str_has_suffix(name, "config.status");
}

/* So that the next build here remakes them, and the next sync does not send them back. */
static bool mark_as_foreign(const TnTree *tree, const TnWords *names, GHashTable *files,
                            GError **error)
{
    TnLedger *ledger = tree->ledger_here;
    g_autofree char *mark = g_strconcat(TN_FETCHED_MARK, tree->host->name, NULL);

    for (const char *const *name = tn_words_argv(names); *name != NULL; name++) {
        g_autofree char *path = tn_tree_path(tree, *name);
        const TnEntry *there = tn_ledger_find(tree->ledger, path);

        if (*(const char *)g_hash_table_lookup(files, *name) != 'L')
            tn_ledger_add_unseen(ledger, path,
                                 there != NULL ? tn_entry_kind(there) : TN_OUTPUT_PROGRAM,
                                 TN_ORIGIN_DERIVED, "", TN_STAMP_AWAITED)
                ->mark = tn_ledger_keep(ledger, mark);
    }
    return tn_ledger_save(ledger, error);
}

static bool saw_a_compile(const TnLedger *ledger)
{
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (!entry->removed && !tn_record_is(entry->record, "source", ""))
            return true;
    }
    return false;
}

static bool check_for_escapes(const TnTree *tree, const TnPlan *plan, const TnWords *names,
                              GError **error)
{
    if (!tn_plan_changes_commands(plan) || saw_a_compile(tree->ledger))
        return true;
    for (const char *const *name = tn_words_argv(names); *name != NULL; name++) {
        g_autofree char *path = tn_tree_path(tree, *name);
        TnOutputKind kind;

        if (tn_sniff_product(path, &kind))
            return tn_fail(
                error,
                "the compiles of %s on %s got past tunan, and so did not get its flags or "
                "toolchain\nHave the build call its compiler by a usual name, as with CC=gcc.",
                *name, tree->host->name);
    }
    return true;
}

bool tn_remote_fetch_products(TnTree *tree, const TnPlan *plan, GError **error)
{
    const TnMirror *mirror = tree->remote;
    g_autoptr(GHashTable) files = list_files(mirror, error);
    g_autoptr(GHashTable) sources = tn_mirror_sources(mirror);
    g_autofree char *from = tn_host_rsync_path(mirror->host, mirror->folder);
    g_autoptr(TnWords) names = tn_words_new(NULL);
    GHashTableIter each;
    void *name, *description;

    if (files == NULL)
        return false;
    note_missing(tree, files);
    for (g_hash_table_iter_init(&each, files);
         g_hash_table_iter_next(&each, &name, &description);) {
        g_autofree char *path = tn_tree_path(tree, name);

        if ((!g_hash_table_contains(sources, name) || tn_ledger_find(tree->ledger, path) != NULL)
            && is_product(tree, name, description))
            tn_words_add(names, name, NULL);
    }

    /* By checksum: two builds in one second may give one size. */
    return mark_as_foreign(tree, names, files, error)
        && tn_mirror_rsync(mirror, (const char *[]){"-lpcz", "--no-implied-dirs", NULL},
                           tn_words_argv(names), from, tree->folder, NULL, error)
        && check_for_escapes(tree, plan, names, error);
}

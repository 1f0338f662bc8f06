#include "build/variant/store.h"

#include <string.h>

#include "base/file.h"
#include "build/variant/record.h"

static int newest_first(const void *left, const void *right)
{
    return strcmp(tn_stamp(*(char *const *)right).text, tn_stamp(*(char *const *)left).text);
}

static void remove_old_variants(const char *store)
{
    g_autoptr(GPtrArray) folders = tn_list_folder(store, NULL);

    if (folders == NULL || folders->len <= TN_STORE_FOLDERS_KEPT)
        return;
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *name = folders->pdata[i];

        folders->pdata[i] = g_build_filename(store, name, NULL);
    }
    g_ptr_array_sort(folders, newest_first);
    for (guint i = TN_STORE_FOLDERS_KEPT; i < folders->len; i++)
        tn_remove_tree(folders->pdata[i], NULL);
}

static void remove_unused_intermediates(const char *folder, const TnLedger *ledger)
{
    g_autoptr(GPtrArray) names = tn_list_folder(folder, NULL);
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; names != NULL && i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];
        const char *cursor = entry->record, *name;

        while (!entry->removed && (name = tn_record_next(&cursor, "intermediate")) != NULL)
            g_hash_table_add(used, (char *)name);
    }
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);

        if (!g_hash_table_contains(used, names->pdata[i]))
            tn_remove_tree(path, NULL);
    }
}

void tn_store_tidy(const TnTree *tree)
{
    g_autofree char *intermediates = tn_tree_own_path(tree, TN_INTERMEDIATES_FOLDER);
    const TnLedger *ledger = tree->ledger_here ?: tree->ledger;

    if (!tree->in_workspace || tree->remake_all)
        remove_old_variants(tree->store);
    if (ledger != NULL && !ledger->brief)
        remove_unused_intermediates(intermediates, ledger);
}

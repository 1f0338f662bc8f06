#include "build/tree.h"

#include "base/file.h"
#include "build/variant/record.h"

#include <string.h>

char *tn_tree_own_path(const TnTree *tree, const char *name)
{
    return g_build_filename(tree->own_folder, name, NULL);
}

char *tn_tree_path(const TnTree *tree, const char *name)
{
    return g_canonicalize_filename(name, tree->folder);
}

bool tn_tree_has(const TnTree *tree, const char *name)
{
    g_autofree char *path = tn_tree_path(tree, name);

    return g_file_test(path, G_FILE_TEST_EXISTS);
}

const char *tn_tree_show(const TnTree *tree, const char *path)
{
    return tn_path_within(tree->folder, path);
}

static const char *last_compiler(const TnLedger *ledger)
{
    for (guint i = ledger->entries->len; i-- > 0;) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (!entry->removed && tn_record_is(entry->record, "toolchain", "")
            && g_str_has_prefix(tn_record_value(entry->record, "step"), "compile")
            && (tn_record_is(entry->record, "language", "c")
                || tn_record_is(entry->record, "language", "c++")))
            return tn_record_value(entry->record, "requested");
    }
    return NULL;
}

const TnCompiler *tn_tree_usual_compiler(const TnTree *tree)
{
    const char *program = tree->toolchain != NULL ? tree->toolchain->cc : NULL;

    for (guint i = tree->variables->len; program == NULL && i-- > 0;)
        if (g_str_has_prefix(tn_words_argv(tree->variables)[i], "CC="))
            program = tn_words_argv(tree->variables)[i] + strlen("CC=");
    program = program ?: last_compiler(tree->ledger);
    if (program == NULL && tree->host == NULL)
        program = g_getenv("CC");
    return tn_compiler_probe_on(tree->host, program ?: "cc", NULL);
}

bool tn_hint_build_command(GError **error)
{
    return tn_error_hint(
        error, "Or say how it is built: `tunan build -- COMMAND`, or `tunan fdo --build COMMAND`.");
}

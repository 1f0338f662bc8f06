/* compile_commands.json, for clangd and its kin. */

#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "build/build.h"
#include "build/tree.h"
#include "build/variant/record.h"

static bool is_other_source(const char *argument, const char *source, char **sources)
{
    g_autofree char *name = g_path_get_basename(argument);

    for (; *sources != NULL && argument[0] != '-'; sources++)
        if (*sources != source && g_str_has_suffix(*sources, name)
            && !g_str_has_suffix(source, name))
            return true;
    return false;
}

/* An editor wants a command with one source, whatever the build did. */
static json_t *describe(const TnEntry *entry, const char *source, char **sources)
{
    json_t *arguments = json_array();
    const char *cursor = entry->record, *argument;

    while ((argument = tn_record_next(&cursor, "argument")) != NULL)
        if (strcmp(argument, "-fdiagnostics-color=always") != 0
            && (sources[1] == NULL || !is_other_source(argument, source, sources)))
            json_array_append_new(arguments, tn_json_text(argument));
    return json_pack(
        "{so so so so}", "directory", tn_json_text(tn_record_value(entry->record, "directory")),
        "file", tn_json_text(source), "output", tn_json_text(entry->path), "arguments", arguments);
}

static void append_entry(GString *text, const TnEntry *entry)
{
    g_auto(GStrv) sources = tn_record_values(entry->record, "source");

    for (char **source = sources; *source != NULL; source++) {
        g_autoptr(json_t) command = describe(entry, *source, sources);
        g_autofree char *line = json_dumps(command, 0);

        g_string_append(text, text->len > 0 ? ",\n" : "[\n");
        g_string_append(text, line);
    }
}

/* The same whatever the order of the entries, which changes as outputs are remade. */
static guint64 digest_commands(const TnLedger *ledger)
{
    guint64 sum = 0;

    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];
        const char *cursor = entry->record, *argument;
        guint64 digest = g_str_hash(entry->path);

        if (entry->removed || tn_record_next(&cursor, "source") == NULL)
            continue;
        while ((argument = tn_record_next(&cursor, "argument")) != NULL)
            digest = (digest ^ g_str_hash(argument)) * 0x100000001b3U;
        sum += digest;
    }
    return sum;
}

/* The note holds the stamp of the file as tunan wrote it, and the digest of its commands. */
static bool write_if_changed(const TnTree *tree, GError **error)
{
    g_autofree char *path = tn_tree_path(tree, "compile_commands.json");
    g_autofree char *note_path = tn_tree_own_path(tree, "compile-commands");
    guint64 digest = digest_commands(tree->ledger);
    TnStamp stamp = tn_stamp(path);
    g_autofree char *note = g_strdup_printf("%s %" G_GUINT64_FORMAT, stamp.text, digest);
    g_autofree char *last = tn_read_file(note_path, 4096, NULL, NULL) ?: g_strdup("");
    g_autoptr(GString) text = g_string_new(NULL);

    if (digest == 0 || strcmp(note, last) == 0 || !g_str_has_prefix(last, stamp.text)
        || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return true;
    for (guint i = 0; i < tree->ledger->entries->len; i++)
        if (!((TnEntry *)tree->ledger->entries->pdata[i])->removed)
            append_entry(text, tree->ledger->entries->pdata[i]);
    g_string_append(text, "\n]\n");
    if (!tn_write_file(path, text->str, text->len, error))
        return false;
    g_free(note);
    note = g_strdup_printf("%s %" G_GUINT64_FORMAT, tn_stamp(path).text, digest);
    return tn_write_file(note_path, note, strlen(note), error);
}

bool tn_tree_write_compile_commands(TnTree *tree, GError **error)
{
    if (tree->ledger->brief && !tree->commands_differ && tn_tree_has(tree, "compile_commands.json"))
        return true;
    tn_ledger_complete(&tree->ledger);
    return write_if_changed(tree, error);
}

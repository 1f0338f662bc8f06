#include "build/variant/journal.h"

#include <string.h>

#include "base/process.h"
#include "base/secret/secrets.h"
#include "build/variant/record.h"

static char *copy_unless_empty(const char *text)
{
    return *text != '\0' ? g_strdup(text) : NULL;
}

void tn_build_result_list_outputs(TnBuildResult *result, const TnLedger *ledger)
{
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];
        const char *family;
        TnOutput *output;

        if (!tn_entry_exists(entry) || entry->why_stale != NULL)
            continue;
        family = tn_record_value(entry->record, "family");
        output = g_new(TnOutput, 1);
        *output = (TnOutput){
            .kind = tn_entry_kind(entry),
            .path = g_strdup(entry->path),
            .compiler = copy_unless_empty(tn_record_value(entry->record, "compiler")),
            .family = strcmp(family, "gcc") == 0 ? TN_COMPILER_GCC
                : strcmp(family, "clang") == 0   ? TN_COMPILER_CLANG
                                                 : TN_COMPILER_OTHER,
            .sources = tn_record_values(entry->record, "source"),
        };
        g_ptr_array_add(result->outputs, output);
    }
}

static char *join_values(const char *record, const char *key)
{
    g_auto(GStrv) values = tn_record_values(record, key);

    return values[0] != NULL ? tn_shell_join(TN_STRV(values)) : NULL;
}

static void add_step(TnBuildResult *result, const char *record)
{
    const char *name = tn_record_value(record, "step");
    g_auto(GStrv) sources = tn_record_values(record, "source");
    TnBuildStep *step = g_new(TnBuildStep, 1);

    *step = (TnBuildStep){
        .kind = (g_str_has_prefix(name, "compile") ? TN_STEP_COMPILE : 0)
            | (g_str_has_suffix(name, "link") ? TN_STEP_LINK : 0)
            | (strcmp(name, "gather") == 0 ? TN_STEP_ARCHIVE : 0),
        .output = g_strdup(tn_record_value(record, "output")),
        .source = g_strdup(sources[0]),
        .command = join_values(record, "argument") ?: g_strdup(""),
        .fallback = join_values(record, "fallback"),
        .started = g_ascii_strtoll(tn_record_value(record, "started"), NULL, 10),
        .duration = g_ascii_strtoll(tn_record_value(record, "duration"), NULL, 10),
        .failed = tn_record_is(record, "event", "failed"),
    };
    g_ptr_array_add(result->steps, step);
    if (step->failed)
        return;
    result->compiled += g_strv_length(sources);
    result->linked += (step->kind & TN_STEP_LINK) != 0;
    result->retried += step->fallback != NULL;
}

/* Stamps begin with a time, whose fraction has a fixed width. */
static bool is_later(const char *stamp, const char *other)
{
    size_t length = strcspn(stamp, "."), other_length = strcspn(other, ".");

    return length != other_length ? length > other_length
                                  : strncmp(stamp, other, strcspn(stamp, ":")) > 0;
}

static const char *find_newer(const char *record, const char *key, const char *stamp)
{
    const char *path;

    while ((path = tn_record_next(&record, key)) != NULL)
        if (is_later(tn_stamp(path).text, stamp))
            return path;
    return NULL;
}

/* `stamp` is the output's from before the command. */
static void explain(const TnTree *tree, const TnEntry *old, const char *record, const char *stamp)
{
    const char *verb = tn_record_is(record, "event", "reused") ? _("Put back") : _("Made");
    const char *output = tn_tree_show(tree, tn_record_value(record, "output"));
    const char *newer = find_newer(record, "source", stamp) ?: find_newer(record, "input", stamp);

    if (old != NULL && old->why_stale != NULL)
        tn_emit_note(tree->events, "%s %s: %s", verb, output, old->why_stale);
    else if (tree->system == TN_SYSTEM_TARGETS)
        return;
    else if (*stamp == '\0')
        tn_emit_note(tree->events, "%s %s: it was missing", verb, output);
    else if (newer != NULL)
        tn_emit_note(tree->events, "%s %s: %s changed", verb, output, tn_tree_show(tree, newer));
    else
        tn_emit_note(tree->events, "%s %s: a header or another prerequisite of its rule changed",
                     verb, output);
}

/* Editors compile with these arguments, and an unquoted -DHASH_KEY=long is a part of the source. */
static GString *redact_arguments(const char *record)
{
    GString *bytes = g_string_new(NULL);

    for (const char *field = record; *field != '\0'; field += strlen(field) + 1) {
        bool is_code = g_str_has_prefix(field, "argument=-D") && strchr(field, '"') == NULL;
        g_autofree char *redacted = g_str_has_prefix(field, "argument=")
            ? tn_secrets_redact(tn_secrets(), field, is_code ? TN_SECRETS_LEARNT : TN_SECRETS_ALL)
            : NULL;

        g_string_append_c(g_string_append(bytes, redacted ?: field), '\0');
    }
    return g_string_append_c(bytes, '\0');
}

static void take_outcome(TnTree *tree, const char *record, const char *before,
                         TnBuildResult *result)
{
    const char *output = tn_record_value(record, "output");
    g_autoptr(GString) redacted = redact_arguments(record);
    TnStamp now = tn_stamp(output);

    /* What the build did to it afterwards, such as strip or ranlib, is part of making it. */
    bool restamps = result != NULL && tree->remote == NULL && now.text[0] != '\0';

    tree->commands_differ |= *before == '\0';
    if (tree->explain && result != NULL)
        explain(tree, tn_ledger_find(tree->ledger, output), record, before);
    tn_ledger_add(tree->ledger, output, redacted->str, TN_ORIGIN_RECORDED,
                  restamps ? now.text : tn_record_value(record, "stamp"));
}

/* On a host there is no cheap way to tell, and nothing that no rule makes. */
static TnWords *list_touched(const TnTree *tree, GHashTable *unfinished)
{
    TnWords *paths = tn_words_new(NULL);
    GHashTableIter each;
    void *output, *stamp_before;

    for (g_hash_table_iter_init(&each, unfinished);
         g_hash_table_iter_next(&each, &output, &stamp_before);)
        if (tree->remote != NULL
            || (g_file_test(output, G_FILE_TEST_IS_REGULAR)
                && strcmp(tn_stamp(output).text, stamp_before) != 0))
            tn_words_add(paths, output, NULL);
    return paths;
}

TnWords *tn_journal_apply(TnTree *tree, const char *bytes, size_t size, TnBuildResult *result)
{
    g_autoptr(GHashTable) unfinished = g_hash_table_new(g_str_hash, g_str_equal);
    const char *next = bytes, *record;

    while ((record = tn_record_take(&next, bytes + size)) != NULL) {
        const char *event = tn_record_value(record, "event");
        const char *output = tn_record_value(record, "output");

        if (strcmp(event, "start") == 0) {
            g_hash_table_insert(unfinished, (char *)output,
                                (char *)tn_record_value(record, "stamp"));
            continue;
        }
        if (result != NULL && strcmp(event, "reused") == 0)
            result->reused++;
        else if (result != NULL)
            add_step(result, record);
        if (strcmp(event, "failed") != 0) {
            take_outcome(tree, record, g_hash_table_lookup(unfinished, output) ?: "", result);
            g_hash_table_remove(unfinished, output);
        }
    }
    return list_touched(tree, unfinished);
}

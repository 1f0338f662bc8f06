#include "build/variant/ledger.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/shim/protocol.h"
#include "base/file.h"
#include "build/variant/record.h"

#define FORMAT "1"

static const char end_record[] = "end=yes\0";

static const char *const kind_names[] = {"object", "program", "shared", "archive"};
static const char *const origin_names[] = {"recorded", "derived", "unknown", "stand-in"};

static int index_of(const char *name, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return 0;
}

TnStamp tn_stamp(const char *path)
{
    struct stat status;
    TnStamp stamp = {""};

    if (stat(path, &status) == 0)
        snprintf(stamp.text, sizeof stamp.text, TN_SHIM_STAMP_FORMAT, TN_SHIM_STAMP_FIELDS(status));
    return stamp;
}

TnOutputKind tn_entry_kind(const TnEntry *entry)
{
    return index_of(tn_record_value(entry->record, "kind"), kind_names, G_N_ELEMENTS(kind_names));
}

bool tn_entry_exists(const TnEntry *entry)
{
    return !entry->removed && entry->stamp[0] != '\0';
}

static TnEntry *insert(TnLedger *ledger, TnEntry fields)
{
    TnEntry *old = tn_ledger_find(ledger, fields.path), *entry = g_new(TnEntry, 1);

    *entry = fields;
    if (old != NULL)
        old->removed = true;
    g_hash_table_replace(ledger->by_path, (char *)entry->path, entry);
    g_ptr_array_add(ledger->entries, entry);
    return entry;
}

static void read_entry(TnLedger *ledger, const char *own, const char *record)
{
    const char *mark = tn_record_value(own, "mark"), *flags = tn_record_value(own, "flags");

    insert(ledger,
           (TnEntry){
               .path = tn_record_value(own, "path"),
               .record = record,
               .origin = index_of(tn_record_value(own, "origin"), origin_names,
                                  G_N_ELEMENTS(origin_names)),
               .stamp = tn_record_value(own, "stamp"),
               .mark = *mark != '\0' ? mark : NULL,
               .edited = strchr(flags, 'e') != NULL,
               .aged = strchr(flags, 'a') != NULL,
               .copied = strchr(flags, 'c') != NULL,
               .taken = strchr(flags, 't') != NULL,
           });
}

static void read_entries(TnLedger *ledger, const char *next, const char *end)
{
    const char *header = tn_record_take(&next, end), *own, *record;

    if (header == NULL || !tn_record_is(header, "format", FORMAT))
        return;
    while ((own = tn_record_take(&next, end)) != NULL) {
        if (tn_record_is(own, "end", "yes")) {
            if (next == end)
                ledger->state = tn_record_value(header, "state");
        } else if ((record = tn_record_take(&next, end)) != NULL) {
            read_entry(ledger, own, record);
        }
    }
}

static TnLedger *new_ledger(const char *path)
{
    TnLedger *ledger = g_new0(TnLedger, 1);

    ledger->path = g_strdup(path);
    ledger->entries = g_ptr_array_new_with_free_func(g_free);
    ledger->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    ledger->strings = g_string_chunk_new(65536);
    ledger->buffers = g_ptr_array_new_with_free_func(g_free);
    ledger->state = g_file_test(path, G_FILE_TEST_EXISTS) ? TN_LEDGER_MIXED : "";
    return ledger;
}

TnLedger *tn_ledger_load(const char *path)
{
    TnLedger *ledger = new_ledger(path);
    char *bytes = NULL;
    gsize size = 0;

    if (g_file_get_contents(path, &bytes, &size, NULL)) {
        g_ptr_array_add(ledger->buffers, bytes);
        read_entries(ledger, bytes, bytes + size);
    }
    return ledger;
}

static bool compilers_are_unchanged(const char *header)
{
    const char *compiler;

    while ((compiler = tn_record_next(&header, "compiler")) != NULL)
        if (g_strcmp0(tn_record_next(&header, "stamp"), tn_stamp(compiler).text) != 0)
            return false;
    return true;
}

TnLedger *tn_ledger_load_briefly(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file != NULL ? g_mapped_file_get_length(file) : 0;
    const char *next = size > sizeof end_record ? g_mapped_file_get_contents(file) : NULL;
    const char *header = next != NULL ? tn_record_take(&next, next + size) : NULL;
    TnLedger *ledger;

    /* One that has doubled by additions is due to be written anew. */
    if (header == NULL || !tn_record_is(header, "format", FORMAT)
        || size / 2 >= g_ascii_strtoull(tn_record_value(header, "size"), NULL, 10)
        || memcmp(header + size - sizeof end_record, end_record, sizeof end_record) != 0
        || !compilers_are_unchanged(header))
        return tn_ledger_load(path);
    ledger = new_ledger(path);
    ledger->state = tn_ledger_keep(ledger, tn_record_value(header, "state"));
    ledger->brief = true;
    return ledger;
}

void tn_ledger_complete(TnLedger **ledger)
{
    if ((*ledger)->brief) {
        g_autoptr(TnLedger) brief = *ledger;

        *ledger = tn_ledger_load(brief->path);
    }
}

static void write_entry(GString *bytes, const TnEntry *entry)
{
    char flags[] = {entry->edited ? 'e' : '-', entry->aged ? 'a' : '-', entry->copied ? 'c' : '-',
                    entry->taken ? 't' : '-', 0};

    tn_record_put(bytes, "path", entry->path);
    tn_record_put(bytes, "origin", origin_names[entry->origin]);
    tn_record_put(bytes, "stamp", entry->stamp);
    tn_record_put(bytes, "flags", flags);
    tn_record_put(bytes, "mark", entry->mark);
    tn_record_close(bytes);
    g_string_append_len(bytes, entry->record, (gssize)tn_record_size(entry->record));
}

static void put_compilers(GString *header, const TnLedger *ledger)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];
        const char *compiler = tn_record_value(entry->record, "compiler");

        if (!entry->removed && *compiler != '\0' && g_hash_table_add(seen, (char *)compiler)) {
            tn_record_put(header, "compiler", compiler);
            tn_record_put(header, "stamp", tn_record_value(entry->record, "compiler-stamp"));
        }
    }
}

static bool write_whole(const TnLedger *ledger, GString *entries, GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    g_autofree char *size = g_strdup_printf("%zu", entries->len);

    tn_record_put(header, "format", FORMAT);
    tn_record_put(header, "state", ledger->state);
    if (ledger->settled) {
        tn_record_put(header, "size", size);
        put_compilers(header, ledger);
    }
    tn_record_close(header);
    g_string_prepend_len(entries, header->str, (gssize)header->len);
    return tn_write_file(ledger->path, entries->str, entries->len, error);
}

static bool append(const TnLedger *ledger, const GString *entries, GError **error)
{
    tn_autofd int descriptor = open(ledger->path, O_WRONLY | O_APPEND | O_CLOEXEC);

    return descriptor >= 0
        ? tn_write_all(descriptor, entries->str, entries->len, ledger->path, error)
        : tn_fail_errno(error, "cannot write to %s", ledger->path);
}

bool tn_ledger_save(TnLedger *ledger, GError **error)
{
    g_autoptr(GString) entries = g_string_new(NULL);

    if (!ledger->changed)
        return true;
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (!entry->removed)
            write_entry(entries, entry);
    }
    g_string_append_len(entries, end_record, sizeof end_record);
    ledger->changed =
        !(ledger->brief ? append(ledger, entries, error) : write_whole(ledger, entries, error));
    ledger->settled = false;
    return !ledger->changed;
}

void tn_ledger_free(TnLedger *ledger)
{
    g_hash_table_unref(ledger->by_path);
    g_ptr_array_unref(ledger->entries);
    g_ptr_array_unref(ledger->buffers);
    g_string_chunk_free(ledger->strings);
    g_free(ledger->path);
    g_free(ledger);
}

const char *tn_ledger_keep(TnLedger *ledger, const char *text)
{
    return g_string_chunk_insert(ledger->strings, text);
}

void tn_ledger_set_state(TnLedger *ledger, const char *state)
{
    ledger->changed |= strcmp(ledger->state, state) != 0;
    ledger->state = tn_ledger_keep(ledger, state);
}

TnEntry *tn_ledger_find(const TnLedger *ledger, const char *path)
{
    return g_hash_table_lookup(ledger->by_path, path);
}

TnEntry *tn_ledger_add(TnLedger *ledger, const char *path, const char *record, TnOrigin origin,
                       const char *stamp)
{
    ledger->changed = true;
    return insert(ledger,
                  (TnEntry){
                      .path = tn_ledger_keep(ledger, path),
                      .record = g_string_chunk_insert_len(ledger->strings, record,
                                                          (gssize)tn_record_size(record)),
                      .origin = origin,
                      .stamp = tn_ledger_keep(ledger, stamp),
                      .remade = true,
                  });
}

TnEntry *tn_ledger_add_unseen(TnLedger *ledger, const char *path, TnOutputKind kind,
                              TnOrigin origin, const char *identity, const char *stamp)
{
    g_autoptr(GString) record = g_string_new(NULL);

    tn_record_put(record, "kind", kind_names[kind]);
    tn_record_put(record, "identity", identity);
    tn_record_close(record);
    return tn_ledger_add(ledger, path, record->str, origin, stamp);
}

void tn_ledger_remove(TnLedger *ledger, TnEntry *entry)
{
    if (entry->removed)
        return;
    g_hash_table_remove(ledger->by_path, entry->path);
    entry->removed = true;
    ledger->changed = true;
}

/* An object that make deleted as an intermediate still tells whether its program is stale. */
void tn_ledger_forget_missing(TnLedger *ledger)
{
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = ledger->entries->len; i-- > 0;) {
        TnEntry *entry = ledger->entries->pdata[i];
        const char *cursor = entry->record, *input;

        if (!tn_entry_exists(entry) && !g_hash_table_contains(used, entry->path))
            tn_ledger_remove(ledger, entry);
        while (!entry->removed && (input = tn_record_next(&cursor, "input")) != NULL)
            g_hash_table_add(used, (char *)input);
    }
}

void tn_ledger_refresh(TnLedger *ledger)
{
    bool any_missing = false;

    for (guint i = 0; i < ledger->entries->len; i++) {
        TnEntry *entry = ledger->entries->pdata[i];
        TnStamp stamp;

        if (entry->removed)
            continue;
        stamp = tn_stamp(entry->path);
        any_missing |= stamp.text[0] == '\0';
        if (strcmp(stamp.text, entry->stamp) != 0) {
            entry->edited |= stamp.text[0] != '\0' && strcmp(entry->stamp, TN_STAMP_AWAITED) != 0;
            entry->stamp = tn_ledger_keep(ledger, stamp.text);
            ledger->changed = true;
        }
    }
    if (any_missing)
        tn_ledger_forget_missing(ledger);
}

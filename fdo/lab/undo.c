#include "fdo/lab/undo.h"

#include "base/file.h"
#include "build/build.h"
#include "build/scan.h"
#include "build/variant/record.h"
#include "fdo/lab/accesses.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    LIKE_NAMES = 3, /* the length of the start that temporary names share */
    LARGEST_RECORD = 64 << 20,
};

struct TnUndo {
    TnFileSet *scope;
    char *originals, *log_path, *replaced;
    bool complete;
    int log;
    off_t read; /* how much of the log is in the fields below */
    TnAccesses *accesses;
    GHashTable *name_starts; /* of what was written; NULL until it is needed */
    TnWatch watch;
};

static char *record_path(const char *lab)
{
    return g_build_filename(lab, "undo", NULL);
}

static TnUndo *open_undo(const char *lab, const char *record, GError **error)
{
    g_autoptr(TnUndo) undo = g_new(TnUndo, 1);
    g_autofree char *state = g_path_get_dirname(lab);
    g_auto(GStrv) roots = tn_record_values(record, "root");
    g_auto(GStrv) shared = tn_record_values(record, "shared");

    *undo = (TnUndo){tn_file_set_new(),
                     g_strdup(tn_record_value(record, "originals")),
                     g_build_filename(lab, "undo.log", NULL),
                     tn_replaced_folder(state),
                     tn_record_is(record, "complete", "yes"),
                     .accesses = tn_accesses_new(),
                     .watch = TN_WATCH_TRACED};
    tn_words_extend(undo->scope->roots, TN_STRV(roots));
    tn_words_extend(undo->scope->shared, TN_STRV(shared));
    undo->log = open(undo->log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (undo->log >= 0)
        return g_steal_pointer(&undo);
    tn_fail_errno(error, "cannot open %s", undo->log_path);
    return NULL;
}

TnUndo *tn_undo_begin(const char *lab, const TnFileSet *scope, const char *originals, bool complete,
                      GError **error)
{
    g_autoptr(GString) record = g_string_new(NULL);
    g_autofree char *path = record_path(lab);

    tn_record_put_all(record, "root", tn_words_argv(scope->roots));
    tn_record_put_all(record, "shared", tn_words_argv(scope->shared));
    tn_record_put(record, "originals", originals);
    tn_record_put(record, "complete", complete ? "yes" : "no");
    tn_record_close(record);

    g_autoptr(TnUndo) undo = open_undo(lab, record->str, error);
    if (undo == NULL)
        return NULL;
    if (ftruncate(undo->log, 0) != 0) {
        tn_fail_errno(error, "cannot write in %s", lab);
        return NULL;
    }
    return tn_sync_file_system(lab, error) && tn_write_file(path, record->str, record->len, error)
            && tn_sync(path, error) && tn_sync(lab, error)
        ? g_steal_pointer(&undo)
        : NULL;
}

void tn_undo_free(TnUndo *undo)
{
    tn_close(&undo->log);
    tn_file_set_free(undo->scope);
    tn_accesses_free(undo->accesses);
    g_clear_pointer(&undo->name_starts, g_hash_table_unref);
    g_free(undo->originals);
    g_free(undo->log_path);
    g_free(undo->replaced);
    g_free(undo);
}

const char *tn_undo_log_path(const TnUndo *undo)
{
    return undo->log_path;
}

static void catch_up(TnUndo *undo)
{
    off_t size = lseek(undo->log, 0, SEEK_END) - undo->read;

    if (size <= 0)
        return;

    g_autofree char *bytes = g_malloc0((size_t)size + 1);
    ssize_t got = pread(undo->log, bytes, (size_t)size, undo->read);
    size_t whole =
        tn_accesses_read(undo->accesses, bytes, (size_t)MAX(got, 0), (TnLogPlace){"/", "/", ""});

    for (const char *record = bytes; record < bytes + whole; record += strlen(record) + 1)
        if (record[0] == 'm')
            undo->watch = (TnWatch)record[1];
    undo->read += (off_t)whole;
    g_clear_pointer(&undo->name_starts, g_hash_table_unref);
}

static bool was_written(const TnUndo *undo, const char *path)
{
    return tn_accesses_have(undo->accesses, path, "w");
}

bool tn_undo_note(TnUndo *undo, const GPtrArray *paths, GError **error)
{
    g_autoptr(GString) records = g_string_new(NULL);

    catch_up(undo);
    for (guint i = 0; i < paths->len; i++)
        if (!was_written(undo, paths->pdata[i]))
            g_string_append_printf(records, "%c%s%c", ACCESS_WRITE, (char *)paths->pdata[i], '\0');
    return records->len == 0
        || (tn_write_all(undo->log, records->str, records->len, undo->log_path, error)
            && tn_sync(undo->log_path, error));
}

bool tn_undo_note_folder(TnUndo *undo, const char *path, GError **error)
{
    g_autofree char *record = g_strconcat("f", path, NULL);

    return tn_write_all(undo->log, record, strlen(record) + 1, undo->log_path, error);
}

bool tn_undo_watch(TnUndo *undo, TnWatch watch, GError **error)
{
    catch_up(undo);
    return watch == undo->watch
        || tn_write_all(undo->log, (char[]){'m', (char)watch, '\0'}, 3, undo->log_path, error);
}

static TnFileState original_state(const TnUndo *undo, const char *path)
{
    g_autofree char *original = g_strconcat(undo->originals, path, NULL);

    return tn_file_state(original);
}

/* A folder that was made or renamed accounts for all in it. One that only met `mkdir -p` does not.
 */
static bool is_in_log(const TnUndo *undo, const char *path)
{
    g_autofree char *folder = g_strdup(path);

    for (char *slash; (slash = strrchr(folder, '/')) > folder;) {
        *slash = '\0';
        if (tn_accesses_have(undo->accesses, folder, "f"))
            return true;
        if (was_written(undo, folder) && tn_file_set_holds(undo->scope, folder)
            && (original_state(undo, folder).mode == 0 || tn_file_state(folder).mode == 0))
            return true;
    }
    return tn_accesses_have(undo->accesses, path, "wf");
}

static char *name_start(const char *path)
{
    return g_strndup(path, (size_t)(strrchr(path, '/') - path) + 1 + LIKE_NAMES);
}

static bool is_named_like_a_write(TnUndo *undo, const char *path)
{
    g_autofree char *start = name_start(path);
    GHashTableIter each;
    void *other;

    if (undo->name_starts == NULL) {
        undo->name_starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (g_hash_table_iter_init(&each, undo->accesses->paths);
             g_hash_table_iter_next(&each, &other, NULL);)
            if (was_written(undo, other))
                g_hash_table_add(undo->name_starts, name_start(other));
    }
    return g_hash_table_contains(undo->name_starts, start);
}

static bool is_compiled(const TnUndo *undo, const char *path)
{
    g_autofree char *original = g_strconcat(undo->originals, path, NULL);
    const char *file = tn_file_state(path).mode != 0 ? path : original;
    TnOutputKind kind;

    return S_ISREG(tn_file_state(file).mode) && tn_sniff_product(file, &kind);
}

static bool is_likely_ours(TnUndo *undo, const char *path)
{
    bool is_new = original_state(undo, path).mode == 0;

    if (undo->watch == TN_WATCH_TRACED || !undo->complete)
        return false;
    if (is_compiled(undo, path))
        return true;
    if (tn_is_named_as_source(path))
        return is_new && undo->watch == TN_WATCH_ANY;
    if (!is_new)
        return undo->watch == TN_WATCH_ANY && !tn_is_incidental(path);
    return undo->watch != TN_WATCH_REPEAT || is_named_like_a_write(undo, path);
}

static void keep_copy(const TnUndo *undo, const char *path)
{
    const char *project = tn_words_argv(undo->scope->roots)[0];
    g_autofree char *copy = g_build_filename(undo->replaced, tn_path_within(project, path), NULL);

    if (S_ISREG(tn_file_state(path).mode))
        tn_clone_file(path, copy, NULL);
}

bool tn_undo_claims(TnUndo *undo, const char *path)
{
    catch_up(undo);
    if (is_in_log(undo, path))
        return true;
    if (!is_likely_ours(undo, path))
        return false;

    g_autofree char *record = g_strdup_printf("%c%s", ACCESS_WRITE, path);
    keep_copy(undo, path);
    tn_write_all(undo->log, record, strlen(record) + 1, undo->log_path, NULL);
    return true;
}

bool tn_undo_forget(const char *lab, GError **error)
{
    g_autofree char *path = record_path(lab);

    return tn_remove_tree(path, error) && tn_sync(lab, error);
}

bool tn_undo_is_pending(const char *lab)
{
    g_autofree char *path = record_path(lab);

    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Maps the paths that are to be put back to what they held. */
static TnListing *find_claimed(TnUndo *undo)
{
    g_autoptr(TnListing) now = tn_file_set_list(undo->scope, "", NULL);
    g_autoptr(TnListing) before = tn_file_set_list(undo->scope, undo->originals, NULL);
    TnListing *const listings[] = {now, before};
    TnListing *claimed = tn_listing_new();

    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        g_autoptr(GPtrArray) paths = tn_sorted_keys(listings[i]);

        for (guint j = 0; j < paths->len; j++) {
            const char *path = paths->pdata[j];
            const TnFileState *was = g_hash_table_lookup(before, path) ?: &(TnFileState){0};
            const TnFileState *is = g_hash_table_lookup(now, path) ?: &(TnFileState){0};

            if (!tn_file_states_match(was, is) && tn_undo_claims(undo, path))
                tn_listing_put(claimed, path, *was);
        }
    }
    return claimed;
}

/* A link takes no room, of which there may be none. */
static bool put_back(const TnUndo *undo, const char *path, const TnFileState *state, GError **error)
{
    g_autofree char *original = g_strconcat(undo->originals, path, NULL);

    if (S_ISDIR(state->mode))
        return tn_make_folders(path, error);
    return state->mode == 0 || link(original, path) == 0 || tn_clone_file(original, path, error);
}

static bool restore(TnUndo *undo, bool late, GError **error)
{
    g_autoptr(TnListing) claimed = find_claimed(undo);
    g_autoptr(GPtrArray) paths = tn_sorted_keys(claimed);
    bool whole = true;

    for (guint i = paths->len; i-- > 0;) {
        const char *path = paths->pdata[i];
        bool is_source = original_state(undo, path).mode != 0 && tn_is_named_as_source(path);

        if (is_source || (late && !is_compiled(undo, path)))
            keep_copy(undo, path);
        (void)remove(path);
    }
    for (guint i = 0; i < paths->len; i++)
        whole &= put_back(undo, paths->pdata[i], g_hash_table_lookup(claimed, paths->pdata[i]),
                          whole ? error : NULL);
    return whole;
}

bool tn_undo_roll_back(const char *lab, bool late, GError **error)
{
    g_autofree char *path = record_path(lab);

    if (!tn_undo_is_pending(lab))
        return true;

    g_autofree char *record = tn_read_file(path, LARGEST_RECORD, NULL, error);
    g_autoptr(TnUndo) undo = record != NULL ? open_undo(lab, record, error) : NULL;
    if (undo == NULL)
        return false;
    catch_up(undo);
    if (late && undo->watch == TN_WATCH_TRACED)
        undo->watch = TN_WATCH_REPEAT;
    if (!restore(undo, late, error))
        return tn_error_hint(error, "What the folder held is in %s.", undo->originals);
    return tn_sync_file_system(tn_words_argv(undo->scope->roots)[0], error)
        && tn_undo_forget(lab, error);
}

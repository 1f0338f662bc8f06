#include "db/runs.h"

#include "base/file.h"

#include <fcntl.h>
#include <inttypes.h>

enum {
    FLUSH_MILLISECONDS = 1000,
    RUNS_ON_A_PAGE = 500,
};

struct TnRecorder {
    TnDatabase *database;
    int64_t run;
    int lock;
    json_t *pending; /* events not yet written */
    guint timer;
    char *result, *error;
};

/* A live run holds a lock on the byte at its id in this file. The kernel, or the NFS
 * server, drops it when the process dies, which a stored process id could not tell. */
static int open_liveness_file(TnDatabase *database, int flags)
{
    g_autofree char *path = g_strconcat(tn_database_path(database), TN_LIVENESS_SUFFIX, NULL);

    return open(path, flags | O_CLOEXEC, 0600);
}

static struct flock liveness_lock(int64_t run)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = run, .l_len = 1};
}

bool tn_run_is_alive(TnDatabase *database, int64_t run)
{
    tn_autofd int fd = open_liveness_file(database, O_RDONLY);
    struct flock lock = liveness_lock(run);

    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool write_event(TnRecorder *recorder, json_t *event, GError **error)
{
    const char *kind = json_string_value(json_object_get(event, "event"));
    int step = (int)json_integer_value(json_object_get(event, "step"));
    g_autofree char *text = json_dumps(event, JSON_COMPACT);

    if (g_str_equal(kind, tn_event_kind_name(TN_EVENT_STEP_ENDED)))
        return tn_database_execute(
            recorder->database, error,
            "UPDATE steps SET seconds = ?, ok = ? WHERE run = ? AND number = ?", "fiIi",
            json_real_value(json_object_get(event, "seconds")),
            json_is_true(json_object_get(event, "ok")), recorder->run, step);
    if (g_str_equal(kind, tn_event_kind_name(TN_EVENT_STEP_BEGAN))
        && !tn_database_execute(
            recorder->database, error,
            "INSERT INTO steps (run, number, name, title, started) VALUES (?, ?, ?, ?, ?)", "Iissf",
            recorder->run, step, json_string_value(json_object_get(event, "name")),
            json_string_value(json_object_get(event, "text")),
            json_real_value(json_object_get(event, "time"))))
        return false;
    return tn_database_execute(recorder->database, error,
                               "INSERT INTO log (run, event) VALUES (?, ?)", "Is", recorder->run,
                               text);
}

static bool write_pending(TnRecorder *recorder, GError **error)
{
    for (size_t i = 0; i < json_array_size(recorder->pending); i++)
        if (!write_event(recorder, json_array_get(recorder->pending, i), error))
            return false;
    return true;
}

static gboolean flush(void *data)
{
    TnRecorder *recorder = data;
    g_autoptr(TnTransaction) transaction = tn_transaction_begin(recorder->database, NULL);

    if (transaction != NULL && write_pending(recorder, NULL)
        && tn_transaction_commit(transaction, NULL))
        json_array_clear(recorder->pending);
    recorder->timer = 0;
    return G_SOURCE_REMOVE;
}

static void record_event(const TnEvent *event, void *data)
{
    TnRecorder *recorder = data;

    if (event->kind == TN_EVENT_RESULT) {
        g_free(recorder->result);
        recorder->result = json_dumps(event->result, JSON_COMPACT | JSON_ENCODE_ANY);
    } else if (event->kind == TN_EVENT_ERROR) {
        g_free(recorder->error);
        recorder->error = g_strdup(event->text);
    } else if (event->kind != TN_EVENT_PROGRESS) {
        json_array_append_new(recorder->pending, tn_event_to_json(event));
        if (recorder->timer == 0)
            recorder->timer = g_timeout_add(FLUSH_MILLISECONDS, flush, recorder);
    }
}

TnRecorder *tn_recorder_start(TnDatabase *database, TnEvents *events, const char *command,
                              const char *command_line, const char *folder, GError **error)
{
    g_autoptr(TnRecorder) recorder = g_new(TnRecorder, 1);
    g_autoptr(TnTransaction) transaction = tn_transaction_begin(database, error);

    *recorder = (TnRecorder){.database = database,
                             .lock = open_liveness_file(database, O_RDWR | O_CREAT),
                             .pending = json_array()};
    if (transaction == NULL
        || !tn_database_execute(database, error,
                                "INSERT INTO runs (command, command_line, folder, host, started, "
                                "status) VALUES (?, ?, ?, ?, ?, 'running')",
                                "ssssf", command, command_line, folder, g_get_host_name(),
                                (double)g_get_real_time() / G_USEC_PER_SEC))
        return NULL;
    recorder->run = tn_database_last_id(database);

    /* Taken before the commit, so that no reader sees the row without it. */
    struct flock lock = liveness_lock(recorder->run);
    fcntl(recorder->lock, F_OFD_SETLK, &lock);
    if (!tn_transaction_commit(transaction, error))
        return NULL;
    tn_events_subscribe(events, record_event, recorder);
    return g_steal_pointer(&recorder);
}

int64_t tn_recorder_run(const TnRecorder *recorder)
{
    return recorder->run;
}

bool tn_recorder_finish(TnRecorder *recorder, const char *status, int exit_status, GError **error)
{
    g_autoptr(TnTransaction) transaction = tn_transaction_begin(recorder->database, error);

    return transaction != NULL && write_pending(recorder, error)
        && tn_database_execute(recorder->database, error,
                               "UPDATE runs SET finished = ?, status = ?, exit_status = ?, "
                               "error = ?, result = ? WHERE id = ?",
                               "fsissI", (double)g_get_real_time() / G_USEC_PER_SEC, status,
                               exit_status, recorder->error, recorder->result, recorder->run)
        && tn_transaction_commit(transaction, error);
}

void tn_recorder_free(TnRecorder *recorder)
{
    g_clear_handle_id(&recorder->timer, g_source_remove);
    tn_close(&recorder->lock);
    json_decref(recorder->pending);
    g_free(recorder->result);
    g_free(recorder->error);
    g_free(recorder);
}

static json_t *column_to_json(sqlite3_stmt *row, int column)
{
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(row, column));
    default:
        return tn_json_text((const char *)sqlite3_column_text(row, column));
    }
}

static void append_row(sqlite3_stmt *row, void *array)
{
    json_t *object = json_object();

    for (int column = 0; column < sqlite3_column_count(row); column++)
        json_object_set_new(object, sqlite3_column_name(row, column), column_to_json(row, column));
    json_array_append_new(array, object);
}

static void append_document(sqlite3_stmt *row, void *array)
{
    const char *text = (const char *)sqlite3_column_text(row, 0);

    json_array_append_new(array, text != NULL ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL);
}

/* What an FDO run kept, with its interval; null for any other, and for one that timed nothing. */
static json_t *gain_of(const char *result_text)
{
    g_autoptr(json_t) result = result_text != NULL ? json_loads(result_text, 0, NULL) : NULL;
    json_t *kept = json_object_get(result, "kept"), *speedup = json_object_get(result, "speedup");
    json_t *winner = NULL, *candidate;
    size_t i;

    json_array_foreach(json_object_get(result, "candidates"), i, candidate)
        if (json_equal(json_object_get(candidate, "name"), kept))
            winner = candidate;
    if (!json_is_number(speedup) || kept == NULL)
        return json_null();
    return json_pack("{sO sO sO sO}", "kept", kept, "speedup", speedup, "low",
                     json_object_get(winner, "low") ?: speedup, "high",
                     json_object_get(winner, "high") ?: speedup);
}

typedef struct {
    TnDatabase *database;
    json_t *runs;
} RunListing;

/* Liveness is tested while the query holds the database, or a run could finish in between. */
static void append_run(sqlite3_stmt *row, void *data)
{
    const RunListing *listing = data;

    append_row(row, listing->runs);

    json_t *run = json_array_get(listing->runs, json_array_size(listing->runs) - 1);
    json_t *status = json_object_get(run, "status");
    json_object_set_new(run, "gain", gain_of(json_string_value(json_object_get(run, "gain"))));
    if (g_strcmp0(json_string_value(status), "running") == 0
        && !tn_run_is_alive(listing->database, sqlite3_column_int64(row, 0)))
        json_string_set(status, "interrupted");
}

#define STARTED "strftime('%Y-%m-%dT%H:%M:%SZ', started, 'unixepoch') AS started"

static json_t *select_runs(TnDatabase *database, int64_t first, int64_t last, int limit,
                           GError **error)
{
    g_autoptr(json_t) runs = json_array();

    if (!tn_database_query(database, append_run, &(RunListing){database, runs}, error,
                           "SELECT * FROM (SELECT id AS run, command, status, " STARTED
                           ", finished - started AS seconds, command_line, folder, host, "
                           "exit_status, error, CASE command WHEN 'fdo' THEN result END AS gain "
                           "FROM runs WHERE id BETWEEN ? AND ? "
                           "ORDER BY id DESC LIMIT ?) ORDER BY run",
                           "IIi", first, last, limit))
        return NULL;
    return g_steal_pointer(&runs);
}

json_t *tn_runs_list(TnDatabase *database, int limit, GError **error)
{
    return select_runs(database, 0, INT64_MAX, limit, error);
}

static void take_range(sqlite3_stmt *row, void *range)
{
    for (int i = 0; i < 2; i++)
        ((int64_t *)range)[i] = sqlite3_column_int64(row, i);
}

static bool find_range(TnDatabase *database, const char *choice, int64_t after, int limit,
                       int64_t range[2], GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT min(id), max(id) FROM (SELECT id FROM runs WHERE id > ? ORDER BY %s LIMIT ?)",
        choice);

    return tn_database_query(database, take_range, range, error, sql, "Ii", after, limit);
}

bool tn_runs_each(TnDatabase *database, int limit, TnRunFunc on_run, void *data, GError **error)
{
    int64_t all[2] = {0}, page[2] = {0};

    if (!find_range(database, "id DESC", 0, limit, all, error))
        return false;
    for (page[1] = MAX(all[0] - 1, 0); page[1] < all[1];) {
        g_autoptr(json_t) runs = find_range(database, "id", page[1], RUNS_ON_A_PAGE, page, error)
            ? select_runs(database, page[0], MIN(page[1], all[1]), RUNS_ON_A_PAGE, error)
            : NULL;

        if (json_array_size(runs) == 0)
            return runs != NULL;
        for (size_t i = 0; i < json_array_size(runs); i++)
            on_run(json_array_get(runs, i), data);
    }
    return true;
}

json_t *tn_runs_result(TnDatabase *database, int64_t run, const char *folder, GError **error)
{
    g_autoptr(json_t) found = json_array();

    if (!tn_database_query(database, append_document, found, error,
                           "SELECT result FROM runs WHERE id = ? AND folder = ?", "Is", run,
                           folder))
        return NULL;
    return json_incref(json_array_get(found, 0) ?: json_null());
}

json_t *tn_runs_get(TnDatabase *database, int64_t run, GError **error)
{
    g_autoptr(json_t) found = select_runs(database, run, run, 1, error);
    g_autoptr(json_t) steps = json_array();
    g_autoptr(json_t) log = json_array();
    g_autoptr(json_t) result = json_array();

    if (found == NULL
        || !tn_database_query(database, append_row, steps, error,
                              "SELECT number AS step, name, title, " STARTED ", seconds, "
                              "CASE ok WHEN 1 THEN 'done' WHEN 0 THEN 'failed' ELSE 'unfinished' "
                              "END AS status FROM steps WHERE run = ? ORDER BY number",
                              "I", run)
        || !tn_database_query(database, append_document, log, error,
                              "SELECT event FROM log WHERE run = ? ORDER BY id", "I", run)
        || !tn_database_query(database, append_document, result, error,
                              "SELECT result FROM runs WHERE id = ?", "I", run))
        return NULL;
    if (json_array_size(found) == 0) {
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "there is no run %jd\n`tunan history` lists them.",
                   (intmax_t)run);
        return NULL;
    }

    g_autoptr(json_t) details =
        json_pack("{sO sO sO?}", "steps", steps, "log", log, "result", json_array_get(result, 0));
    json_object_update(json_array_get(found, 0), details);
    return json_incref(json_array_get(found, 0));
}

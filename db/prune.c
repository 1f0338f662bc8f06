#include "db/prune.h"

#include "base/interrupt.h"
#include "db/runs.h"

enum {
    /* A transaction is small, so that its journal fits a disk that is nearly full. */
    BATCH_ROWS = 2000,
    ROWS_FOR_A_RUN = 20, /* what its steps and result count as */
    /* A lock has no queue, so others get their turn only in a pause. */
    TURN_MICROSECONDS = 50000,
    PAUSE_MICROSECONDS = 3 * TN_DATABASE_RETRY_MICROSECONDS,
};

typedef struct {
    int64_t run;
    guint64 log_bytes;
    bool whole; /* else only its log goes */
} Victim;

typedef struct {
    TnDatabase *database;
    const TnHistoryBounds *bounds;
    int runs_seen;
    guint64 bytes_seen;
    GArray *victims; /* newest first */
} PruneSurvey;

static const char survey_query[] =
    "SELECT id, status = 'running', started, folder, host,"
    " (SELECT total(length(CAST(event AS BLOB))) FROM log WHERE run = runs.id)"
    " + (SELECT total(length(CAST(command AS BLOB))) FROM build_commands WHERE run = runs.id),"
    " id IN (SELECT max(run) FROM builds WHERE program IS NOT NULL GROUP BY folder, host)"
    " FROM runs ORDER BY id DESC";

/* `tunan run` and `tunan debug` look for it. Another machine's folders can't be seen from here. */
static bool names_last_program(sqlite3_stmt *row)
{
    return sqlite3_column_int(row, 6)
        && (g_file_test((const char *)sqlite3_column_text(row, 3), G_FILE_TEST_EXISTS)
            || g_strcmp0((const char *)sqlite3_column_text(row, 4), g_get_host_name()) != 0);
}

static void judge_run(sqlite3_stmt *row, void *data)
{
    PruneSurvey *survey = data;
    const TnHistoryBounds *bounds = survey->bounds;
    Victim victim = {sqlite3_column_int64(row, 0), (guint64)sqlite3_column_int64(row, 5)};

    if (sqlite3_column_int(row, 1) && tn_run_is_alive(survey->database, victim.run))
        return;
    survey->bytes_seen += victim.log_bytes;

    bool too_many = ++survey->runs_seen > bounds->runs;
    bool loses_log = too_many || survey->bytes_seen > bounds->log_bytes
        || sqlite3_column_int64(row, 2) <= bounds->oldest_log;
    victim.whole = too_many && !names_last_program(row);
    if (victim.whole || (loses_log && victim.log_bytes > 0))
        g_array_append_val(survey->victims, victim);
}

static void take_count(sqlite3_stmt *row, void *count)
{
    *(int64_t *)count = sqlite3_column_int64(row, 0);
}

/* Deletes the latest of a run's rows in TABLE, as many as *ROOM allows, and counts them off it. */
static bool delete_rows(TnDatabase *database, const char *table, int64_t run, int64_t *room,
                        GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "DELETE FROM %s WHERE rowid IN (SELECT rowid FROM %s WHERE run = ? ORDER BY rowid DESC"
        " LIMIT ?)",
        table, table);
    int64_t deleted = 0;
    bool done = tn_database_execute(database, error, sql, "II", run, *room)
        && tn_database_query(database, take_count, &deleted, error, "SELECT changes()", "");

    *room -= deleted;
    return done;
}

static void count_oldest(GArray *victims, TnPruned *pruned)
{
    const Victim *victim = &g_array_index(victims, Victim, victims->len - 1);

    pruned->runs += victim->whole;
    pruned->log_bytes += victim->log_bytes;
    g_array_set_size(victims, victims->len - 1);
}

/* Takes the oldest off VICTIMS. A long log takes many batches. */
static bool remove_batch(TnDatabase *database, GArray *victims, TnPruned *pruned, GError **error)
{
    g_autoptr(TnTransaction) transaction = tn_transaction_begin(database, error);
    TnPruned after = *pruned;

    if (transaction == NULL)
        return false;
    for (int64_t room = BATCH_ROWS; room > 0 && victims->len > 0; room -= ROWS_FOR_A_RUN) {
        const Victim *victim = &g_array_index(victims, Victim, victims->len - 1);

        if (!delete_rows(database, "log", victim->run, &room, error)
            || !delete_rows(database, "build_commands", victim->run, &room, error))
            return false;
        if (room == 0)
            break;
        if (victim->whole
            && !tn_database_execute(database, error, "DELETE FROM runs WHERE id = ?", "I",
                                    victim->run))
            return false;
        count_oldest(victims, &after);
    }
    if (!tn_transaction_commit(transaction, error))
        return false;
    *pruned = after;
    return true;
}

static bool shrink(TnDatabase *database, GError **error)
{
    int64_t free_pages = 0;

    return tn_database_query(database, take_count, &free_pages, error, "PRAGMA freelist_count", "")
        && (free_pages == 0 || tn_database_execute(database, error, "VACUUM", ""));
}

bool tn_history_prune(TnDatabase *database, const TnHistoryBounds *bounds, TnPruned *pruned,
                      GError **error)
{
    g_autoptr(GArray) victims = g_array_new(false, false, sizeof(Victim));

    if (!tn_database_check(database, error)
        || !tn_database_query(database, judge_run,
                              &(PruneSurvey){database, bounds, .victims = victims}, error,
                              survey_query, ""))
        return false;
    for (gint64 began = g_get_monotonic_time(); victims->len > 0;) {
        if (g_get_monotonic_time() - began > TURN_MICROSECONDS) {
            g_usleep(PAUSE_MICROSECONDS);
            began = g_get_monotonic_time();
        }
        if (bounds->dry_run)
            count_oldest(victims, pruned);
        else if (!tn_check_interrupt(error) || !remove_batch(database, victims, pruned, error))
            return false;
    }
    return bounds->dry_run || shrink(database, error);
}

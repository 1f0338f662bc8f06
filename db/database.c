#include "db/database.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum {
    BUSY_SECONDS = 60,
};

static const char damaged[] = N_("It is damaged. Restore it, or move it aside to start anew.");

struct TnDatabase {
    sqlite3 *handle;
    char *path;
};

struct TnTransaction {
    TnDatabase *database;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool fail(TnDatabase *database, GError **error)
{
    tn_fail(error, "%s: %s", database->path, sqlite3_errmsg(database->handle));
    switch (sqlite3_errcode(database->handle)) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return tn_error_hint(error, "%s", _(damaged));
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
        return tn_error_hint(error, "Set TUNAN_HOME to a folder that you can write, with room.");
    case SQLITE_FULL:
    case SQLITE_IOERR: /* as for a quota */
        return tn_error_hint(error, "Make room on its disk, or set TUNAN_HOME to another.");
    default:
        return false;
    }
}

bool tn_database_script(TnDatabase *database, const char *sql, GError **error)
{
    return sqlite3_exec(database->handle, sql, NULL, NULL, NULL) == SQLITE_OK
        || fail(database, error);
}

/* SQLite's own handler comes to sleep for 100 ms, and so misses the pauses of a long job. */
static int wait_for_turn(void *unused, int tries)
{
    g_usleep(TN_DATABASE_RETRY_MICROSECONDS);
    return tries < BUSY_SECONDS * G_USEC_PER_SEC / TN_DATABASE_RETRY_MICROSECONDS;
}

/* SQLite's journal takes the database's permissions. It would take a refused lock for another
 * process's, and wait in vain. */
static bool prepare_file(const char *path, GError **error)
{
    g_autofree char *runs = g_strconcat(path, TN_LIVENESS_SUFFIX, NULL);
    tn_autofd int fd = open(runs, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
    struct stat status;

    if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &lock) != 0 && tn_locks_are_refused(errno))
        return tn_fail_lock(path, error);
    if (stat(path, &status) != 0) {
        tn_autofd int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    } else if (S_ISREG(status.st_mode) && (status.st_mode & 077) != 0) {
        chmod(path, status.st_mode & 0700);
        fchmod(fd, status.st_mode & 0700);
    }
    return true;
}

TnDatabase *tn_database_connect(const char *path, GError **error)
{
    g_autoptr(TnDatabase) database = g_new0(TnDatabase, 1);
    g_autofree char *folder = g_path_get_dirname(path);

    database->path = g_strdup(path);
    if (!tn_make_folders(folder, error)) {
        tn_error_hint(error, "Set TUNAN_HOME to a folder that you can write.");
        return NULL;
    }
    if (!prepare_file(path, error))
        return NULL;
    if (sqlite3_open(path, &database->handle) != SQLITE_OK) {
        fail(database, error);
        return NULL;
    }
    sqlite3_busy_handler(database->handle, wait_for_turn, NULL);
    if (!tn_database_script(database, "PRAGMA foreign_keys = ON", error))
        return NULL;
    return g_steal_pointer(&database);
}

void tn_database_close(TnDatabase *database)
{
    sqlite3_close(database->handle);
    g_free(database->path);
    g_free(database);
}

const char *tn_database_path(const TnDatabase *database)
{
    return database->path;
}

sqlite3 *tn_database_handle(TnDatabase *database)
{
    return database->handle;
}

static void bind_parameters(sqlite3_stmt *statement, const char *types, va_list arguments)
{
    for (int index = 1; *types != '\0'; index++, types++) {
        if (*types == 's')
            sqlite3_bind_text(statement, index, va_arg(arguments, const char *), -1, SQLITE_STATIC);
        else if (*types == 'i')
            sqlite3_bind_int(statement, index, va_arg(arguments, int));
        else if (*types == 'I')
            sqlite3_bind_int64(statement, index, va_arg(arguments, int64_t));
        else
            sqlite3_bind_double(statement, index, va_arg(arguments, double));
    }
}

static bool run_statement(TnDatabase *database, TnRowFunc on_row, void *data, const char *sql,
                          const char *types, va_list arguments, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    int status;

    if (sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL) != SQLITE_OK)
        return fail(database, error);
    bind_parameters(statement, types, arguments);
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        if (on_row != NULL)
            on_row(statement, data);
    return status == SQLITE_DONE || fail(database, error);
}

bool tn_database_execute(TnDatabase *database, GError **error, const char *sql, const char *types,
                         ...)
{
    va_list arguments;

    va_start(arguments, types);
    bool done = run_statement(database, NULL, NULL, sql, types, arguments, error);
    va_end(arguments);
    return done;
}

bool tn_database_query(TnDatabase *database, TnRowFunc on_row, void *data, GError **error,
                       const char *sql, const char *types, ...)
{
    va_list arguments;

    va_start(arguments, types);
    bool done = run_statement(database, on_row, data, sql, types, arguments, error);
    va_end(arguments);
    return done;
}

static void take_verdict(sqlite3_stmt *row, void *sound)
{
    *(bool *)sound = g_strcmp0((const char *)sqlite3_column_text(row, 0), "ok") == 0;
}

bool tn_database_check(TnDatabase *database, GError **error)
{
    bool sound = false;

    return tn_database_query(database, take_verdict, &sound, error, "PRAGMA quick_check(1)", "")
        && (sound || tn_fail(error, "%s fails SQLite's check\n%s", database->path, _(damaged)));
}

char *tn_row_text(sqlite3_stmt *row, int column)
{
    return g_strdup((const char *)sqlite3_column_text(row, column));
}

int64_t tn_database_last_id(TnDatabase *database)
{
    return sqlite3_last_insert_rowid(database->handle);
}

TnTransaction *tn_transaction_begin(TnDatabase *database, GError **error)
{
    if (!tn_database_script(database, "BEGIN IMMEDIATE", error))
        return NULL;

    TnTransaction *transaction = g_new(TnTransaction, 1);
    transaction->database = database;
    return transaction;
}

bool tn_transaction_commit(TnTransaction *transaction, GError **error)
{
    return tn_database_script(transaction->database, "COMMIT", error);
}

void tn_transaction_free(TnTransaction *transaction)
{
    if (!sqlite3_get_autocommit(transaction->database->handle))
        tn_database_script(transaction->database, "ROLLBACK", NULL);
    g_free(transaction);
}

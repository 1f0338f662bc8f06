/* The SQLite database. Every query lives in db/, a file for each subject.
 *
 * Homes are often on NFS or Lustre, so it uses a rollback journal and never WAL,
 * and only tunan's main process opens it. Keep transactions short: other tunan
 * processes wait for them. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>
#include <stdint.h>

/* db/open.h gives one. */
typedef struct TnDatabase TnDatabase;

void tn_database_close(TnDatabase *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnDatabase, tn_database_close)

const char *tn_database_path(const TnDatabase *database);

/* Reads all of it, and fails if it is damaged. */
bool tn_database_check(TnDatabase *database, GError **error);

/* The rest is for the files of db/.
 *
 * TYPES has a letter for each parameter of SQL: `s` for a string (NULL is SQL's
 * NULL), `i` for an int, `I` for an int64_t and `f` for a double. */

bool tn_database_execute(TnDatabase *database, GError **error, const char *sql, const char *types,
                         ...);

/* Calls ON_ROW for each row, which it reads with sqlite3_column_*. */
typedef void (*TnRowFunc)(sqlite3_stmt *row, void *data);
bool tn_database_query(TnDatabase *database, TnRowFunc on_row, void *data, GError **error,
                       const char *sql, const char *types, ...);

/* Runs several statements that take no parameters. */
bool tn_database_script(TnDatabase *database, const char *sql, GError **error);

/* Opens or creates the file, whatever its schema. */
TnDatabase *tn_database_connect(const char *path, GError **error);

sqlite3 *tn_database_handle(TnDatabase *database);

/* Follows the database's path, for the file in which live runs hold their locks (db/runs.c). */
#define TN_LIVENESS_SUFFIX "-runs"

/* How often a process that waits for the database tries again. */
#define TN_DATABASE_RETRY_MICROSECONDS 4000

/* A copy of a text column, or NULL for SQL's NULL. */
char *tn_row_text(sqlite3_stmt *row, int column);

/* The rowid that the last INSERT made. */
int64_t tn_database_last_id(TnDatabase *database);

/* A write transaction, rolled back if it leaves its scope uncommitted. */
typedef struct TnTransaction TnTransaction;

TnTransaction *tn_transaction_begin(TnDatabase *database, GError **error);
bool tn_transaction_commit(TnTransaction *transaction, GError **error);
void tn_transaction_free(TnTransaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTransaction, tn_transaction_free)

#include "db/open.h"

#include "db/scrub.h"

static const char *const migrations[] = {
#include "db/migrations.inc"
};

static void read_integer(sqlite3_stmt *row, void *value)
{
    *(int *)value = sqlite3_column_int(row, 0);
}

static bool read_version(TnDatabase *database, int *version, GError **error)
{
    if (!tn_database_query(database, read_integer, version, error, "PRAGMA user_version", ""))
        return false;
    return (*version >= 0 && *version <= (int)G_N_ELEMENTS(migrations))
        || tn_fail_as(error, TN_ERROR_NEWER,
                      "%s is from a newer tunan: its schema is %d, and this one knows up to %zu\n"
                      "Use the newer tunan, or set TUNAN_HOME to another folder.",
                      tn_database_path(database), *version, G_N_ELEMENTS(migrations));
}

static bool check_empty(TnDatabase *database, GError **error)
{
    int tables = 0;

    return tn_database_query(database, read_integer, &tables, error,
                             "SELECT count(*) FROM sqlite_master", "")
        && (tables == 0
            || tn_fail(error,
                       "%s has tables, but no schema's number\n"
                       "It is damaged, or not tunan's. Move it aside to start anew.",
                       tn_database_path(database)));
}

static bool migrate(TnDatabase *database, GError **error)
{
    int version = 0;

    if (!read_version(database, &version, error))
        return false;
    if (version == G_N_ELEMENTS(migrations))
        return true;

    /* Another process may have migrated it while we waited for the lock. */
    g_autoptr(TnTransaction) transaction = tn_transaction_begin(database, error);
    if (transaction == NULL || !read_version(database, &version, error))
        return false;
    if (version == 0 && !check_empty(database, error))
        return false;

    bool may_hold_secrets = version > 0 && version < TN_REDACTED_SCHEMA;
    for (; version < (int)G_N_ELEMENTS(migrations); version++)
        if (!tn_database_script(database, migrations[version], error))
            return false;

    g_autofree char *stamp = g_strdup_printf("PRAGMA user_version = %d", version);
    if ((may_hold_secrets && !tn_scrub(database, error))
        || !tn_database_script(database, stamp, error)
        || !tn_transaction_commit(transaction, error))
        return false;
    /* Free pages keep what was in them. With no room for this, `tunan gc` does it later. */
    if (may_hold_secrets)
        tn_database_script(database, "VACUUM", NULL);
    return true;
}

TnDatabase *tn_database_open(const char *path, GError **error)
{
    g_autoptr(TnDatabase) database = tn_database_connect(path, error);

    return database != NULL && migrate(database, error) ? g_steal_pointer(&database) : NULL;
}

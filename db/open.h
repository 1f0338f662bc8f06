/* Opening the database, with the schema's history. A database's user_version counts the files of
 * db/migrations/ that it has had. A file that has been released never changes. */
#pragma once

#include "db/database.h"

/* Opens PATH, creating it and its folder if need be, and applies the migrations that it lacks, all
 * or none. Safe against other processes doing the same. One that is damaged or from a newer tunan
 * (TN_ERROR_NEWER) is refused and left untouched. One that is up to date opens even where it can't
 * be written. */
TnDatabase *tn_database_open(const char *path, GError **error);

/* The migration that takes secrets out of what was stored before tunan redacted them. */
#pragma once

#include "db/database.h"

/* The first schema whose rows were all written redacted. */
#define TN_REDACTED_SCHEMA 5

/* The history, within the caller's transaction; and the state beside the database. */
bool tn_scrub(TnDatabase *database, GError **error);

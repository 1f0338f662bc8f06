#include "db/builds.h"

#include "base/secret/secrets.h"

bool tn_builds_add(TnDatabase *database, int64_t run, const TnBuildRow *build, GError **error)
{
    g_autoptr(TnTransaction) transaction = tn_transaction_begin(database, error);
    g_autofree char *flags = tn_secrets_redact_line(tn_secrets(), build->flags);

    if (transaction == NULL
        || !tn_database_execute(database, error,
                                "INSERT INTO builds (run, folder, system, host, toolchain, variant,"
                                " flags, program) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                                "Isssssss", run, build->folder, build->system, build->host,
                                build->toolchain, build->variant, flags, build->program))
        return false;
    for (size_t i = 0; i < build->command_count; i++) {
        const TnBuildCommandRow *row = &build->commands[i];
        g_autofree char *command = tn_secrets_redact_line(tn_secrets(), row->command);

        if (!tn_database_execute(database, error,
                                 "INSERT INTO build_commands (run, kind, output, source, command,"
                                 " started, seconds, ok) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                                 "Issssffi", run, row->kind, row->output, row->source, command,
                                 row->started, row->seconds, (int)row->ok))
            return false;
    }
    return tn_transaction_commit(transaction, error);
}

static void take_text(sqlite3_stmt *row, void *text)
{
    *(char **)text = tn_row_text(row, 0);
}

char *tn_builds_last_program(TnDatabase *database, const char *folder, const char *host,
                             GError **error)
{
    char *program = NULL;

    if (!tn_database_query(database, take_text, &program, error,
                           "SELECT program FROM builds WHERE folder = ? AND host IS ?"
                           " AND program IS NOT NULL ORDER BY run DESC LIMIT 1",
                           "ss", folder, host))
        return NULL;
    if (program != NULL)
        return program;
    if (host != NULL)
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "tunan has linked no program in %s on %s", folder,
                   host);
    else
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "tunan has linked no program in %s", folder);
    tn_error_hint(error, "Run `tunan build` first, or name the program after `--`.");
    return NULL;
}

static json_t *text_column(sqlite3_stmt *row, int column)
{
    return tn_json_text((const char *)sqlite3_column_text(row, column));
}

static void take_build(sqlite3_stmt *row, void *build)
{
    *(json_t **)build = json_pack("{so so so so so so s[]}", "folder", text_column(row, 5),
                                  "system", text_column(row, 0), "host", text_column(row, 1),
                                  "toolchain", text_column(row, 2), "variant", text_column(row, 3),
                                  "flags", text_column(row, 4), "commands");
}

static void take_command(sqlite3_stmt *row, void *commands)
{
    json_array_append_new(commands,
                          json_pack("{so so so so sf sf sb}", "kind", text_column(row, 0), "output",
                                    text_column(row, 1), "source", text_column(row, 2), "command",
                                    text_column(row, 3), "started", sqlite3_column_double(row, 4),
                                    "seconds", sqlite3_column_double(row, 5), "ok",
                                    sqlite3_column_int(row, 6)));
}

json_t *tn_builds_get(TnDatabase *database, int64_t run, GError **error)
{
    g_autoptr(json_t) build = NULL;

    if (!tn_database_query(database, take_build, &build, error,
                           "SELECT system, host, toolchain, variant, flags, folder FROM builds"
                           " WHERE run = ?",
                           "I", run))
        return NULL;
    if (build == NULL)
        return json_null();
    if (!tn_database_query(database, take_command, json_object_get(build, "commands"), error,
                           "SELECT kind, output, source, command, started, seconds, ok"
                           " FROM build_commands WHERE run = ? ORDER BY started",
                           "I", run))
        return NULL;
    return g_steal_pointer(&build);
}

#include "db/scrub.h"

#include "base/file.h"
#include "base/secret/secrets.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

enum {
    RUNS_BEHIND_FILES = 1000,
    LARGEST_FILE = 64 << 20,
};

/* Each row is scrubbed of what its own run's command line held, and of what is set now. */
static const char *const updates[] = {
#define OF_RUN "(SELECT command_line FROM runs WHERE id = run)"
#define UPDATE(table, column, function, line)                                                      \
    "UPDATE " table " SET " column " = " function "(" column ", " line ") WHERE " column           \
    " != " function "(" column ", " line ")"
    UPDATE("log", "event", "scrub_json", OF_RUN),
    UPDATE("steps", "title", "scrub_text", OF_RUN),
    UPDATE("builds", "flags", "scrub_words", OF_RUN),
    UPDATE("build_commands", "command", "scrub_words", OF_RUN),
    UPDATE("runs", "error", "scrub_text", "command_line"),
    UPDATE("runs", "result", "scrub_json", "command_line"),
    UPDATE("runs", "command_line", "scrub_words", "command_line"),
};

typedef char *(*Scrubber)(const TnSecrets *secrets, const char *text);

static char *scrub_text(const TnSecrets *secrets, const char *text)
{
    return tn_secrets_redact(secrets, text, TN_SECRETS_ALL);
}

static char *scrub_json(const TnSecrets *secrets, const char *text)
{
    g_autoptr(json_t) value = json_loads(text, JSON_DECODE_ANY, NULL);
    g_autoptr(json_t) clean = tn_secrets_redact_json(secrets, value);

    return value == NULL || json_equal(value, clean)
        ? g_strdup(text)
        : json_dumps(clean, JSON_COMPACT | JSON_ENCODE_ANY);
}

static void learn_command(TnSecrets *secrets, const char *line)
{
    g_auto(GStrv) words = NULL;

    if (line != NULL && g_shell_parse_argv(line, NULL, &words, NULL))
        tn_secrets_learn_own_words(secrets, (const char *const *)words);
}

typedef struct {
    Scrubber scrub;
    char *line; /* a run's rows come together */
    TnSecrets *secrets;
} ScrubFunction;

static void call_function(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    ScrubFunction *function = sqlite3_user_data(call);
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    const char *line = (const char *)sqlite3_value_text(arguments[1]);

    if (text == NULL)
        return;
    if (function->secrets == NULL || g_strcmp0(line, function->line) != 0) {
        g_clear_pointer(&function->secrets, tn_secrets_free);
        g_free(function->line);
        function->line = g_strdup(line);
        learn_command(function->secrets = tn_secrets_new(), line);
    }

    g_autofree char *half_done = function->scrub(function->secrets, text);
    sqlite3_result_text(call, function->scrub(tn_secrets(), half_done), -1, g_free);
}

static void free_function(void *data)
{
    ScrubFunction *function = data;

    g_clear_pointer(&function->secrets, tn_secrets_free);
    g_free(function->line);
    g_free(function);
}

static void define_function(TnDatabase *database, const char *name, Scrubber scrub)
{
    ScrubFunction *function = g_new0(ScrubFunction, 1);

    function->scrub = scrub;
    sqlite3_create_function_v2(tn_database_handle(database), name, 2, SQLITE_UTF8, function,
                               call_function, NULL, NULL, free_function);
}

/* In place, since a file may hold offsets into itself. */
static bool scrub_file(const TnSecrets *secrets, const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *bytes = tn_read_file(path, LARGEST_FILE, &size, NULL);
    bool found = bytes != NULL && tn_secrets_blot(secrets, bytes, size);

    found |= bytes != NULL && tn_secrets_blot(tn_secrets(), bytes, size);
    return !found || tn_write_private_file(path, bytes, size, error);
}

/* Stored outputs and copies of replaced files are the user's own, byte for byte. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as tunan made it */
static bool scrub_tree(const TnSecrets *secrets, const char *path, GError **error)
{
    static const char *const spared[] = {"store", "replaced", "lab", NULL};
    struct stat status;

    if (lstat(path, &status) != 0 || S_ISLNK(status.st_mode))
        return true;
    chmod(path, status.st_mode & 0700);
    if (!S_ISDIR(status.st_mode))
        return !S_ISREG(status.st_mode) || scrub_file(secrets, path, error);

    g_autoptr(GPtrArray) names = tn_list_folder(path, NULL);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);

        if (!g_strv_contains(spared, names->pdata[i]) && !scrub_tree(secrets, inner, error))
            return false;
    }
    return true;
}

/* A receipt kept the query of its archive's address. */
static bool scrub_receipt(const char *path, GError **error)
{
    g_autofree char *text = tn_read_file(path, LARGEST_FILE, NULL, NULL);
    char *url = text != NULL ? strstr(text, "\nurl = ") : NULL;

    return url == NULL || !tn_secrets_blot(tn_secrets(), url, strcspn(url + 1, "\n") + 1)
        || tn_rewrite_file(path, text, strlen(text), error);
}

static bool scrub_receipts(const char *home, GError **error)
{
    g_autoptr(GRegex) special = g_regex_new("[][*?\\\\]", G_REGEX_RAW, 0, NULL);
    g_autofree char *escaped = g_regex_replace(special, home, -1, 0, "\\\\\\0", 0, NULL);
    g_autofree char *pattern = g_strconcat(escaped, "/toolchains/*/*/*/.tunan/receipt.ini", NULL);
    glob_t found = {0};
    bool done = true;

    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; done && i < found.gl_pathc; i++)
        done = scrub_receipt(found.gl_pathv[i], error);
    globfree(&found);
    return done;
}

static void learn_row(sqlite3_stmt *row, void *secrets)
{
    learn_command(secrets, (const char *)sqlite3_column_text(row, 0));
}

bool tn_scrub(TnDatabase *database, GError **error)
{
    g_autofree char *home = g_path_get_dirname(tn_database_path(database));
    g_autofree char *projects = g_build_filename(home, "projects", NULL);
    g_autoptr(TnSecrets) latest = tn_secrets_new();

    g_assert(!sqlite3_get_autocommit(tn_database_handle(database)));
    if (!tn_database_query(database, learn_row, latest, error,
                           "SELECT command_line FROM runs ORDER BY id DESC LIMIT ?", "i",
                           RUNS_BEHIND_FILES)
        || !scrub_tree(latest, projects, error) || !scrub_receipts(home, error))
        return false;
    define_function(database, "scrub_text", scrub_text);
    define_function(database, "scrub_json", scrub_json);
    define_function(database, "scrub_words", tn_secrets_redact_line);
    for (size_t i = 0; i < G_N_ELEMENTS(updates); i++)
        if (!tn_database_execute(database, error, updates[i], ""))
            return false;
    return true;
}

#include "ui/server/sources.h"

#include "base/file.h"
#include "base/home.h"
#include "db/open.h"
#include "db/runs.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_SOURCE = 32 << 20,
    LARGEST_TO_EDIT = 1 << 20, /* so that it fits a request, however it is escaped */
    MOST_LISTED = 20000,
    MOST_VISITED = 200000,
};

struct TnSources {
    char *folder;
    GHashTable *named; /* real paths */
};

TnSources *tn_sources_new(const char *folder)
{
    TnSources *sources = g_new(TnSources, 1);

    *sources =
        (TnSources){g_strdup(folder), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return sources;
}

void tn_sources_free(TnSources *sources)
{
    g_hash_table_unref(sources->named);
    g_free(sources->folder);
    g_free(sources);
}

static char *real_path(const TnSources *sources, const char *path)
{
    g_autofree char *whole =
        g_build_filename(g_path_is_absolute(path) ? "/" : sources->folder, path, NULL);

    return realpath(whole, NULL);
}

static void admit(TnSources *sources, const json_t *path)
{
    char *real = json_is_string(path) ? real_path(sources, json_string_value(path)) : NULL;

    if (real != NULL)
        g_hash_table_add(sources->named, real);
}

void tn_sources_learn(TnSources *sources, json_t *message)
{
    const char *key;
    json_t *value;
    size_t i;

    json_array_foreach(message, i, value)
        tn_sources_learn(sources, value);
    json_object_foreach(message, key, value) {
        if (g_str_equal(key, "source") || g_str_equal(key, "location"))
            admit(sources, json_object_get(value, "path"));
        tn_sources_learn(sources, value);
    }
}

void tn_sources_learn_run(TnSources *sources, gint64 run)
{
    g_autofree char *path = tn_home_path(TN_HOME_DATA, "tunan.db");
    g_autoptr(TnDatabase) database = tn_database_open(path, NULL);
    g_autoptr(json_t) result =
        database != NULL ? tn_runs_result(database, run, sources->folder, NULL) : NULL;
    json_t *file;
    size_t i;

    json_array_foreach(json_object_get(result, "heat"), i, file)
        admit(sources, json_object_get(file, "file"));
}

static bool is_in_project(const TnSources *sources, const char *real)
{
    const char *relative = tn_path_within(sources->folder, real);

    return !g_path_is_absolute(relative) && *relative != '.' && strstr(relative, "/.") == NULL;
}

static char *locate(const TnSources *sources, const char *path, GError **error)
{
    g_autofree char *real = real_path(sources, path);

    if (real != NULL && g_file_test(real, G_FILE_TEST_IS_REGULAR)
        && (is_in_project(sources, real) || g_hash_table_contains(sources->named, real)))
        return g_steal_pointer(&real);
    tn_fail_as(error, TN_ERROR_NOT_FOUND,
               "%s is not among the sources of this project or of its debug information\n"
               "If it exists, open it in your editor.",
               path);
    return NULL;
}

/* A project may keep its signing key beside its sources. */
static bool holds_private_key(const char *text)
{
    return g_regex_match_simple("-----BEGIN [A-Z ]*PRIVATE KEY-----\\s*$", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* Sets *ENCODING to what it was read as, or to NULL. GB18030 contains GBK and GB2312. */
static json_t *decode(const char *text, const char **encoding)
{
    bool is_utf8 = g_utf8_validate(text, -1, NULL);
    g_autofree char *converted =
        is_utf8 ? NULL : g_convert(text, -1, "UTF-8", "GB18030", NULL, NULL, NULL);

    *encoding = is_utf8 ? "UTF-8" : converted != NULL ? "GB18030" : NULL;
    return tn_json_text(converted ?: text);
}

json_t *tn_sources_read(const TnSources *sources, const char *path, GError **error)
{
    g_autofree char *real = locate(sources, path, error);
    size_t size = 0;
    g_autofree char *text = real != NULL ? tn_read_file(real, LARGEST_SOURCE, &size, error) : NULL;

    if (text == NULL)
        return NULL;
    if (strlen(text) != size) {
        tn_fail(error, "%s is not a text file", path);
        return NULL;
    }

    if (holds_private_key(text)) {
        tn_fail(error, "%s holds a private key, which the page never shows", path);
        return NULL;
    }

    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    const char *encoding;
    json_t *decoded = decode(text, &encoding);
    /* Bytes that are not UTF-8 would not survive the round trip. */
    bool writable = is_in_project(sources, real) && access(real, W_OK) == 0
        && size <= LARGEST_TO_EDIT && g_strcmp0(encoding, "UTF-8") == 0;
    return json_pack("{so so ss sb ss?}", "path", tn_json_text(real), "text", decoded, "digest",
                     digest, "writable", writable, "encoding", encoding);
}

bool tn_sources_write(const TnSources *sources, const char *path, const char *text,
                      const char *digest, GError **error)
{
    g_autoptr(json_t) old = tn_sources_read(sources, path, error);

    if (old == NULL)
        return false;
    if (!json_is_true(json_object_get(old, "writable")))
        return tn_fail(error, "%s can't be changed from the page\nUse your editor.", path);
    if (g_strcmp0(json_string_value(json_object_get(old, "digest")), digest) != 0)
        return tn_fail(error,
                       "%s has changed on disk since it was opened\n"
                       "Copy your edit, discard it to get the new text, and make it again.",
                       path);
    return tn_rewrite_file(json_string_value(json_object_get(old, "path")), text, strlen(text),
                           error);
}

static bool is_source_name(const char *name)
{
    static GRegex *pattern;

    if (pattern == NULL)
        pattern =
            g_regex_new("\\.([ch](c|h|pp|xx|\\+\\+)?|cuh?|cl|f(or|[0-9]{2})?|s|in[cl]|java|py)$",
                        G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return g_regex_match(pattern, name, 0, NULL);
}

json_t *tn_sources_list(const TnSources *sources)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    json_t *list = json_array();
    unsigned visited = 0;

    g_ptr_array_add(folders, g_strdup(sources->folder));
    for (guint next = 0; next < folders->len && visited < MOST_VISITED; next++) {
        g_autoptr(GPtrArray) names = tn_list_folder(folders->pdata[next], NULL);

        for (guint i = 0; names != NULL && i < names->len; i++, visited++) {
            g_autofree char *path = g_build_filename(folders->pdata[next], names->pdata[i], NULL);
            struct stat status;

            if (!is_in_project(sources, path) || lstat(path, &status) != 0)
                continue;
            if (S_ISDIR(status.st_mode))
                g_ptr_array_add(folders, g_steal_pointer(&path));
            else if (is_source_name(path) && json_array_size(list) < MOST_LISTED)
                json_array_append_new(list, tn_json_text(tn_path_within(sources->folder, path)));
        }
    }
    return list;
}

/* Keeping a mirror's sources up to date. The file `sources` has a record {name, stamp} for each. */

#include "build/remote/mirror.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/secret/signing_key.h"
#include "build/scan.h"
#include "build/targets/targets.h"
#include "build/variant/provenance.h"
#include "build/variant/record.h"

#define FOLDER_STAMP "folder"

typedef struct {
    const TnMirror *mirror;
    TnLedger *here, *there;
    bool configured;    /* in the project's own folder, by Autotools */
    GHashTable *stems;  /* of the sources' names */
    TnWords *paths;     /* absolute; a folder before what it holds */
    GHashTable *stamps; /* by relative name, of what belongs there */
    const char *key;    /* a security application's, which never leaves this machine; or NULL */
    TnProvenance *provenance;
} Sync;

GHashTable *tn_mirror_sources(const TnMirror *mirror)
{
    GHashTable *sent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *path = g_build_filename(mirror->state, "sources", NULL);
    g_autofree char *bytes = NULL;
    const char *record;
    gsize size;

    if (g_file_get_contents(path, &bytes, &size, NULL))
        for (const char *next = bytes; (record = tn_record_take(&next, bytes + size)) != NULL;)
            g_hash_table_insert(sent, g_strdup(tn_record_value(record, "name")),
                                g_strdup(tn_record_value(record, "stamp")));
    return sent;
}

static void put_source(void *name, void *stamp, void *bytes)
{
    tn_record_put(bytes, "name", name);
    tn_record_put(bytes, "stamp", stamp);
    tn_record_close(bytes);
}

static bool save_sources(const Sync *sync, GError **error)
{
    g_autofree char *path = g_build_filename(sync->mirror->state, "sources", NULL);
    g_autoptr(GString) bytes = g_string_new(NULL);

    g_hash_table_foreach(sync->stamps, put_source, bytes);
    return tn_write_file(path, bytes->str, bytes->len, error);
}

static bool exists_with(const char *path, const char *suffix)
{
    g_autofree char *longer = g_strconcat(path, suffix, NULL);

    return g_file_test(longer, G_FILE_TEST_EXISTS);
}

/* What is configured for this machine would not build there. */
static bool is_local_folder(const char *path, const char *name)
{
    static const char *const names[] = {TN_TARGETS_FOLDER, ".libs",          ".deps",
                                        "CMakeFiles",      "autom4te.cache", NULL};

    return g_strv_contains(names, name) || exists_with(path, "/CMakeCache.txt")
        || exists_with(path, "/meson-private") || exists_with(path, "/tunan.db")
        || (exists_with(path, "/config.status") && !exists_with(path, "/configure"));
}

static char *stem_of(const char *name)
{
    return g_strndup(name, strcspn(name, "."));
}

static bool collect(const char *path, const char *name, bool is_folder, void *data)
{
    Sync *sync = data;

    if (is_folder && is_local_folder(path, name))
        return false;
    if (tn_source_language(name) != NULL)
        g_hash_table_add(sync->stems, stem_of(name));
    tn_words_add(sync->paths, path, NULL);
    return true;
}

static bool was_made_by_a_build(const Sync *sync, const char *path)
{
    static const char *const names[] = {
        "config.status", "config.log",  "libtool",  "CMakeCache.txt",        "cmake_install.cmake",
        ".ninja_log",    ".ninja_deps", "stamp-h1", "compile_commands.json", NULL};
    static const char *const beside_objects[] = {".d", ".lo", ".mod", NULL};
    const char *name = strrchr(path, '/') + 1, *suffix = strrchr(name, '.') ?: "";
    g_autofree char *stem = stem_of(name);

    return tn_ledger_find(sync->here, path) != NULL || tn_ledger_find(sync->there, path) != NULL
        || g_strv_contains(names, name) || (sync->configured && exists_with(path, ".in"))
        || (sync->configured && (strcmp(suffix, ".la") == 0 || strcmp(suffix, ".lo") == 0))
        || (strcmp(suffix, ".o") == 0 && tn_provenance_is_product(sync->provenance, path))
        || (g_strv_contains(beside_objects, suffix) && g_hash_table_contains(sync->stems, stem));
}

/* NULL for what is not to be sent. */
static char *stamp_for_sending(const Sync *sync, const char *path)
{
    struct stat status;
    TnOutputKind kind;

    if (lstat(path, &status) != 0)
        return NULL;
    if (S_ISDIR(status.st_mode))
        return g_strdup(FOLDER_STAMP);
    if (was_made_by_a_build(sync, path) || g_strcmp0(path, sync->key) == 0)
        return NULL;
    if (S_ISLNK(status.st_mode)) {
        g_autofree char *target = g_file_read_link(path, NULL);

        return g_strconcat("link ", target, NULL);
    }
    if (!S_ISREG(status.st_mode)
        || ((status.st_mode & S_IXUSR) && tn_sniff_product(path, &kind)
            && kind == TN_OUTPUT_PROGRAM))
        return NULL;
    return g_strdup_printf("%s %o", tn_stamp(path).text, status.st_mode);
}

static char *path_there(const Sync *sync, const char *name)
{
    return g_build_filename(sync->mirror->folder, name, NULL);
}

/* Folders stay, since they may hold outputs, unless a file is to take their name. */
static bool remove_vanished(const Sync *sync, GHashTable *sent, GError **error)
{
    g_autoptr(TnWords) paths = tn_words_new(NULL);
    g_autoptr(GString) script = g_string_new(NULL);
    GHashTableIter each;
    void *name, *stamp;

    for (g_hash_table_iter_init(&each, sent); g_hash_table_iter_next(&each, &name, &stamp);) {
        const char *now = g_hash_table_lookup(sync->stamps, name);
        bool was_folder = strcmp(stamp, FOLDER_STAMP) == 0;
        g_autofree char *here = g_build_filename(sync->mirror->project, name, NULL);
        g_autofree char *there = path_there(sync, name);

        if (now != NULL ? was_folder != (strcmp(now, FOLDER_STAMP) == 0)
                        : !was_folder && !g_file_test(here, G_FILE_TEST_EXISTS))
            tn_words_add(paths, there, NULL);
    }
    tn_script_for_each(script, "rm -rf", tn_words_argv(paths));
    return tn_mirror_script(sync->mirror, script->str, NULL, error);
}

/* A library that plain make left gets an old time, so that it is remade. A vendor's does not. */
static bool age_compiled_files(const Sync *sync, const TnWords *names, GError **error)
{
    g_autoptr(TnWords) paths = tn_words_new(NULL);
    g_autoptr(GString) script = g_string_new(NULL);

    for (const char *const *name = tn_words_argv(names); *name != NULL; name++) {
        g_autofree char *here = g_build_filename(sync->mirror->project, *name, NULL);
        g_autofree char *there = path_there(sync, *name);

        if (tn_source_language(*name) == NULL && tn_provenance_is_product(sync->provenance, here))
            tn_words_add(paths, there, NULL);
    }
    tn_script_for_each(script, TN_AGE_COMMAND, tn_words_argv(paths));
    return tn_mirror_script(sync->mirror, script->str, NULL, error);
}

/* The first time, files keep their times, whose order tells Autotools that nothing is out of date.
 * Later they get the host's time, so that an edit is newer than its object whatever the clocks say.
 */
static bool send_changed(const Sync *sync, const TnWords *names, bool first, GError **error)
{
    const TnMirror *mirror = sync->mirror;
    g_autofree char *to = tn_host_rsync_path(mirror->host, mirror->folder);
    g_autoptr(TnStep) step = NULL;

    if (names->len == 0)
        return true;
    step = tn_step_begin(mirror->events, "send",
                         ngettext("Sending %u file to %s", "Sending %u files to %s", names->len),
                         names->len, mirror->host->name);
    return tn_mirror_rsync(
               mirror, (const char *[]){"-lpz", "--ignore-missing-args", first ? "-t" : "-I", NULL},
               tn_words_argv(names), mirror->project, to, NULL, error)
        && age_compiled_files(sync, names, error) && tn_step_done(step);
}

static bool synchronise(Sync *sync, GError **error)
{
    g_autoptr(GHashTable) sent = tn_mirror_sources(sync->mirror);
    g_autoptr(TnWords) changed = tn_words_new(NULL);

    tn_walk(sync->mirror->project, collect, sync);
    for (const char *const *path = tn_words_argv(sync->paths); *path != NULL; path++) {
        const char *name = tn_path_within(sync->mirror->project, *path);
        char *stamp = stamp_for_sending(sync, *path);

        if (stamp == NULL)
            continue;
        g_hash_table_insert(sync->stamps, (char *)name, stamp);
        if (g_strcmp0(stamp, g_hash_table_lookup(sent, name)) != 0)
            tn_words_add(changed, name, NULL);
    }
    if (changed->len == 0 && g_hash_table_size(sent) == g_hash_table_size(sync->stamps))
        return true;
    return remove_vanished(sync, sent, error)
        && send_changed(sync, changed, g_hash_table_size(sent) == 0, error)
        && save_sources(sync, error);
}

bool tn_mirror_sync(TnMirror *mirror, GError **error)
{
    g_autofree char *here_path = g_build_filename(mirror->state, "..", "ledger", NULL);
    g_autofree char *there_path = g_build_filename(mirror->state, "ledger", NULL);
    g_autoptr(TnLedger) here = tn_ledger_load(here_path);
    g_autoptr(TnLedger) there = tn_ledger_load(there_path);
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) stamps = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(TnWords) paths = tn_words_new(NULL);
    g_autoptr(TnProject) project = tn_project_load(mirror->project, error);
    g_autofree char *named_key = project != NULL ? tn_signing_key_path(project) : NULL;
    g_autofree char *key = named_key != NULL ? realpath(named_key, NULL) : NULL;
    g_autoptr(TnProvenance) provenance = tn_provenance_new(mirror->project, NULL);

    g_assert(mirror->lock >= 0);
    return project != NULL
        && synchronise(&(Sync){mirror, here, there, exists_with(mirror->project, "/config.status"),
                               stems, paths, stamps, key, provenance},
                       error);
}

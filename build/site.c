#include "build/site.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/home.h"
#include "base/secret/secrets.h"
#include "build/output.h"

const char *tn_site_folder(const TnTree *tree)
{
    return tree->remote != NULL ? tree->remote->folder : tree->folder;
}

bool tn_site_has(const TnTree *tree, const char *directory, const char *name)
{
    g_autofree char *relative = g_build_filename(directory, name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, tn_site_folder(tree));
    g_autoptr(GString) script = NULL;

    if (tree->remote == NULL)
        return g_file_test(path, G_FILE_TEST_EXISTS);
    script = g_string_new(NULL);
    tn_script_for_each(script, "test -e", (const char *[]){path, NULL});
    return tn_mirror_script(tree->remote, script->str, NULL, NULL);
}

char *tn_site_helper(const TnTree *tree, const char *name)
{
    return tree->remote != NULL ? g_build_filename(tree->remote->root, "helpers", name, NULL)
                                : tn_libexec_path(name);
}

static bool already_holds(const char *path, const GString *bytes)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

    return file != NULL && g_mapped_file_get_length(file) == bytes->len && bytes->len > 0
        && memcmp(g_mapped_file_get_contents(file), bytes->str, bytes->len) == 0;
}

static char *path_here(const TnTree *tree, const char *name)
{
    return g_build_filename(tree->remote != NULL ? tree->remote->state : tree->own_folder, name,
                            NULL);
}

void tn_site_remove_secrets(const TnTree *tree)
{
    static const char *const names[] = {"manifest", "plan", NULL};

    for (const char *const *name = names; tree->state_lock >= 0 && *name != NULL; name++) {
        g_autofree char *here = path_here(tree, *name);
        g_autofree char *script = g_strdup_printf("rm -f %s\n", *name);
        size_t size = 0;
        g_autofree char *bytes = tn_read_file(here, SIZE_MAX, &size, NULL);

        if (bytes != NULL && tn_holds_secret(bytes, size) && unlink(here) == 0
            && tree->remote != NULL)
            tn_mirror_script(tree->remote, script, NULL, NULL);
    }
}

char *tn_site_put(const TnTree *tree, const char *name, const GString *bytes, GError **error)
{
    const TnMirror *mirror = tree->remote;
    g_autofree char *here = path_here(tree, name);
    g_autofree char *there = mirror != NULL ? g_build_filename(mirror->root, name, NULL) : NULL;

    if (!already_holds(here, bytes) && !tn_write_private_file(here, bytes->str, bytes->len, error))
        return NULL;
    if (mirror == NULL)
        return g_steal_pointer(&here);
    return tn_mirror_send(mirror, here, there, error) ? g_steal_pointer(&there) : NULL;
}

TnWords *tn_toolchain_settings(const TnToolchain *toolchain)
{
    TnWords *settings = tn_words_new(NULL);
    g_autofree char *path = toolchain != NULL ? g_strjoinv(":", toolchain->path) : NULL;

    if (toolchain != NULL) {
        tn_words_extend(settings, TN_STRV(toolchain->variables));
        tn_words_printf(settings, "PATH=%s", path);
    }
    return settings;
}

static char **apply_settings(char **environment, const TnWords *settings)
{
    for (guint i = 0; settings != NULL && i < settings->len; i++) {
        g_auto(GStrv) parts = g_strsplit(tn_words_argv(settings)[i], "=", 2);

        if (parts[0] != NULL && parts[1] != NULL)
            environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

static bool run_here(const TnTree *tree, const TnSiteCommand *command, TnSpawn spawn,
                     TnExit *ending, GError **error)
{
    g_autofree char *directory = tn_tree_path(tree, command->directory);
    g_auto(GStrv) environment = tn_toolchain_environ(tree->toolchain, g_get_environ());

    environment = apply_settings(environment, tree->environment);
    environment = apply_settings(environment, command->environment);
    environment = g_environ_setenv(environment, "PWD", directory, TRUE);
    spawn.argv = tn_words_argv(command->argv);
    spawn.folder = directory;
    spawn.environment = TN_STRV(environment);
    spawn.input.kind = TN_STREAM_INHERIT;

    /* On a terminal it stays in the foreground, for Ctrl-Z and for a rule that asks something. */
    spawn.own_group = !isatty(STDIN_FILENO);
    return tn_make_folders(directory, error)
        && (tn_run(&spawn, ending, error) || tn_error_hint(error, "Install it.")
            || tn_hint_build_command(error));
}

static bool run_there(const TnTree *tree, const TnSiteCommand *command, TnSpawn spawn,
                      TnExit *ending, GError **error)
{
    g_autofree char *directory = g_canonicalize_filename(command->directory, tree->remote->folder);
    g_autoptr(TnWords) argv =
        tn_words_new("sh", "-c", "mkdir -p \"$0\" && cd \"$0\" && exec \"$@\"", directory, NULL);
    g_autoptr(TnWords) environment = tn_toolchain_settings(tree->toolchain);

    tn_words_extend(environment, tn_words_argv(tree->environment));
    if (command->environment != NULL)
        tn_words_extend(environment, tn_words_argv(command->environment));
    if (command->prefix != NULL)
        tn_words_extend(argv, tn_words_argv(command->prefix));
    tn_words_extend(argv, tn_words_argv(command->argv));
    spawn.argv = tn_words_argv(argv);
    spawn.environment = tn_words_argv(environment);
    tn_output_reader_map(spawn.data, tree->remote->folder, tree->folder);
    return tn_mirror_run(tree->remote, &spawn, ending, error);
}

static bool explain_status(const TnTree *tree, const TnSiteCommand *command, const TnExit *ending,
                           const TnOutputReader *reader, GError **error)
{
    const char *const *argv = tn_words_argv(command->argv);
    bool is_line = strcmp(argv[0], "/bin/sh") == 0 && command->argv->len == 3;
    g_autofree char *name = is_line ? g_strdup(argv[2]) : g_path_get_basename(argv[0]);
    g_autofree char *how = tn_exit_describe(ending);
    g_autofree char *summary = tn_output_reader_summary(reader);

    return tree->host != NULL
        ? tn_fail(error, "%s failed on %s: `%s` %s%s", command->what, tree->host->name, name, how,
                  summary)
        : tn_fail(error, "%s failed: `%s` %s%s", command->what, name, how, summary);
}

bool tn_site_run(const TnTree *tree, const TnSiteCommand *command, GError **error)
{
    g_autofree char *directory = tn_tree_path(tree, command->directory);
    g_autoptr(TnOutputReader) reader = tn_output_reader_new(tree->events, directory);
    const TnSpawn spawn = {
        .output = {TN_STREAM_LINES},
        .errors = {TN_STREAM_LINES},
        .on_line = tn_output_reader_line,
        .data = reader,
    };
    TnExit ending;

    return (tree->remote != NULL ? run_there : run_here)(tree, command, spawn, &ending, error)
        && (ending.status == 0 || explain_status(tree, command, &ending, reader, error));
}

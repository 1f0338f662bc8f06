#include "installer/fetch/conda.h"

#include "base/file.h"
#include "base/process.h"
#include "installer/fetch/manifest.h"
#include "installer/store.h"
#include "installer/version.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct TnConda {
    TnTask *task;
    char *program;
    json_t *chosen; /* the solver's packages, in the order of linking; NULL if it was not asked */
};

void tn_conda_free(TnConda *conda)
{
    g_free(conda->program);
    json_decref(conda->chosen);
    g_free(conda);
}

/* In an initialised shell these are functions, and only the variables name the programs. */
static char *find_program(GError **error)
{
    const char *const names[] = {"micromamba", g_getenv("MAMBA_EXE"), "mamba", "conda",
                                 g_getenv("CONDA_EXE")};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        char *path =
            names[i] != NULL && *names[i] != '\0' ? g_find_program_in_path(names[i]) : NULL;

        if (path != NULL)
            return path;
    }
    tn_fail(error,
            "it comes from conda, and there is no micromamba, mamba or conda on PATH\n"
            "Install one; micromamba is a single file, and needs no root.");
    return NULL;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key)) ?: "";
}

static void add_all(GPtrArray *argv, const char *const *words)
{
    for (; *words != NULL; words++)
        g_ptr_array_add(argv, g_strdup(*words));
}

static GPtrArray *create_command(const TnConda *conda, const char *root)
{
    GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);

    /* A hard link would let damage to the tree reach conda's cache, from which it is repaired. */
    add_all(argv,
            (const char *[]){conda->program, "create", "--yes", "--copy", "--prefix", root,
                             "--override-channels", "--channel", conda->task->release->channel,
                             conda->task->offline ? "--offline" : NULL, NULL});
    return argv;
}

static char **make_environment(const TnTask *task)
{
    static const char *const proxies[] = {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"};
    const char *architecture = task->release->architecture;
    g_autofree char *platform =
        g_strconcat("linux-", g_str_equal(architecture, "x86_64") ? "64" : architecture, NULL);
    char **environment = g_environ_setenv(g_get_environ(), "CONDA_SUBDIR", platform, true);

    environment = g_environ_setenv(environment, "CONDA_REGISTER_ENVS", "false", true);
    environment = g_environ_setenv(environment, "MAMBA_REGISTER_ENVS", "false", true);
    if (!task->offline)
        return environment;

    /* micromamba's --offline covers the index alone, and it still downloads packages. A proxy of
     * no known kind makes each attempt fail before it reaches the network. */
    for (size_t i = 0; i < G_N_ELEMENTS(proxies); i++)
        environment = g_environ_setenv(environment, proxies[i], "offline://not-in-the-cache", true);
    return g_environ_unsetenv(g_environ_unsetenv(environment, "no_proxy"), "NO_PROXY");
}

static bool run(const TnConda *conda, GPtrArray *argv, GString *output, GString *messages,
                TnExit *exit, GError **error)
{
    g_auto(GStrv) environment = make_environment(conda->task);

    g_ptr_array_add(argv, NULL);
    return tn_run(&(TnSpawn){.argv = (const char *const *)argv->pdata,
                             .environment = (const char *const *)environment,
                             .output = {TN_STREAM_CAPTURE, .buffer = output},
                             .errors = {TN_STREAM_CAPTURE, .buffer = messages},
                             .own_group = true},
                  exit, error);
}

static bool fail_to_solve(const TnConda *conda, const json_t *answer, const char *messages,
                          GError **error)
{
    const TnRelease *release = conda->task->release;
    const char *problem =
        json_string_value(json_array_get(json_object_get(answer, "solver_problems"), 0));
    g_autofree char *said = tn_last_lines(*messages != '\0' ? messages : problem ?: text_of(answer, "message"), 12);

    return tn_fail(
        error, "conda cannot provide it for %s\n%s\n`%s search -c %s %s` lists the versions.",
        release->architecture, said, conda->program, release->channel, release->packages[0]);
}

static bool take_version(const TnConda *conda, GError **error)
{
    TnRelease *release = conda->task->release;
    const json_t *package;
    size_t i;

    json_array_foreach(conda->chosen, i, package)
        if (g_str_equal(text_of(package, "name"), release->packages[0])
            && tn_version_is_word(text_of(package, "version"))) {
            tn_release_set(&release->version, text_of(package, "version"));
            return true;
        }
    return tn_fail(error, "conda chose no package named %s", release->packages[0]);
}

static bool solve(TnConda *conda, GError **error)
{
    const TnRelease *release = conda->task->release;
    g_autofree char *label = tn_release_label(release);
    g_autoptr(TnStep) step =
        tn_step_begin(conda->task->events, "solve", "Choosing the packages of %s", label);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *nowhere = g_build_filename(g_get_tmp_dir(), unique, NULL);
    g_autoptr(GPtrArray) argv = create_command(conda, nowhere);
    g_autoptr(GString) output = g_string_new(NULL), messages = g_string_new(NULL);
    TnExit exit;

    add_all(argv, (const char *[]){"--dry-run", "--json", NULL});
    for (char **package = release->packages; *package != NULL; package++)
        g_ptr_array_add(
            argv,
            g_strjoin("=", *package, strpbrk(*package, "=<>") ? NULL : release->version, NULL));
    if (!run(conda, argv, output, messages, &exit, error))
        return false;

    g_autoptr(json_t) answer =
        json_loads(strchr(output->str, '{') ?: "", JSON_DISABLE_EOF_CHECK, NULL);
    conda->chosen = json_incref(json_object_get(json_object_get(answer, "actions"), "LINK"));
    if (exit.status != 0 || conda->chosen == NULL)
        return fail_to_solve(conda, answer, messages->str, error);
    return take_version(conda, error) && tn_step_done(step);
}

TnConda *tn_conda_solve(TnTask *task, GError **error)
{
    g_autoptr(TnConda) conda = g_new(TnConda, 1);

    *conda = (TnConda){task, find_program(error), NULL};
    if (conda->program == NULL || (task->release->exact == NULL && !solve(conda, error)))
        return NULL;
    return g_steal_pointer(&conda);
}

static char *join_identity(const json_t *package, const char *separator)
{
    return g_strjoin(separator, text_of(package, "name"), text_of(package, "version"),
                     text_of(package, "build_string"), NULL);
}

/* A channel that is given as a URL is a mirror, which serves a package from anywhere. */
static void append_package(GString *list, const char *channel, const char *package)
{
    g_auto(GStrv) parts = g_strsplit(package, "/", 0);
    guint count = g_strv_length(parts);

    if (strstr(channel, "://") != NULL && count > 2)
        g_string_append_printf(list, "%s/%s/%s\n", channel, parts[count - 2], parts[count - 1]);
    else
        g_string_append_printf(list, "%s\n", package);
}

static bool add_packages(const TnConda *conda, GPtrArray *argv, const char *scratch, GError **error)
{
    const TnRelease *release = conda->task->release;
    g_autofree char *path = g_build_filename(scratch, "packages.txt", NULL);
    g_autoptr(GString) list = g_string_new("@EXPLICIT\n");
    const json_t *package;
    size_t i;

    json_array_foreach(conda->chosen, i, package)
        g_ptr_array_add(argv, join_identity(package, "="));
    if (conda->chosen != NULL)
        return true;
    for (char **exact = release->exact; *exact != NULL; exact++)
        append_package(list, release->channel, *exact);
    add_all(argv, (const char *[]){"--file", path, NULL});
    return tn_write_file(path, list->str, list->len, error);
}

/* conda's solver does not tell every URL and digest, but its records of what it linked do. */
static bool record_packages(const TnConda *conda, const char *root, GError **error)
{
    TnRelease *release = conda->task->release;
    const json_t *package;
    size_t i;

    release->exact = g_new0(char *, json_array_size(conda->chosen) + 1);
    tn_release_set(&release->digest_source, N_("the channel's index"));
    json_array_foreach(conda->chosen, i, package) {
        g_autofree char *identity = join_identity(package, "-");
        g_autofree char *path = g_strdup_printf("%s/conda-meta/%s.json", root, identity);
        g_autoptr(json_t) record = json_load_file(path, JSON_ALLOW_NUL, NULL);
        g_autofree char *digest = tn_release_parse_digest(text_of(record, "sha256"));
        g_autofree char *url = tn_release_public_url(text_of(record, "url"));

        if (digest == NULL || *url == '\0')
            return tn_fail(error, "refusing the package %s: its channel gives no SHA-256 for it",
                           identity);
        release->exact[i] = g_strconcat(url, "#", digest, NULL);
    }
    return true;
}

/* conda keeps each package's own modes, and the store has its own rule. */
static bool apply_umask(const char *root, GError **error)
{
    g_autoptr(GPtrArray) paths = tn_manifest_walk(root, "", error);
    mode_t mask = umask(0);

    umask(mask);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        g_autofree char *path = g_build_filename(root, paths->pdata[i], NULL);
        struct stat status;

        if (lstat(path, &status) != 0 || S_ISLNK(status.st_mode))
            continue;

        mode_t group = S_ISDIR(status.st_mode) ? status.st_mode & S_ISGID : 0;
        if (chmod(path, ((status.st_mode & S_IXUSR ? 0777 : 0666) & ~mask) | group) != 0)
            return tn_fail_errno(error, "cannot set the mode of %s", path);
    }
    return paths != NULL;
}

static bool link_packages(const TnConda *conda, const char *root, const char *final_root,
                          const char *scratch, GError **error)
{
    g_autoptr(GPtrArray) argv = create_command(conda, root);
    g_autoptr(GString) said = g_string_new(NULL);
    TnExit exit;

    g_ptr_array_add(argv, g_strdup("--quiet"));
    if (final_root != NULL)
        add_all(argv, (const char *[]){"--relocate-prefix", final_root, NULL});
    if (!add_packages(conda, argv, scratch, error) || !run(conda, argv, said, said, &exit, error))
        return false;
    if (exit.status == 0)
        return true;
    if (final_root != NULL && strstr(said->str, "--relocate-prefix") != NULL)
        return tn_fail(
            error, "%s cannot make a toolchain for another host\nInstall micromamba, which can.",
            conda->program);

    g_autofree char *how = tn_exit_describe(&exit);
    g_autofree char *last = tn_last_lines(said->str, 12);
    return tn_fail(error, "%s %s\n%s", conda->program, how, last);
}

bool tn_conda_create(TnConda *conda, const char *root, const char *final_root, const char *scratch,
                     GError **error)
{
    const TnRelease *release = conda->task->release;
    g_autoptr(TnStep) step = tn_step_begin(conda->task->events, "conda", "Getting %s %s with %s",
                                           release->name, release->version, conda->program);
    g_autofree char *records = g_build_filename(root, TN_STORE_RECORDS, NULL);

    return link_packages(conda, root, final_root, scratch, error)
        && (conda->chosen == NULL || record_packages(conda, root, error))
        && apply_umask(root, error) && tn_make_folders(records, error)
        && tn_manifest_record(root, "", error) && tn_step_done(step);
}

#include "build/launch.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "binary/elf.h"
#include "build/remote/mirror.h"
#include "build/scan.h"
#include "build/site.h"
#include "build/variant/ledger.h"
#include "build/variant/variant.h"

static TnSpawn streams_for(const TnLaunch *launch, TnEvents *events)
{
    TnStream output = {launch->output_as_events ? TN_STREAM_LINES : TN_STREAM_INHERIT};

    return (TnSpawn){.input = {TN_STREAM_INHERIT},
                     .output = output,
                     .errors = output,
                     .on_line = tn_emit_output,
                     .data = events};
}

static bool add_emulator(TnWords *argv, const char *path, GError **error)
{
    g_autoptr(TnElf) elf = tn_elf_open(path, NULL);
    const char *architecture = elf != NULL ? tn_elf_architecture(elf) : "unknown";
    g_autofree char *name = g_strconcat("qemu-", architecture, NULL);
    g_autofree char *libraries = g_strdup_printf("/usr/%s-linux-gnu", architecture);
    g_autofree char *emulator = NULL;
    struct utsname machine;

    uname(&machine);
    if (strcmp(architecture, "unknown") == 0 || strcmp(architecture, machine.machine) == 0)
        return true;
    emulator = g_find_program_in_path(name);
    if (emulator == NULL)
        return tn_fail(error,
                       "%s is for %s, and this machine is %s\nRun it with --host, or install %s.",
                       path, architecture, machine.machine, name);
    tn_words_add(argv, emulator, NULL);
    if (g_getenv("QEMU_LD_PREFIX") == NULL)
        tn_words_add(argv, "-L", libraries, NULL);
    return true;
}

static char *library_path(const TnToolchain *toolchain, const char *inherited)
{
    g_autofree char *folders = g_strjoinv(":", toolchain->libraries);

    return g_strjoin(":", folders, inherited != NULL && *inherited != '\0' ? inherited : NULL,
                     NULL);
}

static bool launch_here(const TnLaunch *launch, const char *spec, const char *path,
                        const TnWords *run_side, TnSpawn spawn, TnExit *exit, GError **error)
{
    g_autoptr(TnWords) argv = tn_words_new(NULL);
    g_autoptr(TnToolchain) toolchain = NULL;
    g_auto(GStrv) environment = NULL;

    spawn.folder = tn_project_folder(launch->project);
    if (!tn_toolchain_resolve(spec, spawn.folder, &toolchain, error))
        return false;
    environment = tn_toolchain_environ(toolchain, g_get_environ());
    if (toolchain != NULL && toolchain->libraries[0] != NULL && toolchain->cc != NULL) {
        g_autofree char *folders = library_path(toolchain, g_getenv("LD_LIBRARY_PATH"));

        environment = g_environ_setenv(environment, "LD_LIBRARY_PATH", folders, TRUE);
    }
    for (const char *const *setting = tn_words_argv(run_side); *setting != NULL; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);

        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    if (g_str_has_suffix(launch->argv[0], ".jar")) {
        g_autofree char *java = tn_toolchain_find_tool(toolchain, "java");

        tn_words_add(argv, java ?: "java", "-jar", NULL);
    } else if (path != NULL && !add_emulator(argv, path, error)) {
        return false;
    }
    tn_words_extend(argv, launch->argv);
    spawn.argv = tn_words_argv(argv);
    spawn.environment = TN_STRV(environment);
    spawn.interactive = true;
    return tn_run(&spawn, exit, error);
}

static bool was_fetched_from(const TnMirror *mirror, const TnEntry *entry)
{
    g_autofree char *mark = g_strconcat(TN_FETCHED_MARK, mirror->host->name, NULL);

    return entry != NULL && g_strcmp0(entry->mark, mark) == 0;
}

static bool send_file(const TnMirror *mirror, const char *path, GError **error)
{
    const char *name = tn_path_within(mirror->project, path);
    g_autofree char *there = g_build_filename(mirror->folder, name, NULL);

    return name == path || tn_mirror_send(mirror, path, there, error);
}

/* A program that was built here, as by a cross compiler, goes with the project's libraries. One
 * that the host has built itself is never replaced. */
static bool send_local_build(const TnMirror *mirror, const char *program, GError **error)
{
    g_autofree char *here_path = g_build_filename(mirror->state, "..", "ledger", NULL);
    g_autofree char *there_path = g_build_filename(mirror->state, "ledger", NULL);
    g_autoptr(TnLedger) here = tn_ledger_load(here_path);
    g_autoptr(TnLedger) there = tn_ledger_load(there_path);
    TnOutputKind kind;

    if (tn_ledger_find(there, program) != NULL
        || was_fetched_from(mirror, tn_ledger_find(here, program))
        || !tn_sniff_product(program, &kind))
        return true;
    for (guint i = 0; i < here->entries->len; i++) {
        const TnEntry *entry = here->entries->pdata[i];

        if (tn_entry_exists(entry) && tn_entry_kind(entry) == TN_OUTPUT_SHARED
            && tn_ledger_find(there, entry->path) == NULL && !send_file(mirror, entry->path, error))
            return false;
    }
    return send_file(mirror, program, error);
}

static bool launch_there(const TnLaunch *launch, const char *spec, const char *path,
                         const TnWords *run_side, TnSpawn spawn, TnExit *exit, GError **error)
{
    const char *folder = tn_project_folder(launch->project);
    g_autoptr(TnMirror) mirror = tn_mirror_open(launch->host, folder, spawn.data, error);
    g_autoptr(TnWords) argv = tn_words_new(NULL);
    g_autoptr(TnToolchain) toolchain = NULL;
    g_autoptr(TnWords) environment = NULL;
    g_autofree char *program = NULL;

    if (mirror == NULL
        || !tn_toolchain_resolve_on_host(launch->host, spec, folder, &toolchain, error)
        || !tn_mirror_sync(mirror, error)
        || (path != NULL && !send_local_build(mirror, path, error)))
        return false;
    tn_mirror_unlock(mirror);
    environment = tn_toolchain_settings(toolchain);
    tn_words_extend(environment, tn_words_argv(run_side));
    if (toolchain != NULL && toolchain->libraries[0] != NULL && toolchain->cc != NULL) {
        g_autofree char *folders = library_path(toolchain, NULL);

        tn_words_printf(environment, "LD_LIBRARY_PATH=%s", folders);
    }
    program = tn_replace_path(launch->argv[0], folder, mirror->folder);
    if (g_str_has_suffix(program, ".jar"))
        tn_words_add(argv, "java", "-jar", NULL);
    tn_words_add(argv, program, NULL);
    tn_words_extend(argv, launch->argv + 1);
    spawn.argv = tn_words_argv(argv);
    spawn.environment = tn_words_argv(environment);
    spawn.interactive = !launch->output_as_events && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    return tn_mirror_run(mirror, &spawn, exit, error);
}

/* The kept winner's, if it was made for the machine that the program runs on. */
static TnWords *find_run_side(const TnLaunch *launch, GError **error)
{
    g_autoptr(TnVariant) kept = NULL;

    if (!tn_variant_load_kept(tn_project_folder(launch->project), &kept, error))
        return NULL;
    return kept != NULL && g_strcmp0(kept->host, launch->host ? launch->host->name : NULL) == 0
        ? tn_variant_settings(kept)
        : tn_words_new(NULL);
}

bool tn_launch(const TnLaunch *launch, TnEvents *events, TnExit *exit, GError **error)
{
    const char *spec = launch->toolchain ?: tn_project_text(launch->project, "build", "toolchain");
    g_autofree char *path = strchr(launch->argv[0], '/') != NULL
        ? g_canonicalize_filename(launch->argv[0], tn_project_folder(launch->project))
        : NULL;
    g_autoptr(TnWords) run_side = find_run_side(launch, error);

    return run_side != NULL
        && (launch->host != NULL ? launch_there : launch_here)(
               launch, spec, path, run_side, streams_for(launch, events), exit, error);
}

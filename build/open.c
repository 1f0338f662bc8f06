/* Opening and closing a tree, and what it tells of itself. */
#include "build/build.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/secret/reference.h"
#include "base/secret/secrets.h"
#include "build/site.h"
#include "build/sweep.h"
#include "build/system/system.h"
#include "build/tree.h"
#include "build/variant/preset.h"
#include "build/variant/record.h"
#include "build/variant/session.h"
#include "build/variant/store.h"

static void announce_wait(void *data)
{
    const TnTree *tree = data;

    tn_emit_note(tree->events, "Waiting for another tunan that is building in %s", tree->folder);
}

/* The folder's own lock also keeps out other users and other homes. Where the file system has
 * none for folders, the one in the state folder must do. */
static bool lock_folder(TnTree *tree, GError **error)
{
    enum {
        RETRY_MICROSECONDS = 50000
    };
    bool announced = false;

    tree->folder_lock = open(tree->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (flock(tree->folder_lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (!announced)
            announce_wait(tree);
        announced = true;
        g_usleep(RETRY_MICROSECONDS);
        if (!tn_check_interrupt(error))
            return false;
    }
    return true;
}

static bool take_locks(TnTree *tree, const TnBuildOptions *options, GError **error)
{
    g_autofree char *lock = NULL;

    if (!tree->in_workspace && g_strcmp0(g_getenv(TN_HOLDER_VARIABLE), tree->folder) == 0)
        return tn_fail(error,
                       "tunan was run from within its own build of %s\n"
                       "Have the build's commands call make or the compiler directly.",
                       tree->folder);
    tree->state_folder = g_strdup(options->state_folder) ?: tn_project_state_folder(tree->folder);
    tree->own_folder = g_build_filename(tree->state_folder, "build", NULL);
    tree->store = g_strdup(options->store) ?: tn_tree_own_path(tree, "store");
    lock = tn_tree_own_path(tree, "lock");
    if (!tn_make_state_folder(tree->state_folder, error)
        || !tn_make_folders(tree->own_folder, error)
        || (!tree->in_workspace && !lock_folder(tree, error)))
        return false;
    tree->state_lock = tn_lock_file(lock, announce_wait, tree, error);
    if (tree->state_lock < 0)
        return false;
    tn_sweep_note_use(tree->state_folder, tree->folder);
    return g_setenv(TN_HOLDER_VARIABLE, tree->folder, TRUE);
}

static const char *setting(const TnTree *tree, const char *key)
{
    return tn_project_text(tree->project, "build", key);
}

static bool load_kept(TnTree *tree, const TnBuildOptions *options, GError **error)
{
    if (options->ignore_kept)
        return true;
    if (options->preset != NULL) {
        if (!tree->in_workspace && tn_tree_has(tree, TN_KEPT_FILE))
            tn_emit_note(tree->events, "Leaving out the FDO winner, since --preset was given");
        return true;
    }
    if (!tn_variant_load_kept(tree->folder, &tree->kept, error))
        return false;
    if (tree->kept == NULL)
        return true;

    bool other_host = g_strcmp0(tree->kept->host, options->host ? options->host->name : NULL) != 0;
    if (other_host
        || (options->toolchain != NULL
            && g_strcmp0(options->toolchain, tree->kept->toolchain) != 0)) {
        tn_emit_note(tree->events,
                     other_host ? N_("Leaving out %s, which was made on another host")
                                : N_("Leaving out %s, which was made with another toolchain"),
                     TN_KEPT_FILE);
        g_clear_pointer(&tree->kept, tn_variant_free);
    }
    return true;
}

static bool is_assignment(const char *word)
{
    size_t name = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-");

    return name > 0 && word[name + strspn(word + name, "+:?")] == '=';
}

static bool take_goals(TnTree *tree, const TnBuildOptions *options, GError **error)
{
    g_auto(GStrv) variables = tn_project_words(tree->project, "build", "variables");
    g_auto(GStrv) targets = tn_project_words(tree->project, "build", "targets");
    const char *recipe =
        tree->kept && !options->command && !options->argv ? tree->kept->build_command : NULL;
    g_autofree char *resolved = recipe != NULL ? tn_references_resolve(recipe, error) : NULL;
    const char *line = options->command ?: resolved ?: setting(tree, "command");

    if (recipe != NULL && resolved == NULL)
        return tn_error_prefix(error, "cannot build by %s", TN_KEPT_FILE);
    tn_words_extend(tree->variables, TN_STRV(variables));
    for (const char *const *word = options->arguments; word != NULL && *word != NULL; word++)
        tn_words_add(is_assignment(*word) ? tree->variables : tree->targets, *word, NULL);
    if (tree->targets->len == 0)
        tn_words_extend(tree->targets, TN_STRV(targets));
    if (options->argv != NULL)
        tn_words_extend(tree->command, options->argv);
    else if (line != NULL)
        tn_words_add(tree->command, "/bin/sh", "-c", line, NULL);
    tn_secrets_learn_words(tn_secrets(), tn_words_argv(tree->command));
    return true;
}

static bool require_launcher(const TnTree *tree, const char *key, const char *program,
                             GError **error)
{
    g_autofree char *path = g_find_program_in_path(program);

    return path != NULL || tree->remote != NULL
        || tn_project_fail(tree->project, "build", key, error,
                           "%s is not on PATH\nInstall it, or remove this line.", program);
}

/* ccache calls a distributor itself, so that a hit costs no network. */
static bool choose_launcher(TnTree *tree, GError **error)
{
    const char *way = setting(tree, "distribute") ?: "no";
    const char *distributor = strcmp(way, "no") == 0 ? NULL
        : strcmp(way, "icecream") == 0               ? "icecc"
                                                     : way;
    bool caches = tn_project_boolean(tree->project, "build", "ccache", false);

    if ((caches && !require_launcher(tree, "ccache", "ccache", error))
        || (distributor != NULL && !require_launcher(tree, "distribute", distributor, error)))
        return false;
    tn_words_add(tree->launcher, caches ? "ccache" : distributor, NULL);
    if (caches && distributor != NULL)
        tn_words_printf(tree->environment, "CCACHE_PREFIX=%s", distributor);
    if (setting(tree, "distcc-hosts") != NULL)
        tn_words_printf(tree->environment, "DISTCC_HOSTS=%s", setting(tree, "distcc-hosts"));
    return true;
}

static bool find_target(TnTree *tree, GError **error)
{
    const TnCompiler *compiler;
    struct utsname machine;

    uname(&machine);
    tree->machine = g_strdup(machine.machine);
    if (tree->toolchain == NULL || tree->toolchain->cc == NULL)
        return true;
    compiler = tn_compiler_probe(tree->toolchain->cc, error);
    if (compiler != NULL && *compiler->target != '\0'
        && !g_str_has_prefix(compiler->target, tree->machine))
        tree->target = g_strdup(compiler->target);
    return compiler != NULL;
}

static bool choose_toolchain(TnTree *tree, const TnBuildOptions *options, GError **error)
{
    tree->toolchain_spec = g_strdup(options->toolchain ?: (tree->kept ? tree->kept->toolchain : NULL)
                                                       ?: setting(tree, "toolchain"));
    if (tree->remote != NULL) {
        tree->machine = g_strdup(tree->remote->architecture);
        return tn_toolchain_resolve_on_host(tree->host, tree->toolchain_spec, tree->folder,
                                            &tree->toolchain, error);
    }
    return tn_toolchain_resolve(tree->toolchain_spec, tree->folder, &tree->toolchain, error)
        && find_target(tree, error);
}

static bool open_ledger(TnTree *tree, const TnBuildOptions *options, GError **error)
{
    g_autofree char *path = tn_tree_own_path(tree, "ledger");
    bool brief = options->brief && options->host == NULL && tree->system == TN_SYSTEM_TARGETS;

    tree->ledger = brief ? tn_ledger_load_briefly(path) : tn_ledger_load(path);
    return tn_session_recover(tree, error);
}

static bool open_mirror(TnTree *tree, const TnBuildOptions *options, GError **error)
{
    const TnHost *host = options->host;
    g_autofree char *path = NULL;

    if (host == NULL)
        return true;
    tree->host = host;
    tree->remote = options->mirror ?: tn_mirror_open(host, tree->folder, tree->events, error);
    if (tree->remote == NULL)
        return false;
    path = g_build_filename(tree->remote->state, "ledger", NULL);
    tree->ledger_here = tree->ledger;
    tree->ledger = tn_ledger_load(path);
    return tn_ledger_save(tree->ledger_here, error);
}

static TnTree *new_tree(const TnBuildOptions *options, TnProject *project, TnEvents *events)
{
    TnTree *tree = g_new(TnTree, 1);

    *tree = (TnTree){
        .project = project,
        .folder = tn_project_folder(project),
        .events = events,
        .folder_lock = -1,
        .state_lock = -1,
        .command = tn_words_new(NULL),
        .targets = tn_words_new(NULL),
        .variables = tn_words_new(NULL),
        .declared = tn_words_new(NULL),
        .launcher = tn_words_new(NULL),
        .environment = tn_words_new(NULL),
        .jobs = options->jobs ?: (int)tn_project_number(project, "build", "jobs", 0),
        .keep_going =
            options->keep_going || tn_project_boolean(project, "build", "keep-going", false),
        .dry_run = options->dry_run,
        .explain = options->explain,
        .colour = options->colour,
        .lock_only = options->lock_only,
        .remake_all = options->remake_all,
        .seen_as = g_strdup(options->seen_as),
        .in_workspace = options->state_folder != NULL,
        .was_trained_here = options->was_trained_here,
        .other_folders = tn_words_new(NULL),
    };
    tn_words_extend(tree->other_folders, options->other_folders);
    return tree;
}

TnTree *tn_tree_open(const TnBuildOptions *options, TnEvents *events, GError **error)
{
    TnProject *project = tn_project_load(options->folder, error);
    g_autoptr(TnTree) tree = project != NULL ? new_tree(options, project, events) : NULL;

    if (tree == NULL || !take_locks(tree, options, error) || !load_kept(tree, options, error)
        || !take_goals(tree, options, error))
        return NULL;
    if (options->lock_only && tree->command->len == 0 && !tn_system_exists(project))
        tree->directory = g_strdup(".");
    else if (!tn_system_detect(tree, error))
        return NULL;
    if (!open_ledger(tree, options, error))
        return NULL;
    if (!options->lock_only
        && (!open_mirror(tree, options, error) || !choose_toolchain(tree, options, error)
            || !choose_launcher(tree, error) || !tn_preset_load(tree, options->preset, error)))
        return NULL;
    return g_steal_pointer(&tree);
}

void tn_tree_close(TnTree *tree)
{
    if (tree->state_lock >= 0) {
        if (!tree->lock_only)
            tn_store_tidy(tree);
        g_unsetenv(TN_HOLDER_VARIABLE);
    }
    tn_site_remove_secrets(tree);
    tn_close(&tree->state_lock);
    tn_close(&tree->folder_lock);
    g_array_unref(tree->other_folders);
    g_clear_pointer(&tree->failed, tn_build_result_free);
    g_clear_pointer(&tree->ledger, tn_ledger_free);
    g_clear_pointer(&tree->ledger_here, tn_ledger_free);
    if (!tree->in_workspace)
        g_clear_pointer(&tree->remote, tn_mirror_free);
    g_clear_pointer(&tree->toolchain, tn_toolchain_free);
    tn_variant_free(tree->preset);
    tn_variant_free(tree->kept);
    g_array_unref(tree->command);
    g_array_unref(tree->targets);
    g_array_unref(tree->variables);
    g_array_unref(tree->declared);
    g_array_unref(tree->launcher);
    g_array_unref(tree->environment);
    g_free(tree->toolchain_spec);
    g_free(tree->program);
    g_free(tree->machine);
    g_free(tree->target);
    g_free(tree->directory);
    g_free(tree->seen_as);
    g_free(tree->store);
    g_free(tree->own_folder);
    g_free(tree->state_folder);
    tn_project_free(tree->project);
    g_free(tree);
}

const char *tn_tree_folder(const TnTree *tree)
{
    return tree->folder;
}

const char *tn_tree_state_folder(const TnTree *tree)
{
    return tree->state_folder;
}

char *tn_tree_build_folder(const TnTree *tree)
{
    return tn_tree_path(tree, tree->directory);
}

const char *tn_tree_system(const TnTree *tree)
{
    return tn_system_name(tree);
}

const TnToolchain *tn_tree_toolchain(const TnTree *tree)
{
    return tree->toolchain;
}

const char *tn_tree_toolchain_spec(const TnTree *tree)
{
    return tree->toolchain_spec;
}

const TnMirror *tn_tree_mirror(const TnTree *tree)
{
    return tree->remote;
}

const TnVariant *tn_tree_kept(const TnTree *tree)
{
    return tree->kept;
}

bool tn_tree_has_record(const TnTree *tree, const char *path, const char *copy)
{
    const TnEntry *entry = tn_ledger_find(tree->ledger, path);

    return entry != NULL && !entry->edited && strcmp(entry->stamp, tn_stamp(copy).text) == 0;
}

const TnBuildResult *tn_tree_failed_build(const TnTree *tree)
{
    return tree->failed;
}

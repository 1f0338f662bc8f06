#include "build/variant/session.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/shim/protocol.h"
#include "base/file.h"
#include "base/home.h"
#include "build/site.h"
#include "build/system/system.h"
#include "build/variant/ageing.h"
#include "build/variant/journal.h"

#define SESSION_PREFIX "session-"

static bool link_in(const char *folder, const char *name, const char *target, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    g_unlink(path);
    return symlink(target, path) == 0 || tn_fail_errno(error, "cannot make %s", path);
}

static bool put_file(const char *folder, const char *name, const char *bytes, size_t size,
                     GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    tn_autofd int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    return descriptor >= 0 ? tn_write_all(descriptor, bytes, size, path, error)
                           : tn_fail_errno(error, "cannot make %s", path);
}

/* LD_PRELOAD has no way to quote a space or a colon, so such a path goes by a descriptor. */
static char *open_hook(int *descriptor, GError **error)
{
    g_autofree char *path = tn_libexec_path("tunan-hook.so");

    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0) {
        tn_fail_errno(error, "tunan's installation is incomplete: %s", path);
        return NULL;
    }
    return strpbrk(path, " :") == NULL ? g_steal_pointer(&path)
                                       : g_strdup_printf("/proc/%d/fd/%d", getpid(), *descriptor);
}

TnWords *tn_spare_names(const TnPlan *plan)
{
    const TnToolchain *toolchain = plan->toolchain ?: &(TnToolchain){NULL};
    const char *const links[][2] = {
        {"cc", toolchain->cc},       {"gcc", toolchain->cc},  {"clang", toolchain->cc},
        {"c++", toolchain->cxx},     {"g++", toolchain->cxx}, {"clang++", toolchain->cxx},
        {"gfortran", toolchain->fc}, {"f77", toolchain->fc},  {"ar", plan->archiver},
        {"ranlib", plan->archiver},
    };
    TnWords *pairs = tn_words_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        if (links[i][1] != NULL)
            tn_words_add(pairs, links[i][0], links[i][1], NULL);
    return pairs;
}

static bool add_spare_names(const TnTree *tree, const TnPlan *plan, TnWords *environment,
                            GError **error)
{
    g_autoptr(TnWords) pairs = tn_spare_names(plan);
    g_auto(GStrv) base = tn_toolchain_environ(plan->toolchain, g_get_environ());
    g_autofree char *folder = tn_tree_own_path(tree, "bin");

    if (!tn_remove_tree(folder, error) || !tn_make_folders(folder, error))
        return false;
    for (guint i = 0; i < pairs->len; i += 2)
        if (!link_in(folder, tn_words_argv(pairs)[i], tn_words_argv(pairs)[i + 1], error))
            return false;
    tn_words_printf(environment, "PATH=%s:%s", g_environ_getenv(base, "PATH") ?: "/usr/bin:/bin",
                    folder);
    return true;
}

void tn_session_add_settings(TnWords *environment, const char *folder)
{
    const char *sanitizer = g_getenv("ASAN_OPTIONS");

    tn_words_printf(environment, TN_SHIM_SESSION_VARIABLE "=%s", folder);

    /* A sanitized program that the build runs would refuse to start behind a preloaded library. */
    tn_words_printf(environment, "ASAN_OPTIONS=verify_asan_link_order=0%s%s",
                    sanitizer != NULL ? ":" : "", sanitizer ?: "");
}

static bool begin(const TnTree *tree, const TnPlan *plan, char *folder, const char *hook,
                  TnWords *environment, GError **error)
{
    g_autofree char *shim = tn_libexec_path("tunan-shim");
    g_autoptr(GString) bytes = tn_plan_bytes(plan, hook);
    const char *others = g_getenv("LD_PRELOAD");
    g_autofree char *preload = g_strjoin(":", others ?: hook, others != NULL ? hook : NULL, NULL);

    if (g_mkdtemp(folder) == NULL)
        return tn_fail_errno(error, "cannot make %s", folder);
    tn_session_add_settings(environment, folder);
    tn_words_printf(environment, "LD_PRELOAD=%s", preload);
    return link_in(folder, "shim", shim, error) && put_file(folder, "journal", "", 0, error)
        && put_file(folder, "plan", bytes->str, bytes->len, error)
        && (plan->toolchain == NULL || add_spare_names(tree, plan, environment, error));
}

/* Not cut short by Ctrl-C, which the compilers have had too; a second one ends tunan. */
static void wait_for_shims(const TnTree *tree, int journal, bool announce)
{
    if (flock(journal, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return;
    if (announce)
        tn_emit_note(tree->events, "Waiting for the compilers of a build that was killed");
    while (flock(journal, LOCK_EX) != 0 && errno == EINTR)
        continue;
}

static bool finish(TnTree *tree, const char *folder, TnBuildResult *result, GError **error)
{
    g_autofree char *plan = g_build_filename(folder, "plan", NULL);
    g_autofree char *path = g_build_filename(folder, "journal", NULL);
    tn_autofd int journal = open(path, O_RDWR | O_CLOEXEC);
    g_autofree char *bytes = NULL;
    gsize size;

    g_unlink(plan);
    wait_for_shims(tree, journal, result == NULL);
    if (g_file_get_contents(path, &bytes, &size, NULL)) {
        g_autoptr(TnWords) unfinished = tn_journal_apply(tree, bytes, size, result);

        for (guint i = 0; i < unfinished->len; i++)
            g_unlink(tn_words_argv(unfinished)[i]);
    }
    tn_undo_ageing(tree);
    return tn_ledger_save(tree->ledger, error) && tn_remove_tree(folder, error);
}

bool tn_session_run(TnTree *tree, const TnPlan *plan, TnBuildResult *result, GError **error)
{
    g_autofree char *folder = tn_tree_own_path(tree, SESSION_PREFIX "XXXXXX");
    g_autoptr(TnWords) environment = tn_words_new(NULL);
    g_autoptr(TnWords) argv = NULL;
    tn_autofd int hook_descriptor = -1;
    g_autofree char *hook = open_hook(&hook_descriptor, error);
    bool built = hook != NULL && tn_system_command(tree, &argv, environment, error)
        && begin(tree, plan, folder, hook, environment, error)
        && (argv == NULL
            || tn_site_run(
                tree, &(TnSiteCommand){_("the build"), argv, tree->directory, environment}, error));

    return finish(tree, folder, result, built ? error : NULL) && built;
}

bool tn_session_recover(TnTree *tree, GError **error)
{
    g_autoptr(GPtrArray) names = tn_list_folder(tree->own_folder, error);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *folder = tn_tree_own_path(tree, names->pdata[i]);

        if (g_str_has_prefix(names->pdata[i], SESSION_PREFIX) && !finish(tree, folder, NULL, error))
            return false;
    }
    tn_undo_ageing(tree);
    return names != NULL;
}

/* The fetcher's tasks that work on a store. The interface is in task.h. */
#include "base/file.h"
#include "base/interrupt.h"
#include "installer/fetch/audit.h"
#include "installer/fetch/conda.h"
#include "installer/fetch/download.h"
#include "installer/fetch/furnish.h"
#include "installer/needs.h"
#include "installer/smoke.h"
#include "installer/staging.h"

static TnInstalled *find_installed(const TnTask *task)
{
    const TnRelease *release = task->release;

    return release->version != NULL ? tn_store_read(task->place, release->name, release->version)
                                    : NULL;
}

static bool succeed(TnTask *task, const char *status)
{
    task->status = status;
    task->path = g_build_filename(task->place, task->release->name, task->release->version, NULL);
    return true;
}

static bool test_and_record(const TnTask *task, const TnStaging *staging, const char *root,
                            GError **error)
{
    const TnRelease *release = task->release;
    g_autofree char *scratch = g_build_filename(staging->folder, "smoke", NULL);

    if (release->cc == NULL && release->cxx == NULL && release->java == NULL
        && release->smoke == NULL)
        tn_emit_warning(task->events,
                        "%s %s has no C, C++ or Java compiler in bin/, so it is untested",
                        release->name, release->version);
    else if (!task->skip_smoke_test && !tn_smoke_test(release, root, scratch, task->events, error))
        return false;
    return tn_check_interrupt(error) && tn_staging_write_receipt(root, release, error);
}

static bool install_archive(TnTask *task, TnStaging *staging, GError **error)
{
    g_autofree char *tree = tn_download_tree(task, staging->folder, error);

    return tree != NULL && tn_furnish(task->release, tree, error)
        && test_and_record(task, staging, tree, error) && tn_staging_commit(staging, tree, error);
}

static bool install_packages(TnTask *task, TnConda *conda, TnStaging *staging, GError **error)
{
    return tn_staging_make_way(staging, error)
        && tn_conda_create(conda, staging->root, NULL, staging->folder, error)
        && tn_furnish(task->release, staging->root, error)
        && test_and_record(task, staging, staging->root, error);
}

static bool mend(TnTask *task, TnStaging *staging, GError **error)
{
    if (task->release->packages != NULL) {
        g_autoptr(TnConda) conda = tn_conda_solve(task, error);

        return conda != NULL && install_packages(task, conda, staging, error)
            && tn_audit_rescue(staging->previous, staging->root, error);
    }

    g_autofree char *fresh = tn_download_tree(task, staging->folder, error);
    if (fresh == NULL)
        return tn_error_hint(
            error,
            "It stays damaged. `tunan install %s@%s` with --from or --mirror repairs it too.",
            task->release->name, task->release->version);
    return tn_furnish(task->release, fresh, error) && tn_sync_file_system(fresh, error)
        && tn_audit_mend(staging->root, fresh, error) && tn_sync_file_system(fresh, error);
}

static bool repair(TnTask *task, GError **error)
{
    tn_emit_note(task->events, "%s %s is damaged; repairing it.", task->release->name,
                 task->release->version);

    g_autoptr(TnStaging) staging = tn_staging_open(task->place, task->release, task->events, error);
    g_autoptr(TnInstalled) installed = staging != NULL ? find_installed(task) : NULL;
    if (staging != NULL && installed == NULL)
        return tn_fail(error, "it was removed meanwhile");
    return staging != NULL && mend(task, staging, error) && succeed(task, "repaired");
}

static bool keep_installed(TnTask *task, const TnInstalled *installed, GError **error)
{
    if (!tn_release_adopt(&task->release, installed->release, error))
        return false;
    task->problems = tn_audit(installed->root, TN_AUDIT_QUICK, NULL, error);
    if (task->problems == NULL)
        return false;
    return json_array_size(task->problems) == 0 ? succeed(task, "present") : repair(task, error);
}

/* Sets `*installed` and does nothing, if another process installs it first. */
static bool install_new(TnTask *task, TnInstalled **installed, GError **error)
{
    bool is_conda = task->release->packages != NULL;

    if (!task->skip_smoke_test && !tn_needs_check(task->release, NULL, error))
        return false;

    g_autoptr(TnConda) conda = is_conda ? tn_conda_solve(task, error) : NULL;
    if (is_conda && conda == NULL)
        return false;

    g_autoptr(TnStaging) staging = tn_staging_open(task->place, task->release, task->events, error);
    if (staging == NULL)
        return false;
    *installed = find_installed(task);
    if (*installed != NULL)
        return true;
    return (is_conda ? install_packages(task, conda, staging, error)
                     : install_archive(task, staging, error))
        && succeed(task, "installed");
}

bool tn_task_install(TnTask *task, GError **error)
{
    tn_staging_sweep(task->place, false);

    g_autoptr(TnInstalled) installed = find_installed(task);
    if (installed == NULL && !install_new(task, &installed, error))
        return false;
    return installed == NULL || keep_installed(task, installed, error);
}

static bool audit(TnTask *task, TnAuditDepth depth, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(task->events, "verify", "Verifying %s %s",
                                           task->release->name, task->release->version);
    g_autofree char *root =
        g_build_filename(task->place, task->release->name, task->release->version, NULL);

    task->problems = tn_audit(root, depth, step, error);
    return task->problems != NULL && tn_step_done(step)
        && succeed(task, json_array_size(task->problems) == 0 ? "intact" : "damaged");
}

bool tn_task_check(TnTask *task, GError **error)
{
    return audit(task, TN_AUDIT_QUICK, error);
}

bool tn_task_verify(TnTask *task, GError **error)
{
    return audit(task, TN_AUDIT_THOROUGH, error);
}

bool tn_task_repair(TnTask *task, GError **error)
{
    if (!tn_task_verify(task, error))
        return false;
    if (json_array_size(task->problems) == 0)
        return true;
    g_clear_pointer(&task->path, g_free);
    return repair(task, error);
}

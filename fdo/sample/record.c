#include "fdo/sample/record.h"

#include "base/file.h"
#include "fdo/sample/record_java.h"
#include "fdo/sample/record_job.h"
#include "fdo/sample/record_spe.h"

#include <signal.h>
#include <unistd.h>

static bool run_agent(const TnRecordRequest *request, const char *java, TnRecordResult *result,
                      GError **error)
{
    g_autofree char *report = tn_make_temporary_file("tunan-report", error);

    if (report == NULL)
        return false;

    /* The agent runs in the command's folder. */
    g_autofree char *here = g_get_current_dir();
    g_autofree char *output = g_path_is_absolute(request->output)
        ? g_strdup(request->output)
        : g_build_filename(here, request->output, NULL);
    g_autoptr(TnWords) argv = tn_record_agent(request, output, report, java);
    /* Ctrl-C ends the sampling of a running process early, and keeps the recording. */
    TnSpawn spawn = request->command != NULL ? *request->command : (TnSpawn){.interactive = true};
    TnExit exit;

    spawn.argv = tn_words_argv(argv);
    spawn.death_signal = SIGUSR1;

    bool recorded = tn_record_run(request, &spawn, &exit, error)
        && tn_record_read_report(request, report, &exit, result, error);
    unlink(report);
    return recorded;
}

static bool record_stacks(const TnRecordRequest *request, TnRecordResult *result, GError **error)
{
    g_autofree char *java = tn_java_folder_new(error);

    if (java == NULL)
        return false;

    bool recorded = run_agent(request, java, result, error)
        && tn_java_add_stacks(java, request->output, request->events, error);
    tn_remove_tree(java, NULL);
    return recorded;
}

bool tn_record(const TnRecordRequest *request, TnRecordResult *result, GError **error)
{
    g_autoptr(GError) failure = NULL;

    *result = (TnRecordResult){0};
    if (request->setting == TN_SETTING_PROFILE)
        return (request->mpi != NULL ? tn_record_job : record_stacks)(request, result, error);
    if (run_agent(request, NULL, result, &failure))
        return true;
    /* SPE gives single branches where the software sampler gives runs, so `auto` passes it over. */
    if (request->sampler == TN_SAMPLER_HARDWARE && request->event == NULL
        && g_error_matches(failure, TN_ERROR, TN_ERROR_NOT_FOUND) && tn_spe_works())
        return tn_record_spe(request, result, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

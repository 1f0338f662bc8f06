#include "debug/cuda/checks.h"

#include "debug/cuda/fatbin.h"

#include <string.h>

/* The first whose gdb lists the permissions of memory, by which device memory is known. */
enum {
    OLDEST_MAJOR = 12
};

static const char *machine_of(const TnTarget *target)
{
    return target->request->host != NULL ? target->request->host->name : _("this machine");
}

char *tn_cuda_tool_obstacle(const TnTarget *target, const TnCudaSurvey *survey, const char *name)
{
    bool installable = target->request->host == NULL && strcmp(name, "cuda-gdb") == 0;

    if (survey->tool == NULL)
        return g_strdup_printf(
            installable
                ? _("%s has no %s on PATH, in CUDA_HOME or in /usr/local/cuda\nInstall the CUDA "
                    "toolkit or run `tunan install cuda-gdb`, or set CUDA_HOME to where it is.")
                : _("%s has no %s on PATH, in CUDA_HOME or in /usr/local/cuda\nInstall the CUDA "
                    "toolkit, or set CUDA_HOME to where it is."),
            machine_of(target), name);
    if (survey->complaint != NULL)
        return g_strdup_printf(_("%s does not run: %s\nInstall what it lacks, or another toolkit."),
                               survey->tool, survey->complaint);
    return NULL;
}

char *tn_cuda_gpu_obstacle(const TnTarget *target, const TnCudaSurvey *survey)
{
    const TnDebugRequest *request = target->request;

    if (survey->no_gpu == NULL || request->mpi != NULL || request->job != NULL
        || request->core != NULL)
        return NULL;
    return g_strdup_printf(
        _("%s has no GPU to use: %s\n"
          "Check that `nvidia-smi` lists one, or use --host for a machine that has one."),
        machine_of(target), survey->no_gpu);
}

static char *version_obstacle(const TnCudaSurvey *survey)
{
    TnCudaVersion tool = survey->tool_version;
    TnCudaVersion driver = survey->driver_version;

    if (tool.major > 0 && tool.major < OLDEST_MAJOR)
        return g_strdup_printf(
            _("cuda-gdb %d.%d is too old for tunan's prompt, reports and editors\n"
              "Install that of CUDA %d or later; `--debugger cuda-gdb` gives this "
              "one's own prompt."),
            tool.major, tool.minor, OLDEST_MAJOR);
    /* A later minor version works with the same driver. */
    if (driver.major > 0 && tool.major > driver.major)
        return g_strdup_printf(
            _("cuda-gdb %d.%d is too new for driver %s, which is for CUDA %d.%d\n"
              "Update the driver, or put the cuda-gdb of CUDA %d first on PATH."),
            tool.major, tool.minor, survey->driver, driver.major, driver.minor, driver.major);
    return NULL;
}

static void warn_of_risks(const TnTarget *target, const TnCudaSurvey *survey)
{
    TnDeviceCode code = tn_fatbin_of_program(target->program);
    g_autofree char *name = g_path_get_basename(target->remote_program ?: target->program);

    if (code.units > 0 && code.debuggable == 0)
        tn_emit_warning(target->events,
                        "the kernels of %s were built without -G, so they have no variables, and "
                        "may run past breakpoints and faults\n"
                        "Rebuild with `nvcc -g -G`, as `tunan build --preset debug` does.",
                        name);
    if (survey->display != NULL)
        tn_emit_warning(target->events,
                        "%s drives a display, which may freeze while a kernel is stopped\n"
                        "Choose another GPU with CUDA_VISIBLE_DEVICES, or stop the desktop and "
                        "debug from another machine with --host.",
                        survey->display);
}

bool tn_cuda_goes_on_despite(const TnTarget *target, const char *obstacle)
{
    bool is_required = target->request->cuda == TN_CUDA_ALWAYS || target->request->debugger != NULL;

    tn_emit_warning(target->events, "%s\n%s", obstacle,
                    is_required ? _("Going on with cuda-gdb, as asked.")
                                : _("Debugging the host's side only, as --no-cuda does."));
    return is_required;
}

char *tn_cuda_describe(const TnCudaSurvey *survey, const char *name)
{
    if (survey->no_gpu != NULL)
        return NULL;
    return g_strdup_printf(_("%s, driver %s, %s %d.%d"), survey->model, survey->driver, name,
                           survey->tool_version.major, survey->tool_version.minor);
}

bool tn_cuda_choose(TnTarget *target, const char *named, GError **error)
{
    const char *name = named != NULL ? named : "cuda-gdb";
    g_autoptr(TnCudaSurvey) survey = tn_cuda_survey(target, name, error);

    if (survey == NULL)
        return false;

    g_autofree char *unusable = target->foreign && target->request->host == NULL
        ? g_strdup_printf(_("a program for %s cannot use this machine's GPU\n"
                            "Debug it on a machine of its own architecture, with --host."),
                          target->architecture)
        : tn_cuda_tool_obstacle(target, survey, name);
    g_autofree char *obstacle = tn_cuda_gpu_obstacle(target, survey) ?: version_obstacle(survey);

    if (unusable != NULL && (named != NULL || target->request->cuda == TN_CUDA_ALWAYS))
        return tn_fail(error, "%s", unusable);
    if ((unusable != NULL || obstacle != NULL)
        && !tn_cuda_goes_on_despite(target, unusable ?: obstacle))
        return true;
    warn_of_risks(target, survey);
    target->kind = TN_DEBUGGER_CUDA_GDB;
    target->debugger = g_strdup(survey->tool);
    target->gpus = tn_cuda_describe(survey, "cuda-gdb");
    tn_target_add_setup(target, "set cuda api_failures stop");
    /* Kernels have symbols at address 0, which would be named after every null pointer. */
    tn_target_add_setup(target, "set print symbol off");
    tn_target_add_setup(target, "set max-value-size 4194304");
    return true;
}

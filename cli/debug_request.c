#include "cli/debug_request.h"

#include "build/remote/mirror.h"
#include "db/builds.h"
#include "db/hosts.h"
#include "debug/session.h"

void tn_debug_request_clear(TnResolvedRequest *resolved)
{
    g_clear_pointer(&resolved->host, tn_host_free);
    g_clear_pointer(&resolved->toolchain, tn_toolchain_free);
    g_clear_pointer(&resolved->host_folder, g_free);
    g_clear_pointer(&resolved->command, g_strfreev);
}

static bool check_combination(const TnDebugRequest *request, bool has_host, GError **error)
{
    bool attaching = request->pid != 0 || request->job != NULL;
    int kinds = (request->pid != 0) + (request->job != NULL) + (request->core != NULL)
        + (request->mpi != NULL);
    const char *fault = NULL;

    if (kinds > 1)
        fault = _("--pid, --job, --core and --mpi exclude each other");
    else if (request->pid < 0)
        fault = _("--pid takes a process's id, which is above 0");
    else if (attaching && request->command != NULL)
        fault = _("what is attached to is running already, so no program is named");
    else if (has_host && request->core != NULL)
        fault = _("--core opens a file on this machine\nCopy the dump and the program here, and "
                  "leave out --host.");
    else if (has_host && request->job != NULL)
        fault = _("--job attaches from where the launcher runs\nRun tunan there, or start the job "
                  "with --mpi.");
    else if (request->mpi != NULL && *request->mpi == '\0')
        fault = _("--mpi takes the launcher's line, such as 'mpirun -n 4'");
    else if (request->ranks_per_debugger < 0 || request->debugger_timeout < 0)
        fault = _("--ranks-per-debugger and --debugger-timeout take a number above 0");
    return fault == NULL || tn_fail_as(error, TN_ERROR_USAGE, "%s", fault);
}

static bool check_kind(const TnDebugRequest *request, bool has_host, GError **error)
{
    int kinds = (request->memcheck || request->cuda == TN_CUDA_ALWAYS) + request->opencl
        + (request->tee != NULL) + (request->dpu != NULL);
    bool launches_one =
        request->pid == 0 && request->job == NULL && request->core == NULL && request->mpi == NULL;
    const char *fault = NULL;

    if (kinds > 1)
        fault = _("--cuda or --memcheck, --opencl, --tee and --dpu exclude each other");
    else if (request->memcheck && !launches_one && request->mpi == NULL)
        fault = _("--memcheck starts the program itself\nLeave out --pid, --job and --core.");
    else if ((request->opencl || request->tee || request->dpu != NULL) && !launches_one)
        fault = _("--opencl, --tee and --dpu start one program themselves\nLeave out --pid, --job, "
                  "--core and --mpi.");
    else if (request->opencl && has_host)
        fault = _("--opencl simulates its device on this machine\nLeave out --host.");
    else if (request->dpu != NULL && has_host)
        fault = _("--dpu reaches its target as the profile says\nLeave out --host, and put ssh in "
                  "the profile's `connect`.");
    else if (request->work_item != NULL && !request->opencl)
        fault = _("--work-item is for --opencl");
    else if (request->outside && !request->tee)
        fault = _("--outside is for --tee");
    else if (request->array_length < 0 || request->array_length > TN_ARRAY_LENGTH_MAX)
        fault = _("--array-length takes a number from 1 to 65536");
    return fault == NULL || tn_fail_as(error, TN_ERROR_USAGE, "%s", fault);
}

static bool find_host(TnResolvedRequest *resolved, const char *name, TnContext *context,
                      GError **error)
{
    TnDatabase *database = tn_context_database(context, error);

    resolved->host = database != NULL ? tn_hosts_find(database, name, error) : NULL;
    if (resolved->host == NULL)
        return false;
    resolved->host_folder = tn_mirror_folder(resolved->host, resolved->request.folder);
    resolved->request.host = resolved->host;
    resolved->request.host_folder = resolved->host_folder;
    return true;
}

static bool take_last_program(TnResolvedRequest *resolved, TnContext *context, GError **error)
{
    TnDatabase *database = tn_context_database(context, error);

    resolved->command = g_new0(char *, 2);
    resolved->command[0] = database != NULL
        ? tn_builds_last_program(database, resolved->request.folder,
                                 resolved->host != NULL ? resolved->host->name : NULL, error)
        : NULL;
    resolved->request.command = (const char *const *)resolved->command;
    return resolved->command[0] != NULL;
}

bool tn_debug_request_resolve(TnResolvedRequest *resolved, const char *host, const char *toolchain,
                              TnContext *context, GError **error)
{
    TnDebugRequest *request = &resolved->request;

    if (!check_combination(request, host != NULL, error)
        || !check_kind(request, host != NULL, error)
        || !tn_toolchain_resolve(toolchain, request->folder, &resolved->toolchain, error)
        || (host != NULL && !find_host(resolved, host, context, error)))
        return false;
    request->toolchain = resolved->toolchain;
    request->project = context->project;
    request->array_length = request->array_length ?: TN_ARRAY_LENGTH_DEFAULT;
    return request->command != NULL || request->tee || request->pid != 0 || request->job != NULL
        || take_last_program(resolved, context, error);
}

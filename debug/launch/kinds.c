#include "debug/launch/kinds.h"

#include "debug/dpu/open.h"
#include "debug/memcheck/run.h"
#include "debug/mpi/cores.h"
#include "debug/mpi/job.h"
#include "debug/opencl/open.h"

TnLauncherKind tn_target_kind(const TnDebugRequest *request)
{
    if (request->memcheck)
        return (TnLauncherKind){request->mpi != NULL ? "mpi" : "process", tn_memcheck_open};
    if (request->opencl)
        return (TnLauncherKind){"opencl", tn_opencl_open};
    if (request->tee != NULL)
        return (TnLauncherKind){"tee", request->tee};
    if (request->dpu != NULL)
        return (TnLauncherKind){"dpu", tn_dpu_open};
    if (request->mpi != NULL || request->job != NULL)
        return (TnLauncherKind){"mpi", tn_job_open};
    if (tn_request_has_many_cores(request))
        return (TnLauncherKind){"mpi", tn_cores_open};
    return (TnLauncherKind){"process", NULL};
}

#include "debug/launch/kinds.h"

#include "debug/dpu/open.h"
#include "debug/memcheck/run.h"
#include "debug/mpi/cores.h"
#include "debug/mpi/job.h"
#include "debug/opencl/open.h"

TnTargetKind tn_target_kind(const TnDebugRequest *request)
{
    if (request->memcheck)
        return (TnTargetKind){request->mpi != NULL ? "mpi" : "process", tn_memcheck_open};
    if (request->opencl)
        return (TnTargetKind){"opencl", tn_opencl_open};
    if (request->tee != NULL)
        return (TnTargetKind){"tee", request->tee};
    if (request->dpu != NULL)
        return (TnTargetKind){"dpu", tn_dpu_open};
    if (request->mpi != NULL || request->job != NULL)
        return (TnTargetKind){"mpi", tn_job_open};
    if (tn_request_has_many_cores(request))
        return (TnTargetKind){"mpi", tn_cores_open};
    return (TnTargetKind){"process", NULL};
}

/* What Slurm says of a running job. */
#pragma once

#include "base/error.h"

typedef struct {
    char *job; /* its own number, which an array's task has too */
    char *key; /* JOB or JOB.STEP, as its processes' variables have them */
    char **nodes;
} TnSlurmJob;

void tn_slurm_job_clear(TnSlurmJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnSlurmJob, tn_slurm_job_clear)

/* JOB or JOB_TASK, with or without .STEP. */
bool tn_slurm_is_id(const char *id);

/* Leaves FOUND empty if no such job runs, or there is no Slurm. It fails if ID names no step and
 * several run, whose ranks would be mixed. */
bool tn_slurm_find(const char *id, TnSlurmJob *found, GError **error);

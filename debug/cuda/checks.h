/* What is checked before device code is debugged. Each finding comes with its cure. */
#pragma once

#include "debug/cuda/survey.h"

/* Makes cuda-gdb the target's debugger if it can serve, and otherwise says why not and leaves the
 * target as it is. NAMED is that of --debugger, or NULL. */
bool tn_cuda_choose(TnTarget *target, const char *named, GError **error);

/* Warns of OBSTACLE, which is a cause and a cure. Returns whether the user asked for cuda-gdb. */
bool tn_cuda_goes_on_despite(const TnTarget *target, const char *obstacle);

/* Why the surveyed tool, called NAME, is of no use; NULL if it is there and runs. */
char *tn_cuda_tool_obstacle(const TnTarget *target, const TnCudaSurvey *survey, const char *name);

/* Likewise if there is no GPU. That of a job is for its nodes to say. */
char *tn_cuda_gpu_obstacle(const TnTarget *target, const TnCudaSurvey *survey);

/* "NVIDIA H200, driver 580.178.04, cuda-gdb 13.0"; NULL with no GPU. */
char *tn_cuda_describe(const TnCudaSurvey *survey, const char *name);

/* A job whose launcher runs on another host, where there need be no tunan. */
#pragma once

#include "debug/launch/target.h"

/* Puts tunan-rank and the PMPI shim in the user's cache there, unless they are already, and
 * returns the first one's path. The job's other nodes are taken to share that home folder. */
char *tn_job_send_agent(const TnTarget *target, GError **error);

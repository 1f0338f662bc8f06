/* The command that launches a job. It may have several programs, with `:` between them, as in
 * `mpirun -n 1 ./ocean : -n 4 ./air`: MPMD (multiple programs, multiple data). */
#pragma once

#include "debug/launch/target.h"

/* Adds the request's launcher line and command to ARGV, with PREFIX in front of every program. */
bool tn_job_line(const TnTarget *target, const char *const *prefix, TnWords *argv, GError **error);

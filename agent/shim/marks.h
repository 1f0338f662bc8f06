#pragma once

/* Marks say what made a file, and last through linking, installing and stripping.
 *
 *     <tunan compile IDENTITY SOURCE MISFIT...>     in the note section .note.tunan of an object
 *     <tunan link IDENTITY>                         in .note.tunan.link of a linked file
 *
 * IDENTITY is that of the step in the plan. SOURCE is the checksum of the source's file name, and
 * each MISFIT that of a line of agent/recipe/fit's report, less any suffix of a clone. Link-time
 * optimisation drops the objects' marks, so such a link repeats them. agent/recipe/launch makes the
 * same marks. */

#include "agent/shim/flags.h"

/* Where `fit` is to report. */
const char *marks_report_path(void);

/* These do nothing unless the plan asks for marks. */
void mark_compiles(const ShimJob *job, const List *fallback);
void mark_link(const ShimJob *job);

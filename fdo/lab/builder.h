/* One build in a workspace. The engine must see the workspace at the project's own path, and runs
 * one build at a time, so on this machine it runs in a process of its own: `tunan-lab build FILE`.
 *
 * FILE holds a record (build/variant/record.h) of the request. The process prints its events as
 * JSON Lines, and replaces the record with {error, unreached}, or with {seconds, setup-seconds,
 * retried} and one for each output and step. */
#pragma once

#include "build/build.h"

/* Of OPTIONS it heeds those that a workspace needs. It builds the kept variant, or with
 * `ignore_kept` the project as it is. */
TnBuildResult *tn_builder_build(const TnBuildOptions *options, TnEvents *events, GError **error);

/* The same through FILE: the first is for tunan before the process, the second is the process, and
 * the third is for tunan after it. The last changes the path VIEW to PROJECT. */
bool tn_builder_request(const char *file, const TnBuildOptions *options, GError **error);
bool tn_builder_serve(const char *file, GError **error);
TnBuildResult *tn_builder_result(const char *file, const char *view, const char *project,
                                 GError **error);

/* Writes what the process would. It takes RESULT, or if that is NULL tells of FAILURE. */
bool tn_builder_answer(const char *file, TnBuildResult *result, const GError *failure,
                       GError **error);

/* Passes on a line that it printed. The build's own output goes to OUTPUT, unless that is NULL. */
void tn_builder_relay(const char *line, int stream, TnEvents *events, GString *output);

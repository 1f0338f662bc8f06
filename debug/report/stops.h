/* The stops of an unattended run. Ranks reach a breakpoint at different times and are let go at
 * once, so equal stops are folded as they come: a rank's Nth stop with some stack joins every
 * other rank's Nth stop with that stack. */
#pragma once

#include "base/json.h"
#include "debug/session.h"
#include "debug/stack_tree.h"

/* One stop of one rank, with its stack and locals. */
typedef struct TnCapture TnCapture;

/* A TnCapture for each of STOPS. REASON is the report's word for them, or NULL for each one's own.
 */
GPtrArray *tn_capture_stops(TnSession *session, GPtrArray *stops, const char *reason,
                            GError **error);
void tn_capture_free(TnCapture *capture);

typedef struct TnStopLog TnStopLog;

TnStopLog *tn_stop_log_new(void);
void tn_stop_log_free(TnStopLog *log);

void tn_stop_log_add(TnStopLog *log, const TnCapture *capture);

/* [{ranks, reason, signal, detail, breakpoint, frames: [{function, file, line, library}], frame,
 * source: [{line, text}], locals: [{name, value, ranks}]}], in the order first seen. `frame`
 * is the index of the one that the source and the locals are of. */
json_t *tn_stop_log_to_json(const TnStopLog *log);

/* [{function, file, line, library, ranks, threads, callees}]. WITH_PATHS adds `source: {path}`. */
json_t *tn_stack_tree_to_json(const TnStackTree *tree, bool with_paths);

json_t *tn_ranks_to_json(const TnRanks *ranks);

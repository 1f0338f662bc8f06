/* What a session keeps of a run besides its stops: a checker's findings, and kernels' effects. */
#pragma once

#include "debug/session.h"

/* The listener's `found`, whose DATA is the session. The session's `findings` are [{kind, severity,
 * message, detail, file, line, column, kernel, source, site, ranks, count}]. A leak has its total
 * `bytes` and `blocks` too, and `amounts` of {bytes, blocks, ranks, count}. The first of each is
 * emitted as a diagnostic. */
void tn_session_add_finding(void *data, TnFinding *taken);

/* The listener's `kernel_ended`. The session's `launches` are [{rank, kernel, buffers}]. */
void tn_session_add_launch(void *data, int rank, const TnKernel *kernel, GPtrArray *buffers);

/* Appends them as a compiler would print them. */
void tn_findings_format(const json_t *findings, bool with_ranks, GString *text);

/* The backend for Java and Python. Each language has an adapter, written in it, that starts the
 * application and speaks for its debugger over the adapter's standard streams.
 *
 * A request is one line of words, each percent-encoded, with a tab between each two:
 *
 *     break ID FILE LINE FUNCTION CONDITION      {pending, file, line}; FILE or FUNCTION is empty
 *     delete ID
 *     resume THREAD FRAME continue|next|step|finish
 *     interrupt
 *     threads                                    [{id, name}]
 *     stack THREAD FRAME COUNT                   [{function, file, line, own}]
 *     locals THREAD FRAME                        [VARIABLE]
 *     children THREAD FRAME HANDLE FIRST COUNT   [VARIABLE]
 *     evaluate THREAD FRAME EXPRESSION           VARIABLE
 *     assign THREAD FRAME HANDLE EXPRESSION      VARIABLE
 *
 * A VARIABLE is {name, value, type, handle, children, indexed}. The file of the application's own
 * code is a path within the project. The adapter writes one JSON object a line: {reply} or {error}
 * for each request but `interrupt`, in order, and at any time
 *
 *     {event: "stopped", thread, reason, breakpoint, detail}
 *     {event: "exited", status, signal}
 *     {event: "output", stream, text}            each character of the text is one byte */
#pragma once

#include "tee/run/task.h"

/* Starts SCRIPT, which runs an adapter, at the task's site. The task must outlive the backend. */
TnBackend *tn_tee_backend_new(TnTeeTask *task, const char *script, GError **error);

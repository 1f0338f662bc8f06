#pragma once

/* tunan-run [OPTION VALUE]… -- COMMAND…
 *
 * Runs one of the optimiser's commands in a workspace, times it, and leaves nothing of it running:
 * when the command ends, or on SIGTERM, all that it started is ended too.
 *
 *   --report FILE     where the report goes
 *   --lock FILE       holds a shared lock on it for as long as anything runs
 *   --from PATH --to PATH     mounts the one on the other, in a mount namespace of its own; repeats
 *   --folder PATH     where the command runs, after those mounts
 *   --set NAME=VALUE  for the command's environment; repeats
 *   --limit SECONDS   for the command, and for --prepare
 *   --prepare LINE    a shell line to run first, untimed. What it starts lasts until the end
 *   --serve WORD      repeats: a server, which is started before the command and stopped after it
 *   --ready LINE      a shell line that is run until it succeeds, before the command
 *   --check-absent 1  first makes sure that the line fails
 *   --warm 1          runs the command once more before, untimed
 *   --core N          keeps the command on that core
 *   --turn I --turns N        lets it run only in the Ith of every N turns, and times those alone
 *   --trace FILE      appends each new access (agent/trace/trace.h): its letter, its path and a NUL
 *   --depth N         how much is traced: a TraceDepth
 *
 * A traced command is stopped just before it does one of these, each of which repeats:
 *   --stop-at NAME    runs a program of that name
 *   --stop-under PATH uses anything there, except under a path of --allow
 *   --stop-write FILE changes that file
 *
 * The report has a line `KEY VALUE` for each of: status (as a shell gives it), signal, timed-out,
 * nanoseconds, cpu-nanoseconds, system-nanoseconds, memory (the bytes of its largest process),
 * preemptions and prepare-failed, which are numbers; `stopped-at`, `stopped-under` or
 * `stopped-write` with the path, if it was stopped; `server-failed` with a clause; and `error` if
 * the command never ran. With a server, processor time and memory are its own. */

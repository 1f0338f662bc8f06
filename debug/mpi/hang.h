/* Why a job hangs: which call each rank is in, whom it waits for, and what follows from that. */
#pragma once

#include "base/json.h"
#include "debug/survey.h"

/* What the stopped rank of PLACE waits for. ARGUMENTS is the time at which the program was built,
 * in seconds since the epoch. Members that are false or unknown are left out:
 *
 *   call, where     the MPI call on its stack, and the program's own innermost frame, described
 *   pending[]       {kind, call, peer, tag, on, members, ordinal}: what that call waits for. The
 *                   kind is "send", "receive", "collective" or "unknown"; the peer is a rank, a
 *                   root or "any"; `on` is a communicator's id
 *   any             one of those may be enough
 *   threads         another of its threads may yet call MPI
 *   communicators   by id, {entered, recent}: how many collectives it has entered, and the last of
 *                   them in words, the latest last
 *   forgot          it may have used communicators that are not among those
 *   recovered       there is no shim, so this is from the source, and its ordinals are all 1 */
json_t *tn_ask_wait(TnSession *session, TnPlace *place, const json_t *arguments, GError **error);
extern const TnQuestion tn_question_wait;

/* Resumes the rank until its MPI call returns, and answers at once. */
extern const TnQuestion tn_question_finish_call;

/* A json_t for every rank of a job: its answer, or {state: "running", "exited" or "no core dump"}.
 */
GPtrArray *tn_hang_gather(TnSession *session, GError **error);

/* Ranks stop one after another, so a message on its way can look like a deadlock. This lets those
 * that seem stuck, and were only interrupted, run for a moment, though not beyond their calls.
 * Those that return get `returned` in WAITS. The session's happenings have their new stops. */
bool tn_hang_confirm(TnSession *session, GPtrArray *waits, GError **error);

/* {waits: [{ranks, call, where, waits_for, tag, requests, text}], findings: [{kind, ranks, text}],
 * verdict, stuck, summary}, as docs/json.md describes. */
json_t *tn_hang_analyse(const GPtrArray *waits);

/* Does all of that, and sets REPORT's `hang`. If the job has CRASHED, only a mismatch is news. */
bool tn_hang_add_to_report(TnSession *session, bool crashed, json_t *report, GError **error);

/* Whether an analysis found collectives that do not match. */
bool tn_hang_is_mismatch(const json_t *hang);

/* The same for people, a line for each wait and each finding. */
void tn_hang_format(const json_t *hang, GString *text);

/* Stacks as a user wants to read them: their own code in front, and an MPI call as one frame. */
#pragma once

#include "debug/frame.h"
#include "debug/stack_tree.h"
#include "debug/survey.h"

/* The TnFrames of one thread, innermost first. Unless it has crashed or hit a breakpoint inside
 * an MPI call, the library's own frames, which differ from one moment to the next, are left out. */
GPtrArray *tn_session_stack(TnSession *session, int rank, int thread, GError **error);

/* The same with up to DEPTH frames. */
GPtrArray *tn_session_stack_to(TnSession *session, int rank, int thread, int depth, GError **error);

/* Up to the session's `max_frames` of the thread of STOP. It moves the rank's place to the
 * program's own innermost frame there, and rewords a stop that the PMPI shim has caused. */
GPtrArray *tn_session_stack_at_stop(TnSession *session, TnStop *stop, GError **error);

/* The stacks of those of RANKS (NULL: all) that are stopped. Unless ALL_THREADS is set, threads
 * that are in none of the program's own code, such as a library's helpers, are left out. */
TnStackTree *tn_session_merge_stacks(TnSession *session, const TnRanks *ranks, bool all_threads,
                                     GError **error);

extern const TnQuestion tn_question_stacks;

/* For a survey's answer. It clears their addresses, which would keep equal stacks apart. */
json_t *tn_frames_to_json(GPtrArray *frames);

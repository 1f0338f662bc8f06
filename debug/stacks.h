/* Stacks as a user wants to read them: their own code in front, and an MPI call as one frame. */
#pragma once

#include "debug/stack_tree.h"
#include "debug/survey.h"

/* Whether the frame's source is the program's, and not the system's or a compiler's. */
bool tn_frame_is_own(const TnFrame *frame);

/* The index of the innermost such frame, or 0. */
guint tn_frames_find_own(const GPtrArray *frames);

static inline bool tn_frames_are_cut(const GPtrArray *frames)
{
    return frames->len > 0 && ((const TnFrame *)frames->pdata[frames->len - 1])->cut;
}

/* "MPI_Recv" for any binding's function of that name, such as pmpi_recv_f08_; else NULL. */
char *tn_mpi_call_name(const TnFrame *frame);

/* The TnFrames of one thread, innermost first. Unless it has crashed or hit a breakpoint inside
 * an MPI call, the library's own frames, which differ from one moment to the next, are left out. */
GPtrArray *tn_session_stack(TnSession *session, int rank, int thread, GError **error);

/* The same with up to DEPTH frames. */
GPtrArray *tn_session_stack_to(TnSession *session, int rank, int thread, int depth, GError **error);

/* Up to the session's `max_frames` of the thread of STOP. It moves the rank's place to the
 * program's own innermost frame there, and rewords a stop that the PMPI shim has caused. */
GPtrArray *tn_session_examine_stop(TnSession *session, TnStop *stop, GError **error);

/* The stacks of those of RANKS (NULL: all) that are stopped. Unless ALL_THREADS is set, threads
 * that are in none of the program's own code, such as a library's helpers, are left out. */
TnStackTree *tn_session_merge_stacks(TnSession *session, const TnRanks *ranks, bool all_threads,
                                     GError **error);

extern const TnQuestion tn_question_stacks;

/* For a survey's answer. It clears their addresses, which would keep equal stacks apart. */
json_t *tn_frames_to_json(GPtrArray *frames);

/* Up to COUNT lines of the frame's source, from line FIRST on. NULL if there are none. */
char **tn_frame_source(const TnFrame *frame, int first, int count);

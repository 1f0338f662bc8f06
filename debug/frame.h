/* What a frame's name and source say of it. */
#pragma once

#include "debug/model.h"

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

/* Up to COUNT lines of the frame's source, from line FIRST on. NULL if there are none. */
char **tn_frame_source(const TnFrame *frame, int first, int count);

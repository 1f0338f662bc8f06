#include "debug/mpi/frames.h"

#include "agent/rank/protocol.h"
#include "debug/stacks.h"

#include <string.h>

static bool is_shim(const TnFrame *frame)
{
    return frame->library != NULL && g_str_has_suffix(frame->library, "/" TN_MPI_SHIM);
}

/* Makes the call that the program's innermost frame is in the innermost frame. */
static bool fold_mpi_call(GPtrArray *frames)
{
    guint own = tn_frames_find_own(frames);

    for (guint i = own > 0 || tn_frame_is_own(frames->pdata[0]) ? own : frames->len; i-- > 0;) {
        TnFrame *frame = frames->pdata[i];
        char *call = tn_mpi_call_name(frame);

        if (call == NULL)
            continue;
        frames->pdata[i] = g_new(TnFrame, 1);
        *(TnFrame *)frames->pdata[i] =
            (TnFrame){.level = frame->level, .function = call, .address = frame->address};
        tn_frame_free(frame);
        g_ptr_array_remove_range(frames, 0, i);
        return true;
    }
    return false;
}

static void drop_shim(GPtrArray *frames)
{
    for (guint i = frames->len; i-- > 0;) {
        if (is_shim(frames->pdata[i]))
            g_ptr_array_remove_index(frames, i);
    }
}

/* How many frames the shim's trap has put on the stack of a thread that STOP is about. */
static guint trap_depth(const GPtrArray *frames, const TnStop *stop)
{
    guint depth = 0;

    for (guint i = 0; g_strcmp0(stop->signal, "SIGTRAP") == 0 && i < frames->len; i++) {
        if (is_shim(frames->pdata[i]))
            depth = i + 1;
    }
    return depth;
}

static char *explain_trap(GPtrArray *frames, guint depth)
{
    if (!fold_mpi_call(frames)) {
        g_ptr_array_remove_range(frames, 0, depth);
        return g_strdup("exiting with a failure before MPI_Finalize");
    }

    const char *call = ((const TnFrame *)frames->pdata[0])->function;

    return strcmp(call, "MPI_Abort") == 0 ? g_strdup("MPI_Abort was called")
                                          : g_strdup_printf("%s failed", call);
}

void tn_mpi_tidy_stack(TnSession *session, TnPlace place, TnStop *stop, GPtrArray *frames)
{
    guint depth = stop != NULL ? trap_depth(frames, stop) : 0;

    if (depth > 0) {
        g_clear_pointer(&stop->signal, g_free);
        g_free(stop->detail);
        stop->detail = explain_trap(frames, depth);
    } else if (stop == NULL || stop->reason != TN_STOP_CRASH) {
        fold_mpi_call(frames);
    }
    drop_shim(frames);
}

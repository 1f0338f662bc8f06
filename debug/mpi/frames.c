#include "debug/mpi/frames.h"

#include "agent/rank/protocol.h"
#include "debug/frame.h"
#include "debug/mpi/notes.h"

#include <string.h>

static bool is_shim(const TnFrame *frame)
{
    return frame->library != NULL && g_str_has_suffix(frame->library, "/" TN_MPI_SHIM);
}

/* A library that was built with -g, as Spack does, names sources that are gone, and would pass for
 * the program's own code. */
static void disown_library(GPtrArray *frames)
{
    bool is_inside = false;

    for (guint i = frames->len; i-- > 0;) {
        TnFrame *frame = frames->pdata[i];

        is_inside =
            is_inside || is_shim(frame) || g_ascii_strncasecmp(frame->function, "PMPI_", 5) == 0;
        if (is_inside && frame->path != NULL && !g_file_test(frame->path, G_FILE_TEST_EXISTS))
            g_clear_pointer(&frame->path, g_free);
    }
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

    for (guint i = 0; g_strcmp0(stop->signal, "SIGTRAP") == 0 && i < frames->len
         && !tn_frame_is_own(frames->pdata[i]);
         i++) {
        if (is_shim(frames->pdata[i]))
            depth = i + 1;
    }
    return depth;
}

/* What a Fortran runtime's function says about why it exits, or NULL. */
static const char *name_statement(const char *function)
{
    static const char *const statements[][2] = {
        {"_gfortran_stop_", "STOP"},
        {"_gfortran_error_stop_", "ERROR STOP"},
        {"_gfortran_exit_i", "CALL EXIT"},
        {"_gfortran_", N_("a Fortran runtime error")},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (g_str_has_prefix(function, statements[i][0]))
            return statements[i][1];
    }
    return NULL;
}

/* FRAMES begin in exit(). After a return from main, that is called by libc's start-up code. */
static const char *name_exit(const GPtrArray *frames)
{
    bool is_in_exit = false;

    for (guint i = 0; i < frames->len && !tn_frame_is_own(frames->pdata[i]); i++) {
        const char *function = ((const TnFrame *)frames->pdata[i])->function;

        if (name_statement(function) != NULL)
            return _(name_statement(function));
        if (is_in_exit && g_str_has_prefix(function, "__libc_start_"))
            return _("the end of the main program");
        /* Without libc's debug information, its own functions have no names. */
        is_in_exit = g_str_has_suffix(function, "exit")
            || (is_in_exit && strcmp(function, "??") == 0
                && strstr(((const TnFrame *)frames->pdata[i])->library ?: "", "/libc.so") != NULL);
    }
    return "exit";
}

/* STATE is NULL in a rank without the shim. */
static char *explain_ending(const TnMpiState *state, GPtrArray *frames, guint depth)
{
    if (fold_mpi_call(frames)) {
        const char *call = ((const TnFrame *)frames->pdata[0])->function;

        if (strcmp(call, "MPI_Abort") != 0)
            return g_strdup_printf(_("%s failed"), call);
        return state != NULL
            ? g_strdup_printf(_("MPI_Abort was called with status %d"), state->status)
            : g_strdup(_("MPI_Abort was called"));
    }
    g_ptr_array_remove_range(frames, 0, depth);
    /* The call that failed has jumped to the error's handler, and left no frame. */
    if (state == NULL || state->exit == TN_MPI_NO_EXIT)
        return g_strdup(_("an MPI call failed"));
    return g_strdup_printf(_("%s with status %d before %s"), name_exit(frames), state->status,
                           state->exit == TN_MPI_EXIT_BEFORE_INIT ? "MPI_Init" : "MPI_Finalize");
}

bool tn_mpi_is_abort(const char *function)
{
    return function != NULL
        && g_strv_contains((const char *[]){"MPI_Abort", "PMPI_Abort", "ompi_mpi_abort", NULL},
                           function);
}

void tn_mpi_tidy_stack(TnSession *session, TnPlace place, TnStop *stop, GPtrArray *frames)
{
    disown_library(frames);

    bool has_crashed = stop != NULL && stop->reason == TN_STOP_CRASH;
    guint depth = has_crashed ? trap_depth(frames, stop) : 0;

    if (depth > 0 || (has_crashed && tn_mpi_is_abort(((TnFrame *)frames->pdata[0])->function))) {
        g_autofree TnMpiState *state = tn_notes_read_state(session, place);

        g_clear_pointer(&stop->signal, g_free);
        g_free(stop->detail);
        stop->detail = explain_ending(state, frames, depth);
    } else if (!has_crashed) {
        fold_mpi_call(frames);
    }
    drop_shim(frames);
}

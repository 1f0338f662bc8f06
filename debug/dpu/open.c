#include "debug/dpu/open.h"

#include "binary/variables.h"
#include "debug/channel.h"
#include "debug/dpu/simulator.h"
#include "debug/dpu/views.h"
#include "debug/launch/drive.h"
#include "debug/launch/prepare.h"

enum {
    EXIT_SECONDS = 10
};

typedef struct {
    TnLauncher launcher;
    TnDebugRequest request; /* the user's, with the profile's debugger */
    TnDpuProfile *profile;
    TnTarget *target;
    TnElf *firmware;
    TnDpuViews views;
    GPtrArray *faults;          /* of TnBreakpoint, with ids from -1 down, which no user's has */
    TnBackendListener listener; /* the session's own */
    guint awaiting_exit;
    gint64 deadline;
} Dpu;

static void destroy(TnLauncher *launcher)
{
    Dpu *dpu = (Dpu *)launcher;

    g_clear_handle_id(&dpu->awaiting_exit, g_source_remove);
    tn_target_free(dpu->target);
    g_clear_pointer(&dpu->views.variables, g_array_unref);
    g_clear_pointer(&dpu->firmware, tn_elf_free);
    g_ptr_array_unref(dpu->faults);
    tn_dpu_profile_free(dpu->profile);
    g_free(dpu);
}

/* Bare metal has no signals: a fault is a jump to its handler. */
static void on_stopped(void *session, TnStop *stop)
{
    const Dpu *dpu = (Dpu *)((TnSession *)session)->launcher;

    if (stop->breakpoint < 0) {
        stop->reason = TN_STOP_CRASH;
        stop->detail = g_strdup_printf(_("entered the fault handler %s"),
                                       dpu->profile->faults[-stop->breakpoint - 1]);
        stop->breakpoint = 0;
    }
    dpu->listener.stopped(session, stop);
}

static gboolean publish_exit(void *data)
{
    Dpu *dpu = data;
    const TnExit *exit = tn_dpu_simulator_exit(dpu->target->stub);

    if (exit == NULL && g_get_monotonic_time() < dpu->deadline)
        return G_SOURCE_CONTINUE;
    dpu->awaiting_exit = 0;
    dpu->listener.exited(dpu->listener.data, 0,
                         exit != NULL && exit->signal == 0 ? exit->status : TN_STATUS_LOST, NULL);
    return G_SOURCE_REMOVE;
}

/* A simulator may hang up before gdb has taken in its last words, so its own status serves. */
static void on_exited(void *session, int rank, int status, const char *signal)
{
    Dpu *dpu = (Dpu *)((TnSession *)session)->launcher;

    if (status != TN_STATUS_LOST || dpu->target->stub == NULL) {
        dpu->listener.exited(session, rank, status, signal);
        return;
    }
    dpu->deadline = tn_deadline(EXIT_SECONDS);
    dpu->awaiting_exit = g_timeout_add(10, publish_exit, dpu);
}

static bool prepare(Dpu *dpu, TnSession *session, GError **error)
{
    if (dpu->request.command[1] != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "microcode takes no arguments\nThe simulator's go in the profile.");
    if (dpu->request.debugger == NULL)
        dpu->request.debugger = dpu->profile->debugger;
    dpu->target = tn_target_new(&dpu->request, NULL, session->events, error);
    dpu->firmware = dpu->target != NULL ? tn_elf_open(dpu->target->program, error) : NULL;
    if (dpu->firmware == NULL)
        return false;
    if (tn_elf_interpreter(dpu->firmware) != NULL)
        return tn_fail(error, "%s is a Linux program, not microcode\nLeave out --dpu.",
                       dpu->request.command[0]);
    dpu->views =
        (TnDpuViews){.profile = dpu->profile, .variables = tn_elf_variables(dpu->firmware)};
    for (char **command = dpu->profile->setup; *command != NULL; command++)
        tn_target_add_setup(dpu->target, "%s", *command);
    session->program = g_strdup(dpu->target->program);
    session->description = g_strdup(dpu->profile->description);
    session->bare_metal = true;
    tn_session_set_size(session, 1);
    return true;
}

static bool connect_debugger(Dpu *dpu, TnSession *session, GError **error)
{
    TnGdbTarget process = {.program = dpu->target->program, .connect = dpu->target->connect};

    dpu->listener = session->listener;
    session->listener.exited = on_exited;
    session->listener.stopped = on_stopped;
    if (!tn_session_start_gdb(session, dpu->target, NULL, &process, 1, error)
        || !tn_session_wait_still(session, NULL, TN_NO_DEADLINE, error))
        return tn_error_hint(error, "%s says how the target is reached.",
                             tn_ini_path(dpu->profile->ini));
    tn_dpu_add_views(session->backends->pdata[0], &dpu->views);
    return true;
}

static bool run_commands(const Dpu *dpu, TnSession *session, GError **error)
{
    for (char **command = dpu->profile->after_connect; *command != NULL; command++) {
        g_autofree char *printed =
            TN_ASK(session, command, tn_session_debuggee(session, 0)->place, *command, error);

        if (printed == NULL)
            return tn_error_prefix(error, "%s: `%s`", tn_ini_path(dpu->profile->ini), *command);
    }
    return true;
}

static bool catch_faults(Dpu *dpu, TnSession *session, GError **error)
{
    const TnDebuggee *debuggee = tn_session_debuggee(session, 0);

    for (char **handler = dpu->profile->faults; *handler != NULL; handler++) {
        TnBreakpoint *fault = tn_breakpoint_parse(TN_BREAK_CODE, *handler);

        g_ptr_array_add(dpu->faults, fault);
        fault->id = -(int)dpu->faults->len;
        if (!debuggee->backend->ops->add_breakpoint(debuggee->backend, fault, debuggee->place,
                                                    error))
            return tn_error_prefix(error, "cannot stop at the fault handler %s", *handler);
        if (fault->pending)
            tn_emit_warning(session->events,
                            "the firmware has no %s, so a fault will look like a hang\n"
                            "Name its handler as `fault` in %s.",
                            *handler, tn_ini_path(dpu->profile->ini));
    }
    return true;
}

bool tn_dpu_open(TnSession *session, const TnDebugRequest *request, GError **error)
{
    Dpu *dpu = g_new(Dpu, 1);

    *dpu = (Dpu){{.destroy = destroy},
                 *request,
                 tn_dpu_profile_load(request->dpu, request->folder, error),
                 .faults = TN_ARRAY_OF(tn_breakpoint_free)};
    session->launcher = &dpu->launcher;
    return dpu->profile != NULL && prepare(dpu, session, error)
        && tn_dpu_start(dpu->target, dpu->profile, session, error)
        && connect_debugger(dpu, session, error) && run_commands(dpu, session, error)
        && catch_faults(dpu, session, error);
}

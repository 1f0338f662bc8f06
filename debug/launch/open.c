#include "debug/launch/open.h"

#include "debug/launch/drive.h"
#include "debug/launch/kinds.h"
#include "debug/launch/prepare.h"
#include "debug/memcheck/setup.h"

enum {
    LAUNCH_SECONDS = 30
};

static TnSession *session_for(const TnDebugRequest *request, TnEvents *events)
{
    TnSession *session = tn_session_new(events);

    session->kind = tn_target_kind(request).name;
    session->array_length = request->array_length;
    session->max_frames = request->max_frames ?: TN_STACK_DEPTH;
    session->is_job = request->mpi != NULL || request->job != NULL;
    session->attached = request->pid != 0 || request->job != NULL;
    session->is_core = request->core != NULL;
    session->sanitizer_recovers = tn_sanitizer_is_told_to_recover(request);
    session->output_files = request->output_files;
    return session;
}

TnSession *tn_session_open_target(TnTarget *target, GError **error)
{
    g_autoptr(TnSession) session = session_for(target->request, target->events);

    return tn_session_launch(session, target, error) ? g_steal_pointer(&session) : NULL;
}

typedef struct {
    TnSession *session;
    double timeout;
    int progress;
    gint64 since;
} LaunchWatch;

/* A short timeout is for the program, and must not end a large job that is slow to start. */
static gboolean check_launch(void *data)
{
    LaunchWatch *launch = data;
    double limit = MAX(launch->timeout, LAUNCH_SECONDS) + tn_session_size(launch->session) / 4.0;
    g_autoptr(GError) error = NULL;

    if (launch->progress != launch->session->progress)
        launch->since = g_get_monotonic_time();
    launch->progress = launch->session->progress;
    if ((double)(g_get_monotonic_time() - launch->since) < limit * G_USEC_PER_SEC)
        return G_SOURCE_CONTINUE;
    tn_fail(&error,
            "the program has not started, and has made no progress in %.0f s\n"
            "It may be in a queue, or hang as its libraries load. Raise --timeout to wait longer.",
            limit);
    tn_session_fail(launch->session, error);
    return G_SOURCE_CONTINUE;
}

static bool open_one(TnSession *session, const TnDebugRequest *request, GError **error)
{
    TnTarget *target = tn_target_new(request, NULL, session->events, error);

    return target != NULL && tn_session_launch(session, target, error);
}

TnSession *tn_session_open(const TnDebugRequest *request, TnEvents *events, GError **error)
{
    g_autoptr(TnSession) session = session_for(request, events);
    LaunchWatch launch = {session, request->timeout, .since = g_get_monotonic_time()};
    guint watch = request->timeout > 0 ? g_timeout_add_seconds(1, check_launch, &launch) : 0;
    bool opened = (tn_target_kind(request).open ?: open_one)(session, request, error);

    g_clear_handle_id(&watch, g_source_remove);
    return opened ? g_steal_pointer(&session) : NULL;
}

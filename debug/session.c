/* A session's state, as its backends report it. control.c changes it. */
#include "debug/session.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "debug/channel.h"
#include "debug/findings.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 1 << 16,
    LAUNCHES_KEPT = 100,
    DRAIN_SECONDS = 30,
    DRAIN_TURNS = 64
};

void tn_happening_free(TnHappening *happening)
{
    tn_stop_free(happening->stop);
    g_free(happening);
}

static void post(TnSession *session, TnHappening happening)
{
    TnHappening *posted = g_new(TnHappening, 1);

    *posted = happening;
    g_queue_push_tail(&session->happenings, posted);
}

static void emit_line(TnSession *session, int rank, int stream)
{
    GString *line = tn_session_debuggee(session, rank)->unfinished[stream == STDERR_FILENO];
    g_autofree char *labelled =
        session->is_job ? g_strdup_printf("[%d] %s", rank, line->str) : NULL;

    tn_emit_output(labelled != NULL ? labelled : line->str, stream, session->events);
    g_string_truncate(line, 0);
}

bool tn_session_redirect(TnSession *session, int stream, const char *bytes, size_t length)
{
    const char *path =
        session->output_files != NULL ? session->output_files[stream == STDERR_FILENO] : NULL;
    tn_autofd int fd = path != NULL ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    g_autoptr(GError) error = NULL;

    if (path == NULL)
        return false;
    if (fd < 0 ? !tn_fail_errno(&error, "cannot write %s", path)
               : !tn_write_all(fd, bytes, length, path, &error))
        tn_session_fail(session, error);
    return true;
}

void tn_session_output(TnSession *session, int rank, int stream, const char *bytes, size_t length)
{
    GString *line = tn_session_debuggee(session, rank)->unfinished[stream == STDERR_FILENO];

    if (tn_session_redirect(session, stream, bytes, length))
        return;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] != '\n' && bytes[i] != '\0')
            g_string_append_c(line, bytes[i]);
        if (bytes[i] == '\n' || line->len >= LONGEST_LINE)
            emit_line(session, rank, stream);
    }
}

static void flush_output(TnSession *session, int rank)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (tn_session_debuggee(session, rank)->unfinished[stream == STDERR_FILENO]->len > 0)
            emit_line(session, rank, stream);
    }
}

static void on_stopped(void *data, TnStop *stop)
{
    TnDebuggee *debuggee = tn_session_debuggee(data, stop->rank);

    if (debuggee->state == TN_DEBUGGEE_EXITED) {
        tn_stop_free(stop);
        return;
    }
    if (debuggee->state != TN_DEBUGGEE_STOPPED || stop->reason == TN_STOP_CRASH) {
        tn_stop_free(debuggee->stop);
        debuggee->stop = tn_stop_copy(stop);
        debuggee->place = (TnPlace){stop->rank, stop->thread, 0};
    }
    debuggee->state = TN_DEBUGGEE_STOPPED;
    debuggee->stop_count++;
    ((TnSession *)data)->progress++;
    flush_output(data, stop->rank);
    post(data, (TnHappening){TN_HAPPENING_STOPPED, stop->rank, stop, 0});
}

static void on_running(void *data, int rank)
{
    TnDebuggee *debuggee = tn_session_debuggee(data, rank);

    if (debuggee->state != TN_DEBUGGEE_EXITED)
        debuggee->state = TN_DEBUGGEE_RUNNING;
}

static void on_exited(void *data, int rank, int status, const char *signal)
{
    TnSession *session = data;
    TnDebuggee *debuggee = tn_session_debuggee(session, rank);

    if (debuggee->state == TN_DEBUGGEE_EXITED)
        return;
    debuggee->state = TN_DEBUGGEE_EXITED;
    debuggee->status = status;
    debuggee->signal = g_strdup(signal);
    if (session->launcher != NULL && session->launcher->exited != NULL)
        session->launcher->exited(session->launcher, rank, status);
    post(session, (TnHappening){TN_HAPPENING_EXITED, rank, NULL, 0});
}

void tn_session_lose(TnSession *session, int rank)
{
    on_exited(session, rank, TN_STATUS_LOST, NULL);
}

static void on_breakpoint_changed(void *data, TnBreakpoint *breakpoint)
{
    post(data, (TnHappening){TN_HAPPENING_BREAKPOINT_CHANGED, 0, NULL, breakpoint->id});
}

void tn_session_fail(TnSession *session, const GError *error)
{
    if (session->failure == NULL)
        session->failure = g_error_copy(error);
}

/* A debugger that holds nothing alive any more is not missed. */
static void on_failed(void *data, TnBackend *backend, const GError *error)
{
    for (int rank = 0; rank < tn_session_size(data); rank++) {
        const TnDebuggee *debuggee = tn_session_debuggee(data, rank);

        if (debuggee->backend == backend && debuggee->state != TN_DEBUGGEE_EXITED)
            tn_session_fail(data, error);
    }
}

static void on_found(void *data, TnFinding *finding)
{
    TnSession *session = data;

    tn_findings_add(session->findings, finding, session->events);
}

static void on_kernel_ended(void *data, int rank, const TnKernel *kernel, GPtrArray *buffers)
{
    TnSession *session = data;

    g_clear_pointer(&session->buffers, g_ptr_array_unref);
    session->buffers = buffers;
    if (++session->launches_ended > LAUNCHES_KEPT)
        return;

    json_t *summaries = json_array();

    for (guint i = 0; i < buffers->len; i++)
        json_array_append_new(
            summaries, tn_buffer_summarize(buffers->pdata[i], (size_t)session->array_length));
    json_array_append_new(session->launches,
                          json_pack("{si so so}", "rank", rank, "kernel", tn_kernel_to_json(kernel),
                                    "buffers", summaries));
}

static void free_debuggee(TnDebuggee *debuggee)
{
    tn_stop_free(debuggee->stop);
    g_free(debuggee->signal);
    g_string_free(debuggee->unfinished[0], TRUE);
    g_string_free(debuggee->unfinished[1], TRUE);
    g_free(debuggee);
}

TnSession *tn_session_new(TnEvents *events)
{
    TnSession *session = g_new(TnSession, 1);

    *session = (TnSession){
        .events = events,
        .listener = {on_stopped, on_running, on_exited, on_breakpoint_changed, on_failed, session,
                     on_found, on_kernel_ended},
        .kind = "process",
        .array_length = TN_ARRAY_LENGTH_DEFAULT,
        .max_frames = TN_STACK_DEPTH,
        .began = g_get_real_time(),
        .sources = json_object(),
        .further = json_object(),
        .findings = json_array(),
        .launches = json_array(),
        .backends = g_ptr_array_new(),
        .debuggees = TN_ARRAY_OF(free_debuggee),
        .breakpoints = TN_ARRAY_OF(tn_breakpoint_free),
    };
    return session;
}

void tn_session_free(TnSession *session)
{
    /* What the processes and their launcher say about being ended is of no interest. */
    session->events = NULL;
    for (guint i = 0; i < session->backends->len; i++) {
        TnBackend *backend = session->backends->pdata[i];

        if (backend->ops->begin_destroy != NULL)
            backend->ops->begin_destroy(backend);
    }
    for (guint i = 0; i < session->backends->len; i++) {
        TnBackend *backend = session->backends->pdata[i];

        backend->ops->destroy(backend);
    }
    if (session->launcher != NULL) {
        TnLauncher *launcher = g_steal_pointer(&session->launcher);

        launcher->destroy(launcher);
    }
    g_queue_clear_full(&session->happenings, (GDestroyNotify)tn_happening_free);
    g_ptr_array_unref(session->backends);
    g_ptr_array_unref(session->debuggees);
    g_ptr_array_unref(session->breakpoints);
    g_clear_error(&session->failure);
    g_clear_pointer(&session->buffers, g_ptr_array_unref);
    json_decref(session->sources);
    json_decref(session->further);
    json_decref(session->findings);
    json_decref(session->launches);
    g_free(session->description);
    g_free(session->program);
    g_free(session);
}

void tn_session_set_size(TnSession *session, int size)
{
    for (int rank = tn_session_size(session); rank < size; rank++) {
        TnDebuggee *debuggee = g_new(TnDebuggee, 1);

        *debuggee =
            (TnDebuggee){.place = {rank}, .unfinished = {g_string_new(NULL), g_string_new(NULL)}};
        g_ptr_array_add(session->debuggees, debuggee);
    }
}

void tn_session_add_backend_of(TnSession *session, TnBackend *backend, const TnRanks *ranks)
{
    g_ptr_array_add(session->backends, backend);
    TN_RANKS_FOREACH(rank, ranks) {
        g_assert(rank < tn_session_size(session));
        tn_session_debuggee(session, rank)->backend = backend;
    }
}

void tn_session_add_backend(TnSession *session, TnBackend *backend, int first, int count)
{
    g_autoptr(TnRanks) ranks = tn_ranks_new_range(first, first + count - 1);

    tn_session_add_backend_of(session, backend, ranks);
}

static bool matches(const TnSession *session, int rank, const TnRanks *among, TnDebuggeeState state)
{
    return tn_session_debuggee(session, rank)->state == state
        && (among == NULL || tn_ranks_contains(among, rank));
}

TnRanks *tn_session_ranks(const TnSession *session, const TnRanks *among, TnDebuggeeState state)
{
    TnRanks *ranks = tn_ranks_new();

    for (int rank = 0; rank < tn_session_size(session); rank++) {
        if (matches(session, rank, among, state))
            tn_ranks_add(ranks, rank);
    }
    return ranks;
}

bool tn_session_any(const TnSession *session, const TnRanks *among, TnDebuggeeState state)
{
    for (int rank = 0; rank < tn_session_size(session); rank++) {
        if (matches(session, rank, among, state))
            return true;
    }
    return false;
}

static bool is_moving(const TnSession *session, const TnRanks *among)
{
    return tn_session_any(session, among, TN_DEBUGGEE_RUNNING)
        || tn_session_any(session, among, TN_DEBUGGEE_STARTING);
}

bool tn_session_is_over(const TnSession *session)
{
    return !is_moving(session, NULL) && !tn_session_any(session, NULL, TN_DEBUGGEE_STOPPED);
}

int tn_session_exit_status(const TnSession *session)
{
    bool lost = false;

    for (int rank = 0; rank < tn_session_size(session); rank++) {
        int status = tn_session_debuggee(session, rank)->status;

        if (status > 0)
            return status;
        lost = lost || status == TN_STATUS_LOST;
    }
    return lost ? 1 : 0;
}

bool tn_session_check(const TnSession *session, GError **error)
{
    if (session->failure == NULL)
        return tn_check_interrupt(error);
    g_propagate_error(error, g_error_copy(session->failure));
    return false;
}

TnHappening *tn_session_take(TnSession *session)
{
    return g_queue_pop_head(&session->happenings);
}

bool tn_session_wait(TnSession *session, gint64 deadline, GError **error)
{
    while (g_queue_is_empty(&session->happenings) && session->failure == NULL
           && tn_poll_until(deadline))
        continue;
    return tn_session_check(session, error);
}

bool tn_session_wait_still(TnSession *session, const TnRanks *among, gint64 deadline,
                           GError **error)
{
    while (is_moving(session, among) && session->failure == NULL && tn_poll_until(deadline))
        continue;
    return tn_session_check(session, error);
}

void tn_session_drain(TnSession *session)
{
    TnLauncher *launcher = session->launcher;
    gint64 deadline = tn_deadline(DRAIN_SECONDS);

    while (tn_session_is_over(session) && launcher != NULL && launcher->is_busy != NULL
           && launcher->is_busy(launcher) && tn_poll_until(deadline))
        continue;
    for (int turn = 0; turn < DRAIN_TURNS && g_main_context_iteration(NULL, FALSE); turn++)
        continue;
    for (int rank = 0; rank < tn_session_size(session); rank++)
        flush_output(session, rank);
}

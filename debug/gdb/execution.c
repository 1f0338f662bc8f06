/* Running and stopping. gdb can stop everything that it holds, or single threads; one process
 * out of many is made to stop as a whole here, by stopping its other threads after the first. */
#include "debug/gdb/private.h"

#include "debug/memcheck/runtime.h"
#include "debug/mpi/frames.h"

#include <signal.h>
#include <string.h>

static TnGdbThread *find_thread(const TnGdbBackend *backend, gint64 id)
{
    return g_hash_table_lookup(backend->threads, GINT_TO_POINTER((int)id));
}

static TnInferior *find_group(const TnGdbBackend *backend, const char *id)
{
    gint64 number = id != NULL && *id == 'i' ? g_ascii_strtoll(id + 1, NULL, 10) : 0;

    for (guint i = 0; i < backend->inferiors->len; i++) {
        TnInferior *inferior = backend->inferiors->pdata[i];

        if (inferior->number == number)
            return inferior;
    }
    return NULL;
}

static TnStop *hold_stop(TnInferior *inferior, const TnGdbThread *thread, TnStopReason reason)
{
    TnStop *stop = g_new(TnStop, 1);

    *stop = (TnStop){.rank = inferior->rank, .thread = thread->id, .reason = reason};
    g_ptr_array_add(inferior->stops, stop);
    inferior->stopping = true;
    return stop;
}

static void publish_stops(TnInferior *inferior)
{
    const TnBackendListener *listener = &inferior->backend->listener;

    if (inferior->stops->len == 0)
        hold_stop(inferior, inferior->threads->pdata[0],
                  inferior->connecting ? TN_STOP_ENTRY : TN_STOP_INTERRUPT);
    inferior->connecting = inferior->running = inferior->stopping = false;
    for (guint i = 0; i < inferior->stops->len; i++)
        listener->stopped(listener->data, g_steal_pointer(&inferior->stops->pdata[i]));
    g_ptr_array_set_size(inferior->stops, 0);
}

/* Moves a process that is to stop towards having stopped. */
static void settle(TnInferior *inferior)
{
    bool still = true;

    if (!inferior->stopping || inferior->resuming || inferior->threads->len == 0)
        return;
    for (guint i = 0; i < inferior->threads->len; i++) {
        TnGdbThread *thread = inferior->threads->pdata[i];

        still = still && !thread->running;
        if (thread->running && !thread->asked_to_stop && inferior->backend->non_stop) {
            thread->asked_to_stop = true;
            tn_gdb_send(inferior->backend->gdb, NULL, NULL, "-exec-interrupt --thread %d",
                        thread->id);
        }
    }
    if (still)
        publish_stops(inferior);
}

/* Without non-stop mode, gdb's word about one thread holds for all. */
static void set_running(TnInferior *inferior, const TnGdbThread *only, bool running)
{
    for (guint i = 0; i < inferior->threads->len; i++) {
        TnGdbThread *thread = inferior->threads->pdata[i];

        if (only == NULL || thread->id == only->id || !inferior->backend->non_stop) {
            thread->running = running;
            thread->asked_to_stop = false;
        }
    }
}

static char *describe_change(const TnMiValue *results)
{
    const TnMiValue *value = tn_mi_get(results, "value");
    const char *old = tn_mi_text(value, "old");
    const char *now = tn_mi_text(value, "new");

    if (old != NULL && now != NULL)
        return g_strdup_printf("%s -> %s", old, now);
    return g_strdup(now != NULL ? now : tn_mi_text(value, "value"));
}

static void explain_signal(TnInferior *inferior, const TnGdbThread *thread,
                           const TnMiValue *results)
{
    const char *name = tn_mi_text(results, "signal-name");
    bool ours = g_strcmp0(name, "0") == 0
        || (inferior->stopping && !inferior->backend->non_stop && g_strcmp0(name, "SIGINT") == 0);

    g_autofree char *verdict = tn_gdb_take_verdict(inferior->backend->gdb);

    if (ours && verdict == NULL)
        return;

    TnStop *stop =
        hold_stop(inferior, thread, tn_signal_is_crash(name) ? TN_STOP_CRASH : TN_STOP_SIGNAL);

    stop->signal = g_strdup(verdict != NULL ? "SIGINT" : name);
    stop->detail = verdict != NULL
        ? g_strdup_printf(_("in a condition, %.*s"), (int)strcspn(verdict, "\n"), verdict)
        : g_strdup(tn_mi_text(results, "signal-meaning"));
}

static void explain_stop(TnInferior *inferior, const TnGdbThread *thread, const char *reason,
                         const TnMiValue *results)
{
    gint64 number = tn_mi_number(results, "bkptno", 0);
    TnStop *stop = NULL;

    if (strcmp(reason, "signal-received") == 0) {
        explain_signal(inferior, thread, results);
    } else if (strcmp(reason, "breakpoint-hit") == 0) {
        const char *function = tn_mi_text(tn_mi_get(results, "frame"), "func");
        bool reports = g_str_has_prefix(function ?: "", TN_SANITIZER_HOOK);

        stop = hold_stop(inferior, thread, reports ? TN_STOP_FINDING : TN_STOP_BREAKPOINT);
        stop->detail = tn_gdb_take_condition_error(inferior->backend);
        if (tn_mpi_is_abort(function) && tn_gdb_find_breakpoint(inferior->backend, number) == NULL)
            stop->reason = TN_STOP_CRASH;
    } else if (g_str_has_suffix(reason, "watchpoint-trigger")) {
        stop = hold_stop(inferior, thread, TN_STOP_WATCHPOINT);
        stop->detail = describe_change(results);
        TN_MI_FOREACH(member, results)
            number = tn_mi_number(member, "number", number);
    } else if (strcmp(reason, "watchpoint-scope") == 0) {
        stop = hold_stop(inferior, thread, TN_STOP_WATCHPOINT);
        stop->detail = g_strdup(_("its variable has gone out of scope"));
        number = tn_mi_number(results, "wpnum", 0);
    } else {
        const char *returned = tn_mi_text(results, "return-value");

        stop = hold_stop(inferior, thread, TN_STOP_STEP);
        stop->detail = returned != NULL ? g_strdup_printf(_("returned %s"), returned) : NULL;
    }

    const TnBreakpoint *breakpoint = tn_gdb_find_breakpoint(inferior->backend, number);

    if (stop != NULL && breakpoint != NULL)
        stop->breakpoint = breakpoint->id;
}

/* A thread that meets a breakpoint just as we interrupt it has two reasons, and ours is first. */
static const char *reason_of(const TnMiValue *results)
{
    const char *reason = tn_mi_text(results, "reason");

    if (g_strcmp0(tn_mi_text(results, "signal-name"), "0") != 0)
        return reason;
    TN_MI_FOREACH(member, results) {
        if (g_strcmp0(member->name, "reason") == 0)
            reason = member->text;
    }
    return reason;
}

static void on_stopped(TnGdbBackend *backend, const TnMiValue *results)
{
    TnGdbThread *thread = find_thread(backend, tn_mi_number(results, "thread-id", 0));
    const char *reason = reason_of(results);

    if (g_strcmp0(reason, "exited-signalled") == 0 && backend->last_ended != NULL) {
        backend->last_ended->signal = g_strdup(tn_mi_text(results, "signal-name"));
        backend->last_ended->status = 128 + tn_signal_number(backend->last_ended->signal);
        backend->last_ended = NULL;
    }
    if (thread == NULL)
        return;

    TnInferior *inferior = thread->inferior;

    set_running(inferior, thread, false);
    if (!inferior->running && !inferior->connecting)
        return;
    /* gdb gives no reason on the return from a function without debug information. */
    if (reason == NULL && thread->id == inferior->finishing)
        reason = "function-finished";
    if (reason != NULL && !inferior->connecting)
        explain_stop(inferior, thread, reason, results);
    inferior->stopping = true;
    settle(inferior);
}

static void on_running(TnGdbBackend *backend, const TnMiValue *results)
{
    TnGdbThread *thread = find_thread(backend, tn_mi_number(results, "thread-id", 0));
    TnInferior *inferior = thread != NULL ? thread->inferior : backend->inferiors->pdata[0];

    if (thread == NULL && backend->non_stop)
        return;
    set_running(inferior, thread, true);
    if (!inferior->running && !inferior->connecting && !inferior->ended) {
        inferior->running = true;
        inferior->libraries_stale = !inferior->follows_libraries;
        backend->listener.running(backend->listener.data, inferior->rank);
    }
    settle(inferior);
}

static void on_thread_created(TnGdbBackend *backend, const TnMiValue *results)
{
    TnInferior *inferior = find_group(backend, tn_mi_text(results, "group-id"));
    int id = (int)tn_mi_number(results, "id", 0);

    if (inferior == NULL || find_thread(backend, id) != NULL)
        return;

    TnGdbThread *thread = g_new(TnGdbThread, 1);

    *thread = (TnGdbThread){inferior, id, ++inferior->threads_born, inferior->running, false};
    g_hash_table_insert(backend->threads, GINT_TO_POINTER(id), thread);
    g_ptr_array_add(inferior->threads, thread);
    if (inferior->running)
        settle(inferior);
}

static void on_thread_exited(TnGdbBackend *backend, const TnMiValue *results)
{
    TnGdbThread *thread = find_thread(backend, tn_mi_number(results, "id", 0));

    if (thread == NULL)
        return;

    TnInferior *inferior = thread->inferior;

    g_ptr_array_remove(inferior->threads, thread);
    g_hash_table_remove(backend->threads, GINT_TO_POINTER(thread->id));
    if (inferior->running)
        settle(inferior);
}

static void publish_exit(const TnMiRecord *reply, const GError *error, void *data)
{
    TnInferior *inferior = data;
    const TnBackendListener *listener = &inferior->backend->listener;

    if (!tn_gdb_has_failed(inferior->backend->gdb))
        listener->exited(listener->data, inferior->rank, inferior->status, inferior->signal);
}

static void on_group_started(TnGdbBackend *backend, const TnMiValue *results)
{
    TnInferior *inferior = find_group(backend, tn_mi_text(results, "id"));

    if (inferior != NULL)
        inferior->pid = (pid_t)tn_mi_number(results, "pid", 0);
}

static void on_group_exited(TnGdbBackend *backend, const TnMiValue *results)
{
    TnInferior *inferior = find_group(backend, tn_mi_text(results, "id"));

    if (inferior == NULL || inferior->connecting || inferior->ended)
        return;
    inferior->ended = true;
    inferior->status = (int)tn_mi_number(results, "exit-code", TN_STATUS_LOST);
    backend->last_ended = inferior;
    /* A signal is named in a later record, which comes before the answer to any command. */
    tn_gdb_send(backend->gdb, publish_exit, inferior, "-gdb-show confirm");
}

/* gdb's own interrupt does not reach such a stub. */
static void help_to_cancel(const TnGdbBackend *backend)
{
    const TnInferior *inferior = backend->inferiors->pdata[0];

    if (inferior->interrupt_by_signal != 0)
        kill(inferior->interrupt_by_signal, SIGINT);
}

void tn_gdb_on_record(const TnMiRecord *record, void *backend)
{
    static const struct {
        const char *name;
        void (*handle)(TnGdbBackend *backend, const TnMiValue *results);
    } handlers[] = {
        {"stopped", on_stopped},
        {"running", on_running},
        {"thread-created", on_thread_created},
        {"thread-exited", on_thread_exited},
        {"thread-group-started", on_group_started},
        {"thread-group-exited", on_group_exited},
        {"breakpoint-modified", tn_gdb_on_breakpoint_modified},
    };
    TnGdbExtension *extension = ((TnGdbBackend *)backend)->extension;
    bool is_text = record->kind == TN_MI_CONSOLE || record->kind == TN_MI_LOG;

    if (extension != NULL)
        extension->on_record(extension, record);
    if (record->kind == TN_MI_LOG)
        tn_gdb_on_log(backend, record->text);
    if (record->kind == TN_MI_LOG && g_str_has_prefix(record->text, TN_GDB_VERDICT))
        help_to_cancel(backend);
    for (size_t i = 0; !is_text && i < G_N_ELEMENTS(handlers); i++) {
        if (strcmp(handlers[i].name, record->text) == 0)
            handlers[i].handle(backend, record->results);
    }
}

void tn_gdb_on_connected(const TnMiRecord *reply, const GError *error, void *data)
{
    TnGdbBackend *backend = ((TnInferior *)data)->backend;

    if (error != NULL)
        backend->listener.failed(backend->listener.data, &backend->base, error);
}

void tn_gdb_on_attached(const TnMiRecord *reply, const GError *error, void *data)
{
    TnInferior *inferior = data;
    g_autofree char *said = tn_gdb_last_messages(inferior->backend->gdb);
    g_autoptr(GError) refusal = NULL;

    if (error == NULL && inferior->threads->len == 0)
        tn_fail(&refusal, "the debugger could not attach\n%s", said);
    else if (error == NULL && inferior->connecting)
        publish_stops(inferior); /* cuda-gdb reports no stop if it has given up on the device */
    tn_gdb_on_connected(reply, refusal, inferior);
}

void tn_gdb_on_core_signal(const TnMiRecord *reply, const GError *error, void *data)
{
    TnInferior *inferior = data;
    int number = reply != NULL ? (int)tn_mi_number(reply->results, "value", 0) : 0;

    if (inferior->threads->len == 0) {
        g_autoptr(GError) unread = NULL;

        tn_fail(&unread, "the debugger found no process in the core dump");
        tn_gdb_on_connected(NULL, unread, inferior);
        return;
    }
    /* The kernel writes the thread that got the signal first. */
    if (tn_signal_is_crash(tn_signal_name(number))) {
        TnStop *stop = hold_stop(inferior, inferior->threads->pdata[0], TN_STOP_CRASH);

        stop->signal = g_strdup(tn_signal_name(number));
        stop->detail = g_strdup(g_strsignal(number));
    }
    publish_stops(inferior);
}

/* gdb's --thread-group goes by process id, which ranks on two nodes may have in common. */
static void continue_others(TnInferior *inferior, int thread)
{
    for (guint i = 0; i < inferior->threads->len && !inferior->stopping; i++) {
        const TnGdbThread *other = inferior->threads->pdata[i];

        if (other->id != thread)
            tn_gdb_send(inferior->backend->gdb, NULL, NULL, "-exec-continue --thread %d",
                        other->id);
    }
}

void tn_gdb_catch_up(TnGdbBackend *backend)
{
    tn_mi_record_free(tn_gdb_call(backend->gdb, NULL, "-gdb-show confirm"));
}

bool tn_gdb_resume(TnBackend *base, TnPlace place, TnResume how, GError **error)
{
    static const char *const commands[] = {
        [TN_RESUME_CONTINUE] = "-exec-continue",
        [TN_RESUME_NEXT] = "-exec-next",
        [TN_RESUME_STEP] = "-exec-step",
        [TN_RESUME_FINISH] = "-exec-finish",
        [TN_RESUME_NEXT_INSTRUCTION] = "-exec-next-instruction",
        [TN_RESUME_STEP_INSTRUCTION] = "-exec-step-instruction",
    };
    TnInferior *inferior = tn_gdb_inferior(tn_gdb_backend(base), place.rank);

    /* The thread in hand may have ended since. */
    if (how == TN_RESUME_CONTINUE && inferior->threads->len > 0)
        place = (TnPlace){place.rank, ((const TnGdbThread *)inferior->threads->pdata[0])->id, 0};
    tn_gdb_drop_handles(inferior);
    if (tn_gdb_has_pending_breakpoint(inferior->backend))
        tn_gdb_follow_libraries(inferior, place.thread);
    inferior->resuming = true;
    inferior->finishing = how == TN_RESUME_FINISH ? place.thread : 0;

    g_autoptr(TnMiRecord) reply = how == TN_RESUME_FINISH
        ? tn_gdb_ask(base, place, error, commands[how], " ")
        : tn_gdb_ask_thread(base, place, error, commands[how], "");

    if (reply != NULL && inferior->backend->non_stop)
        continue_others(inferior, place.thread);
    tn_gdb_catch_up(inferior->backend);
    inferior->resuming = false;
    settle(inferior);
    return reply != NULL;
}

void tn_gdb_interrupt(TnBackend *base, int rank)
{
    TnInferior *inferior = tn_gdb_inferior(tn_gdb_backend(base), rank);

    if (!inferior->running || inferior->stopping)
        return;
    inferior->stopping = true;
    if (inferior->backend->non_stop)
        settle(inferior);
    else if (inferior->interrupt_by_signal != 0)
        kill(inferior->interrupt_by_signal, SIGINT);
    else
        tn_gdb_send(inferior->backend->gdb, NULL, NULL, "-exec-interrupt");
}

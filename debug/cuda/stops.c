/* Stands between gdb's backend and the session, and holds back each stop that has to do with CUDA
 * until cuda-gdb has said which kernel it is in, or which line made the call that failed. */
#include "debug/cuda/private.h"
#include "debug/stacks.h"

#include <string.h>

#define REMARK "warning: Cuda Driver error detected: "

enum {
    CALLER_DEPTH = 64
};

static void note_remark(TnCuda *cuda, const char *line)
{
    g_autofree char *remark =
        g_str_has_prefix(line, REMARK) ? g_strstrip(g_strdup(line + strlen(REMARK))) : NULL;

    if (remark != NULL && !g_str_has_prefix(remark, "Returning "))
        g_string_append_printf(cuda->remarks, "%s%s", cuda->remarks->len > 0 ? "; " : "", remark);
}

static void note_stop(TnCuda *cuda, const TnMiValue *results)
{
    const TnMiValue *focus = tn_mi_get(results, "CudaFocus");

    cuda->has_focus = focus != NULL;
    cuda->selected_frame = 0;
    tn_cuda_read_focus(focus, &cuda->arrival);
    if (tn_mi_text(results, "filename") == NULL || tn_mi_text(results, "function") == NULL)
        return;
    g_clear_pointer(&cuda->fault, tn_frame_free);
    cuda->fault = tn_frame_copy(&(TnFrame){.function = (char *)tn_mi_text(results, "function"),
                                           .file = (char *)tn_mi_text(results, "filename"),
                                           .line = (int)tn_mi_number(results, "line", 0)});
}

static void note_complaint(TnCuda *cuda, const char *line)
{
    if (!g_regex_match_simple("^Timed out waiting for the CUDA API|^CUDA initialize failed", line,
                              0, 0))
        return;

    g_autofree char *said = g_strstrip(g_strdup(line));
    TnFinding *finding = g_new(TnFinding, 1);

    *finding = (TnFinding){
        .rank = cuda->rank,
        .kind = g_strdup("unchecked"),
        .message = g_strdup_printf(_("cuda-gdb sees only the host's side: %s"), said),
        .is_warning = true,
    };
    cuda->listener.found(cuda->listener.data, finding);
}

void tn_cuda_on_record(TnGdbExtension *extension, const TnMiRecord *record)
{
    if (record->kind == TN_MI_CONSOLE)
        note_remark((TnCuda *)extension, record->text);
    else if (record->kind == TN_MI_LOG)
        note_complaint((TnCuda *)extension, record->text);
    else if (strcmp(record->text, "stopped") == 0)
        note_stop((TnCuda *)extension, record->results);
}

static void release(TnCuda *cuda)
{
    cuda->wants_stop = false;
    g_string_truncate(cuda->remarks, 0);
    cuda->listener.stopped(cuda->listener.data, g_steal_pointer(&cuda->held));
}

static void on_kernels(const TnMiRecord *reply, const GError *error, void *data)
{
    TnCuda *cuda = data;
    g_autoptr(GPtrArray) kernels = tn_cuda_read_kernels(reply, &cuda->arrival);

    for (guint i = 0; i < kernels->len; i++) {
        if (((const TnKernel *)kernels->pdata[i])->focused)
            cuda->held->kernel = tn_kernel_copy(kernels->pdata[i]);
    }
    release(cuda);
}

typedef struct {
    char *call, *code, *reason;
} Failure;

static void clear_failure(Failure *failure)
{
    g_free(failure->call);
    g_free(failure->code);
    g_free(failure->reason);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Failure, clear_failure)

/* "... detected: cudaMalloc returned cudaErrorMemoryAllocation(CUresult=2): out of memory" */
static Failure read_failure(const char *text, const GString *remarks)
{
    g_auto(GStrv) parts = g_regex_split_simple("(\\w+) returned (\\w+)[^:]*:? *", text, 0, 0);
    bool known = g_strv_length(parts) == 4;
    const char *reason = known ? parts[3] : text;

    return (Failure){g_strdup(known ? parts[1] : _("a CUDA call")),
                     g_strdup(known ? parts[2] : _("an error")),
                     g_strdup(remarks->len > 0 ? remarks->str : reason)};
}

/* Polling, and asking for the last error, are not failures of their own. */
static bool is_news(const Failure *failure)
{
    return !g_regex_match_simple("Not_?Ready", failure->code, G_REGEX_CASELESS, 0)
        && !g_str_has_suffix(failure->call, "LastError");
}

static void report_failure(TnCuda *cuda, const TnMiRecord *stack)
{
    g_autoptr(GPtrArray) frames = tn_gdb_read_frames(stack);
    TnFinding *finding = g_new(TnFinding, 1);

    tn_cuda_tidy_frames(frames);

    const TnFrame *caller = frames->len > 0 ? frames->pdata[tn_frames_find_own(frames)] : NULL;

    *finding = (TnFinding){
        .rank = cuda->rank,
        .kind = g_strdup("api-error"),
        .message = g_strdup_printf("%s (%s)", cuda->held->detail, cuda->held->signal),
        .is_warning = true,
        .path = caller != NULL ? g_strdup(caller->path) : NULL,
        .line = caller != NULL ? caller->line : 0,
    };
    cuda->listener.found(cuda->listener.data, finding);
}

static char *describe_failure(const Failure *failure, bool is_launch)
{
    g_autofree char *what = is_launch ? g_strdup(_("the launch failed"))
                                      : g_strdup_printf(_("%s failed"), failure->call);

    return g_strjoin(tn_colon(), what, *failure->reason != '\0' ? failure->reason : NULL, NULL);
}

/* A launch has no result to check, so its failure is a crash. Other calls are often meant to fail,
 * and only end a step, which cuda-gdb cannot take up again. */
static void on_failed_call(const TnMiRecord *stack, const GError *error, void *data)
{
    TnCuda *cuda = data;
    TnStop *stop = cuda->held;
    g_auto(Failure) failure = read_failure(stop->detail != NULL ? stop->detail : "", cuda->remarks);
    bool launch = strstr(failure.call, "Launch") != NULL;

    g_free(stop->signal);
    g_free(stop->detail);
    stop->signal = g_strdup(failure.code);
    stop->detail = describe_failure(&failure, launch);
    stop->reason = launch ? TN_STOP_CRASH : TN_STOP_SIGNAL;
    if (!launch && is_news(&failure))
        report_failure(cuda, stack);
    if (launch || cuda->stepping || cuda->wants_stop) {
        release(cuda);
        return;
    }
    g_string_truncate(cuda->remarks, 0);
    g_clear_pointer(&cuda->held, tn_stop_free);
    tn_gdb_send(cuda->gdb, NULL, NULL, "-exec-continue");
}

static void on_stopped(void *data, TnStop *stop)
{
    TnCuda *cuda = data;

    cuda->held = stop;
    if (stop->signal != NULL && g_str_has_prefix(stop->signal, "CUDA_EXCEPTION"))
        stop->reason = TN_STOP_CRASH;
    if (g_strcmp0(stop->signal, "CUDA API ERROR") == 0) {
        tn_gdb_send(cuda->gdb, on_failed_call, cuda, "-stack-list-frames --thread %d 0 %d",
                    stop->thread, CALLER_DEPTH);
    } else if (cuda->has_focus) {
        stop->thread = TN_GDB_OWN_THREAD;
        tn_gdb_send(cuda->gdb, on_kernels, cuda, "-cuda-info-kernels");
    } else {
        release(cuda);
    }
}

static void on_running(void *data, int rank)
{
    TnCuda *cuda = data;

    g_clear_pointer(&cuda->fault, tn_frame_free);
    g_clear_pointer(&cuda->regions, g_array_unref);
    g_clear_pointer(&cuda->allocations, g_bytes_unref);
    g_hash_table_remove_all(cuda->device_handles);
    tn_cuda_age_buffers(cuda);
    cuda->listener.running(cuda->listener.data, rank);
    /* It came while a failed call was being passed over. */
    if (cuda->wants_stop)
        tn_gdb_interrupt(cuda->base, rank);
}

static void on_exited(void *data, int rank, int status, const char *signal)
{
    const TnBackendListener *listener = &((TnCuda *)data)->listener;

    listener->exited(listener->data, rank, status, signal);
}

static void on_breakpoint_changed(void *data, TnBreakpoint *breakpoint)
{
    const TnBackendListener *listener = &((TnCuda *)data)->listener;

    listener->breakpoint_changed(listener->data, breakpoint);
}

static void on_failed(void *data, TnBackend *backend, const GError *error)
{
    const TnBackendListener *listener = &((TnCuda *)data)->listener;

    listener->failed(listener->data, backend, error);
}

TnBackendListener tn_cuda_listener(TnCuda *cuda)
{
    return (TnBackendListener){on_stopped, on_running, on_exited, on_breakpoint_changed,
                               on_failed,  cuda};
}

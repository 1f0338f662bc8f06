/* Sends each request to the kernel's side if it is about the work-item, and else to gdb. */
#include "debug/effects.h"
#include "debug/opencl/private.h"

#include <string.h>

#define ASK_HOST(base, request, ...)                                                               \
    (tn_cl_backend(base)->host->ops->request(tn_cl_backend(base)->host, __VA_ARGS__))

static bool in_kernel(TnPlace place)
{
    return place.thread == TN_CL_THREAD;
}

bool tn_cl_check_paused(const TnClBackend *backend, GError **error)
{
    if (!backend->paused)
        return tn_fail(error, "no kernel is stopped\nSet a breakpoint in one, and continue.");
    return !tn_cl_link_is_frozen(backend->link)
        || tn_fail(error,
                   "a thread of the host has stopped too, and the kernel cannot be seen meanwhile\n"
                   "`thread` lists the host's threads, and `continue` goes on with both.");
}

static void *refuse(const char *reason, GError **error)
{
    tn_fail(error, "%s", reason);
    return NULL;
}

static void destroy(TnBackend *base)
{
    TnClBackend *backend = tn_cl_backend(base);

    /* Ending gdb turns the poll loop, where no more events are wanted. */
    if (backend->link != NULL)
        tn_cl_link_freeze(backend->link, true);
    backend->paused = backend->interrupting = false;
    if (backend->host != NULL)
        backend->host->ops->destroy(backend->host);
    tn_cl_link_free(backend->link);
    g_clear_pointer(&backend->running, tn_cl_kernel_free);
    g_ptr_array_unref(backend->programs);
    g_ptr_array_unref(backend->breakpoints);
    g_ptr_array_unref(backend->to_search);
    g_array_unref(backend->handles);
    tn_cl_files_free(backend->files);
    g_free(backend->folder);
    g_free(backend);
}

/* While a kernel is stopped the host's threads run on, and can't be asked about. */
static GPtrArray *threads(TnBackend *base, int rank, GError **error)
{
    TnClBackend *backend = tn_cl_backend(base);

    if (!tn_cl_check_paused(backend, NULL))
        return ASK_HOST(base, threads, rank, error);

    GPtrArray *list = TN_ARRAY_OF(tn_thread_free);
    TnKernel kernel = tn_cl_kernel_at(backend->running, backend->running->focus);
    TnThread *thread = g_new(TnThread, 1);

    *thread = (TnThread){TN_CL_THREAD, 1, tn_kernel_describe_focus(&kernel)};
    g_ptr_array_add(list, thread);
    return list;
}

static GPtrArray *stack(TnBackend *base, TnPlace place, int count, bool thorough, GError **error)
{
    return in_kernel(place) ? tn_cl_stack(tn_cl_backend(base), place.frame, count, error)
                            : ASK_HOST(base, stack, place, count, thorough, error);
}

static GPtrArray *locals(TnBackend *base, TnPlace place, GError **error)
{
    return in_kernel(place) ? tn_cl_scope(tn_cl_backend(base), place.frame, "private", true, error)
                            : ASK_HOST(base, locals, place, error);
}

static char *evaluate(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    if (!in_kernel(place))
        return ASK_HOST(base, evaluate, place, expression, error);

    g_autoptr(TnVariable) result =
        tn_cl_inspect(tn_cl_backend(base), place.frame, expression, true, error);

    return result != NULL ? g_strdup(result->value) : NULL;
}

static GPtrArray *inspect_locals(TnBackend *base, TnPlace place, GError **error)
{
    return in_kernel(place) ? tn_cl_scope(tn_cl_backend(base), place.frame, "private", false, error)
                            : ASK_HOST(base, inspect_locals, place, error);
}

static TnVariable *inspect(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    return in_kernel(place)
        ? tn_cl_inspect(tn_cl_backend(base), place.frame, expression, false, error)
        : ASK_HOST(base, inspect, place, expression, error);
}

static TnVariable *observe(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    if (!in_kernel(place))
        return ASK_HOST(base, observe, place, expression, error);
    return tn_check_no_assignment(expression, false, error)
        ? inspect(base, place, expression, error)
        : NULL;
}

static GPtrArray *children(TnBackend *base, TnPlace place, const char *handle, int first, int count,
                           GError **error)
{
    return in_kernel(place) ? tn_cl_children(tn_cl_backend(base), handle, first, count, error)
                            : ASK_HOST(base, children, place, handle, first, count, error);
}

static char *assign(TnBackend *base, TnPlace place, const char *handle, const char *value,
                    GError **error)
{
    return in_kernel(place) ? tn_cl_assign(tn_cl_backend(base), place.frame, handle, value, error)
                            : ASK_HOST(base, assign, place, handle, value, error);
}

static GPtrArray *registers(TnBackend *base, TnPlace place, GError **error)
{
    return in_kernel(place) ? g_ptr_array_new() : ASK_HOST(base, registers, place, error);
}

static GByteArray *read_memory(TnBackend *base, TnPlace place, const char *address, size_t count,
                               GError **error)
{
    return in_kernel(place)
        ? refuse(_("a kernel on Oclgrind has no single address space: read through a variable"),
                 error)
        : ASK_HOST(base, read_memory, place, address, count, error);
}

static TnArray *array(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    return in_kernel(place) ? tn_cl_array(tn_cl_backend(base), place.frame, expression, error)
                            : ASK_HOST(base, array, place, expression, error);
}

/* A kernel's arrays come with their contents. */
static GBytes *read_array(TnBackend *base, TnPlace place, guint64 address, size_t count,
                          GError **error)
{
    return in_kernel(place)
        ? refuse(_("a kernel on Oclgrind has no single address space: read through a variable"),
                 error)
        : ASK_HOST(base, read_array, place, address, count, error);
}

static char *evaluate_whole(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    return in_kernel(place)
        ? refuse(_("a kernel on Oclgrind has no other rank to compare a value with"), error)
        : ASK_HOST(base, evaluate_whole, place, expression, error);
}

static GPtrArray *disassemble(TnBackend *base, TnPlace place, guint64 start, guint64 end,
                              GError **error)
{
    return in_kernel(place) ? refuse(_("a kernel on Oclgrind has no machine code"), error)
                            : ASK_HOST(base, disassemble, place, start, end, error);
}

static char *command(TnBackend *base, TnPlace place, const char *line, GError **error)
{
    if (!in_kernel(place))
        return ASK_HOST(base, command, place, line, error);
    tn_fail(error,
            "gdb's commands and formats are for the host, and this is a kernel\n"
            "`help` lists the commands that work here.");
    return NULL;
}

static GPtrArray *scopes(TnBackend *base, TnPlace place, GError **error)
{
    GPtrArray *list = TN_ARRAY_OF(tn_scope_free);

    if (in_kernel(place)) {
        g_ptr_array_add(list, tn_scope_new("local", _("Local memory"), false));
        g_ptr_array_add(list, tn_scope_new("global", _("Global and constant memory"), false));
        g_ptr_array_add(list, tn_scope_new("ids", _("Work-item"), false));
    }
    return list;
}

static GPtrArray *scope(TnBackend *base, TnPlace place, const char *name, bool whole,
                        GError **error)
{
    return tn_cl_scope(tn_cl_backend(base), place.frame, name, whole, error);
}

static GPtrArray *kernels(TnBackend *base, TnPlace place, GError **error)
{
    const TnClKernel *running = tn_cl_backend(base)->running;
    GPtrArray *list = TN_ARRAY_OF(tn_kernel_free);

    if (running != NULL) {
        TnKernel kernel = tn_cl_kernel_at(running, running->focus);

        kernel.focused = in_kernel(place);
        g_ptr_array_add(list, tn_kernel_copy(&kernel));
    }
    return list;
}

static GPtrArray *buffers(TnBackend *base, TnPlace place, size_t length, GError **error)
{
    return tn_cl_check_paused(tn_cl_backend(base), NULL) ? tn_cl_read_buffers(tn_cl_backend(base))
                                                         : g_ptr_array_new();
}

static const TnBackendOps opencl_ops = {
    .destroy = destroy,
    .add_breakpoint = tn_cl_add_breakpoint,
    .remove_breakpoint = tn_cl_remove_breakpoint,
    .resume = tn_cl_resume,
    .interrupt = tn_cl_interrupt,
    .threads = threads,
    .stack = stack,
    .locals = locals,
    .evaluate = evaluate,
    .inspect_locals = inspect_locals,
    .inspect = inspect,
    .children = children,
    .observe = observe,
    .assign = assign,
    .registers = registers,
    .read_memory = read_memory,
    .array = array,
    .read_array = read_array,
    .evaluate_whole = evaluate_whole,
    .disassemble = disassemble,
    .command = command,
    .scopes = scopes,
    .scope = scope,
    .kernels = kernels,
    .items = tn_cl_items,
    .focus = tn_cl_focus,
    .buffers = buffers,
};

TnClBackend *tn_cl_backend_new(TnSession *session, const char *folder)
{
    TnClBackend *backend = g_new(TnClBackend, 1);

    *backend = (TnClBackend){
        .base = {&opencl_ops},
        .session = session,
        .listener = session->listener,
        .folder = g_strdup(folder),
        .files = tn_cl_files_new(),
        .to_search = TN_ARRAY_OF(g_free),
        .programs = TN_ARRAY_OF(tn_cl_program_free),
        .breakpoints = tn_cl_breakpoints_new(),
        .changes = 1,
        .handles = g_array_new(FALSE, FALSE, sizeof(TnClValue)),
    };
    return backend;
}

static void on_host_stopped(void *data, TnStop *stop)
{
    TnClBackend *backend = data;

    backend->interrupting = false;
    tn_cl_link_freeze(backend->link, true);
    backend->listener.stopped(backend->listener.data, stop);
}

static void on_host_running(void *data, int rank)
{
    TnClBackend *backend = data;

    tn_cl_link_freeze(backend->link, false);
    if (!backend->paused)
        backend->listener.running(backend->listener.data, rank);
}

static void on_host_exited(void *data, int rank, int status, const char *signal)
{
    TnClBackend *backend = data;

    if (backend->launches == 0)
        tn_emit_warning(backend->session->events,
                        "the program ended without running a kernel on Oclgrind\n"
                        "Oclgrind is an OpenCL 1.2 platform with one device. A program that asks "
                        "for a vendor's by name finds none.");
    backend->listener.exited(backend->listener.data, rank, status, signal);
}

static void on_host_breakpoint_changed(void *data, TnBreakpoint *breakpoint)
{
    TnClBackend *backend = data;

    backend->listener.breakpoint_changed(backend->listener.data, breakpoint);
}

static void on_host_failed(void *data, TnBackend *host, const GError *error)
{
    TnClBackend *backend = data;

    tn_cl_link_freeze(backend->link, true);
    backend->listener.failed(backend->listener.data, backend->host != NULL ? &backend->base : host,
                             error);
}

TnBackendListener tn_cl_host_listener(TnClBackend *backend)
{
    return (TnBackendListener){on_host_stopped, on_host_running,
                               on_host_exited,  on_host_breakpoint_changed,
                               on_host_failed,  backend};
}

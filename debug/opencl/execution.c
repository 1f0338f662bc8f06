/* The plug-in's events, and running and stopping. An event's handler first reads all that it needs,
 * and acts only if gdb has not stopped the process meanwhile. */
#include "debug/channel.h"
#include "debug/opencl/private.h"

#include <string.h>

enum {
    CATCH_UP_SECONDS = 30
};

static guint64 find_only_item(const TnClBackend *backend)
{
    TnKernel kernel = *backend->running->kernel;

    if (!backend->has_only_item)
        return TN_CL_NO_ITEM;
    tn_kernel_aim(&kernel, backend->only_item);
    return tn_kernel_check_focus(&kernel, NULL) ? tn_cl_item_number(&kernel) : TN_CL_NO_ITEM - 1;
}

static void go(TnClBackend *backend, TnClGoal goal)
{
    if (backend->running != NULL) {
        goal.only = find_only_item(backend);
        tn_cl_send_marks(backend);
    }
    tn_cl_link_tell(backend->link, TN_CL_GO, &goal, sizeof goal);
    /* The plug-in drops one that comes while it is waiting. */
    if (backend->interrupting)
        tn_cl_interrupt(&backend->base, 0);
}

static bool go_on(TnClBackend *backend)
{
    go(backend, (TnClGoal){.how = TN_CL_AS_BEFORE});
    return true;
}

void tn_cl_program_free(TnClProgram *program)
{
    tn_cl_module_free(program->module);
    tn_cl_source_free(program->source);
    g_array_unref(program->sites);
    g_free(program);
}

static void explain_missing_file(const TnClBackend *backend, TnClProgram *program)
{
    const char *copy = tn_cl_source_locate(program->source, &(int){1});

    if (copy != NULL)
        tn_emit_note(backend->session->events,
                     "an OpenCL program's text is not that of any .cl file nearby\n"
                     "Its lines are those of %s.",
                     copy);
    else
        tn_emit_warning(backend->session->events,
                        "an OpenCL program was linked, or made from a binary, and has no source\n"
                        "Break at its kernels' names, or have it built from source in one step.");
}

static bool on_program(TnClBackend *backend, const char *count)
{
    const char *module = count + strlen(count) + 1;
    TnClProgram *program = g_new(TnClProgram, 1);

    *program = (TnClProgram){tn_cl_module_read(module),
                             tn_cl_source_new(module + strlen(module) + 1), tn_cl_sites_new()};
    g_ptr_array_add(backend->programs, program);
    if (program->module->spots->len != g_ascii_strtoull(count, NULL, 10)) {
        g_autoptr(GError) error = NULL;

        tn_fail(&error,
                "cannot read the LLVM module that this Oclgrind has built\nUse Oclgrind 21.10.");
        backend->listener.failed(backend->listener.data, &backend->base, error);
        return true;
    }
    for (guint i = 0; i < backend->to_search->len; i++)
        tn_cl_files_search(backend->files, backend->to_search->pdata[i]);
    g_ptr_array_set_size(backend->to_search, 0);
    if (!tn_cl_source_match(program->source, backend->files))
        explain_missing_file(backend, program);
    return go_on(backend);
}

static bool on_began(TnClBackend *backend, const TnClLaunch *shape)
{
    TnClKernel *running = tn_cl_kernel_new(backend, shape);

    if (tn_cl_link_is_frozen(backend->link)) {
        tn_cl_kernel_free(running);
        return false;
    }
    backend->running = running;
    backend->launches++;
    return go_on(backend);
}

static bool on_ended(TnClBackend *backend)
{
    g_autoptr(GPtrArray) buffers = tn_cl_read_buffers(backend);

    if (tn_cl_link_is_frozen(backend->link))
        return false;
    backend->listener.kernel_ended(backend->listener.data, 0, backend->running->kernel,
                                   g_steal_pointer(&buffers));
    g_clear_pointer(&backend->running, tn_cl_kernel_free);
    return go_on(backend);
}

static bool on_logged(TnClBackend *backend, const TnClLog *log)
{
    const json_t *findings = backend->session->findings;
    g_autoptr(TnFinding) finding = tn_cl_read_finding(backend, log, (const char *)(log + 1));
    size_t known = json_array_size(findings);

    if (tn_cl_link_is_frozen(backend->link))
        return false;
    backend->running->last_logged = *log;
    if (finding != NULL)
        backend->listener.found(backend->listener.data, g_steal_pointer(&finding));
    if (json_array_size(findings) == known || !log->is_error || backend->catching_up)
        return go_on(backend);
    go(backend, (TnClGoal){.how = TN_CL_HALT});
    return true;
}

static char *last_finding(const TnSession *session)
{
    const json_t *last = json_array_get(session->findings, json_array_size(session->findings) - 1);

    return g_strdup(json_string_value(json_object_get(last, "kind")));
}

/* NULL if it is no reason to stop. */
static TnStop *explain(TnClBackend *backend, const TnClStop *event)
{
    TnStop stop = {0, TN_CL_THREAD, TN_STOP_BREAKPOINT};
    TnKernel kernel = tn_cl_kernel_at(backend->running, event->item);

    if (event->reasons & TN_CL_AT_BREAKPOINT)
        stop.breakpoint = tn_cl_find_hit(backend, event->item, &stop.detail);
    if (event->reasons & TN_CL_AT_FAULT) {
        stop.reason = TN_STOP_FINDING;
        stop.detail = last_finding(backend->session);
    } else if (stop.breakpoint == 0 && (event->reasons & TN_CL_AT_GOAL)) {
        stop.reason = TN_STOP_STEP;
        if (tn_cl_position(backend, event->item).state == TN_CL_FINISHED)
            stop.detail = g_strdup(_("the work-item has finished"));
    } else if (stop.breakpoint == 0 && backend->interrupting) {
        stop.reason = TN_STOP_INTERRUPT;
    } else if (stop.breakpoint == 0) {
        return NULL;
    }
    stop.kernel = &kernel;

    TnStop *copy = tn_stop_copy(&stop);

    g_free(stop.detail);
    return copy;
}

static bool on_stopped(TnClBackend *backend, const TnClStop *event)
{
    g_autoptr(TnStop) stop = explain(backend, event);

    if (tn_cl_link_is_frozen(backend->link))
        return false;
    if (stop == NULL)
        return go_on(backend);
    backend->running->focus = event->item;
    backend->paused = true;
    backend->interrupting = false;
    if (!backend->catching_up)
        backend->listener.stopped(backend->listener.data, g_steal_pointer(&stop));
    return true;
}

bool tn_cl_on_event(void *data, TnClKind kind, const void *payload, size_t size)
{
    if (kind == TN_CL_PROGRAM)
        return on_program(data, payload);
    if (kind == TN_CL_BEGAN)
        return on_began(data, payload);
    if (kind == TN_CL_STOPPED)
        return on_stopped(data, payload);
    return kind == TN_CL_LOGGED ? on_logged(data, payload) : on_ended(data);
}

void tn_cl_on_closed(void *data)
{
    TnClBackend *backend = data;

    g_clear_pointer(&backend->running, tn_cl_kernel_free);
    backend->first_program = backend->programs->len;
    /* The kernels may have been those of a child, which the program outlives. */
    if (backend->paused && !tn_cl_link_is_frozen(backend->link))
        backend->listener.running(backend->listener.data, 0);
    backend->paused = false;
    if (backend->interrupting)
        tn_cl_interrupt(&backend->base, 0);
}

static void release(TnClBackend *backend, TnClGoal goal)
{
    backend->paused = false;
    g_array_set_size(backend->handles, 0);
    go(backend, goal);
}

static bool plan_step(TnClBackend *backend, TnPlace place, TnResume how, TnClGoal *goal,
                      GError **error)
{
    if (how == TN_RESUME_NEXT_INSTRUCTION || how == TN_RESUME_STEP_INSTRUCTION)
        return tn_fail(error, "a kernel on Oclgrind has no machine code\nUse `next` or `step`.");
    if (!tn_cl_check_paused(backend, error))
        return false;
    if (tn_cl_position(backend, backend->running->focus).state == TN_CL_FINISHED)
        return tn_fail(
            error, "this work-item has finished\nChoose another with `work-item`, or `continue`.");
    if (how == TN_RESUME_FINISH)
        *goal = (TnClGoal){.how = TN_CL_FINISH, .frame = (guint32)place.frame};
    else
        goal->how = how == TN_RESUME_NEXT ? TN_CL_NEXT : TN_CL_STEP;
    return true;
}

bool tn_cl_resume(TnBackend *base, TnPlace place, TnResume how, GError **error)
{
    TnClBackend *backend = tn_cl_backend(base);
    TnClGoal goal = {.how = TN_CL_CONTINUE};

    if (place.thread == TN_CL_THREAD && how != TN_RESUME_CONTINUE
        && !plan_step(backend, place, how, &goal, error))
        return false;
    if (backend->paused)
        release(backend, goal);
    if (tn_cl_link_is_frozen(backend->link))
        return backend->host->ops->resume(backend->host, place, how, error);
    backend->listener.running(backend->listener.data, 0);
    return true;
}

void tn_cl_interrupt(TnBackend *base, int rank)
{
    TnClBackend *backend = tn_cl_backend(base);

    backend->interrupting = backend->running != NULL && !backend->paused;
    if (backend->interrupting)
        tn_cl_link_tell(backend->link, TN_CL_INTERRUPT, NULL, 0);
    else if (backend->running == NULL)
        backend->host->ops->interrupt(backend->host, rank);
}

static bool is_under_way(const TnClBackend *backend)
{
    return !backend->paused && backend->running != NULL && !tn_cl_link_is_frozen(backend->link);
}

static void catch_up(TnClBackend *backend, guint64 item)
{
    gint64 deadline = tn_deadline(CATCH_UP_SECONDS);

    backend->catching_up = true;
    release(backend, (TnClGoal){item, TN_CL_CATCH_UP});
    while (is_under_way(backend) && tn_poll_until(deadline))
        continue;
    if (is_under_way(backend))
        tn_cl_interrupt(&backend->base, 0);
    while (is_under_way(backend))
        g_main_context_iteration(NULL, TRUE);
    backend->catching_up = false;
    if (!backend->paused && !tn_cl_link_is_frozen(backend->link))
        backend->listener.running(backend->listener.data, 0);
}

bool tn_cl_focus(TnBackend *base, TnPlace place, const TnKernel *kernel, int *thread,
                 GError **error)
{
    TnClBackend *backend = tn_cl_backend(base);
    guint64 item = tn_cl_item_number(kernel);

    if (!tn_cl_check_paused(backend, error))
        return false;

    g_autofree char *name = tn_cl_item_name(backend->running, item);

    if (item != backend->running->focus && tn_cl_position(backend, item).state != TN_CL_GONE)
        catch_up(backend, item);
    if (!tn_cl_check_paused(backend, error))
        return false;

    TnClState state = tn_cl_position(backend, item).state;

    if (backend->running->focus != item)
        return tn_fail(error,
                       state == TN_CL_GONE
                           ? N_("%s is gone: its whole work-group has finished\n%s")
                           : N_("%s cannot be run to this line out of its turn\n%s"),
                       name,
                       _("To stop in it, start with --work-item, or give a breakpoint a condition "
                         "such as `if get_global_id(0) == 5`."));
    if (state != TN_CL_READY)
        tn_emit_note(backend->session->events,
                     state == TN_CL_FINISHED ? N_("%s has finished") : N_("%s waits at a barrier"),
                     name);
    *thread = TN_CL_THREAD;
    return true;
}

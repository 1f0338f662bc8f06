/* The questions that only some backends answer. */
#include "debug/session.h"

#include <string.h>

void tn_session_refuse(const char *request, GError **error)
{
    static const char *const refusals[][2] = {
        {"assign", N_("this target's debugger cannot set variables")},
        {"registers", N_("this target's debugger cannot show registers")},
        {"read_memory", N_("this target's debugger cannot read memory")},
        {"disassemble", N_("this target's debugger cannot disassemble")},
        {"command", N_("this target's debugger cannot take that command")},
        {"kernels", N_("this target's debugger cannot see kernels")},
        {"array", N_("this target's debugger cannot read arrays")},
        {"items", N_("this target's debugger cannot list a kernel's threads")},
        {"focus", N_("this target's debugger cannot see kernels")},
    };
    const char *refusal = N_("this target's debugger cannot show that");

    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        refusal = strcmp(refusals[i][0], request) == 0 ? refusals[i][1] : refusal;
    tn_fail(error, "%s", _(refusal));
}

GPtrArray *tn_session_scopes(TnSession *session, TnPlace place)
{
    return TN_ASK(session, scopes, place, NULL) ?: g_ptr_array_new();
}

GPtrArray *tn_session_buffers(TnSession *session, TnPlace place, size_t length, GError **error)
{
    bool live = TN_CAN(session, buffers, place.rank)
        && tn_session_debuggee(session, place.rank)->state == TN_DEBUGGEE_STOPPED;
    size_t wanted = length > 0 ? MIN(length, TN_ARRAY_LENGTH_MAX) : (size_t)session->array_length;
    g_autoptr(GPtrArray) buffers =
        live ? TN_ASK(session, buffers, place, wanted, error) : g_ptr_array_new();

    if (buffers != NULL && buffers->len == 0 && session->buffers != NULL)
        return g_ptr_array_ref(session->buffers);
    return g_steal_pointer(&buffers);
}

TnKernel *tn_session_kernel(TnSession *session, TnPlace place, int id, GError **error)
{
    g_autoptr(GPtrArray) kernels = TN_ASK(session, kernels, place, error);

    if (kernels == NULL)
        return NULL;
    for (guint i = 0; i < kernels->len; i++) {
        const TnKernel *kernel = kernels->pdata[i];

        if (id >= 0 ? kernel->id == id : kernel->focused)
            return tn_kernel_copy(kernel);
    }
    if (kernels->len == 0)
        tn_fail(error, "no kernel is running\nSet a breakpoint in one, and continue.");
    else if (id >= 0)
        tn_fail(error, "there is no kernel %d\n`kernels` lists them.", id);
    else
        return tn_kernel_copy(kernels->pdata[0]);
    return NULL;
}

bool tn_session_focus(TnSession *session, int rank, const TnKernel *kernel, GError **error)
{
    TnPlace *place = &tn_session_debuggee(session, rank)->place;
    int thread = place->thread;

    if (!tn_kernel_check_focus(kernel, error)
        || !TN_ASK(session, focus, *place, kernel, &thread, error))
        return false;
    *place = (TnPlace){rank, thread, 0};
    session->focus_moves++;
    tn_session_debuggee(session, rank)->stop_count++;
    return true;
}

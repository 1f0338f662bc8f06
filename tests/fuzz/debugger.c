#include "tests/fuzz/debugger.h"

enum {
    THREADS = 2,
    FRAMES = 3,
    LARGEST_READ = 4096,
};

static TnSession *session;

#define COPY(type, ...) ((type *)memcpy(g_new(type, 1), &(type){__VA_ARGS__}, sizeof(type)))

static void stop(int rank, TnStopReason reason)
{
    session->listener.stopped(session, COPY(TnStop, rank, 1, reason));
}

static void destroy(TnBackend *backend)
{
    session = NULL;
}

static bool add_breakpoint(TnBackend *backend, TnBreakpoint *breakpoint, TnPlace place,
                           GError **error)
{
    breakpoint->pending = g_ascii_isupper(*breakpoint->location);
    return *breakpoint->location != '\0' || tn_fail(error, "no such place");
}

static bool remove_breakpoint(TnBackend *backend, const TnBreakpoint *breakpoint, GError **error)
{
    return true;
}

static bool resume(TnBackend *backend, TnPlace place, TnResume how, GError **error)
{
    session->listener.running(session, place.rank);
    if (how != TN_RESUME_CONTINUE || session->breakpoints->len > 0 || place.rank == 0)
        stop(place.rank, TN_STOP_STEP);
    else if (place.rank == 1)
        session->listener.exited(session, place.rank, 0, NULL);
    return true;
}

static void interrupt(TnBackend *backend, int rank)
{
    stop(rank, TN_STOP_INTERRUPT);
}

static GPtrArray *threads(TnBackend *backend, int rank, GError **error)
{
    GPtrArray *list = TN_ARRAY_OF(tn_thread_free);

    for (int id = 1; id <= THREADS; id++)
        g_ptr_array_add(list, COPY(TnThread, id, id));
    return list;
}

static GPtrArray *stack(TnBackend *backend, TnPlace place, int count, bool thorough, GError **error)
{
    GPtrArray *list = TN_ARRAY_OF(tn_frame_free);

    for (int level = place.frame; level < FRAMES && level - place.frame < count; level++)
        g_ptr_array_add(list,
                        tn_frame_copy(&(TnFrame){level, level == 0 ? "MPI_Recv" : "main", "a.c",
                                                 "/nowhere/a.c", 7}));
    return list;
}

static TnVariable *inspect(TnBackend *backend, TnPlace place, const char *expression,
                           GError **error)
{
    return COPY(TnVariable, g_strdup(expression), g_strdup("0x10 \xff"), NULL, g_strdup("v"), 2);
}

static GPtrArray *locals(TnBackend *backend, TnPlace place, GError **error)
{
    GPtrArray *list = TN_ARRAY_OF(tn_variable_free);

    g_ptr_array_add(list, inspect(backend, place, "x", error));
    return list;
}

static GPtrArray *children(TnBackend *backend, TnPlace place, const char *handle, int first,
                           int count, GError **error)
{
    g_assert_true(handle != NULL && first >= 0 && count > 0);
    return locals(backend, place, error);
}

static char *echo(TnBackend *backend, TnPlace place, const char *text, GError **error)
{
    return *text != '\0' || tn_fail(error, "nothing to do") ? g_strdup(text) : NULL;
}

static char *assign(TnBackend *backend, TnPlace place, const char *handle, const char *value,
                    GError **error)
{
    return echo(backend, place, value, error);
}

static GByteArray *read_memory(TnBackend *backend, TnPlace place, const char *address, size_t count,
                               GError **error)
{
    return g_byte_array_new_take(g_malloc0(LARGEST_READ), MIN(count, LARGEST_READ));
}

static GPtrArray *disassemble(TnBackend *backend, TnPlace place, guint64 start, guint64 end,
                              GError **error)
{
    GPtrArray *list = TN_ARRAY_OF(tn_instruction_free);

    g_ptr_array_add(list, COPY(TnDisassembled, start, g_strdup("90"), g_strdup("nop")));
    return list;
}

static GPtrArray *kernels(TnBackend *backend, TnPlace place, GError **error)
{
    GPtrArray *list = TN_ARRAY_OF(tn_kernel_free);

    g_ptr_array_add(
        list,
        tn_kernel_copy(&(TnKernel){TN_DEVICE_OPENCL, 1, "k", {4, 2, 1}, {8, 1, 1}, {5}, true}));
    return list;
}

static bool focus(TnBackend *backend, TnPlace place, const TnKernel *kernel, int *thread,
                  GError **error)
{
    g_assert_true(tn_kernel_check_focus(kernel, NULL));
    return true;
}

static GPtrArray *buffers(TnBackend *backend, TnPlace place, size_t length, GError **error)
{
    GPtrArray *list = TN_ARRAY_OF(tn_buffer_free);

    g_ptr_array_add(list,
                    COPY(TnBuffer, g_strdup("b"), g_strdup("float"), TN_ELEMENT_FLOAT, 4, 1,
                         g_bytes_new("aaaabbbb", 8), g_bytes_new("aaaaccccdddd", 12)));
    return list;
}

TnSession *open_stand_in(TnEvents *events, int size)
{
    static const TnBackendOps ops = {
        .destroy = destroy,
        .add_breakpoint = add_breakpoint,
        .remove_breakpoint = remove_breakpoint,
        .resume = resume,
        .interrupt = interrupt,
        .threads = threads,
        .stack = stack,
        .locals = locals,
        .evaluate = echo,
        .inspect = inspect,
        .children = children,
        .assign = assign,
        .registers = locals,
        .read_memory = read_memory,
        .disassemble = disassemble,
        .command = echo,
        .kernels = kernels,
        .focus = focus,
        .buffers = buffers,
    };
    static TnBackend backend = {&ops};

    session = tn_session_new(events);
    session->is_job = size > 1;
    tn_session_set_size(session, size);
    tn_session_add_backend(session, &backend, 0, size);
    for (int rank = 0; rank < size; rank++)
        stop(rank, TN_STOP_ENTRY);
    return session;
}
